"""`hold_when.rows_lost`: a source, or a file that replaces another, has far fewer rows than before."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from nexus_assets.prose import counted, listed
from nexus_assets.runtime.baseline import Baseline, InputState, by_path
from nexus_assets.runtime.changes import Hold
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.holds.limits import is_past, settings_note

_Files = list[InputState]


def lost_rows(comparison: Comparison, limit: float) -> Iterator[Hold]:
    before, after = comparison.before, comparison.after
    fullest = by_path(after)
    explained: Counter[str] = Counter()
    for old, new in (*_replaced_files(before, after), *_replaced_snapshots(before, after)):
        had, has = (sum(each.rows for each in files) for files in (old, new))
        is_emptied = had and not any(fullest[each.path].rows for each in new)
        if is_emptied or is_past(limit, had - has, had):
            paths, old_paths = (listed([each.path for each in files]) for files in (new, old))
            was = f"in place of {had:,}" if paths == old_paths else f"and replaces {old_paths}, which gave {had:,}"
            message = f"{paths} gives {counted(has, 'row')}, {was}.{settings_note(comparison, new[0].source)}"
            explained[new[0].source] += had - has
            yield Hold("rows_lost", new[0].path, had - has, had, message)

    new_sources = _current_rows(after)
    anywhere = {path: rows for files in new_sources.values() for path, rows in files.items()}
    for source, files in _current_rows(before).items():
        # The files of a source that has only been renamed are not lost.
        kept = {path: anywhere[path] for path in files if path in anywhere} | new_sources.get(source, {})
        had, has = sum(files.values()), sum(kept.values())
        if had - has > explained[source] and is_past(limit, had - has, had):
            accounts = listed([each.account for each in comparison.files if each.path in files or each.path in kept])
            message = f"source {source} goes from {had:,} to {counted(has, 'row')}{accounts and f': {accounts}'}."
            yield Hold("rows_lost", source, had - has, had, message + settings_note(comparison, source))


def _replaced_files(before: Baseline, after: Baseline) -> Iterator[tuple[_Files, _Files]]:
    """The last and the new version of each file that is no snapshot."""
    old_files = _readers(before)
    for place, new in _readers(after).items():
        old = old_files.get(place, {})
        if old.keys() == new.keys():
            # Each mapping is compared with itself, since one sheet of a workbook can be lost alone.
            yield from (([old[feed]], [new[feed]]) for feed in new)
        elif old:
            # A mapping is known by its position, which means nothing once another has come or gone.
            yield [max(old.values(), key=lambda each: each.rows)], [max(new.values(), key=lambda each: each.rows)]


def _readers(baseline: Baseline) -> dict[tuple[str, str], dict[str, InputState]]:
    """The files that are no snapshots, by source and path, and then by feed."""
    readers: dict[tuple[str, str], dict[str, InputState]] = defaultdict(dict)
    for each in baseline.inputs.values():
        if not each.snapshot_at:
            readers[each.source, each.path][each.feed] = each
    return readers


def _replaced_snapshots(before: Baseline, after: Baseline) -> Iterator[tuple[_Files, _Files]]:
    """Each new or changed snapshot, after the one before it and after its own last version."""

    def contents(files: _Files) -> frozenset[tuple[str, int]]:
        return frozenset((each.path, each.rows) for each in files)

    old_feeds = _snapshots(before)
    published = {contents(files) for series in old_feeds.values() for files in series.values()}
    for feed, series in _snapshots(after).items():
        old = old_feeds.get(feed, {})
        # The newest of the last run may have been deleted to make way for the next.
        every = sorted(({max(old): old[max(old)]} | series if old else series).items())
        for position, (taken_at, files) in enumerate(every):
            if contents(files) in published:
                continue
            if position:
                yield every[position - 1][1], files
            if taken_at in old:
                yield old[taken_at], files


def _snapshots(baseline: Baseline) -> dict[str, dict[datetime, _Files]]:
    """The files of each snapshot, by feed and time."""
    feeds: dict[str, dict[datetime, _Files]] = defaultdict(dict)
    for each in baseline.inputs.values():
        if each.snapshot_at:
            feeds[each.feed].setdefault(each.snapshot_at, []).append(each)
    return feeds


def _current_rows(baseline: Baseline) -> dict[str, dict[str, int]]:
    """By source and path. A snapshot that a later one has replaced does not count, so it can be tidied away."""
    newest = {feed: max(series) for feed, series in _snapshots(baseline).items()}
    sources: dict[str, dict[str, int]] = defaultdict(dict)
    for each in sorted(baseline.inputs.values(), key=lambda each: each.rows):
        if each.snapshot_at == newest.get(each.feed):
            sources[each.source][each.path] = each.rows
    return sources
