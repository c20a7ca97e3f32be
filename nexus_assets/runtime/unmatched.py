"""Find the names in `nexus.yaml` that the data never uses. Most are typos, and the rule under them does nothing."""

from collections.abc import Iterator

from nexus_assets.config.settings import Settings
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import suggestion

_MOST_NAMES = 5_000


def unmatched_names(engine: Engine, settings: Settings) -> Iterator[str]:
    """A warning for each. They are not errors, since the data may be still to come."""
    own_rules = [name for each in settings.entity_types.values() for name in each.identifiers]
    ranked_sources = [source for rule in settings.traits.values() for source in rule.sources]
    places = [
        ("identifiers", [*settings.identifiers, *own_rules], "identifier_type", ["work.identifiers"]),
        ("traits", settings.traits, "trait_name", ["work.trait_rows", "work.winning_traits", "computed_traits"]),
        ("a trait's sources", ranked_sources, "source", ["work.sources", "work.sightings"]),
        ("relationship_types", settings.relationship_types, "relationship_type", ["work.declared_relationships"]),
        ("attribution.conversions", settings.attribution.event_names, "lower(event_name)", ["work.event_rows"]),
    ]
    for place, names, column, tables in places:
        if not names:
            continue
        values = " union ".join(f"select distinct {column} from {table}" for table in tables)
        found = {name for (name,) in engine.rows(f"select * from ({values}) as names limit {_MOST_NAMES}") if name}
        for name in sorted(set(names) - found) if len(found) < _MOST_NAMES else ():
            # Dagster keeps the warning, and an event's name is free text: offer one only if it is all but the same.
            hint = suggestion(name, found, 0.9) if place == "attribution.conversions" else suggestion(name, found)
            yield f"nexus.yaml names {name!r} under {place}, but no source gives it.{hint}"
