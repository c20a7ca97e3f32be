"""Draft the settings that hold for a whole project, from what its sources turned out to have."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import phonenumbers

from nexus_assets.config.section import as_list
from nexus_assets.drafting.draft import MATCHING_TRAITS, Draft, Entity
from nexus_assets.drafting.headers import read_header
from nexus_assets.drafting.samples import Cell, Sample
from nexus_assets.drafting.templates import vendors
from nexus_assets.sources.mapping.values import boolean_sql

_REFUSAL = re.compile(r"do_?not_?(contact|call|email|mail|sell|disturb)|opt(ed)?_?out|unsubscribed?|^dnc$")
_CONSENT = re.compile(r"accepts_\w*marketing|opt(ed)?_?in(_|$)|consent|(^|_)subscribed")
_TYPED_TRAITS = {"deal_amount": "numeric"}

Rules = dict[str, dict[str, Any]]


def matched_types(drafts: Sequence[Draft]) -> set[str]:
    """People and companies are matched where a table gives more to go by than their names."""
    return {
        entity["type"]
        for draft, entity in _entities(drafts)
        if entity["type"] in ("person", "group") and "name" in entity["traits"]
        for name in MATCHING_TRAITS.intersection(entity["traits"])
        if draft.sample.ask(f"select count({draft.sample.sql(entity['traits'][name])}) from {draft.sample.table}")
    }


def identifier_rules(drafts: Sequence[Draft]) -> Rules:
    """A vendor's way to compare its ids, unless a file has ids of another form, which that would reject."""
    rules: Rules = {}
    for vendor in (each for each in vendors() if each.normalize):
        for name, form in vendor.id_forms.items():
            columns = [
                (draft.sample, cell)
                for draft, entity in _entities(drafts)
                for cell in as_list(entity["identifiers"].get(name, []))
                if isinstance(cell, str) and draft.sample.columns[cell]
            ]
            if columns and all(sample.mostly(column, form) for sample, column in columns):
                rules[name] = {"normalize": vendor.normalize}
    return rules


def consent_rules(drafts: Sequence[Draft]) -> Rules:
    """When one of a person's records says no, the answer is no."""
    rules: Rules = {}
    for name, uses in _traits(drafts).items():
        rule = "max" if _REFUSAL.search(name) else "min" if _CONSENT.search(name) else None
        if rule and all(_is_boolean(sample, cell) for sample, cell in uses):
            rules[name] = {"rule": rule, "type": "boolean"}
    return rules


def typed_traits(drafts: Sequence[Draft]) -> Rules:
    return {
        name: {"type": _TYPED_TRAITS[name]}
        for name, uses in _traits(drafts).items()
        if name in _TYPED_TRAITS and all(isinstance(cell, str) and s.has_clear_numbers(cell) for s, cell in uses)
    }


def relationship_rules(drafts: Sequence[Draft]) -> Rules:
    """A task has one assignee and a deal one owner, so a later export's replaces an earlier one's."""
    ends = [(draft.entities[each["a"]], each["type"]) for draft in drafts for each in draft.relationships]
    cells = [(cell, kind) for entity, kind in ends for cell in entity["identifiers"].values()]
    with_several = {kind for cell, kind in cells if isinstance(cell, dict) and "each" in cell}
    return {kind: {"exclusive": "b"} for _, kind in ends if kind in {"assignee_task", "owner_deal"} - with_several}


def phone_region(drafts: Sequence[Draft]) -> str | None:
    """The commonest country of numbers with a +, if nearly all of those without one are possible there."""
    numbers = [
        value
        for draft in drafts
        for column, values in draft.sample.columns.items()
        if read_header(column).field == "phone"
        for value in values
        if sum(map(str.isdigit, value)) >= 7
    ]
    national = [number for number in numbers if "+" not in number]
    codes = Counter(parsed.country_code for number in numbers if (parsed := _possible(number, None)))
    if not national or not codes:
        return None
    region = phonenumbers.region_code_for_country_code(codes.most_common(1)[0][0] or 0)
    fitting = sum(_possible(number, region) is not None for number in national)
    return region if region.isalpha() and fitting >= 0.9 * len(national) else None


def _entities(drafts: Sequence[Draft]) -> Iterator[tuple[Draft, Entity]]:
    return ((draft, entity) for draft in drafts for entity in draft.entities.values())


def _traits(drafts: Sequence[Draft]) -> dict[str, list[tuple[Sample, Cell]]]:
    uses: dict[str, list[tuple[Sample, Cell]]] = {}
    for draft, entity in _entities(drafts):
        for name, cell in entity["traits"].items():
            uses.setdefault(name, []).append((draft.sample, cell))
    return uses


def _is_boolean(sample: Sample, cell: Cell) -> bool:
    """A template's expression is a condition. A column must hold nothing but a yes or a no."""
    if not isinstance(cell, str) and cell["sql"] not in sample.nested.values():
        return True
    text = f"({sample.sql(cell)})::varchar"
    return bool(sample.ask(f"select count({text}) = count({boolean_sql(text)}) from {sample.table}"))


def _possible(number: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None
    return parsed if phonenumbers.is_possible_number(parsed) else None
