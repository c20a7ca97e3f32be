"""Hold labels, such as roles and sources, as ENUMs, which DuckDB stores, groups and joins far faster than text.

The models need not know: an ENUM's values are sorted, and it turns into text wherever it meets text. The ENUMs of
one kind of label share one type, in the files' rows and in the working tables. Result tables give labels as text.

An ENUM keeps a value when its last row is gone, which an erasure must not. So an erasure narrows them, and from then on
none takes a value from a file, whose rows are not yet screened: a kind with a new value becomes text instead.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import cast

from duckdb import DuckDBPyConnection

from nexus_assets.engines.describing import describe
from nexus_assets.engines.duckdb.compression import create_compressed
from nexus_assets.quoting import literals
from nexus_assets.sources.shapes import LABELS, SHAPES

MOST_LABELS = 2_000
"""A kind with more values stays text, since each column's definition lists them all."""

_MOST_CHARACTERS = 100_000
_MARK = "<nexus label>"
"""A value of each of these ENUMs, which tells them from users' own."""
_LARGE_SHAPES = ("events", "entity_identifiers", "entity_traits", "relationship_declarations")

_Stored = Mapping[tuple[str, str], list[str]]
"""The values of each ENUM column, by table and column."""


def with_labels(db: DuckDBPyConnection, selects: Mapping[str, str], has_erasures: bool) -> dict[str, str]:
    """Each shape's SELECT with its labels as ENUMs. The working tables are widened to hold the new values."""
    stored = _stored(db)
    known, found = _by_kind(stored), defaultdict(lambda: {_MARK}, _by_kind(stored))
    for shape in _LARGE_SHAPES:
        # A list that is cut short is over the limit, even if a null is among its values.
        lists = ", ".join(f"list(distinct {column})[:{MOST_LABELS + 2}]" for column in _labels_of(shape))
        [row] = db.execute(f"select {lists} from ({selects[shape]})").fetchall()
        for column, values in zip(_labels_of(shape), row, strict=True):
            found[LABELS[column]].update(value for value in values or () if value is not None)
    types = {kind: _type(values) for kind, values in found.items()}
    if has_erasures:
        types |= {kind: "VARCHAR" for kind, values in found.items() if values != known.get(kind)}
    _convert(db, stored, types)

    def labelled(shape: str) -> str:
        # Unlike `cast`, this converts each value of a Parquet dictionary once, and not once for each row.
        casts = ", ".join(f"try_cast({column} as {types[LABELS[column]]}) as {column}" for column in _labels_of(shape))
        return f"select * replace ({casts}) from ({selects[shape]})"

    return {**selects, **{shape: labelled(shape) for shape in _LARGE_SHAPES}}


def widen_labels(db: DuckDBPyConnection, table: str, select: str) -> None:
    """Add the values that a screen made up for these rows, such as a redacted name."""
    new: dict[str, set[str]] = defaultdict(set)
    for (column, kind), (name, given) in zip(describe(db, table).items(), describe(db, select).items(), strict=True):
        if _is_label(kind) and given != kind:
            lacked = f"{name} is not null and try_cast(cast({name} as varchar) as {kind}) is null"
            for (value,) in db.execute(f"select distinct {name} from ({select}) where {lacked}").fetchall():
                new[LABELS[column]].add(value)
    if new:
        stored = _stored(db)
        _convert(db, stored, {kind: _type(values | new[kind]) for kind, values in _by_kind(stored).items()})


def narrow_labels(db: DuckDBPyConnection) -> None:
    """Take out of the ENUMs each value that no row of a working table has."""
    stored = _stored(db)
    used = {LABELS[column]: {_MARK} for _, column in stored}
    for table, column, _ in _columns(db):
        if LABELS.get(column) in used:
            rows = db.execute(f"select distinct {column} from work.{table}").fetchall()
            used[LABELS[column]].update(value for (value,) in rows)
    _convert(db, stored, {kind: _type(values & used[kind]) for kind, values in _by_kind(stored).items()})


def label_types(db: DuckDBPyConnection) -> set[str]:
    """The ENUMs that the working tables have now."""
    return {kind for *_, kind in _columns(db) if _is_label(kind)}


def renew_views(db: DuckDBPyConnection) -> None:
    """A view keeps the ENUMs that it was made with. Older clients refuse it once they differ from its tables'."""
    views = "select sql from duckdb_views() where database_name = current_database() and schema_name = 'work'"
    for (sql,) in db.execute(views).fetchall():
        db.execute(sql.replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1))


def with_text_labels(select: str, types: Collection[str]) -> str:
    """A view's SELECT, with an empty branch whose types make its labels text.

    Casts would need a subquery, in which DuckDB 1.4 cannot read a stored WITH.
    """
    nulls = ", ".join("cast(null as varchar)" if _is_label(kind) else "null" for kind in types)
    return f"{select}\nunion all select {nulls} where false" if any(map(_is_label, types)) else select


def plain_type(kind: str) -> str:
    """A column's type as everything outside the working tables knows it."""
    return "VARCHAR" if _is_label(kind) else kind


def _is_label(kind: str) -> bool:
    return kind.startswith("ENUM(") and _MARK in kind


def _labels_of(shape: str) -> list[str]:
    return [column for column in SHAPES[shape] if column in LABELS]


def _type(values: Iterable[str]) -> str:
    ordered = sorted(values)
    text = "".join(ordered)
    can_list = len(ordered) <= MOST_LABELS and len(text) <= _MOST_CHARACTERS and "\0" not in text
    return f"enum({literals(ordered)})" if can_list else "VARCHAR"


def _columns(db: DuckDBPyConnection) -> list[tuple[str, str, str]]:
    return db.execute("""
        select table_name, column_name, data_type
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where database_name = current_database() and schema_name = 'work'
    """).fetchall()


def _stored(db: DuckDBPyConnection) -> _Stored:
    columns = _columns(db)
    kinds = {kind for *_, kind in columns if _is_label(kind)}
    values = {kind: cast(list[str], db.type(kind).children[0][1]) for kind in kinds}
    return {(table, column): values[kind] for table, column, kind in columns if kind in values}


def _by_kind(stored: _Stored) -> dict[str, set[str]]:
    kinds: dict[str, set[str]] = {}
    for (_, column), values in stored.items():
        kinds.setdefault(LABELS[column], set()).update(values)
    return kinds


def _convert(db: DuckDBPyConnection, stored: _Stored, types: Mapping[str, str]) -> None:
    outdated = [(table, column) for (table, column), values in stored.items() if _type(values) != types[LABELS[column]]]
    for table, column in outdated:
        if (kind := types[LABELS[column]]) != "VARCHAR":
            # Deleted rows are converted too, and may have a value that a narrower type lacks.
            db.execute(f"alter table work.{table} alter {column} type {kind} using try_cast({column} as {kind})")
    # Altering a column keeps its compression, which would not suit text.
    texts = [place for place in outdated if types[LABELS[place[1]]] == "VARCHAR"]
    for table in dict(texts):
        described = describe(db, f"work.{table}")
        columns = {column: "VARCHAR" if (table, column) in texts else kind for column, kind in described.items()}
        create_compressed(db, "work.converted", columns, f"select * from work.{table}", dict.fromkeys(LABELS, "label"))
        db.execute(f"drop table work.{table}; alter table work.converted rename to {table}")
