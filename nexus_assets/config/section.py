"""What every part of `nexus.yaml` has in common."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

from nexus_assets.errors import suggestion
from nexus_assets.quoting import lower
from nexus_assets.vocabulary import BUILT_IN_IDENTIFIER_TYPES

T = TypeVar("T")


class Section(BaseModel):
    """A block of settings. A key left empty takes its default, and an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if given is None:
            return {}
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                hint = suggestion(str(key), known) or f" Known keys: {', '.join(known)}."
                raise ValueError(f"unknown key {key!r}.{hint}")
        return {key: value for key, value in given.items() if value is not None}


def as_list(given: Any) -> Any:
    """Let one item stand for a list of one."""
    return given if isinstance(given, list | tuple) else [given]


def identifier_type(written: str) -> str:
    """`Email` and `User ID` are the built-in types, or they would miss those types' rules. Others stay as written."""
    folded = written.lower().replace(" ", "_")
    return folded if folded in BUILT_IN_IDENTIFIER_TYPES else written


def trait_name(written: str) -> str:
    """The one spelling of a trait's name. The `trait_name` SQL macro does the same to rows."""
    return lower(written.strip()).replace("\xa0", "_").replace(" ", "_")


def _by_identifier_type(given: dict[str, T]) -> dict[str, T]:
    found: dict[str, T] = {}
    for written, value in given.items():
        if (name := identifier_type(written)) in found:
            raise ValueError(f"{name} is given twice, in different spellings")
        found[name] = value
    return found


ByIdentifierType = Annotated[dict[str, T], AfterValidator(_by_identifier_type)]
Texts = Annotated[tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
