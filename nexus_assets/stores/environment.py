"""Credentials, which are looked up only when connecting so that settings never hold them."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from urllib.parse import quote

from dotenv import dotenv_values

from nexus_assets.errors import NexusError


def variables(root: Path) -> dict[str, str]:
    """The environment, over the project's `.env`."""
    written = dotenv_values(root / ".env", encoding="utf-8-sig")
    return {name: value for name, value in (written | os.environ).items() if value}


def without_secrets(error: BaseException, secrets: Iterable[str | None]) -> str:
    """A driver's message on one line, without the statement that it quotes."""
    message = str(getattr(error, "orig", None) or error).partition("Query was")[0]
    for secret in filter(None, secrets):
        message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
    return " ".join(message.split())


def driver(module: str, extra: str, place: str) -> ModuleType:
    """A library that one of this package's extras installs."""
    try:
        return import_module(module)
    except ImportError:
        cause = f'needs a driver. In the folder that Nexus was installed from, run: pip install ".[{extra}]"'
        raise NexusError(cause, place=place) from None
