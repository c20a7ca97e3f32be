"""What matching makes of each field of one entity type."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nexus_assets.matching.people import MIDDLE_NAME, NAME_SUFFIX

_USUAL_NAMES = frozenset(["name", "first_name", "last_name"])
_OTHER_OWN_NAME = re.compile(r"(full|display|legal|preferred|given|family|maiden|former|nick|sur)_?name|alias")
_PLACES = frozenset(["city", "state", "country"])


class Field(NamedTuple):
    """A row of the table `fields` in `sql/matching`."""

    field: str
    kind: str
    role: str | None = None
    """What it tells of a person, for the rules on relatives and colleagues."""
    name_part: str | None = None
    """For a name that is split before it is compared: whether it is the `whole`, `given` or `family` name."""
    is_place: bool = False
    is_slow: bool = True
    """Whether its values repeat enough, or are slow enough to read, to be read once each."""


def describe_fields(kinds: Mapping[str, str]) -> list[Field]:
    """From the kind of each field that has values. The parts of a name come first, as they do in the evidence."""
    parts = [
        Field("first_name", "given_name", "given", "given"),
        Field(MIDDLE_NAME, "middle_name", "middle"),
        Field("last_name", "family_name", "family", "family"),
        Field(NAME_SUFFIX, "generation", "generation"),
    ]
    has_usual_name = any(kinds.get(name) == "person_name" for name in _USUAL_NAMES)
    fields = {part.field: part for part in parts}
    for name, kind in kinds.items():
        if kind != "person_name":
            fields[name] = _plain_field(name, kind)
        elif name in _USUAL_NAMES or _OTHER_OWN_NAME.fullmatch(name) or not has_usual_name:
            fields.setdefault(name, Field(name, kind, name_part=_name_part(name)))
        else:
            # Someone else's name, such as a spouse's, is compared whole and only with the same field.
            fields[name] = Field(name, kind)
    return list(fields.values())


def is_person(entity_type: str, kinds: Mapping[str, str]) -> bool:
    """Whether the rules on relatives apply: to `person`, and to a type such as `patient` that has people's names."""
    return entity_type == "person" or ("person_name" in kinds.values() and "organization_name" not in kinds.values())


def _plain_field(name: str, kind: str) -> Field:
    is_birth = kind == "date" and re.search("birth|born|dob", name)
    return Field(
        name,
        kind,
        role="birth" if is_birth else "gender" if kind == "gender" else None,
        is_place=kind in ("address", "postal_code") or name in _PLACES,
        is_slow=kind not in ("email", "phone", "code"),
    )


def _name_part(name: str) -> str:
    if re.search("first|given|nick", name):
        return "given"
    return "family" if re.search("last|family|maiden|sur_?name", name) else "whole"
