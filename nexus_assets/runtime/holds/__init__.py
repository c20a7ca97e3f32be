"""Decide whether a draft goes past a limit under `hold_when`, so that it must not be published unseen."""

from collections.abc import Iterable

from nexus_assets.errors import NexusError
from nexus_assets.runtime.changes import ADVICE, Hold
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.holds.changed_ids import changed_ids
from nexus_assets.runtime.holds.lost_rows import lost_rows
from nexus_assets.runtime.holds.rejected_rows import rejected_rows
from nexus_assets.runtime.ledger import Entry

# While a person looks at a hold, ordinary files may arrive and move its share a little.
_DRIFT = 0.01


class HeldError(NexusError):
    """A build went past a limit, and was not published."""

    def __init__(self, entry: Entry, note: str = "") -> None:
        lines = [f"  {line}" for line in entry.hold_lines()]
        super().__init__("\n".join(filter(None, ["The build is held, and was not published.", *lines, note, ADVICE])))
        self.entry = entry


def find_holds(comparison: Comparison) -> tuple[Hold, ...]:
    """The first build has no results to protect, and is never held."""
    limits = comparison.plan.project.settings.hold_when
    tests = {lost_rows: limits.rows_lost, rejected_rows: limits.rows_rejected, changed_ids: limits.ids_changed}
    holds: dict[tuple[str, str], Hold] = {}
    for test, limit in tests.items():
        for hold in test(comparison, limit) if comparison.published and limit is not False else ():
            # Several mappings may read one file.
            holds.setdefault((hold.rule, hold.place), hold)
    return tuple(holds.values())


def unseen(holds: Iterable[Hold], seen: Iterable[Hold]) -> list[Hold]:
    """The holds that accepting the `seen` ones does not cover, because they are new or have grown."""
    shares = {(hold.rule, hold.place): hold.count / hold.total + _DRIFT for hold in seen}
    return [hold for hold in holds if hold.count / hold.total > shares.get((hold.rule, hold.place), 0)]
