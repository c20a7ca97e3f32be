"""The example in `sql/scope/README.md` is what a build does."""

import re

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_engine
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.packaged import packaged
from nexus_assets.runtime.execution import Execution
from nexus_assets_tests.compiler.test_plans import plan_of
from nexus_assets_tests.projects import record


def test_a_new_record_reaches_its_own_entity_and_no_other(project):
    page = (packaged("sql") / "scope" / "README.md").read_text()
    rows = {name: re.findall("`(.*?)`", cell) for name, cell in re.findall(r"(?m)^\| `?([\w.]+)`? \| (`.*?) \|", page)}
    project.put(record(*rows.pop("1")), record(*rows.pop("2"))).build().put(record(*rows.pop("3")), file="2")
    select = (
        "select identifier_type || ':' || identifier_value from work.identifiers semi join {} using (identifier_key)"
    )
    with writer_lock(load_project(), print), open_engine(load_project()) as engine:
        found = {
            step.model.name: sorted(each for (each,) in engine.rows(select.format(step.model.name)))
            for step in Execution(plan_of(project), engine).run()
            if step.model.name in rows
        }
    assert found == rows
    assert len(found) == 3
