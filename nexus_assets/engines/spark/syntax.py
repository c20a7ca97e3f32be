"""Parse a SELECT, and resolve its names so that every column says which table it is from."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

from sqlglot import TokenType, exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify

from nexus_assets.engines.protocol import EngineError
from nexus_assets.engines.spark.datatypes import Columns
from nexus_assets.fingerprints import fingerprint

Node = Any
"""Part of a syntax tree. Its children are looked up by name, so their types are not known."""

OUTSIDE = "from "
"""How the name of a file or a table function starts. The name is a query that reads it."""

_LONGEST_QUOTE = 120
_DIALECT = DuckDB()
_UNDERSTOOD = """
    any_value arg_max arg_min array_agg avg bit_and bit_or bool_and bool_or count count_if dense_rank first_value
    group_concat lag last_value lead list listagg max max_by min min_by rank row_number string_agg sum unnest
    coalesce concat_ws contains greatest least list_sort md5 nullif starts_with struct_pack
    cast try_cast array columns exists extract overlay position substring trim"""
_LEFT_ALONE = {
    name.lower() for name in (*_DIALECT.parser_class.FUNCTIONS, *_DIALECT.parser_class.FUNCTION_PARSERS)
} - set(_UNDERSTOOD.split())
_DISGUISE = "as written "
_LATE_FILTERS = {"having": exp.Having, "qualify": exp.Qualify}


@dataclass(frozen=True)
class Statement:
    tree: Node
    tables: dict[str, Columns]
    """What it reads, by `table_name`. Column names are folded."""


def refusal(node: Node, reason: str = "is not known to give the same result on Spark") -> EngineError:
    """The error for a construct, with its line."""
    lines: list[int] = []
    near = node
    while near is not None and not (lines := [each.meta["line"] for each in near.walk() if "line" in each.meta]):
        near = near.parent
    text = node.sql("duckdb", comments=False, normalize_functions="lower").strip()
    shown = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    return EngineError(f"line {min(lines, default=1)}: `{shown}` {reason}. Rewrite it, or use DuckDB.")


def allow(node: Node, *parts: str) -> None:
    """Refuse a node that has any other parts than these."""
    for name, value in node.args.items():
        if value and name not in parts:
            part = value[0] if isinstance(value, list) else value
            raise refusal(part if isinstance(part, exp.Expr) else node)


def fold(name: str) -> str:
    """DuckDB ignores the case of ASCII letters in names, and of no others."""
    return name.encode().lower().decode()


def table_name(name: str) -> str:
    """One spelling for `Entities` and `main.entities`."""
    return fold(name).replace('"', "").removeprefix("nexus.").removeprefix("main.")


def parse(select: str) -> Node:
    """Functions that are not `_UNDERSTOOD` stay as they were written, where sqlglot would put them its own way."""
    try:
        tokens = _DIALECT.tokenize(select)
        for token, following in pairwise(tokens):
            is_call = (token.token_type, following.token_type) == (TokenType.VAR, TokenType.L_PAREN)
            if is_call and token.text.lower() in _LEFT_ALONE:
                token.text = _DISGUISE + token.text
        tree: Node = _DIALECT.parser().parse(tokens, select)[0]
    except SqlglotError as error:
        place = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        raise EngineError(
            f"line {place.get('line', 1)}: cannot translate the SQL near `{place.get('highlight', '')}` for Spark. "
            "Rewrite it, or use DuckDB."
        ) from None
    for named in tree.find_all(exp.Anonymous, exp.Identifier):
        named.set("this", named.name.removeprefix(_DISGUISE))
    return tree


def tables_read(tree: Node) -> Iterator[tuple[str, Node]]:
    """Each mention of anything but the query's own CTEs, with its name."""
    for table in list(tree.find_all(exp.Table)):
        if cte_named(table) is None:
            yield table_name(".".join(part.name for part in table.parts)), table


def resolve(tree: Node, columns_of: Callable[[str], Columns | None]) -> Statement:
    """Expands stars, USING and aliases."""
    files = {id(table): exp.Table(this=table.this.copy()) for table in tree.find_all(exp.Table)}
    tree = normalize_identifiers(tree, dialect=_DIALECT)
    for ctes in tree.find_all(exp.With):
        allow(ctes, "expressions")
    if unsupported := tree.find(exp.Lateral, exp.Unnest, exp.Columns, exp.Collate, exp.PositionalColumn):
        raise refusal(unsupported)
    tables: dict[str, Columns] = {}
    for name, table in list(tables_read(tree)):
        if (columns := columns_of(name)) is None:
            name = OUTSIDE + files[id(table)].sql("duckdb", comments=False)
            columns = None if table.db else columns_of(name)
        if columns is None:
            raise refusal(table)
        tables[name] = {fold(column): kind for column, kind in columns.items()}
        if not table.alias:
            table.set("alias", exp.TableAlias(this=exp.to_identifier(fold(table.this.name))))
        table.meta["name"] = name
        table.set("this", exp.to_identifier(view_name(name)))
        table.set("db", None)
        table.set("catalog", None)
    for written in tree.find_all(exp.Coalesce):
        written.meta["is_written"] = True
    for select in list(tree.find_all(exp.Select)):
        _write_out_windows(select)
        _hide_late_filters(select)
    schema: dict[str, Any] = {view_name(name): dict.fromkeys(each, "unknown") for name, each in tables.items()}
    try:
        tree = qualify(tree, schema=schema, dialect="duckdb", quote_identifiers=False)
    except SqlglotError as error:
        raise EngineError(f"cannot translate the SQL for Spark: {error}") from None
    for select in list(tree.find_all(exp.Select)):
        _restore_late_filters(select)
    _simplify_join_keys(tree)
    return Statement(tree, tables)


def view_name(name: str) -> str:
    """What Spark calls a table of the warehouse."""
    return f"{re.sub('[^a-z0-9]', '_', name)[:40]}_{fingerprint(name)}"


def cte_named(table: Node) -> Node | None:
    """The common table expression that a table's name stands for, if any."""
    if table.db or not isinstance(table.this, exp.Identifier):
        return None
    ctes = (cte for visible in visible_ctes(table) for cte in visible)
    return next((cte for cte in ctes if fold(cte.alias) == fold(table.name)), None)


def visible_ctes(node: Node) -> Iterator[list[Node]]:
    """The common table expressions that a node can read, for each query around it from the inside out."""
    path = {id(node)}
    while (node := node.parent) is not None:
        if isinstance(node, exp.Query):
            yield list(takewhile(lambda cte: id(cte) not in path, node.ctes))
        path.add(id(node))


def sources(select: Node) -> list[Node]:
    """The tables and subqueries after `from` and each `join`."""
    return [each.this for each in (select.args.get("from_"), *(select.args.get("joins") or ())) if each]


def _write_out_windows(select: Node) -> None:
    named = {window.name: window for window in select.args.get("windows") or ()}
    select.set("windows", None)
    for window in list(select.find_all(exp.Window)):
        while window.parent_select is select and window.alias:
            base = named[window.alias].copy()
            for part in ("partition_by", "order", "spec"):
                window.set(part, window.args.get(part) or base.args.get(part))
            window.set("alias", base.args.get("alias"))


def _hide_late_filters(select: Node) -> None:
    """sqlglot resolves names in HAVING and QUALIFY only in part, so they wait in the WHERE meanwhile."""
    tests = [select.args[name].this if select.args.get(name) else exp.true() for name in ("where", *_LATE_FILTERS)]
    for name in _LATE_FILTERS:
        select.set(name, None)
    select.set("where", exp.Where(this=exp.Tuple(expressions=tests)))


def _restore_late_filters(select: Node) -> None:
    tests = select.args["where"].this.expressions
    for (name, clause), test in zip({"where": exp.Where, **_LATE_FILTERS}.items(), tests, strict=True):
        select.set(name, None if test == exp.true() else clause(this=test))


def _simplify_join_keys(tree: Node) -> None:
    """A USING column is written out as a COALESCE, which would cost Spark a shuffle for each join."""
    for key in list(tree.find_all(exp.Coalesce)):
        joins = key.parent_select.args.get("joins") if key.parent_select else None
        if joins and not key.meta.get("is_written") and all(join.side in ("", "LEFT") for join in joins):
            key.replace(key.this)
