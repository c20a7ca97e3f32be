"""`hold_when.rows_rejected`: most rows of a new or changed file have a value that cannot be used."""

from collections.abc import Collection, Iterator

from nexus_assets.quoting import literals
from nexus_assets.runtime.changes import Hold
from nexus_assets.runtime.comparison import Comparison, Rows
from nexus_assets.runtime.holds.limits import FEWEST, is_past, settings_note

# These say that a value is of no interest, and not that it is broken.
_MEANT = ("public domain", "blocked value", "unconfigured entity type", "total or note row", "erased")
_FAULTS = f"work.rejection_rows where reason not in ({literals(_MEANT)})"
_ANY_FIELD = ""


def rejected_rows(comparison: Comparison, limit: float) -> Iterator[Hold]:
    """A feed's usual share of rejections does not count.

    Each field is also tested alone, or one that is always rejected would hide a fault in another.
    """
    files, read = comparison.after.inputs, comparison.plan.stale_inputs
    totals = comparison.engine.rows(f"select input_key, count(*) from {_FAULTS} group by input_key") if read else []
    suspects = sorted(key for key, count in totals if key in read and is_past(limit, count, files[key].rows))
    if not suspects:
        return
    precedents = {key: _usual_files(comparison, key) for key in suspects}
    # An older format does not say which row a rejection is from. Its files have just been read again.
    past = comparison.engine.rows if comparison.plan.last.has_old_format else comparison.published_rows
    usual = _count_rows(past, {other for others in precedents.values() for other in others})
    found = _count_rows(comparison.engine.rows, suspects)
    for key in suspects:
        file = files[key]
        for field, count in found[key].items():
            shares = (usual[other].get(field, 0) / comparison.before.inputs[other].rows for other in precedents[key])
            count, expected = min(count, file.rows), round(min([1, *shares]) * file.rows) if precedents[key] else 0
            if is_past(limit, count, file.rows) and count - expected > limit * (file.rows - expected):
                yield Hold("rows_rejected", file.path, count, file.rows, _message(comparison, key, field, count))
                break


def _usual_files(comparison: Comparison, key: int) -> list[int]:
    """The published files that say what to expect of one: its last version, or else the others of its feed."""
    file = comparison.after.inputs[key]
    known = {other: each for other, each in comparison.before.inputs.items() if each.rows >= FEWEST}
    if key in known:
        return [key]
    moved = [other for other, each in known.items() if each.path == file.path]
    return moved or [other for other, each in known.items() if each.feed == file.feed]


def _count_rows(rows: Rows, keys: Collection[int]) -> dict[int, dict[str, int]]:
    """By input, how many rows have a rejection in each field, the most first, and then in any."""
    count = "count(distinct file_row) + count(case when file_row is null then 1 end)"
    chosen = f"from {_FAULTS} and input_key in ({literals(sorted(keys) or [0])})"
    by_field = rows(f"select input_key, field, {count} {chosen} and field is not null group by input_key, field")
    found: dict[int, dict[str, int]] = {key: {} for key in keys}
    for key, field, total in sorted(by_field, key=lambda row: (-row[2], row[1])):
        found[key][field] = total
    for key, total in rows(f"select input_key, {count} {chosen} group by input_key"):
        found[key][_ANY_FIELD] = total
    return found


def _message(comparison: Comparison, key: int, field: str, count: int) -> str:
    file = comparison.after.inputs[key]
    causes = comparison.engine.rows(
        f"select field, reason, count(*) from {_FAULTS} and input_key = {key} group by field, reason"
    )
    _, reason, name = min(
        (-total, reason, name or "row") for name, reason, total in causes if field in (name, _ANY_FIELD)
    )
    note = settings_note(comparison, file.source, "identifiers", "entity_types", "traits", "phone_region")
    return f"{file.path} has {count:,} of {file.rows:,} rows rejected ({name}: {reason}).{note}"
