"""Build a run's models in order, on an engine."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import duckdb

from nexus_assets.engines.protocol import Engine, EngineError
from nexus_assets.errors import NexusError
from nexus_assets.pipeline.graph import build_order, inputs, model_behind, reads
from nexus_assets.pipeline.materializing import Materializer
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import select_rows
from nexus_assets.pipeline.runs import Run, run_models


@dataclass(frozen=True)
class Step:
    """A model that has been brought up to date."""

    model: Model
    number: int
    total: int
    has_changed: bool
    seconds: float


def execute(run: Run, engine: Engine) -> Iterator[Step]:
    """Each model in turn. Scratch tables are dropped as soon as nothing needs them."""
    run = replace(run, graph={**run.graph, **{model.name: model for model in run_models(run)}})
    order = build_order(run.graph, run.unlimited_scopes)
    readings = [(model.name, name) for model in order for name in reads(model, run.unlimited_scopes)]
    last_reader = {name: reader for reader, name in readings}
    file_readers = [reader for reader, name in readings if name.startswith("incoming.")]

    def models_read_as(schema: str) -> frozenset[str]:
        return frozenset(
            filter(None, (model_behind(name, run.graph) for name in last_reader if name.startswith(schema)))
        )

    _prepare(run, engine, models_read_as("previous."))
    materializer = Materializer(run, engine, watched=models_read_as("changes."))
    changed: set[str] = set()
    for number, model in enumerate(order, 1):
        started = time.perf_counter()
        if model.name == file_readers[0]:
            engine.read_inputs(run.stale_inputs)
        has_new_inputs = not changed.isdisjoint(inputs(model, run.graph, run.unlimited_scopes))
        try:
            if materializer.materialize(model, has_new_inputs):
                changed.add(model.name)
        except (duckdb.Error, EngineError) as error:
            raise NexusError(f"{model.file or model.name}: {error}") from error
        yield Step(model, number, len(order), model.name in changed, time.perf_counter() - started)
        if model.name == file_readers[-1]:
            engine.release_inputs()
        for name, reader in last_reader.items():
            if reader == model.name and name.startswith(("scratch.", "scope.", "changes.")):
                engine.drop(name)


def _prepare(run: Run, engine: Engine, remembered: Iterable[str]) -> None:
    """Drop the models that are no more, and give the first run an empty past."""
    for name in run.last.fingerprints.keys() - run.fingerprints.keys():
        engine.drop(name)
    for model in (run.graph[name] for name in remembered):
        if engine.columns(model.name) is None:
            engine.create_table(model.name, select_rows({each.name: each.type for each in model.columns}, []))
