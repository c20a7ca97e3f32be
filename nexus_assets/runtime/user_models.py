"""Run the SQL and Python models in a project's `models/` folder."""

import re
import runpy
import traceback
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path

import duckdb

from nexus_assets.compiler.model import Model
from nexus_assets.engines.protocol import Engine, statement_error
from nexus_assets.errors import NexusError

_VALUES = ("trait_value", "state_value")


def run_sql(engine: Engine, root: Path, model: Model) -> None:
    try:
        # A relative path means the project's file, even if the folder that the command runs in has one of that name.
        with chdir(root):
            engine.create_table(model.name, model.sql)
    except duckdb.Error as error:
        # What wraps the SELECT adds no line before it, so DuckDB's line is the file's.
        line = re.search(r"\n\nLINE (\d+):", str(error))
        raise statement_error(error, f"{model.file}, line {line[1]}" if line else model.file) from error


def run_python(engine: Engine, root: Path, model: Model) -> None:
    import pandas as pd
    import pyarrow as pa

    tables = {name: engine.fetch(f"select * from {name}").to_pandas() for name in sorted(model.inputs)}
    frame = _call(root, model.file, tables)
    if not isinstance(frame, pd.DataFrame) or frame.columns.empty:
        cause = f"must return a pandas DataFrame with columns, not this {type(frame).__name__}"
        raise NexusError(cause, place=model.file)
    frame = frame.reset_index(drop=not any(name and name not in frame.columns for name in frame.index.names))
    # Arrow needs one type to a column, and trait_value often holds several.
    for column in frame.columns[frame.dtypes == "object"]:
        if pd.api.types.infer_dtype(frame[column]) in ("mixed-integer", "empty") or column in _VALUES:
            frame[column] = frame[column].astype("string")
    try:
        rows = pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowException, ValueError) as error:
        raise NexusError("its DataFrame cannot be stored: {}", place=model.file, values=error.args[-1:]) from None
    engine.load(model.name, rows)


def _call(root: Path, place: str, tables: Mapping[str, object]) -> object:
    file = root / place
    try:
        with chdir(root):
            return runpy.run_path(str(file), run_name=file.stem)[file.stem](**tables)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f"{place}, line {lines[-1]}" if lines else place
        raise NexusError(f"{type(error).__name__}: {{}}", place=where, values=[error]) from error
