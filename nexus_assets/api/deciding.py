"""What a merge or a separation would do, and which decisions no build has applied yet."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import Match, strongest
from nexus_assets.api.keys import among
from nexus_assets.api.links import Identifier, member_keys, nodes_by_key
from nexus_assets.api.regrouping import regroup
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.identity.overrides import COLUMNS, Override, overrides_with, read_overrides


@dataclass(frozen=True)
class Proposal:
    """A line for `overrides.csv`, and the groups of identifier keys that the two entities would then make."""

    override: Override
    groups: list[set[int]]


@dataclass(frozen=True)
class Part:
    """An entity that a decision would leave."""

    names: list[str]
    identifiers: list[Identifier]
    """Strongest first."""


def propose(db: DuckDBPyConnection, project: Project, action: str, a: Match, b: Match) -> Proposal:
    if a.entity_type != b.entity_type:
        raise NexusError(f"{a.label} is a {a.entity_type} and {b.label} is a {b.entity_type}; those never merge.")
    if a.identifier_key == b.identifier_key:
        raise NexusError(f"Both name {a.label}. Give two identifiers; `nexus lookup` lists an entity's.")
    keys = member_keys(db, {a.entity_key, b.entity_key})

    def between(one: Match, other: Match) -> Proposal:
        override = override_between(action, one, other)
        return Proposal(override, regroup(project, keys, overrides_with(project, override)))

    proposal = between(a, b)
    if action == "merge" and a.entity_key != b.entity_key and len(proposal.groups) > 1:
        # Merging a device with someone else would only move it, since the rules would then cut it from its owner.
        heads = strongest(db, [a.entity_key, b.entity_key])
        return between(heads[a.entity_key], heads[b.entity_key])
    return proposal


def override_between(action: str, a: Match, b: Match) -> Override:
    return Override(action, a.entity_type, a.identifier_type, a.identifier_value, b.identifier_type, b.identifier_value)


def read_parts(db: DuckDBPyConnection, groups: Collection[set[int]]) -> list[Part]:
    """Groups of identifiers with the names that their records give, the one with the strongest identifier first."""
    group_of = {key: number for number, group in enumerate(groups) for key in group}
    parts: dict[int, Part] = {}
    for key, node in nodes_by_key(db, group_of).items():
        parts.setdefault(group_of[key], Part([], [])).identifiers.append(node.identifier)
    names = db.execute(f"""
        with records as (
            select
                identifier_key,
                max(occurred_at) as seen_at,
                coalesce(
                    min(trait_value) filter (trait_name = 'name'),
                    concat_ws(
                        ' ',
                        min(trait_value) filter (trait_name = 'first_name'),
                        min(trait_value) filter (trait_name = 'last_name')
                    )
                ) as name
            from work.anchored_traits
            where identifier_key in {among(group_of)} and trait_name in ('name', 'first_name', 'last_name')
            group by identifier_key, source, occurred_at
        )
        select identifier_key, name from records group by all order by max(seen_at) desc nulls last, name
    """).fetchall()
    for key, name in names:
        if name not in parts[group_of[key]].names:
            parts[group_of[key]].names.append(name)
    return list(parts.values())


def read_applied(db: DuckDBPyConnection) -> set[Override]:
    """The overrides that the published build went by, without their notes."""
    return {Override(*row) for row in db.execute(f"select {', '.join(COLUMNS[:-1])} from work.overrides").fetchall()}


def waiting(project: Project, applied: set[Override]) -> set[Override]:
    """The decisions that have been made, or taken back, since the build that applied these."""
    return {replace(each, note="") for each in read_overrides(project)} ^ applied
