"""A build in a process of its own, which takes the explorer's decisions as JSON and reports in lines of it."""

import json
import os
import sys

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.garbage import collect_less
from nexus_assets.identity.overrides import Override
from nexus_assets.runtime.build import build


def main(root: str) -> None:
    # Users' models may print, so the reports get a copy of standard output to themselves.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def report(**fields: object) -> None:
        print(json.dumps(fields), file=reports)

    if sys.platform != "win32":
        os.nice(10)
    collect_less()
    decisions = [Override(*cells) for cells in json.load(sys.stdin)]
    try:
        build(
            load_project(root),
            decisions=decisions,
            on_step=lambda step: report(done=step.number / step.total, doing=step.model.name),
            notify=lambda message: report(doing=message),
        )
    except NexusError as error:
        report(failure=str(error))


if __name__ == "__main__":
    main(sys.argv[1])
