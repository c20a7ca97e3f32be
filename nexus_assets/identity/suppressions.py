"""`suppressions.json`: salted hashes of what has been erased, which keep it out of every later build."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.identity.saving import save_whole
from nexus_assets.sources.privacy import audience

Kind = Literal["identifier", "keyed", "variant", "released", "row", "shared", "id", "text", "detail"]
"""`sql/erasure/finding/new_hashes.sql` says what each is a hash of."""

_Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]

Type = tuple[str, str]
"""An entity type and an identifier type."""


class Suppressions(BaseModel):
    """The file's contents."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    salt: _Hash
    erased_types: list[Type] = []
    """The types of the identifiers that were erased."""
    other_types: list[Type] = []
    """The rest of the types that the project had then. One that is in neither list may be an old one, renamed."""
    hashes: dict[Kind, list[_Hash]]

    @property
    def entries(self) -> list[tuple[Kind, str]]:
        return [(kind, each) for kind, listed in self.hashes.items() for each in listed]

    def hash(self, *parts: str) -> str:
        return hashlib.sha256("\x1f".join([self.salt, *parts]).encode()).hexdigest()

    def plus(
        self, added: Iterable[tuple[Kind, str]], erased_types: Iterable[Type] = (), other_types: Iterable[Type] = ()
    ) -> "Suppressions":
        """Sorted, so that the order does not tell which hashes are of one entity."""
        hashes = {kind: set(each) for kind, each in self.hashes.items()}
        for kind, each in added:
            hashes.setdefault(kind, set()).add(each)
        erased = {*self.erased_types, *erased_types}
        return Suppressions(
            salt=self.salt,
            erased_types=sorted(erased),
            other_types=sorted({*self.other_types, *other_types} - erased),
            hashes={kind: sorted(hashes[kind]) for kind in sorted(hashes)},
        )


def new_suppressions() -> Suppressions:
    return Suppressions(salt=secrets.token_hex(32), hashes={})


def read_suppressions(project: Project) -> Suppressions | None:
    """None if nothing was ever erased."""
    if not project.suppressions.exists():
        return None
    try:
        return Suppressions.model_validate_json(project.suppressions.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise NexusError(
            "the file is damaged. Restore it, or those erased would come back. ({})",
            place=project.suppressions.name,
            values=[error.errors()[0]["msg"]],
        ) from None


def write_suppressions(project: Project, suppressions: Suppressions) -> None:
    save_whole(project.suppressions, suppressions.model_dump_json(indent=1).encode() + b"\n", audience(project))
