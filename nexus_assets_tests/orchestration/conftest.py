import os
import shutil
import sys
from pathlib import Path

import dagster as dg
import pytest

from nexus_assets.packaged import packaged
from nexus_assets_tests.orchestration.deployment import Deployment
from nexus_assets_tests.projects import record


@pytest.fixture
def deployment(project, tmp_path):
    """Over a project that has not been built, with the storage that a project's `dagster.yaml` names."""
    project.put(record("email:ann@x.org", "user_id:null"), record("email:bob@x.org"), record("domain:x.org"))
    home = tmp_path / "home"
    home.mkdir()
    (home / "dagster.yaml").write_text(packaged("dagster.yaml").read_text().replace(" .dagster", f" {home}"))
    with dg.DagsterInstance.from_config(str(home)) as instance:
        yield Deployment(project, instance)


@pytest.fixture
def shell(project):
    """The arguments that run a command inside the project, with the environment active and no project named."""
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copyfile(packaged(name), project.root / name)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("DAGSTER", "NEXUS"))}
    environment["DAGSTER_DISABLE_TELEMETRY"] = "1"
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"cwd": project.root, "env": environment, "text": True}
