"""The pages on which people decide, and the requests that save what they decide."""

from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from nexus_assets.api.comparing import compare, read_values
from nexus_assets.api.deciding import propose, read_applied, read_parts, waiting
from nexus_assets.api.reviewing import Place, read_queue
from nexus_assets.errors import NexusError
from nexus_assets.explorer.pages import two_sides
from nexus_assets.explorer.visit import Context, Visit
from nexus_assets.identity.overrides import Override, add_override, read_overrides, remove_overrides

_PAIRS_AHEAD = 8


class Decision(BaseModel):
    override: Override
    replaces: bool = False
    """Whether it may replace an earlier decision about the pair. One made from the queue has seen none."""


def review(visit: Visit) -> Context:
    return {"pairs": read_queue(visit.db, read_overrides(visit.project), _place(visit.asked("after")), _PAIRS_AHEAD)}


def preview(action: str, visit: Visit) -> Context:
    matches, context = two_sides(visit)
    context |= {"action": action, "override": None, "problem": None}
    if matches is None:
        return context
    try:
        proposal = propose(visit.db, visit.project, action, *matches)
    except NexusError as error:
        return context | {"problem": str(error)}
    keys = [match.entity_key for match in matches]
    values = read_values(visit.db, keys) if keys[0] != keys[1] else None
    return context | {
        "override": proposal.override,
        "is_matched": proposal.override.entity_type in visit.project.settings.matching,
        "parts": read_parts(visit.db, proposal.groups),
        "fields": values and compare(values[keys[0]], values[keys[1]]),
        "replaced": [each for each in read_overrides(visit.project) if each.pair == proposal.override.pair],
    }


def history(visit: Visit) -> Context:
    """The lines of `overrides.csv`, the last first, each with whether a build has applied it."""
    applied, text = _applied(visit), visit.asked("text").casefold()
    lines = [
        (each, replace(each, note="") in applied)
        for each in reversed(read_overrides(visit.project))
        if text in f"{each.identifier_value_a} {each.identifier_value_b} {each.note}".casefold()
    ]
    return {"lines": visit.window.of(lines)}


def progress(visit: Visit) -> Context:
    # Read first: a build that ends in between must not look as if it had left its decisions waiting.
    state, count = visit.site.builder.progress, 0
    with suppress(NexusError):
        count = len(waiting(visit.project, _applied(visit)))
    return {"progress": state, "waiting": count}


def decide(visit: Visit, body: bytes) -> None:
    decision = Decision.model_validate_json(body)
    override = replace(decision.override, note=decision.override.note.strip())
    add_override(visit.project, override, replaces=decision.replaces)
    visit.site.builder.request(override)


def undo(visit: Visit, body: bytes) -> None:
    made = Decision.model_validate_json(body).override
    if not remove_overrides(visit.project, lambda each: (each.action, each.pair) == (made.action, made.pair)):
        raise NexusError("That decision has since been changed or taken back.")
    visit.site.builder.request(made)


def apply(visit: Visit, body: bytes) -> None:
    visit.site.builder.request()


def _applied(visit: Visit) -> set[Override]:
    return visit.once_per_build("applied", lambda: read_applied(visit.db))


def _place(text: str) -> Place | None:
    try:
        doubt, a_key, b_key = text.split(",")
        return Place(float(doubt), int(a_key), int(b_key))
    except ValueError:
        return None
