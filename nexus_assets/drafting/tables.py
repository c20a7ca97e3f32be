"""Recognise a file that already has the columns of a source table."""

import re

from nexus_assets.config.sources import SourceTable
from nexus_assets.drafting.headers import read_header
from nexus_assets.drafting.samples import Sample
from nexus_assets.sources.formats.batches import fold
from nexus_assets.sources.mapping.tables import REQUIRED, table_columns
from nexus_assets.sources.shapes import TYPE_COLUMNS


def source_table(sample: Sample) -> SourceTable | None:
    """The table that reads most of the file's columns, among those whose required ones it has."""
    names = set(map(fold, sample.columns))
    read = {
        table: len(names.intersection(map(fold, table_columns(table))))
        for table, required in REQUIRED.items()
        if names.issuperset(map(fold, required))
    }
    best = max(read, key=read.__getitem__, default=None)
    # An export of events says who took part, which only a mapping would read.
    return None if best in ("events", "touchpoints") and _names_people(sample) else best


def entity_types_in(sample: Sample) -> list[str]:
    """The entity types that a source table's rows have."""
    found = (
        sample.ask(f"select list(distinct lower(kind)) from (select {sample.each(name)} as kind from {sample.table})")
        for name in sample.columns
        if fold(name) in map(fold, TYPE_COLUMNS)
    )
    return sorted({kind for kinds in found for kind in kinds or () if re.fullmatch("[a-z][a-z0-9_]*", kind or "")})


def _names_people(sample: Sample) -> bool:
    return any(
        header.field in ("email", "phone", "id") and header.owner not in ("event", "click", "touchpoint")
        for header in map(read_header, sample.columns)
    )
