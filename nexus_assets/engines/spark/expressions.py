"""Write expressions for Spark. A scalar one that might differ there is left to DuckDB, on the executors."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import duckdb
from sqlglot import exp

from nexus_assets.connecting import open_duckdb
from nexus_assets.engines.protocol import EngineError
from nexus_assets.engines.spark.aggregates import write_call
from nexus_assets.engines.spark.datatypes import NULL, are_alike, outward, spark_name, spark_text, spark_type
from nexus_assets.engines.spark.inference import Formula, Types, is_operand, operands
from nexus_assets.engines.spark.scalars import native_form
from nexus_assets.engines.spark.syntax import Node, allow, refusal
from nexus_assets.fingerprints import fingerprint

_FILTERS = (exp.Where, exp.Having, exp.Join)
_CHOICES = (exp.Case, exp.Coalesce)


@dataclass(frozen=True)
class Function:
    """A formula that Spark calls as a function of its operands."""

    formula: Formula
    returns: str

    @property
    def name(self) -> str:
        return f"duckdb_{fingerprint(self)}"


class Expressions:
    """`functions` gathers what the SQL written so far calls."""

    def __init__(self, types: Types, db: duckdb.DuckDBPyConnection, write_query: Callable[[Node], str]) -> None:
        self.functions: set[Function] = set()
        self._types = types
        self._db = db
        self._write_query = write_query

    def write(self, node: Node) -> str:
        if isinstance(node, (exp.Null, exp.Boolean)) or (isinstance(node, exp.Literal) and node.is_int):
            return str(node.sql("duckdb", comments=False))
        if node.is_string:
            return spark_text(node.name)
        if is_operand(node):
            return self._operand(node)
        if isinstance(node, exp.Not) and isinstance(negated := node.this.unnest(), exp.In) and is_operand(negated):
            return self._membership(negated, node)
        form = native_form(node, self._types.of)
        # Spark calls a function on every row, even in a branch that is not taken and where it would fail.
        if form and (not isinstance(node, _CHOICES) or all(map(self._is_native, form.parts))):
            return form.pattern.format(*map(self.write, form.parts))
        return self._left_to_duckdb(node, *self._types.formula(node), self._types.of(node))

    def write_as(self, node: Node, kind: str) -> str:
        """An expression, converted as DuckDB would where Spark might do otherwise."""
        if are_alike([self._types.of(node), kind]):
            return self.write(node)
        return self._left_to_duckdb(node, Formula(f"cast(_0 as {kind})", (self._types.of(node),)), [node], kind)

    def _is_native(self, node: Node) -> bool:
        if is_operand(node) or not any(operands(node)):
            return True
        form = native_form(node, self._types.of)
        return form is not None and all(map(self._is_native, form.parts))

    def _left_to_duckdb(self, node: Node, formula: Formula, arguments: list[Node], kind: str) -> str:
        if _volatile_functions().intersection(re.findall(r"(\w+)\(", formula.sql.lower())):
            raise refusal(node, "would give other values each time that Spark retried a task")
        try:
            # Only a function of one row is allowed in a WHERE.
            self._db.sql(f"select 1 from {formula.no_rows} where ({formula.sql}) is null")
            held_as, *_ = map(spark_type, (kind, *formula.types))
        except (duckdb.Error, EngineError):
            raise refusal(node) from None
        if not arguments:
            return self._constant(formula.sql, kind, held_as)
        function = Function(formula, kind)
        self.functions.add(function)
        return f"{function.name}({', '.join(map(self.write, arguments))})"

    def _constant(self, sql: str, kind: str, held_as: str) -> str:
        if kind == NULL:
            return "null"
        if kind.endswith("[]") or kind == "BLOB":
            return self._constant_sequence(sql, kind, held_as)
        [(text,)] = self._db.execute(f"select cast({outward(sql, kind)} as varchar)").fetchall()
        return f"cast({'null' if text is None else spark_text(text)} as {held_as})"

    def _constant_sequence(self, sql: str, kind: str, held_as: str) -> str:
        [(value,)] = self._db.execute(f"select {sql}").fetchall()
        if value is None:
            return f"cast(null as {held_as})"
        if kind == "BLOB":
            return f"x'{value.hex()}'"
        item = kind[:-2]
        items = (self._constant(f"({sql})[{number + 1}]", item, spark_type(item)) for number in range(len(value)))
        return f"cast(array({', '.join(items)}) as {held_as})"

    def _operand(self, node: Node) -> str:
        match node:
            case exp.Column() if isinstance(node.this, exp.Identifier):
                return ".".join(spark_name(part.name) for part in node.parts)
            case exp.Dot():
                return f"{self.write(node.this)}.{spark_name(node.name)}"
            case exp.In():
                return self._membership(node, node)
            case exp.Exists():
                return f"exists ({self._write_query(node.this)})"
            case exp.Query():
                return f"({self._write_query(node)})"
            case exp.Anonymous():
                return "(monotonically_increasing_id() + 1)"
            case exp.Explode() if self._is_only_unnest(node):
                allow(node, "this")
                return f"explode({self.write(node.this)})"
            case exp.Column() | exp.Explode():
                raise refusal(node)
        return write_call(node, self.write, self._types.of)

    def _is_only_unnest(self, node: Node) -> bool:
        """DuckDB walks two lists side by side, where Spark would pair every item with every other."""
        unnests = [each for each in node.parent_select.selects if each.find(exp.Explode)]
        return len(unnests) == 1 and unnests[0].unalias() is node and self._types.of(node.this).endswith("[]")

    def _membership(self, node: Node, test: Node) -> str:
        """Spark may give false for DuckDB's null, so `test` must stand where the two come to the same.

        `test` is the IN itself, or the NOT before it.
        """
        keys = node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]
        place = test
        while isinstance(place.parent, (exp.Connector, exp.Paren)):
            place = place.parent
        is_placed = isinstance(place.parent, _FILTERS) or (isinstance(place.parent, exp.If) and place.arg_key == "this")
        query = node.args["query"]
        pairs = [(self._types.of(key), self._types.of_output(query, position)) for position, key in enumerate(keys)]
        if not is_placed or not all(map(are_alike, pairs)) or (test is not node and len(keys) > 1):
            raise refusal(test)
        key, rows = ", ".join(map(self.write, keys)), self._write_query(query)
        if test is node:
            return f"(({key}) in ({rows}))"
        # Spark's own NOT IN would send the whole list to every task and compare every pair of rows.
        none = f"not exists (select 1 from ({rows}) as _listed (_item) where"
        return f"({none} _item = {key}) and {none} _item is null) and ({key} is not null or {none} true)))"


@cache
def _volatile_functions() -> frozenset[str]:
    with open_duckdb() as db:
        names = db.execute("select function_name from duckdb_functions() where stability = 'VOLATILE'").fetchall()
    return frozenset(name for (name,) in names) - {"error"}
