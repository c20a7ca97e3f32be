"""Translate a SELECT from DuckDB's dialect to Spark's. Whatever is not listed here is refused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import duckdb
from sqlglot import exp

from nexus_assets.engines.spark.aggregates import write_order
from nexus_assets.engines.spark.datatypes import Columns, spark_name
from nexus_assets.engines.spark.expressions import Expressions, Function
from nexus_assets.engines.spark.inference import Types
from nexus_assets.engines.spark.syntax import Node, allow, parse, refusal, resolve, visible_ctes
from nexus_assets.quoting import literal, quote

_ENDINGS = ("with_", "order", "limit", "offset")
_CLAUSES = ("expressions", "distinct", "from_", "joins", "where", "group", "having", "qualify")
_JOINS = {
    ("", ""): "inner",
    ("", "INNER"): "inner",
    ("", "CROSS"): "cross",
    ("", "SEMI"): "left semi",
    ("", "ANTI"): "left anti",
    **{(side, kind): side.lower() for side in ("LEFT", "RIGHT", "FULL") for kind in ("", "OUTER")},
}
_CLOCKS = ("now", "today", "get_current_timestamp", "transaction_timestamp", "current_localtimestamp")


@dataclass(frozen=True)
class Translation:
    sql: str
    tables: frozenset[str]
    """What it reads, each under its `view_name`."""
    functions: frozenset[Function]


def translate(
    select: str,
    db: duckdb.DuckDBPyConnection,
    columns_of: Callable[[str], Columns | None],
    kinds: Sequence[str] = (),
) -> Translation:
    """`db` has the macros and every table, if not their rows. `kinds` are the types to convert the columns to."""
    tree = parse(select)
    for pivot in list(tree.find_all(exp.Pivot)):
        _write_out_pivot(pivot, db)
    _stop_clocks(tree, db)
    statement = resolve(tree, columns_of)
    writer = _Queries(Types(statement, db), db)
    sql = writer.query(statement.tree, kinds)
    return Translation(sql, frozenset(statement.tables), frozenset(writer.expressions.functions))


class _Queries:
    def __init__(self, types: Types, db: duckdb.DuckDBPyConnection) -> None:
        self.expressions = Expressions(types, db, self.query)
        self._types = types
        self._write = self.expressions.write

    def query(self, node: Node, kinds: Sequence[str] = ()) -> str:
        if isinstance(node, exp.Subquery):
            allow(node, "this", "alias")
            return self.query(node.this, kinds)
        if isinstance(node, exp.SetOperation):
            body = self._set_operation(node, kinds)
        elif isinstance(node, exp.Select):
            body = self._select(node, kinds)
        else:
            raise refusal(node)
        ctes = ", ".join(f"{self._alias(cte)} as ({self.query(cte.this)})" for cte in node.ctes)
        clauses = [f"with {ctes}" if ctes else "", body]
        if order := node.args.get("order"):
            clauses.append(write_order(order, self._write))
        for word in ("limit", "offset"):
            if part := node.args.get(word):
                allow(part, "expression")
                clauses.append(f"{word} {self._write(part.expression)}")
        return " ".join(filter(None, clauses))

    def _set_operation(self, node: Node, kinds: Sequence[str]) -> str:
        allow(node, "this", "expression", "distinct", *_ENDINGS)
        kinds = kinds or [self._types.of_output(node, position) for position in range(len(node.selects))]
        word = f"{node.key} {'distinct' if node.args.get('distinct') else 'all'}"
        return f"({self.query(node.this, kinds)}) {word} ({self.query(node.expression, kinds)})"

    def _select(self, node: Node, kinds: Sequence[str]) -> str:
        allow(node, *_CLAUSES, *_ENDINGS)
        if distinct := node.args.get("distinct"):
            allow(distinct)
        start = "select distinct" if distinct else "select"
        names = [spark_name(each.alias_or_name) for each in node.selects]
        values = [self._output(each, kinds[position] if kinds else None) for position, each in enumerate(node.selects)]
        if not (test := node.args.get("qualify")):
            return f"{start} {_named(values, names)} {self._rows(node)}"
        places = [f"_{position}" for position in range(len(names))]
        inner = f"select {_named(values, places)}, {self._write(test.this)} as _is_kept {self._rows(node)}"
        return f"{start} {_named(places, names)} from ({inner}) where _is_kept"

    def _output(self, node: Node, kind: str | None) -> str:
        if node.is_star and not isinstance(node, exp.Subquery):
            raise refusal(node.parent, "has columns that cannot be told apart")
        return self.expressions.write_as(node.unalias(), kind) if kind else self._write(node.unalias())

    def _rows(self, node: Node) -> str:
        clauses = [f"from {self._source(node.args['from_'].this)}"] if node.args.get("from_") else []
        clauses += map(self._join, node.args.get("joins") or ())
        if where := node.args.get("where"):
            clauses.append(f"where {self._write(where.this)}")
        if group := node.args.get("group"):
            allow(group, "expressions", "all")
            clauses.append(f"group by {', '.join(map(self._write, group.expressions)) or 'all'}")
        if having := node.args.get("having"):
            clauses.append(f"having {self._write(having.this)}")
        return " ".join(clauses)

    def _join(self, node: Node) -> str:
        allow(node, "this", "on", "side", "kind")
        if (node.side, node.kind) not in _JOINS:
            raise refusal(node)
        test = f" on {self._write(node.args['on'])}" if node.args.get("on") else ""
        return f"{_JOINS[node.side, node.kind]} join {self._source(node.this)}{test}"

    def _source(self, node: Node) -> str:
        if isinstance(node, exp.Table):
            allow(node, "this", "alias")
            return f"{spark_name(node.name)} as {self._alias(node)}"
        if isinstance(node, exp.Values):
            kinds = [self._types.of_output(node, position) for position in range(len(node.alias_column_names))]
            rows = (", ".join(map(self.expressions.write_as, row.expressions, kinds)) for row in node.expressions)
            return f"(values {', '.join(f'({row})' for row in rows)}) as {self._alias(node)}"
        return f"({self.query(node)}) as {self._alias(node)}"

    def _alias(self, node: Node) -> str:
        columns = ", ".join(map(spark_name, node.alias_column_names))
        return spark_name(node.alias_or_name) + (f" ({columns})" if columns else "")


def _named(values: Sequence[str], names: Sequence[str]) -> str:
    return ", ".join(f"{value} as {name}" for value, name in zip(values, names, strict=True))


def _write_out_pivot(pivot: Node, db: duckdb.DuckDBPyConnection) -> None:
    """Turn `t pivot (max(v) for k in (...))` into a GROUP BY with one filtered aggregate per value."""
    source = pivot.parent
    is_plain = len(pivot.expressions) == len(pivot.fields) == 1 and isinstance(pivot.expressions[0], exp.AggFunc)
    if pivot.arg_key != "pivots" or pivot.unpivot or pivot.args.get("group") or not is_plain:
        raise refusal(pivot)
    [field], [aggregate] = pivot.fields, pivot.expressions
    probe = f"select * from {source.sql('duckdb')}"
    for ctes in filter(None, visible_ctes(source)):
        probe = f"with {', '.join(cte.sql('duckdb') for cte in ctes)} select * from ({probe})"
    try:
        names = [quote(name) for name in db.sql(probe).columns]
    except duckdb.Error:
        raise refusal(pivot) from None
    keys = names[: -len(field.expressions)]
    cells = [
        f"{aggregate.sql('duckdb')} filter (where {field.this.sql('duckdb')} is not distinct from "
        f"{value.unalias().sql('duckdb')}) as {name}"
        for value, name in zip(field.expressions, names[len(keys) :], strict=True)
    ]
    grouped = parse(f"select {', '.join(keys + cells)} from _ group by all")
    source.set("pivots", None)
    grouped.set("from_", exp.From(this=source.copy()))
    source.replace(grouped.subquery(pivot.alias or source.alias_or_name or None))


def _stop_clocks(tree: Node, db: duckdb.DuckDBPyConnection) -> None:
    """Every task must see the same time, as every row does in DuckDB."""
    for call in list(tree.find_all(exp.CurrentDate, exp.CurrentTimestamp, exp.Localtimestamp, exp.Anonymous)):
        if not isinstance(call, exp.Anonymous) or call.name.lower() in _CLOCKS:
            sql = call.sql("duckdb")
            [(text, kind)] = db.execute(f"select cast({sql} as varchar), typeof({sql})").fetchall()
            call.replace(parse(f"cast({literal(text)} as {kind})"))
