"""Keep erased entities out of a build. A project that has erased nothing gets none of these models."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from nexus_assets.config.project import Project
from nexus_assets.engines.protocol import Engine
from nexus_assets.identity.overrides import remove_overrides
from nexus_assets.identity.suppressions import Suppressions, read_suppressions
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import constant_model
from nexus_assets.pipeline.sql_files import packaged_models
from nexus_assets.pipeline.templates import tables_named

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

_IS_PURGED_ID = "in (select entity_id from scratch.purged_ids)"
_IS_PURGED_KEY = "in (select identifier_key from scratch.purged_identifiers)"
_PURGES = (
    ("work.live_entities", f"entity_id {_IS_PURGED_ID}"),
    ("work.retired_ids", f"entity_id {_IS_PURGED_ID}"),
    ("work.id_changes", f"entity_id {_IS_PURGED_ID}"),
    ("work.id_changes", f"previous_entity_id {_IS_PURGED_ID}"),
    ("work.lost_identifiers", f"entity_id {_IS_PURGED_ID}"),
    ("work.lost_identifiers", f"identifier_key {_IS_PURGED_KEY}"),
    ("work.identifier_entities", "identifier_key in (select identifier_key from scratch.forgotten_identifiers)"),
    ("work.identifiers", "identifier_key in (select identifier_key from scratch.forgotten_identifiers)"),
)


class MoreInputsNeededError(Exception):
    """An erased entity's record or event goes on in files that this run does not read. Start again with them."""

    def __init__(self, input_keys: frozenset[int]) -> None:
        super().__init__(f"{len(input_keys)} more inputs must be read")
        self.input_keys = input_keys


def with_suppression(project: Project, graph: dict[str, Model]) -> dict[str, Model]:
    """Each file of `sql/erasure/screened` takes the place of a model, whose own rows it reads as `unscreened_*`."""
    graph = {name: model for name, model in graph.items() if not model.file.startswith("sql/erasure/")}
    suppressions = read_suppressions(project)
    if suppressions is None:
        return graph
    listed = [(kind, each) for kind, hashes in suppressions.hashes.items() for each in hashes]
    graph["work.suppressions"] = constant_model("work.suppressions", "kind, hash", listed)
    graph |= erasure_models("judging", suppressions)
    for screened in erasure_models("screened", suppressions).values():
        table = screened.name.removeprefix("scratch.screened_")
        original = graph.get(f"work.{table}") or graph[f"scratch.{table}"]
        unscreened = Model(f"scratch.unscreened_{table}", original.sql, file=original.file, is_template=True)
        graph |= {unscreened.name: unscreened, original.name: replace(original, sql=screened.sql)}

    missing = graph["scratch.missing_inputs"]
    # It reads the stored rows as the last run left them, which a first run has none of.
    needs = frozenset(name for name in tables_named(missing.sql) if not name.startswith("work."))
    graph[missing.name] = replace(missing, is_template=False, inputs=needs, create=partial(_require_inputs, missing))
    purge = partial(_purge, erasure_models("purging", suppressions))
    graph["scratch.purge"] = Model("scratch.purge", "", inputs=frozenset(["work.suppressions"]), create=purge)
    return {name: replace(model, inputs=model.inputs | _waits_for(model)) for name, model in graph.items()}


def erasure_models(folder: str, suppressions: Suppressions) -> dict[str, Model]:
    """The models in one folder of `sql/erasure`, with a project's salt."""
    return {
        model.name: replace(model, sql=suppressions.expand(model.sql))
        for model in packaged_models()
        if model.file.startswith(f"sql/erasure/{folder}/")
    }


def _waits_for(model: Model) -> set[str]:
    """The past is purged before it is read, and no file's rows are stored before it is known which files to read."""
    reads_past = model.is_template and "previous." in model.sql
    stores_rows = "scope.inputs" in (model.replaces or "")
    return {name for name, waits in (("scratch.purge", reads_past), ("scratch.missing_inputs", stores_rows)) if waits}


def _require_inputs(missing: Model, engine: Engine, run: "Run") -> None:
    if run.has_unread_inputs and (keys := engine.rows(missing.sql)):
        raise MoreInputsNeededError(frozenset(key for (key,) in keys))


def _purge(models: Mapping[str, Model], engine: Engine, run: "Run") -> None:
    """Take newly erased entities out of the tables that last. The run makes all others again from the files."""
    if run.fingerprints["work.suppressions"] == run.last.fingerprints.get("work.suppressions"):
        return
    remove_overrides(run.project)
    engine.forget()
    steps = ("scratch.purged_identifiers", "scratch.purged_ids", "scratch.forgotten_identifiers")
    for name in steps:
        engine.create_table(name, models[name].sql)
    for table, condition in _PURGES:
        engine.create_table("scratch.no_rows", f"select * from {table} where false")
        engine.replace_rows(table, condition, "select * from scratch.no_rows")
    # A purged key may be given out again, so no id may go on remembering it.
    columns = [
        "cast(null as bigint) as founder_key" if name == "founder_key" else name
        for name in engine.columns("work.live_entities") or ()
    ]
    is_bereft = f"founder_key {_IS_PURGED_KEY}"
    engine.create_table("scratch.bereft", f"select * from work.live_entities where {is_bereft}")
    engine.replace_rows("work.live_entities", is_bereft, f"select {', '.join(columns)} from scratch.bereft")
    for name in (*steps, "scratch.no_rows", "scratch.bereft"):
        engine.drop(name)
