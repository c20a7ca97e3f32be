"""Python models: a function named like its file takes tables by its parameters' names and returns a DataFrame."""

import ast
import re
from pathlib import PurePosixPath

from nexus_assets.compiler.user_models.freshness import Needs
from nexus_assets.errors import NexusError

_PATH = re.compile(r"[^\n\0]{1,200}\.\w{1,10}")
_READER = re.compile(r"(^|\.)(read_\w+|open)$")
_WRITER = re.compile(r"\.(to_|write|save|dump)\w*$")


def parse_function(text: str, name: str, place: str) -> tuple[str, Needs]:
    """The model's description and what it reads, found without running the file."""
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        raise NexusError(error.msg, place=f"{place}, line {error.lineno}") from None
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    if name not in functions:
        raise NexusError(
            f"must define a function {name}(), whose parameters name the tables that it reads", place=place
        )
    parameters = functions[name].args
    nodes = list(ast.walk(module))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    # A file that the model writes would make it stale for ever.
    writes = [call for call in calls if _WRITER.search(ast.unparse(call.func))]
    written = {each.value for call in writes for each in call.args if isinstance(each, ast.Constant)}
    paths = {text for text in texts if _PATH.fullmatch(text) and text not in written}
    needs = Needs(
        tables=frozenset(each.arg for each in (*parameters.args, *parameters.kwonlyargs)),
        files=frozenset(paths | {f"{PurePosixPath(place).parent}/{path}" for path in paths}),
        calls=frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute)) | {*texts} & {"now", "today"},
        is_opaque=any(_READER.search(ast.unparse(call.func)) and not _names_a_file(call) for call in calls),
    )
    return ast.get_docstring(functions[name]) or ast.get_docstring(module) or "", needs


def _names_a_file(call: ast.Call) -> bool:
    """Whether a call starts with a local path as one string, as `open("a.csv")` and `Path("a.csv").open()` do."""
    match call:
        case ast.Call(args=[ast.Constant(value=str(path)), *_]) if _PATH.fullmatch(path):
            return "://" not in path
        case ast.Call(func=ast.Attribute(value=ast.Call(args=[_]) as receiver)):
            return _names_a_file(receiver)
    return False
