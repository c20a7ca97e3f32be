"""What a newcomer tries on the demo."""

import json

import pytest
from click.testing import CliRunner

from nexus_assets import Nexus
from nexus_assets.cli.main import main
from nexus_assets.packaged import packaged
from nexus_assets_tests.docs.test_manual import blocks
from nexus_assets_tests.projects import Folder


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("demo")).copy_unbuilt(packaged("data")).build()


def run(demo, *words):
    return CliRunner(env={"NEXUS_PROJECT": str(demo.root)}).invoke(main, words, catch_exceptions=False).output


def test_the_commands_print_what_the_manual_shows(demo):
    examples = [block.split("\n", 1) for block in blocks("console", "commands.md")]
    assert len(examples) == 3
    for command, shown in examples:
        assert run(demo, *command.split()[2:]) == shown


def test_an_event_has_its_other_participants_description_and_properties(demo):
    events = {event.name: event for event in reversed(Nexus(demo.root).events("john@larkspur.example"))}
    assert "Ask Mendes Bakery about its paused plan" in [
        each.entity.label for each in events["issue updated"].participants
    ]
    expected = "select event_description, properties from events where event_id = '{}'"
    for event in events.values():
        assert [(event.description, event.properties)] == demo.rows(expected.format(event.event_id))
    assert json.loads(events["meeting"].properties)["duration_minutes"]
    assert events["meeting"].properties in run(demo, "lookup", "john@larkspur.example")


def test_following_the_advice_on_the_tablet_makes_ann_and_ben_one(demo):
    [ends] = demo.rows("select identifier_value, other_identifier_value from identity_conflicts where rule like 'key%'")
    before = demo.ids()
    theirs = [
        each for each, entity_id in before.items() if entity_id in (before["user_id:1001"], before["user_id:1002"])
    ]
    run(demo, "merge", *ends)
    after = demo.ids()
    assert len({after[each] for each in theirs}) == 1


def test_a_separation_of_others_does_not_take_the_blame_for_a_shared_phone(demo):
    run(demo, "separate", "C06", "farid@harbordental.example")
    one, other = Nexus(demo.root).explain("C06", "C07"), Nexus(demo.root).explain("C07", "C06")
    assert (one.rule, one.summary) == (other.rule, other.summary)
    assert "phone:+16175550180 is shared" in one.summary
