"""Start Spark, with the settings that the translated SQL relies on."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from nexus_assets.engines.protocol import EngineError
from nexus_assets.errors import NexusError

_ON_THIS_MACHINE = re.compile(r"local.*|spark://(127\.0\.0\.1|localhost):\d+")
_FOR_THE_APPLICATION = {
    "spark.app.name": "nexus",
    # The UI and the log would show users' values to whoever can reach them.
    "spark.ui.enabled": "false",
    "spark.log.level": "FATAL",
    "spark.executor.syncLogLevel.enabled": "true",
    "spark.ui.showConsoleProgress": "false",
}
_FOR_THE_SQL = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.caseSensitive": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # In Spark 4.3 this rule breaks some plans that read one view twice.
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.RemoveRedundantAliases",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "65536",
}
_BYTES_PER_PARTITION = 16 << 20
_LEAST_BYTES_PER_CORE = 256 << 10


@contextmanager
def open_session(master: str, scratch: Path) -> Iterator[SparkSession]:
    """A session of its own, in the application that this process already has or else in a new one."""
    is_borrowed = SparkContext._active_spark_context is not None
    settings = _FOR_THE_APPLICATION | {"spark.master": master, "spark.sql.warehouse.dir": str(scratch)}
    if _ON_THIS_MACHINE.fullmatch(master):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    # Rows go to Python as Arrow, never as pandas.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        application = SparkSession.builder.config(map={} if is_borrowed else dict(settings)).getOrCreate()
    except (PySparkException, Py4JError) as error:
        raise NexusError(
            f"Cannot start Spark on {master!r}: {_cause(error)} Spark needs Java 17 or later, and a master that is up."
        ) from error
    try:
        session = application.newSession()
        for name, value in _FOR_THE_SQL.items():
            session.conf.set(name, value)
        yield session
    finally:
        if not is_borrowed:
            application.stop()


def fit_to_size(spark: SparkSession, input_bytes: int) -> None:
    """Shuffle the next job into as many parts as its inputs call for, unless the user has chosen a number."""
    context = spark.sparkContext
    if not context.getConf().contains("spark.sql.shuffle.partitions"):
        busy_cores = min(context.defaultParallelism, input_bytes // _LEAST_BYTES_PER_CORE)
        spark.conf.set("spark.sql.shuffle.partitions", max(1, busy_cores, input_bytes // _BYTES_PER_PARTITION))


@contextmanager
def explained() -> Iterator[None]:
    """Spark's errors as one line."""
    try:
        yield
    except (PySparkException, Py4JError) as error:
        raise EngineError("Spark failed: {}", values=[_cause(error)]) from error


def _cause(error: Exception) -> str:
    text = str(error)
    if isinstance(error, Py4JJavaError):
        text = text.rpartition("\nCaused by: ")[2] if "\nCaused by: " in text else str(error.java_exception)
    in_python = re.findall(r"^_?duckdb\.\w+: (.*)", text, re.MULTILINE)
    return str((in_python or text.strip().splitlines() or [type(error).__name__])[0][:1000])
