"""Draft a vendor's export from the template declared for it. `vendors/README.md` describes the notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from nexus_assets.config.section import as_list
from nexus_assets.drafting.draft import Draft, Entity, finish, one_or_list
from nexus_assets.drafting.headers import is_bookkeeping, unnumbered, unwrapped
from nexus_assets.drafting.samples import ADDRESS, Cell, Sample

# What the values of `Assignee?` must look like to be taken for an email, a name or, by default, an id.
_LOOKS = {"email": ADDRESS, "name": r"[^@\s]+( [^@\s]+)+"}
_LOOKS_LIKE_ID = r"[^@\s]+"
_PLACEHOLDER = re.compile(r"\{(.+?)( or null)?\}")


@dataclass(frozen=True)
class Template:
    """How to recognise and map one of a vendor's objects."""

    source: str
    recognize: list[list[str | dict[str, str]]]
    mapping: dict[str, Any]
    unless: list[str] = field(default_factory=list)
    subject: str | None = None
    keep_other_columns: bool = True
    note: str | None = None


@dataclass(frozen=True)
class Vendor:
    """A file of `vendors/`."""

    name: str
    vendor: str
    templates: list[Template]
    id_forms: dict[str, str] = field(default_factory=dict)
    normalize: str | None = None
    ids_are_per_account: bool = False


@cache
def vendors() -> list[Vendor]:
    found = []
    for path in sorted(Path(__file__).with_name("vendors").glob("*.yaml")):
        declared = yaml.safe_load(path.read_bytes())
        found.append(Vendor(path.stem, **declared | {"templates": [Template(**t) for t in declared["templates"]]}))
    return found


def template_for(sample: Sample) -> tuple[Vendor, Template] | None:
    """The first template that fits the headers and values."""
    columns = _Columns(sample)
    fitting = (
        (vendor, template)
        for vendor in vendors()
        for template in vendor.templates
        if any(all(map(columns.has, marks)) for marks in template.recognize)
        # A row's own id outweighs the other columns, which any of a vendor's objects may have.
        if columns.has_own_id(template) or not any(map(columns.has, template.unless))
    )
    return next(fitting, None)


def apply_template(sample: Sample, vendor: Vendor, template: Template, account: str) -> Draft:
    """The template, cut down to the sample's columns. The vendor's identifier types are named for `account`."""
    draft = Draft(sample, f"{vendor.vendor} {template.source}", template.subject)
    draft.notes += filter(None, [template.note])
    columns, declared = _Columns(sample, draft.used), template.mapping
    draft.date_by(filter(None, map(columns.find, declared.get("occurred_at", "").split("|"))))
    draft.where += filter(None, map(columns.sql, as_list(declared.get("where", []))))
    draft.deleted += columns.every(declared.get("deleted", []))
    if event := declared.get("event"):
        parts = {"id": one_or_list(columns.every(event["id"])), "value": columns.first(event["value"])}
        draft.event = event | parts | {"properties": columns.by_name(event["properties"])}
        draft.event = {key: value for key, value in draft.event.items() if value}
    for label, entity in declared["entities"].items():
        if found := _entity(columns, entity):
            ids = found["identifiers"].items()
            found["identifiers"] = {name.replace(vendor.name, account): cells for name, cells in ids}
            draft.entities[label] = found
    relationships = declared.get("relationships", ())
    draft.relationships += [dict(each) for each in relationships if {each["a"], each["b"]} <= draft.entities.keys()]
    return finish(draft, keeps_other_columns=template.keep_other_columns)


def _entity(columns: "_Columns", declared: dict[str, Any]) -> Entity | None:
    found = {name: columns.every(cells, name) for name, cells in declared["identifiers"].items()}
    if not (identifiers := {name: one_or_list(cells) for name, cells in found.items() if cells}):
        return None
    return {"type": declared["type"], "identifiers": identifiers, "traits": columns.by_name(declared.get("traits", {}))}


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


@dataclass
class _Columns:
    """Finds a sample's columns by the names that a template gives them."""

    sample: Sample
    used: set[str] = field(default_factory=set)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """The columns under each key. Those that have it only without their prefix come last."""
        found: dict[str, list[str]] = {}
        for spelling in (unnumbered, unwrapped):
            for column in self.sample.columns:
                if spelling is unnumbered or not is_bookkeeping(column):
                    found.setdefault(_key(spelling(column)), []).append(column)
        return found

    def find(self, names: str, wanted: str = "") -> str | None:
        """The first of `A | B` that the sample has."""
        for name in map(str.strip, names.split("|")):
            for column in self._by_key.get(_key(name), ()):
                if not name.endswith("?") or self.sample.mostly(column, _LOOKS.get(wanted, _LOOKS_LIKE_ID)):
                    return column
        return None

    def has(self, mark: str | dict[str, str]) -> bool:
        [(names, pattern)] = mark.items() if isinstance(mark, dict) else [(mark, "")]
        column = self.find(names)
        return column is not None and (not pattern or self.sample.mostly(column, pattern, share=0.9))

    def has_own_id(self, template: Template) -> bool:
        """Whether a column's values alone show what the rows are."""
        return any(len(marks) == 1 and self.has(marks[0]) for marks in template.recognize)

    def sql(self, written: str) -> str | None:
        """An expression with its columns filled in, or None if it lacks one that it needs."""
        found = {match[0]: (self.find(match[1]), bool(match[2])) for match in _PLACEHOLDER.finditer(written)}
        columns = [column for column, _ in found.values() if column]
        if (found and not columns) or not all(column or is_optional for column, is_optional in found.values()):
            return None
        self._use(*columns)
        texts = {place: self.sample.sql(column) if column else "null" for place, (column, _) in found.items()}
        return _PLACEHOLDER.sub(lambda match: texts[match[0]], written)

    def first(self, declared: Any, wanted: str = "") -> Cell | None:
        return next(self._cells(declared, wanted), None)

    def every(self, declared: Any, wanted: str = "") -> list[Cell]:
        return list(self._cells(declared, wanted))

    def by_name(self, declared: dict[str, Any]) -> dict[str, Cell]:
        return {name: cell for name, cells in declared.items() if (cell := self.first(cells, name))}

    def _cells(self, declared: Any, wanted: str) -> Iterator[Cell]:
        for each in as_list(declared):
            form = {"column": each} if isinstance(each, str) else each
            if "sql" in form:
                if sql := self.sql(form["sql"]):
                    yield {"sql": sql}
            elif column := self.find(form.get("column") or form["each"], wanted):
                if "each" not in form:
                    self._use(column)
                    cell = self.sample.cell(column)
                    long_form = {"column": cell} if isinstance(cell, str) else cell
                    yield long_form | {"split": form["split"]} if "split" in form else cell
                elif column not in self.sample.nested:
                    self._use(column)
                    yield form | {"each": unnumbered(column)}

    def _use(self, *columns: str) -> None:
        """Airbyte gives a field twice, with a prefix and nested, and Jira repeats a header."""
        for column in columns:
            self.used.update([column, *self._by_key.get(_key(unwrapped(column)), ())])
