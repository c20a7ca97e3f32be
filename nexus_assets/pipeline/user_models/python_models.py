"""Python models: a function named like its file takes tables by its parameters' names and returns a DataFrame."""

import ast
import re
import runpy
import traceback
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.pipeline.user_models.freshness import Needs

if TYPE_CHECKING:
    import pyarrow as pa

_PATH = re.compile(r"[^\n\0]{1,200}\.\w{1,10}")
_WRITER = re.compile(r"\.(to_|write|save|dump)\w*$")
_VALUES = ("trait_value", "state_value")


def parse_function(text: str, name: str, place: str) -> tuple[str, Needs]:
    """The model's description and what it reads, found without running the file."""
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        raise NexusError(f"{place}, line {error.lineno}: {error.msg}") from None
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    if name not in functions:
        raise NexusError(f"{place}: must define a function {name}(), whose parameters name the tables that it reads")
    parameters = functions[name].args
    nodes = list(ast.walk(module))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    # A file that the model writes would make it stale for ever.
    writes = [node for node in nodes if isinstance(node, ast.Call) and _WRITER.search(ast.unparse(node.func))]
    written = {each.value for call in writes for each in call.args if isinstance(each, ast.Constant)}
    paths = {text for text in texts if _PATH.fullmatch(text) and text not in written}
    needs = Needs(
        tables=frozenset(each.arg for each in (*parameters.args, *parameters.kwonlyargs)),
        files=frozenset(paths | {f"{PurePosixPath(place).parent}/{path}" for path in paths}),
        calls=frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute)) | {*texts} & {"now", "today"},
    )
    return ast.get_docstring(functions[name]) or ast.get_docstring(module) or "", needs


def run_function(engine: Engine, file: Path, place: str, needs: Needs) -> "pa.Table":
    """The rows that the model's function returns."""
    import pandas as pd
    import pyarrow as pa

    tables = {name: engine.fetch(f"select * from {name}").to_pandas() for name in sorted(needs.tables)}
    frame = _call(file, place, tables)
    if not isinstance(frame, pd.DataFrame) or frame.columns.empty:
        raise NexusError(f"{place}: must return a pandas DataFrame with columns, not this {type(frame).__name__}")
    frame = frame.reset_index(drop=not any(name and name not in frame.columns for name in frame.index.names))
    # Arrow needs one type to a column, and trait_value often holds several.
    for column in frame.columns[frame.dtypes == "object"]:
        if pd.api.types.infer_dtype(frame[column]) in ("mixed-integer", "empty") or column in _VALUES:
            frame[column] = frame[column].astype("string")
    try:
        return pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowException, ValueError) as error:
        raise NexusError(f"{place}: its DataFrame cannot be stored: {error.args[-1]}") from None


def _call(file: Path, place: str, tables: Mapping[str, object]) -> object:
    try:
        return runpy.run_path(str(file), run_name=file.stem)[file.stem](**tables)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f"{place}, line {lines[-1]}" if lines else place
        raise NexusError(f"{where}: {type(error).__name__}: {error}") from error
