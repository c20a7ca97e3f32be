"""Time the ways of asking a built workload about one person: the commands, the API and the explorer.

python -m nexus_assets_tests.benchmarks.questions DIR    # the explorer alone, on a workload that is built
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

from nexus_assets import Nexus
from nexus_assets.api.listings import LISTINGS
from nexus_assets.identity.overrides import Override
from nexus_assets_tests.benchmarks.timing import BIN, nexus, report
from nexus_assets_tests.explorer.server import served

ONE, OTHER = "user_id:u500", "user_id:u501"


def time_commands(root):
    report("nexus lookup", nexus(root, "lookup", ONE))
    report("nexus lookup --at", nexus(root, "lookup", ONE, "--at", "2024-06-01"))
    report("nexus explain", nexus(root, "explain", ONE, OTHER))
    report("nexus search", nexus(root, "search", "Member 500"))
    report("nexus status", nexus(root, "status"))
    _report_median("API: lookup", lambda: Nexus(root).lookup(ONE))


def time_pages(root):
    """Each page on an idle machine; then a decision, a page and the commands while a full refresh runs."""
    paths = _paths(root)
    [first_search, *_] = (path for path in paths.values() if path.startswith("/?q=") and ONE not in path)
    with served(SimpleNamespace(root=root)) as server, server.client() as client:
        _report_median("page: search, before the explorer has its index", lambda: client.get(first_search), 1)
        _wait_until_idle(server.process)
        for name, path in paths.items():
            _report_median(f"page: {name}", lambda path=path: client.get(path).raise_for_status())
        _time_decisions("", client)
        environment = os.environ | {"NEXUS_PROJECT": str(root)}
        with subprocess.Popen([BIN / "nexus", "build", "--full-refresh"], env=environment) as build:
            time.sleep(3)
            _time_decisions(", during a build", client)
            _report_median("page: entity, during a build", lambda: client.get(paths["entity"]).raise_for_status())
            report("nexus lookup, during a build", nexus(root, "lookup", ONE))
            report("nexus explain, during a build", nexus(root, "explain", ONE, OTHER))
            build.kill()


def _paths(root):
    profile = Nexus(root).lookup(ONE)
    person, event = f"/entity/{profile.entity.entity_id}", profile.events[0]
    values = {each.identifier_type: each.identifier_value for each in profile.identity.identifiers}
    name, day = profile.entity.label, event.occurred_at.date()
    searches = (ONE, name, values["email"][1:9], f"{values['phone'][2:5]}-{values['phone'][5:8]}", "m", "nobody at all")
    return {
        "entities": "/",
        **{f"search for {text}": f"/?q={text}" for text in searches},
        "entity": person,
        "entity, as of a date": f"{person}?at={day}",
        **{name: f"{person}/{name}" for name in ("timeline", "identifiers", "relationships")},
        "timeline of the busiest person": "/entity/user_id:u0/timeline",
        "the busiest person": "/entity/user_id:u0",
        "event": f"/event?id={event.event_id}&time={event.occurred_at}",
        "explain": f"/explain?a={ONE}&b={OTHER}",
        "merge": f"/merge?a={ONE}&b={OTHER}",
        "separate": f"/separate?a={ONE}&b={profile.identity.identifiers[1].label}",
        **{name: f"/{name}" for name in ("review", "decisions", "progress", "health")},
        **{f"list of {name}": f"/health/{name}" for name in LISTINGS},
        "list of events, filtered": f"/health/events?month={day.replace(day=1)}&text=signed",
    }


def _wait_until_idle(process):
    """Until the explorer has worked out what it keeps for each build."""
    started, before = time.perf_counter(), None
    while before != (ticks := sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) // 10):
        before = ticks
        time.sleep(0.5)
    print(f"{'explorer: index and counts ready after another':52}{time.perf_counter() - started:8.3f} s")


def _time_decisions(when, client):
    """Each is taken back, so that the build which they start finds nothing to do."""
    decisions = [Override("merge", "person", "user_id", f"u{n}", "user_id", f"u{n + 1}") for n in range(600, 610, 2)]
    for path in ("decide", "undo"):
        bodies = ({"override": asdict(each)} for each in decisions)
        _report_median(path + when, lambda p=path, b=bodies: client.post(f"/{p}", json=next(b)).raise_for_status())


def _report_median(label, work, times=5):
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    print(f"{label:52}{statistics.median(seconds):8.3f} s, at most {max(seconds):.3f} s", flush=True)


if __name__ == "__main__":
    time_pages(Path(sys.argv[1]).resolve())
