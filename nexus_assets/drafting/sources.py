"""Draft each source: from a template, as a source table, with a connector or, failing those, by guessing."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from os.path import commonpath
from pathlib import Path
from typing import Any

from nexus_assets.drafting.draft import Draft, listed_columns
from nexus_assets.drafting.exports import Exports, Table, have_alike_columns, listed_files
from nexus_assets.drafting.guesses import guess
from nexus_assets.drafting.id_names import IdNames
from nexus_assets.drafting.subjects import headers_of, subject_of
from nexus_assets.drafting.tables import entity_types_in, source_table
from nexus_assets.drafting.templates import Template, Vendor, apply_template, template_for


@dataclass
class DraftedSource:
    """An entry of `sources:`, the files that it reads, and what was guessed."""

    name: str
    config: dict[str, Any] = field(default_factory=dict)
    """Without the name. Empty when nothing could be drafted."""
    copies: dict[str, Path] = field(default_factory=dict)
    """The file to copy to each path in the project."""
    summaries: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    entity_types: list[str] = field(default_factory=list)


def draft_sources(exports: Exports) -> list[DraftedSource]:
    """The sources, with those whose names should win first."""
    drafter = _Drafter(reserved=set(exports.by_connector))
    fits = [(table, None if table.problem else template_for(table.sample)) for table in exports.tables]
    for table, fit in sorted(fits, key=lambda pair: _rank(*pair)):
        if fit:
            drafter.add_templated(table, *fit)
        else:
            drafter.add_other(table)
    sources = list(drafter.sources.values())
    return sources + [_connected(name, paths, sources) for name, paths in exports.by_connector.items()]


def _rank(table: Table, fit: tuple[Vendor, Template] | None) -> tuple[int, bool]:
    """Tables of companies and people come first: their names win, and other tables refer to their ids."""
    if fit:
        template = fit[1]
        kind = template.mapping["entities"][template.subject]["type"] if template.subject else "event"
    else:
        subject = subject_of(table.sample, headers_of(table.sample))
        kind = "row" if subject.noun == "row" else subject.kind
    order = ["group", "person", "row"]
    return order.index(kind) if kind in order else len(order), fit is None


@dataclass
class _Drafter:
    reserved: set[str]
    sources: dict[str, DraftedSource] = field(default_factory=dict)
    id_names: IdNames = field(default_factory=IdNames)
    accounts: dict[tuple[str, str], str] = field(default_factory=dict)
    """For a vendor and a folder, the name of the account whose exports it holds."""
    guessed: list[tuple[Table, str]] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)

    def add_templated(self, table: Table, vendor: Vendor, template: Template) -> None:
        likeliest = self.accounts.get((vendor.name, table.system), vendor.name)
        for account in _numbered(vendor.name, likeliest):
            draft = apply_template(table.sample, vendor, template, account)
            if not (vendor.ids_are_per_account and self.id_names.contradict(draft)):
                break
        if account != vendor.name:
            draft.notes.append(f"Another file gives its ids to others, so it is taken for a second account, {account}.")
        self.accounts.setdefault((vendor.name, table.system), account)
        self.id_names.learn(draft)
        self._add_mapping(table, f"{account}_{template.source}", draft)

    def add_other(self, table: Table) -> None:
        name = self._name_for(table)
        if not table.problem and (shape := source_table(table.sample)):
            source, location = self._place(table, _free(name, self.sources))
            source.config = {"tables": {shape: location if location.keys() != {"files"} else location["files"]}}
            source.summaries.append(f"{table.sample.label}: read as it is, as the source table {shape}.")
            source.entity_types += entity_types_in(table.sample)
            return
        self.guessed.append((table, name))
        self._add_mapping(table, name, None if table.problem else guess(table.sample, name, self.id_names))

    def _name_for(self, table: Table) -> str:
        """That of an earlier export of the same table, or a new one."""
        for other, name in self.guessed:
            is_named_alike = (other.system, other.sample.name) == (table.system, table.sample.name)
            if is_named_alike and have_alike_columns(table, other):
                return name
        words = [word for word in table.sample.name.split() if re.fullmatch("(?!export$)[a-z][a-z0-9]*", word)]
        return _free("_".join(words[:3]) or "source", {*self.sources, *self.reserved})

    def _place(self, table: Table, name: str) -> tuple[DraftedSource, dict[str, str]]:
        """The source of that name, with the table's files in a folder of their own, and the keys that find them."""
        source = self.sources.setdefault(name, DraftedSource(name))
        if not table.files:
            return source, table.location
        self.folders.add(folder := _free(name, self.folders | self.reserved))
        paths = [path.absolute() for path in table.files]
        parent = Path(commonpath([path.parent for path in paths]))
        source.copies |= _copies(folder, [(path.relative_to(parent).as_posix(), path) for path in paths])
        is_flat = all(path.parent == parent for path in paths)
        return source, {"files": f"sources/{folder}" + "/*" * is_flat, **table.location}

    def _add_mapping(self, table: Table, name: str, draft: Draft | None) -> None:
        (source, location), sample = self._place(table, name), table.sample
        if draft and draft.entities:
            source.config.setdefault("mappings", []).append(location | draft.mapping)
            source.summaries.append(f"{sample.label}: {draft.what}, each with {_contents(draft)}.")
            source.drafts.append(draft)
            source.entity_types += [entity["type"] for entity in draft.entities.values()]
        else:
            has_rows = any(sample.columns.values())
            cause = "no column is clearly an email, a phone, a domain or an id" if has_rows else "it has no rows"
            source.summaries.append(f"{sample.label}: not mapped, since {table.problem or cause}.")
            place = ", ".join(f"{key}: {value}" for key, value in location.items())
            source.notes.append(f"To map it, start from {{{place}}}. It has {listed_columns(sample.columns, 30)}.")
        source.notes += [note for note in (draft.notes if draft else ()) if note not in source.notes]


def _contents(draft: Draft) -> str:
    found = {label: ", ".join(entity["identifiers"]) or "matching" for label, entity in draft.entities.items()}
    entities = [f"{label} (by {identifiers})" for label, identifiers in found.items()]
    return ", ".join(["an event"] * bool(draft.event) + entities)


def _numbered(name: str, first: str | None = None) -> Iterator[str]:
    yield from dict.fromkeys([first or name, name])
    yield from (f"{name}_{number}" for number in count(2))


def _free(name: str, taken: Container[str]) -> str:
    return next(each for each in _numbered(name) if each not in taken)


def _copies(folder: str, named: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    copies: dict[str, Path] = {}
    taken = set()
    for written, path in named:
        # A glob passes over names that start with a dot, and two mailboxes may both be "All mail.mbox".
        name, number = written.lstrip("."), 1
        while name.lower() in taken:
            number += 1
            name = f"{number}-{path.name}"
        taken.add(name.lower())
        copies[f"sources/{folder}/{name}"] = path
    return copies


def _connected(connector: str, paths: Sequence[Path], others: Sequence[DraftedSource]) -> DraftedSource:
    config = {"connector": connector, "files": f"sources/{connector}/*"}
    copies = _copies(connector, [(path.name, path) for path in paths])
    source = DraftedSource(connector, config, copies, [f"{listed_files(paths)}: read by the {connector} connector."])
    if connector == "segment":
        people = [each for other in others for draft in other.drafts for each in draft.entities.values()]
        names = [name for each in people if each["type"] == "person" for name in each["identifiers"] if "_id" in name]
        source.notes += [
            f"If its userIds are {name} values, add identifier_types: {{user_id: {name}}}." for name in names[:1]
        ]
    return source
