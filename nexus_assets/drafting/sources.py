"""Draft a source for each file: a connector if one reads it, a source table if it is one, else a mapping."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import phonenumbers

from nexus_assets.config.sources import SourceTable
from nexus_assets.drafting.exports import GROUPS, PEOPLE, Export, recognise
from nexus_assets.drafting.formats import connector_for
from nexus_assets.drafting.headers import read_header
from nexus_assets.drafting.id_names import IdNames
from nexus_assets.drafting.mappings import draft_mapping
from nexus_assets.drafting.samples import Sample
from nexus_assets.drafting.series import sample_series, undated_words
from nexus_assets.drafting.tables import entity_types_in, source_table


@dataclass(frozen=True)
class DraftedSource:
    """An entry of `sources:`, the files that it reads, and what was guessed."""

    name: str
    files: tuple[Path, ...]
    config: dict[str, Any]
    """Empty when nothing could be drafted."""
    notes: list[str]
    """The first is a summary."""
    entity_types: Sequence[str] = ()

    @property
    def entities(self) -> dict[str, Any]:
        return dict(self.config["mappings"][0]["entities"]) if "mappings" in self.config else {}


def draft_sources(files: Sequence[Path]) -> tuple[list[DraftedSource], str | None]:
    """The sources for some files, and the region that their phone numbers suggest."""
    connectors = {path: connector_for(path) for path in files}
    spill = TemporaryDirectory(prefix="nexus-")
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spill.name})
    db.execute("set TimeZone = 'UTC'")
    samples = sample_series(db, (path for path, connector in connectors.items() if not connector))
    exports = [(sample, recognise(sample)) for sample in samples]
    # Files of people and companies come first: their names win, and other files refer to their ids.
    exports.sort(key=lambda pair: [pair[1].noun not in nouns for nouns in (GROUPS, PEOPLE, ["row"])])

    drafted: list[DraftedSource] = []
    id_names, named_phones = IdNames(), list[str]()
    for sample, export in exports:
        taken = {*(source.name for source in drafted), *connectors.values()}
        name = _source_name(sample.path, export, taken)
        if table := source_table(sample):
            drafted.append(_tabled(sample, name, table))
        else:
            drafted.append(_mapped(sample, export, name, *draft_mapping(sample, export, name, id_names, named_phones)))
    for connector in filter(None, dict.fromkeys(connectors.values())):
        own = tuple(path for path in connectors if connectors[path] == connector)
        config = {"name": connector, "connector": connector, "files": f"sources/{connector}/*"}
        summary = f"{_listed(own)}: read by the {connector} connector."
        notes = _user_id_advice(drafted) if connector == "segment" else []
        drafted.append(DraftedSource(connector, own, config, [summary, *notes]))
    with spill, db:
        return drafted, _phone_region(samples)


def _source_name(path: Path, export: Export, taken: Container[str | None]) -> str:
    words = [word for word in undated_words(path) if re.fullmatch("[a-z][a-z0-9]*", word)]
    plain = "_".join([word for word in words if word != "export"][:3]) or "source"
    choices = [export.system, f"{export.system}_{export.noun}"] if export.system else [plain]
    return next((name for name in choices if name not in taken), None) or next(
        name for number in count(2) if (name := f"{choices[0]}_{number}") not in taken
    )


def _listed(paths: Sequence[Path]) -> str:
    names = [path.name for path in paths]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def _user_id_advice(drafted: Sequence[DraftedSource]) -> list[str]:
    people = [entity for source in drafted for entity in source.entities.values() if entity["type"] == "person"]
    names = [name for person in people for name in person["identifiers"] if name.endswith("_id")]
    return [f"If its userIds are {name} values, add identifier_types: {{user_id: {name}}}." for name in names[:1]]


def _tabled(sample: Sample, name: str, table: SourceTable) -> DraftedSource:
    config = {"name": name, "tables": {table: f"sources/{name}/*"}}
    summary = f"{_listed(sample.paths)}: read as it is, as the source table {table}."
    return DraftedSource(name, sample.paths, config, [summary], entity_types_in(sample))


def _mapped(sample: Sample, export: Export, name: str, mapping: dict[str, Any], notes: list[str]) -> DraftedSource:
    file = _listed(sample.paths)
    if not mapping:
        has_rows = any(sample.columns.values())
        cause = "no column is clearly an email, a phone, a domain or an id" if has_rows else "it has no rows"
        summary = f"{file}: not mapped, since {cause}."
        columns = f"It is in sources/{name}, with the columns {', '.join(map(repr, islice(sample.columns, 30)))}."
        return DraftedSource(name, sample.paths, {}, [summary, columns, *notes])
    found = [f"{label} (by {', '.join(entity['identifiers'])})" for label, entity in mapping["entities"].items()]
    what = " ".join(filter(None, [export.system and export.system.title(), export.noun]))
    summary = f"{file}: each {what} gives {'an event, ' * ('event' in mapping)}{', '.join(found)}."
    root = {"root": sample.root} if sample.root else {}
    config = {"name": name, "mappings": [{"files": f"sources/{name}/*", **root, **mapping}]}
    types = [entity["type"] for entity in mapping["entities"].values()]
    return DraftedSource(name, sample.paths, config, [summary, *notes], types)


def _phone_region(samples: Sequence[Sample]) -> str | None:
    """The commonest country of numbers with a +, if nearly all of those without one are possible there."""
    numbers = [
        value
        for sample in samples
        for column in sample.columns
        if read_header(column).field == "phone"
        for value in sample.columns[column]
        if sum(map(str.isdigit, value)) >= 7
    ]
    national = [number for number in numbers if "+" not in number]
    codes = Counter(parsed.country_code for number in numbers if (parsed := _possible(number, None)))
    if not national or not codes:
        return None
    region = phonenumbers.region_code_for_country_code(codes.most_common(1)[0][0] or 0)
    fitting = sum(_possible(number, region) is not None for number in national)
    return region if region.isalpha() and fitting >= 0.9 * len(national) else None


def _possible(number: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None
    return parsed if phonenumbers.is_possible_number(parsed) else None
