"""Turn a packaged model's SQL into what one run executes. The parser finds each thing to fill in; the rest stays."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from nexus_assets.compiler.model import READ_STEP, Graph, Model
from nexus_assets.compiler.syntax import Node, arguments, line_at, nodes, syntax_tree, table_name
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.sources.shapes import SHAPES

_FUNCTIONS = ("in_scope", "surrogate_key", "salted")


@dataclass
class Rendered:
    """SQL that is ready to run, and what it reads."""

    sql: str = ""
    reads: set[str] = field(default_factory=set)
    """The models that it reads as this run leaves them, and the scopes that it still tests."""
    previous: set[str] = field(default_factory=set)
    """Those that it reads as the last run left them."""
    changes: set[str] = field(default_factory=set)
    """Those whose changed rows it reads."""
    shapes: set[str] = field(default_factory=set)
    """The `incoming` tables that it reads."""
    is_scoped: bool = False
    """It has an `in_scope`, whether or not that scope limits this run."""

    def add(self, part: "Rendered") -> None:
        self.reads |= part.reads
        self.previous |= part.previous
        self.changes |= part.changes
        self.shapes |= part.shapes
        self.is_scoped |= part.is_scoped


@dataclass(frozen=True)
class Renderer:
    graph: Graph
    constants: Mapping[str, str] | None = None
    """The SQL that each `$name` stands for. None leaves them, for a caller that only asks what is read."""
    limiting: Container[str] | None = None
    """The scopes that limit this run; None for all. A test against any other is `true`."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """Tables to read in place of others, through any views."""
    narrows_views: bool = True
    """A `work` view that tests a scope, itself or through other views, is written out so that the test applies."""

    def select(self, model: Model) -> Rendered:
        """A model's SELECT. A stored view outlasts the run, so no scope limits it."""
        if not model.is_packaged:
            return Rendered(model.sql)
        renderer = replace(self, limiting=(), narrows_views=False) if model.is_view and model.is_stored else self
        return _Text(renderer, model, model.sql, model.lines["sql"]).render()

    def condition(self, model: Model, key: str, condition: str) -> Rendered:
        """A condition that stands under `key` in a model's header."""
        rendered = _Text(self, model, f"select {condition}", model.lines.get(key, 1)).render()
        rendered.sql = rendered.sql.removeprefix("select ")
        return rendered


class _Text:
    """One piece of SQL on its way to being `Rendered`."""

    def __init__(self, renderer: Renderer, model: Model, sql: str, first_line: int) -> None:
        self._renderer, self._graph, self._model = renderer, renderer.graph, model
        self._sql, self._first_line = sql, first_line
        self._found = Rendered()

    def render(self) -> Rendered:
        tree, self._places = _parse(self._sql)
        if tree["error"]:
            raise self._error(int(tree.get("position", 0)), tree["error_message"])
        self._found.sql = self._filled(0, len(self._sql.encode()))
        return self._found

    def _filled(self, start: int, end: int) -> str:
        text, parts = self._sql.encode(), []
        for node in self._places:
            begins, ends = _span(node)
            if start <= begins and ends <= end:
                parts += [text[start:begins].decode(), self._replacement(node, text[begins:ends].decode())]
                start = ends
        return "".join([*parts, text[start:end].decode()])

    def _replacement(self, node: Node, written: str) -> str:
        if node["type"] == "BASE_TABLE":
            return self._table(node, written)
        if node["type"] == "VALUE_PARAMETER":
            return self._constant(node, node["identifier"])
        if node["type"] == "COLUMN_REF":
            raise self._error(node, f"{written} is misused. Write in_scope(column, {written}).")
        if any(each["class"] not in ("COLUMN_REF", "FUNCTION") or each.get("is_operator") for each in arguments(node)):
            raise self._error(node, f"{node['function_name']} takes only columns and calls of functions")
        if node["function_name"] == "in_scope":
            return self._scope_test(node)
        parts = [self._filled(*_span(each)) for each in arguments(node)]
        if node["function_name"] == "salted":
            return f"sha256(concat_ws(chr(31), {self._constant(node, 'salt')}, {', '.join(parts)}))"
        # Written out rather than a macro, so that any client can read a view that uses it.
        texts = ", ".join(f"coalesce(cast({part} as varchar), '')" for part in parts)
        return f"md5(concat_ws(chr(31), {texts}))"

    def _constant(self, node: Node, name: str) -> str:
        constants = self._renderer.constants
        if constants is not None and name not in constants:
            raise self._error(node, f"there is no constant ${name}.{suggestion(name, constants)}")
        return f"${name}" if constants is None else constants[name]

    def _scope_test(self, call: Node) -> str:
        *tested, last = arguments(call) or [call]
        scope = self._graph.get(".".join(last.get("column_names", ())))
        if scope is None or scope.schema != "scope":
            raise self._error(call, "the last argument of in_scope must be a scope, such as scope.events")
        key = ", ".join(column.name for column in scope.columns)
        if len(tested) != len(scope.columns):
            raise self._error(call, f"in_scope needs one value for each column of {scope.name}: {key}")
        self._found.is_scoped = True
        if self._renderer.limiting is not None and scope.name not in self._renderer.limiting:
            return "true"
        self._found.reads.add(scope.name)
        values = ", ".join(self._filled(*_span(each)) for each in tested)
        return f"{values if len(tested) == 1 else f'({values})'} in (select {key} from {scope.name})"

    def _table(self, node: Node, written: str) -> str:
        name = table_name(node).lower().removeprefix("main.")
        schema, _, table = name.rpartition(".")
        alias = node.get("alias") or table
        if schema == "incoming" and table in SHAPES:
            self._found.reads.add(READ_STEP)
            self._found.shapes.add(table)
            return written
        names = [f"work.{table}", table, f"catalog.{table}"] if schema in ("previous", "changes") else [name]
        model = next((self._graph[each] for each in names if each in self._graph), None)
        if model is None:
            raise self._error(node, f"there is no table {name}.{suggestion(name, self._graph)}")
        if schema == "scope" and self._model.schema != "scope":
            raise self._error(node, f"only a scope may read {name} as a table. Write in_scope(column, {name}).")
        if schema == "previous":
            self._found.previous.add(model.name)
            return f"{model.name} as {alias}"
        if schema == "changes":
            self._found.changes.add(model.name)
        if stand_in := self._renderer.stand_ins.get(model.name):
            self._found.reads.add(stand_in)
            return f"{stand_in} as {alias}"
        if body := self._written_out(model):
            self._found.add(body)
            return f"(\n{body.sql}\n) as {alias}"
        self._found.reads.add(model.name)
        return written

    def _written_out(self, view: Model) -> Rendered | None:
        """A view's SQL, if the stored view will not do: that tests no scope, and reads no stand-in."""
        stand_ins = self._renderer.stand_ins.values()
        may_narrow = view.schema == "work" and self._renderer.narrows_views
        if not (view.is_view and (may_narrow or stand_ins)):
            return None
        body = _Text(self._renderer, view, view.sql, view.lines.get("sql", 1)).render()
        return body if (may_narrow and body.is_scoped) or not body.reads.isdisjoint(stand_ins) else None

    def _error(self, where: Node | int, cause: str) -> NexusError:
        line = self._first_line - 1 + line_at(self._sql, where if isinstance(where, int) else _span(where)[0])
        return NexusError(cause, place=f"{self._model.file}, line {line}")


@cache
def _parse(sql: str) -> tuple[Node, list[Node]]:
    """The syntax tree, and the nodes that rendering has to look at, in the order of the text."""
    tree = syntax_tree(sql)
    places = [
        node
        for node in nodes(tree)
        if node.get("type") in ("BASE_TABLE", "VALUE_PARAMETER")
        or node.get("function_name") in _FUNCTIONS
        or node.get("column_names", [""])[0] == "scope"
    ]
    return tree, sorted(places, key=_span)


def _span(node: Node) -> tuple[int, int]:
    return node["query_location"], node["query_location"] + node["query_location_length"]
