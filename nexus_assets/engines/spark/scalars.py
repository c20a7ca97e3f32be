"""The scalar expressions that are known to mean the same in Spark, given their arguments' types."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from nexus_assets.engines.spark.datatypes import INTEGERS, NULL, are_alike, spark_name, spark_type
from nexus_assets.engines.spark.syntax import Node, fold

TypeOf = Callable[[Node], str]

_LOGIC = {exp.And: "({} and {})", exp.Or: "({} or {})", exp.Not: "(not {})", exp.Paren: "{}"}
_ON_ALIKE_VALUES = {
    exp.EQ: "({} = {})",
    exp.NEQ: "({} != {})",
    exp.LT: "({} < {})",
    exp.LTE: "({} <= {})",
    exp.GT: "({} > {})",
    exp.GTE: "({} >= {})",
    exp.NullSafeEQ: "({} <=> {})",
    exp.NullSafeNEQ: "(not ({} <=> {}))",
    exp.Nullif: "nullif({}, {})",
}
_ON_MANY_ALIKE_VALUES = {exp.Coalesce: "coalesce", exp.Least: "least", exp.Greatest: "greatest", exp.Array: "array"}
_ON_NUMBERS = {exp.Add: "({} + {})", exp.Sub: "({} - {})", exp.Mul: "({} * {})", exp.Neg: "(- {})"}
_ON_BITS = {exp.BitwiseAnd: "({} & {})", exp.BitwiseOr: "({} | {})"}
_ON_TEXT = {
    exp.DPipe: "({} || {})",
    exp.MD5: "md5({})",
    exp.Contains: "contains({}, {})",
    exp.StartsWith: "startswith({}, {})",
    exp.Replace: "replace({}, {}, {})",
}
_EXACT_NUMBERS = INTEGERS - {"TINYINT", "SMALLINT"}


@dataclass(frozen=True)
class Form:
    """Spark SQL with a `{}` for each of some expressions."""

    pattern: str
    parts: list[Node]


def native_form(node: Node, type_of: TypeOf) -> Form | None:
    """How Spark writes the top of an expression, or None if it might give another result."""
    kind = type(node)
    parts = list(node.iter_expressions())
    if kind in _LOGIC:
        is_faithful = kind is exp.Paren or {type_of(part) for part in parts} <= {"BOOLEAN", NULL}
        return Form(_LOGIC[kind], parts) if is_faithful else None
    if kind in _ON_ALIKE_VALUES and _are_comparable(parts, type_of):
        return Form(_ON_ALIKE_VALUES[kind], [node.this, node.expression])
    if kind in _ON_MANY_ALIKE_VALUES and len(parts) > 1 and _are_comparable(parts, type_of):
        return Form(f"{_ON_MANY_ALIKE_VALUES[kind]}({_slots(parts)})", parts)
    if kind in _ON_NUMBERS and {type_of(part) for part in parts} <= _EXACT_NUMBERS | {"DOUBLE"}:
        return Form(_ON_NUMBERS[kind], [part for part in (node.this, node.expression) if part])
    if kind in _ON_BITS and {type_of(part) for part in parts} <= {"INTEGER", "BIGINT"}:
        return Form(_ON_BITS[kind], parts)
    if kind in _ON_TEXT and _are_text(parts, type_of) and len(parts) == _ON_TEXT[kind].count("{}"):
        return Form(_ON_TEXT[kind], [node.args[name] for name in node.arg_types if node.args.get(name) in parts])
    return _special_form(node, parts, type_of)


def _special_form(node: Node, parts: list[Node], type_of: TypeOf) -> Form | None:
    match node:
        case exp.Is() if isinstance(node.expression, exp.Null):
            return Form("({} is not null)" if node.args.get("negate") else "({} is null)", [node.this])
        case exp.In() if node.expressions and _are_comparable(parts, type_of):
            return Form(f"({{}} in ({_slots(node.expressions)}))", [node.this, *node.expressions])
        case exp.Between() if not node.args.get("symmetric") and _are_comparable(parts, type_of):
            return Form("({} between {} and {})", [node.this, node.args["low"], node.args["high"]])
        case exp.Struct() | exp.Tuple():
            return _struct(node)
        case exp.Case():
            return _case(node, type_of)
        case exp.Cast() if _is_plain_cast(type_of(node.this), type_of(node), isinstance(node, exp.TryCast)):
            return Form(f"cast({{}} as {spark_type(type_of(node))})", [node.this])
        case exp.ConcatWs() if _are_text(parts, type_of):
            return Form(f"concat_ws({_slots(parts)})", parts)
        case exp.ArraySort() if _is_plain_sort(node) and type_of(node)[:-2] in ("INTEGER", "BIGINT", "VARCHAR"):
            return Form("array_sort({})", [node.this])
        case exp.Anonymous() if node.name.lower() == "epoch_us" and type_of(node.expressions[0]) == "TIMESTAMP":
            return Form("unix_micros(cast({} as timestamp))", node.expressions)
        case exp.Anonymous() if node.name.lower() == "bucket":
            return Form("xxhash64({})", node.expressions)
    return None


def _struct(node: Node) -> Form:
    """A null field sorts last in DuckDB and first in Spark, so a flag goes before each."""
    fields, parts = [], []
    for number, field in enumerate(node.expressions):
        is_named = isinstance(field, exp.PropertyEQ)
        name = spark_name(fold(field.name) if is_named else f"_{number}").replace("{", "{{").replace("}", "}}")
        fields.append(f"{{}} is null as _lacks_{number}, {{}} as {name}")
        parts += [field.expression if is_named else field] * 2
    return Form(f"struct({', '.join(fields)})", parts)


def _case(node: Node, type_of: TypeOf) -> Form | None:
    subject = [node.this] if node.this else []
    default = [node.args["default"]] if node.args.get("default") else []
    tests = [branch.this for branch in node.args["ifs"]]
    values = [branch.args["true"] for branch in node.args["ifs"]]
    can_test = _are_comparable(subject + tests, type_of) if subject else {*map(type_of, tests)} == {"BOOLEAN"}
    if not (can_test and _are_comparable(values + default, type_of)):
        return None
    pattern = f"case {'{} ' * len(subject)}{'when {} then {} ' * len(tests)}{'else {} ' * len(default)}end"
    return Form(pattern, [*subject, *(each for pair in zip(tests, values, strict=True) for each in pair), *default])


def _is_plain_cast(source: str, target: str, is_try: bool) -> bool:
    if source in (target, NULL):
        return True
    if target == "VARCHAR":
        return source in INTEGERS | {"BOOLEAN"}
    return source in INTEGERS and target in INTEGERS and not is_try


def _is_plain_sort(node: Node) -> bool:
    return len([part for part in node.iter_expressions() if part != exp.false()]) == 1 and not node.args.get("asc")


def _are_comparable(parts: list[Node], type_of: TypeOf) -> bool:
    return are_alike(map(type_of, parts))


def _are_text(parts: list[Node], type_of: TypeOf) -> bool:
    return all(type_of(part) == "VARCHAR" for part in parts)


def _slots(parts: list[Node]) -> str:
    return ", ".join(["{}"] * len(parts))
