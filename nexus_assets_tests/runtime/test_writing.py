"""Writing only the rows that differ."""

from nexus_assets.compiler.model import Model
from nexus_assets.compiler.plan import Step
from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_engine
from nexus_assets.runtime.writing import write


def test_a_changed_row_with_a_null_in_its_key_is_written(project):
    step = Step(Model("work.t", key=("a", "b")), "", frozenset(), "merge", "true", None)
    (project.root / ".nexus").mkdir()
    with open_engine(load_project(project.root)) as engine:
        engine.create_table("work.t", "from (values (1, 1, 'same'), (2, null, 'old')) as t (a, b, c)")
        write(engine, step, "from (values (1, 1, 'same'), (2, null, 'new')) as t (a, b, c)")
        assert engine.rows("from work.t order by a") == [(1, 1, "same"), (2, None, "new")]
