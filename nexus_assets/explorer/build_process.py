"""A build in a process of its own, which reports to the explorer as lines of JSON."""

import json
import os
import sys

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.garbage import collect_less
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
    try:
        build(
            load_project(root),
            on_step=lambda step: report(done=step.number / step.total, doing=step.model.name),
            notify=lambda message: report(doing=message),
        )
    except NexusError as error:
        report(failure=str(error))


if __name__ == "__main__":
    main(sys.argv[1])
