"""Look for changes in databases and object stores, seldom enough not to burden them."""

import json
from collections.abc import Callable
from contextlib import suppress

import dagster as dg

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.orchestration.console import show
from nexus_assets.sources.feeds import remote_locations
from nexus_assets.sources.places import find
from nexus_assets.sources.privacy import audience, make_folder

# However slow a look is, the servers spend no more than about a fiftieth of their time on looks.
_REST_PER_SECOND_OF_LOOKING = 50


def polled_state(project: Project, clock: Callable[[], float]) -> str:
    """A digest of what the last look found, after looking again if that is due. A failed look fails the tick."""
    if not (locations := remote_locations(project.settings)):
        return ""
    # In a file and not in the sensor's cursor, which a tick that fails or runs out of time does not save.
    record, started = project.private / "polled.json", clock()
    state, ended_at, seconds = "", 0.0, 0.0
    with suppress(OSError, ValueError):
        state, ended_at, seconds = json.loads(record.read_text())
    rest = max(project.settings.poll_seconds, _REST_PER_SECOND_OF_LOOKING * seconds)
    if 0 <= started - ended_at < rest:
        return state

    def save(state: str, seconds: float) -> None:
        record.write_text(json.dumps([state, started + seconds, seconds]))

    make_folder(project.private, audience(project))
    save(state, 0)
    try:
        state = fingerprint([find(project, location) for location in locations])
    except NexusError as error:
        show(error)
        cause = error.without_values
    else:
        save(state, clock() - started)
        return state
    # Raised out here, since Dagster would also store the error that was being handled.
    raise dg.Failure(cause)
