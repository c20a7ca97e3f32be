import os
import sys

import pytest

ON_SPARK = {"type": "spark", "master": "local[2]"}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """One application for all the tests, which each build borrows. It is tuned for a few rows."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.master": ON_SPARK["master"],
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "FATAL",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield session
