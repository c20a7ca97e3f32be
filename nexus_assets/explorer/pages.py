"""What each page that only reads is made from."""

from collections.abc import Iterator
from functools import partial

from duckdb import DuckDBPyConnection
from starlette.exceptions import HTTPException

from nexus_assets.api import explaining, listings, searching
from nexus_assets.api.finding import Match, find
from nexus_assets.api.health import read_status
from nexus_assets.api.identity import read_identity
from nexus_assets.api.links import member_keys
from nexus_assets.api.naming import entities_by_key
from nexus_assets.api.nexus import Nexus
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.profiles import read_profile, utc_time
from nexus_assets.api.relationships import read_relationships
from nexus_assets.api.timeline import read_event, read_events
from nexus_assets.api.traits import read_states, read_traits
from nexus_assets.engines.access import is_built
from nexus_assets.errors import NexusError
from nexus_assets.explorer.caching import BuildCache
from nexus_assets.explorer.visit import Context, Visit
from nexus_assets.runtime.ledger import published_entry, unpublished_entry

_OFFERS = Window(8)


def fill(cache: BuildCache, nexus: Nexus, db: DuckDBPyConnection) -> Iterator[object]:
    """Work out, one by one, the answers that pages keep for the length of a build."""
    yield cache.get(db, "status", lambda: read_status(db, nexus.project.settings))
    yield cache.get(db, "index", lambda: searching.read_index(db))
    for name, listing in listings.LISTINGS.items():
        yield cache.get(db, name, partial(listings.read_tally, db, listing))


def search(visit: Visit) -> Context:
    hits, counts = _search(visit, visit.asked("q"), visit.asked("type") or None, visit.window)
    return {"hits": hits, "counts": counts}


def entity(visit: Visit) -> Context:
    match = find(visit.db, visit.project, visit.request.path_params["entity_id"])
    return {"profile": read_profile(visit.db, visit.project.settings, match, visit.at, visit.window, with_events=False)}


def section(visit: Visit) -> Context:
    """A further page of one of an entity's lists."""
    db, settings, at, window = visit.db, visit.project.settings, visit.at, visit.window
    match = find(db, visit.project, visit.request.path_params["entity_id"])
    key, entity_id, name = match.entity_key, match.entity_id, visit.request.path_params["section"]
    items: object
    if name in ("identifiers", "conflicts"):
        identity = read_identity(db, member_keys(db, [key]), settings.is_resolved(match.entity_type), window)
        items = getattr(identity, name)
    elif name == "relationships":
        items = read_relationships(db, key, entity_id, at, window)
    elif name == "states":
        items = read_states(db, entity_id, at, window)
    elif name == "timeline":
        items = read_events(db, member_keys(db, [key]), at, window)
    elif name == "lost":
        traits = read_traits(db, settings, key, entity_id, at, window)
        items = next((trait.lost for trait in traits if trait.name == visit.asked("trait")), Page())
    else:
        raise HTTPException(404)
    return {"entity": entities_by_key(db, [key])[key], "section": name, "items": items}


def event(visit: Visit) -> Context:
    return {"event": read_event(visit.db, visit.asked("id"), visit.window, utc_time(visit.asked("time") or None))}


def explain(visit: Visit) -> Context:
    matches, context = two_sides(visit)
    explanation = matches and explaining.explain(visit.db, visit.project.settings, *matches, visit.window)
    return context | {"explanation": explanation}


def health(visit: Visit) -> Context:
    context = {"unpublished": unpublished_entry(visit.project), "status": None, "entry": None}
    if context["unpublished"] and not is_built(visit.project):
        return context
    status = visit.once_per_build("status", lambda: read_status(visit.db, visit.project.settings))
    return context | {"status": status, "entry": published_entry(visit.db)}


def listing(visit: Visit) -> Context:
    name = visit.request.path_params["name"]
    if (found := listings.LISTINGS.get(name)) is None:
        raise HTTPException(404)
    tally = visit.once_per_build(name, lambda: listings.read_tally(visit.db, found))
    chosen = {facet: value for facet in found.facets if (value := visit.request.query_params.get(facet))}
    return {
        "name": name,
        "listing": found,
        "chosen": chosen,
        "choices": {facet: listings.choices(tally, facet, chosen) for facet in found.facets},
        "rows": listings.read_rows(visit.db, found, tally, chosen, visit.asked("text"), visit.window),
    }


def two_sides(visit: Visit) -> tuple[tuple[Match, Match] | None, Context]:
    """The entities that `a` and `b` name. For a side that names no single one, a search offers some to choose from."""
    db, matches, problems = visit.db, {}, {}
    for side in filter(visit.asked, "ab"):
        try:
            matches[side] = find(db, visit.project, visit.asked(side))
        except NexusError as error:
            problems[side] = str(error)
    kind = next((match.entity_type for match in matches.values()), None)
    offers = {side: (text, _search(visit, visit.asked(side), kind, _OFFERS)[0]) for side, text in problems.items()}
    entities = entities_by_key(db, {match.entity_key for match in matches.values()})
    context = {"offers": offers, "named": {side: entities[match.entity_key] for side, match in matches.items()}}
    return (matches["a"], matches["b"]) if len(matches) == 2 else None, context


def _search(
    visit: Visit, text: str, entity_type: str | None, window: Window
) -> tuple[Page[searching.Hit], dict[str, int]]:
    index = visit.site.cache.peek(visit.db, "index")
    return searching.search(visit.db, visit.project, text, entity_type, window, index)
