"""The optional engine: the same models on Spark, with the results as Parquet."""
