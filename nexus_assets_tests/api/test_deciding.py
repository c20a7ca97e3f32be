import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from nexus_assets import Nexus
from nexus_assets.api.deciding import propose, read_parts
from nexus_assets.api.finding import find
from nexus_assets.api.reviewing import read_queue
from nexus_assets.config.project import load_project
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.identity.overrides import AlreadyDecidedError, Override, add_override, read_overrides
from nexus_assets_tests.identity.worlds import ENTITY_TYPES, SEEDS, entities, random_records


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_preview_is_what_the_build_then_gives(project, seed):
    chance = random.Random(seed)
    worlds = [random_records(chance, world, 10) for world in range(40)]
    project.configure(entity_types=ENTITY_TYPES).put(*(each.rows() for world in worlds for each in world)).build()
    nexus, previewed = Nexus(), set()
    with nexus.results() as db:
        for world in worlds:
            if len(members := sorted({member for each in world for member in each.members})) > 1:
                a, b = (find(db, nexus.project, ":".join(each)) for each in chance.sample(members, 2))
                proposal = propose(db, nexus.project, "separate" if a.entity_key == b.entity_key else "merge", a, b)
                add_override(nexus.project, proposal.override)
                assert proposal.override.action == "separate" or len(proposal.groups) == 1
                for part in read_parts(db, proposal.groups):
                    previewed.add(frozenset((each.identifier_type, each.identifier_value) for each in part.identifiers))
    assert len(previewed) > 40
    assert previewed - set(entities(project.build(accept=True)).values()) == set()


def test_the_queue_marks_what_agrees_and_leaves_out_what_is_decided(nexus):
    with nexus.results() as db:
        pairs = read_queue(db, [], None, 10)
        [pair] = [each for each in pairs if "Ann Lee" in (each.a.label, each.b.label)]
        rest = read_queue(db, [pair.merge], None, 10)
        later = read_queue(db, [], pairs[0].place, 10)
    verdicts = {field.name: field.verdict for field in pair.fields}
    assert (verdicts["device_id"], verdicts["user_id"], verdicts["email"]) == ("agrees", "differs", "one side")
    assert {value for *_, value in pair.merge.ends} == {"u1", "u2"}
    assert (pairs.total, rest.total, pair in rest) == (3, 2, False)
    assert (later.offset, later) == (1, pairs[1:])


@pytest.mark.slow
def test_decisions_made_at_once_and_during_a_build_are_all_saved(project):
    loaded = load_project()
    decisions = [Override("merge", "person", "a", str(n), "b", str(n)) for n in range(1, 41)]
    with writer_lock(loaded, print), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: add_override(loaded, each), decisions))
    assert set(read_overrides(loaded)) == set(decisions)
    with pytest.raises(AlreadyDecidedError, match="says to merge them"):
        add_override(loaded, Override("separate", "person", "b", "1", "a", "1"), replaces=False)
