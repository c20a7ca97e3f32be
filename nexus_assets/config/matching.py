"""The `match` setting of an entity type."""

from contextlib import suppress
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from nexus_assets.config.section import Section, trait_name

FieldKind = Literal[
    "person_name", "organization_name", "date", "address", "postal_code", "email", "phone", "code", "text"
]
Score = Annotated[float, Field(ge=0, le=1)]

_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
_USUAL_FIELDS = {
    "first_name": "person_name",
    "last_name": "person_name",
    "birth_date": "date",
    "gender": "gender",
    "address": "address",
    "city": "text",
    "state": "text",
    "postal_code": "postal_code",
    "country": "text",
    "email": "email",
    "phone": "phone",
    "domain": "domain",
}


def _kind_or_false(given: Any) -> Any:
    if str(given).lower() in _NO:
        return False
    if given not in get_args(FieldKind):
        raise ValueError(f"write false, or one of {', '.join(get_args(FieldKind))}")
    return given


def _score_or_never(given: Any) -> Any:
    with suppress(TypeError, ValueError):
        if given == "never" or 0 <= float(given) <= 1:
            return given
    raise ValueError("write a score from 0 to 1, or never")


class Match(Section):
    """How entities of one type that share no identifier are matched."""

    fields: dict[str, Annotated[FieldKind | Literal[False], BeforeValidator(_kind_or_false)]] = {}
    """Traits or identifiers to compare besides the usual ones, each with its kind. `false` leaves a usual one out."""
    merge_above: Annotated[Score | Literal["never"], BeforeValidator(_score_or_never)] = 0.9
    """The score from which a pair is merged. With `never`, pairs are only suggested."""
    review_above: Score = 0.5
    """The score from which a pair that is not merged is listed in `match_candidates`."""

    def kinds(self, entity_type: str) -> dict[str, str]:
        """The kind of each field that is compared."""
        usual = {"name": "person_name" if entity_type == "person" else "organization_name", **_USUAL_FIELDS}
        chosen = usual | {trait_name(name): kind for name, kind in self.fields.items()}
        return {name: kind for name, kind in chosen.items() if kind}


def _from_switch(given: Any) -> Any:
    if not isinstance(given, str | bool):
        return given
    if str(given).lower() not in (*_YES, *_NO):
        raise ValueError("write true, false, or settings such as fields")
    return {} if str(given).lower() in _YES else None


OptionalMatch = Annotated[Match | None, BeforeValidator(_from_switch, json_schema_input_type=bool | Match | None)]
