"""The file that a run replaces is the next run's draft, unless anyone could notice."""

import random
import sys

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines import copying
from nexus_assets.runtime.build import preview
from nexus_assets_tests.erasure.searching import erased
from nexus_assets_tests.projects import record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a spare")


@pytest.fixture
def files(tmp_path):
    (tmp_path / "spare").write_bytes(b"old")
    return tmp_path / "spare", tmp_path / "draft"


@pytest.mark.parametrize("seed", range(20))
def test_a_spare_of_any_size_and_content_becomes_an_exact_copy(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(copying, "_READ_BYTES", 64)
    monkeypatch.setattr(copying, "_BLOCK_BYTES", 16)
    draw = random.Random(seed)
    wanted, present = (bytes(draw.random() < 0.03 for _ in range(draw.randrange(1, 400))) for _ in range(2))
    (tmp_path / "source").write_bytes(wanted)
    (tmp_path / "target").write_bytes(present)
    with (tmp_path / "source").open("rb", buffering=0) as source, (tmp_path / "target").open("rb+", 0) as target:
        copying.copy_over(source, target)
    assert (tmp_path / "target").read_bytes() == wanted


def test_a_spare_that_is_still_being_read_is_not_used(files):
    spare, draft = files
    with spare.open("rb") as backup:
        copying.take_spare(spare, draft)
        assert (backup.read(), spare.exists(), draft.exists()) == (b"old", False, False)


def test_a_spare_with_another_name_is_not_used(files, tmp_path):
    spare, draft = files
    (tmp_path / "backup").hardlink_to(spare)
    copying.take_spare(spare, draft)
    assert ((tmp_path / "backup").read_bytes(), spare.exists(), draft.exists()) == (b"old", False, False)


@pytest.mark.slow
def test_builds_take_turns_with_two_files_until_an_erasure(project, monkeypatch):
    monkeypatch.setattr(copying, "LEAST_BYTES_WORTH_A_SPARE", 0)
    database, spare = project.root / "nexus.duckdb", project.root / ".nexus" / "spare.duckdb"
    project.put(record("user_id:1")).build()
    first = database.stat().st_ino
    project.put(record("user_id:2"), file="2").build().put(record("user_id:3"), file="3")
    kept = spare.read_bytes()
    assert preview(load_project(project.root)).reasons
    assert (spare.stat().st_ino, spare.read_bytes()) == (first, kept)
    assert project.build().groups() == ["user_id:1", "user_id:2", "user_id:3"]
    assert database.stat().st_ino == first
    erased(project, "user_id:2")
    assert not spare.exists()
