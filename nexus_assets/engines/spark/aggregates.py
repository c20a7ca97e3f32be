"""The aggregate and window functions that Spark can be made to run as DuckDB does."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from nexus_assets.engines.spark.datatypes import spark_type
from nexus_assets.engines.spark.scalars import TypeOf
from nexus_assets.engines.spark.syntax import Node, allow, refusal

Write = Callable[[Node], str]

_PLAIN = {
    exp.Count: "count",
    exp.Min: "min",
    exp.Max: "max",
    exp.LogicalOr: "bool_or",
    exp.LogicalAnd: "bool_and",
    exp.BitwiseOrAgg: "bit_or",
    exp.BitwiseAndAgg: "bit_and",
}
_RANKS = {exp.RowNumber: "row_number", exp.Rank: "rank", exp.DenseRank: "dense_rank"}
_NEIGHBOURS = {exp.Lag: "lag", exp.Lead: "lead", exp.FirstValue: "first_value", exp.LastValue: "last_value"}


@dataclass(frozen=True)
class _Call:
    """A function, with the FILTER and OVER around it."""

    write: Write
    condition: str | None
    over: str

    def __call__(self, name: str, *arguments: str) -> str:
        return f"{name}({', '.join(arguments)}){self.over}"

    def kept(self, value: str) -> str:
        """Spark has no FILTER on a window, but most functions pass over nulls."""
        return f"if({self.condition}, {value}, null)" if self.condition else value


def write_call(node: Node, write: Write, type_of: TypeOf) -> str:
    """An aggregate or a window function."""
    whole, over, condition = node, "", None
    if isinstance(node, exp.Window):
        node, over = node.this, f" over ({_window(node, write)})"
    if isinstance(node, exp.Filter):
        node, condition = node.this, write(node.expression.this)
    call = _Call(write, condition, over)
    if type(node) in _RANKS and not any(node.iter_expressions()):
        return f"cast({call(_RANKS[type(node)])} as bigint)"
    if type(node) in _NEIGHBOURS and not isinstance(node.this, exp.Order):
        allow(node, "this", "offset", "default")
        if not node.args.get("default") or type_of(node.args["default"]) in (type_of(whole), "INTEGER"):
            return call(_NEIGHBOURS[type(node)], *map(write, node.iter_expressions()))
    if isinstance(node, exp.IgnoreNulls) and isinstance(node.this, exp.AnyValue):
        return call("any_value", call.kept(write(node.this.this)), "true")
    if sql := _aggregate(node, call, type_of, type_of(whole)):
        return sql
    raise refusal(whole)


def write_order(order: Node, write: Write) -> str:
    allow(order, "this", "expressions")
    keys = [
        f"{write(key.this)} {'desc' if key.args.get('desc') else 'asc'} "
        f"nulls {'first' if key.args.get('nulls_first') else 'last'}"
        for key in order.expressions
    ]
    return f"order by {', '.join(keys)}"


def _aggregate(node: Node, call: _Call, type_of: TypeOf, kind: str) -> str | None:
    if isinstance(node, exp.Count) and isinstance(node.this, (exp.Star, type(None))):
        return call("count", call.kept("1"))
    if not isinstance(node, exp.AggFunc):
        return None
    order = node.this if isinstance(node.this, exp.Order) else None
    argument = order.this if order else node.this
    distinct = "distinct " if isinstance(argument, exp.Distinct) else ""
    if argument is None or node.args.get("expressions") or (distinct and len(argument.expressions) > 1):
        return None
    argument = argument.expressions[0] if distinct else argument
    value = call.write(argument)
    match node:
        case exp.GroupConcat() if type_of(argument) == "VARCHAR" and not call.over:
            separator = call.write(node.args.get("separator") or exp.Literal.string(","))
            within = f" within group ({write_order(order, call.write)})" if order else ""
            return f"listagg({distinct}{call.kept(value)}, {separator}){within}"
        case _ if order:
            return None
        case exp.ArgMin() | exp.ArgMax() if not distinct and not node.args.get("count"):
            key = call.kept(f"if({value} is null, null, {call.write(node.expression)})")
            return call("min_by" if isinstance(node, exp.ArgMin) else "max_by", value, key)
        case exp.ArrayAgg():
            # Spark would drop nulls from the list, and give an empty one for no rows.
            boxes = call("collect_list", distinct + call.kept(f"named_struct('item', {value})"))
            return f"if(size({boxes}) = 0, null, {boxes}.item)"
        case exp.Sum() if type_of(argument) != "BOOLEAN":
            return f"cast({call('sum', distinct + call.kept(value))} as {spark_type(kind)})"
        case exp.Avg() if kind == "DOUBLE":
            return call("avg", distinct + call.kept(f"cast({value} as double)"))
        case exp.CountIf() if not distinct:
            return call("sum", call.kept(f"cast({value} as int)"))
    return call(_PLAIN[type(node)], distinct + call.kept(value)) if type(node) in _PLAIN else None


def _window(node: Node, write: Write) -> str:
    allow(node, "this", "partition_by", "order", "spec", "over")
    parts = node.args
    clauses = [f"partition by {', '.join(map(write, parts['partition_by']))}"] if parts.get("partition_by") else []
    if parts.get("order"):
        clauses.append(write_order(parts["order"], write))
    if frame := parts.get("spec"):
        allow(frame, "kind", "start", "start_side", "end", "end_side")
        has_offsets = any(frame.iter_expressions())
        if frame.text("kind").lower() not in (("rows",) if has_offsets else ("rows", "range")):
            raise refusal(node)
        clauses.append(frame.sql("spark"))
    return " ".join(clauses)
