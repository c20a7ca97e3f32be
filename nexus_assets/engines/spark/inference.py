"""The type of any expression in a resolved statement, as DuckDB itself works it out."""

from collections.abc import Iterator
from dataclasses import dataclass

import duckdb
from sqlglot import exp

from nexus_assets.engines.spark.datatypes import NULL
from nexus_assets.engines.spark.syntax import Node, Statement, cte_named, refusal, sources

CALL_WRAPPERS = (exp.Window, exp.Filter, exp.IgnoreNulls)
_BOOLEANS = (exp.Boolean, exp.Connector, exp.Not, exp.Is, exp.In, exp.Exists, exp.EQ, exp.NEQ)


@dataclass(frozen=True)
class Formula:
    """A DuckDB expression over the columns `_0`, `_1` and so on."""

    sql: str
    types: tuple[str, ...]

    @property
    def no_rows(self) -> str:
        """What to select it from, to learn about it without running it."""
        columns = "".join(f", cast(null as {kind}) as _{number}" for number, kind in enumerate(self.types))
        return f"(select 1 as _{columns} limit 0)"


def is_operand(node: Node) -> bool:
    """Whether it takes other rows or tables to work out, so that only Spark can."""
    if isinstance(node, exp.Dot):
        return isinstance(node.expression, exp.Identifier) and is_operand(node.this.unnest())
    if isinstance(node, exp.In):
        return "query" in node.args
    if isinstance(node, exp.Anonymous):
        return node.name.lower() == "row_key"
    return isinstance(node, (exp.Column, exp.AggFunc, exp.Query, exp.Exists, exp.Explode, *CALL_WRAPPERS))


def operands(node: Node) -> Iterator[Node]:
    """The outermost operands below a node."""
    for child in node.iter_expressions():
        is_same_call = isinstance(node, CALL_WRAPPERS) and child is node.this
        if is_operand(child) and not is_same_call:
            yield child
        else:
            yield from operands(child)


class Types:
    """Asks `db` about one small expression at a time."""

    def __init__(self, statement: Statement, db: duckdb.DuckDBPyConnection) -> None:
        self._tables = statement.tables
        self._db = db
        self._by_node: dict[int, tuple[Node, str]] = {}
        self._by_query: dict[str, str] = {}

    def of(self, node: Node) -> str:
        if id(node) not in self._by_node:
            self._by_node[id(node)] = node, self._infer(node)
        return self._by_node[id(node)][1]

    def of_output(self, query: Node, position: int) -> str:
        """The type of one of a query's columns."""
        query = query.unnest()
        if isinstance(query, exp.SetOperation):
            kinds = {self.of_output(side, position) for side in (query.this, query.expression)}
        elif isinstance(query, exp.Values):
            kinds = {self.of(row.expressions[position]) for row in query.expressions}
        else:
            return self.of(query.selects[position])
        if len(kinds - {NULL}) < 2:
            return next(iter(kinds - {NULL}), NULL)
        return self._ask(" union all ".join(f"select cast(null as {kind})" for kind in sorted(kinds - {NULL})))

    def formula(self, node: Node) -> tuple[Formula, list[Node]]:
        """An expression with its operands taken out, and those operands."""
        copy, taken = node.copy(), list[Node]()
        for operand, place in list(zip(operands(node), operands(copy), strict=True)):
            if self.of(operand) == NULL:
                place.replace(exp.null())
                continue
            if operand not in taken:
                taken.append(operand)
            place.replace(exp.column(f"_{taken.index(operand)}"))
        return Formula(copy.sql("duckdb", comments=False), tuple(map(self.of, taken))), taken

    def _infer(self, node: Node) -> str:
        if isinstance(node, (exp.Alias, exp.Paren)):
            return self.of(node.this)
        if isinstance(node, exp.Column):
            return self._of_column(node)
        if isinstance(node, exp.Query):
            return self.of_output(node, 0)
        if isinstance(node, _BOOLEANS):
            return "BOOLEAN"
        if node.is_string:
            return "VARCHAR"
        formula, _ = self.formula(node)
        try:
            return self._ask(f"select {formula.sql} from {formula.no_rows}")
        except duckdb.Error:
            raise refusal(node) from None

    def _of_column(self, column: Node) -> str:
        query = column.find_ancestor(exp.Select, exp.SetOperation)
        if not column.table and column.name in query.named_selects:
            return self.of_output(query, query.named_selects.index(column.name))
        while query is not None:
            for source in sources(query):
                if source.alias_or_name == column.table:
                    return self._of_source_column(source, column)
            query = query.parent_select
        raise refusal(column)

    def _of_source_column(self, source: Node, column: Node) -> str:
        names = list(source.alias_column_names)
        if "name" in source.meta:
            stored = self._tables[source.meta["name"]]
            return list(stored.values())[names.index(column.name)] if column.name in names else stored[column.name]
        if isinstance(source, exp.Table):
            source = cte_named(source)
        query = source if isinstance(source, exp.Values) else source.this
        names += [] if isinstance(query, exp.Values) else query.named_selects[len(names) :]
        if names.count(column.name) != 1:
            raise refusal(column)
        return self.of_output(query, names.index(column.name))

    def _ask(self, select: str) -> str:
        if select not in self._by_query:
            self._by_query[select] = str(self._db.sql(select).types[0])
        return self._by_query[select]
