"""Time the parts of a build that decide whether to hold it, and those that count what it changed."""

import time
from collections import Counter
from unittest.mock import patch

from nexus_assets.config.project import load_project
from nexus_assets.runtime import build, drafts
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.execution import Execution


def report_shares(label, root, **options):
    """Build in this process, and print each part's share of the time and of the CPU time."""
    spent = Counter()

    def timing(owner, name, part_of):
        function = getattr(owner, name)

        def timed(*arguments, **options):
            wall, cpu = time.perf_counter(), time.process_time()
            try:
                return function(*arguments, **options)
            finally:
                spent[part_of(*arguments), "wall"] += time.perf_counter() - wall
                spent[part_of(*arguments), "cpu"] += time.process_time() - cpu

        return patch.object(owner, name, timed)

    def part_of_step(_, step, *others):
        if step.model.name == "scratch.row_counts":
            return "holds"
        return "summary" if step.model.layer == "report" else "models"

    with (
        timing(build, "build", lambda *_: "all"),
        timing(Execution, "_take", part_of_step),
        timing(Comparison, "changes", lambda *_: "summary"),
        timing(drafts, "baselines", lambda *_: "holds"),
        timing(drafts, "find_holds", lambda *_: "holds"),
        timing(build, "record_baseline", lambda *_: "holds"),
    ):
        build.build(load_project(root), **options)
    wall, cpu = spent["all", "wall"], spent["all", "cpu"]
    shares = (
        f"{part} {spent[part, 'wall'] / wall:5.1%} ({spent[part, 'cpu'] / cpu:5.1%} of CPU)"
        for part in ("holds", "summary")
    )
    print(f"{label:36}{wall:8.2f} s {cpu:8.2f} s CPU   {'   '.join(shares)}", flush=True)
