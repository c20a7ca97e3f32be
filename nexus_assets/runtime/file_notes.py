"""Say what a build had to assume about the files that it read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Engine
from nexus_assets.prose import some_of
from nexus_assets.quoting import literals
from nexus_assets.sources.file_order import has_order, oldest_first

_MOST_FILES = 10


def file_notes(engine: Engine, plan: Plan) -> Iterator[str]:
    """Lines that name files and hold no data."""
    if not plan.stale_inputs:
        return
    encodings: dict[int, str] = dict(engine.rows("select input_key, encoding from work.input_encodings"))
    if files := {f"{each.path} ({encodings[key]})" for key, each in plan.stale_inputs.items() if key in encodings}:
        yield f"Not UTF-8: {_last_few(sorted(files))}. If accents look wrong, set the source's encoding."
    for keys in _feeds_with_no_order(plan):
        if paths := oldest_first([plan.inputs[key].path for key in _disagreeing(engine, keys)]):
            yield (
                f"These files disagree, and nothing says which is the later: {_last_few(paths)}. "
                "The one listed later won. Put the date in their names, year first."
            )


def _feeds_with_no_order(plan: Plan) -> Iterator[list[int]]:
    """The input keys of each mapping with a new file, if neither its settings nor the files' names date them."""
    changed = {each.feed.name for each in plan.stale_inputs.values()}
    feeds: dict[str, dict[int, str]] = defaultdict(dict)
    for key, each in plan.inputs.items():
        mapping = each.feed.mapping
        if each.feed.name in changed and mapping and not (mapping.as_of or mapping.snapshot):
            feeds[each.feed.name][key] = each.path
    return (list(paths) for paths in feeds.values() if not has_order(paths.values()))


def _disagreeing(engine: Engine, keys: list[int]) -> list[int]:
    """The inputs that give one record's trait another value than some other does, with no time to decide by."""
    found = engine.rows(f"""
        with undated as (
            select input_key, identifier_key, trait_name, trait_value from work.trait_rows
            where occurred_at is null and input_key in ({literals(keys)})
        ),
        disputed as (
            select identifier_key, trait_name from undated group by identifier_key, trait_name
            having min(trait_value) != max(trait_value) and min(input_key) != max(input_key)
        )
        select distinct input_key from undated inner join disputed using (identifier_key, trait_name)
    """)
    return [key for (key,) in found]


def _last_few(names: Sequence[str]) -> str:
    return some_of(names[-_MOST_FILES:], len(names))
