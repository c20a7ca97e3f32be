"""One request, with all that a page needs to answer it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection
from starlette.requests import Request

from nexus_assets.api.nexus import Nexus
from nexus_assets.api.paging import Window
from nexus_assets.api.profiles import utc_time
from nexus_assets.config.project import Project
from nexus_assets.explorer.building import Builder
from nexus_assets.explorer.caching import BuildCache

Context = dict[str, Any]
Answer = TypeVar("Answer")

_USUAL_LIMIT = 24
_GREATEST_LIMIT = 500


@dataclass(frozen=True)
class Site:
    """What lasts from one request to the next."""

    root: Path
    cache: BuildCache
    builder: Builder


@dataclass
class Visit:
    """The config and the results are opened when first used, and the results are closed with `stack`."""

    site: Site
    request: Request
    stack: ExitStack

    @cached_property
    def nexus(self) -> Nexus:
        return Nexus(self.site.root)

    @property
    def project(self) -> Project:
        return self.nexus.project

    @cached_property
    def db(self) -> DuckDBPyConnection:
        return self.stack.enter_context(self.nexus.results())

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    @property
    def at(self) -> datetime | None:
        return utc_time(self.asked("at") or None)

    @property
    def window(self) -> Window:
        limit, offset = (int(text[:9]) if text.isdecimal() else 0 for text in map(self.asked, ("limit", "offset")))
        return Window(min(limit or _USUAL_LIMIT, _GREATEST_LIMIT), offset)

    def once_per_build(self, name: str, read: Callable[[], Answer]) -> Answer:
        return self.site.cache.get(self.db, name, read)
