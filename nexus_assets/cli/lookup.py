"""`nexus lookup`."""

from collections.abc import Iterator

import click

from nexus_assets.api.identity import Identity
from nexus_assets.api.nexus import Nexus
from nexus_assets.api.profiles import Profile
from nexus_assets.api.timeline import Event
from nexus_assets.api.traits import Trait
from nexus_assets.api.wording import moment
from nexus_assets.cli.printing import heading, json_option, line, paging_options, print_json, table, text


@click.command()
@click.argument("value")
@click.option("--at", metavar="DATE", help="Show it as it was at the end of this day, or at this time, in UTC.")
@paging_options(20)
@json_option
def lookup(value: str, at: str | None, limit: int, offset: int, as_json: bool) -> None:
    """Show all that is known about one entity.

    VALUE is `type:value`, a bare value, or an entity id, current or retired.
    """
    profile = Nexus().lookup(value, at=at, limit=limit, offset=offset)
    if as_json:
        print_json(profile)
        return
    entity = profile.entity
    line(text(entity.label, "bold"), f"  {entity.entity_type}  ", text(entity.entity_id, "dim"))
    if profile.retired_id:
        line(f"{profile.retired_id} was merged into this entity.")
    if profile.at:
        line(f"As it was at {moment(profile.at)} UTC, with the identifiers that it has now.")
    _print_identity(profile.identity)
    if profile.traits:
        heading("Traits")
        table(row for trait in profile.traits for row in _trait_rows(trait))
    _print_activity(profile)


def _print_identity(identity: Identity) -> None:
    heading("Identifiers", len(identity.identifiers), identity.count)
    table(
        (
            text(each.identifier_type, "dim"),
            each.identifier_value,
            ", ".join(each.sources),
            text(moment(each.last_seen_at), "dim"),
            text(each.shared and f"shared: {each.shared}", "yellow"),
        )
        for each in identity.identifiers
    )
    if identity.conflicts:
        heading("Links not followed", len(identity.conflicts), identity.conflict_count)
        for each in identity.conflicts:
            owner = f" ({each.other_entity.label})" if each.other_entity and not each.is_other_shared else ""
            line(f"{each.identifier.label} to {each.other.label}{owner}", indent=2)
            line(text(f"{each.rule}: {each.reason}", "yellow"), indent=4)


def _trait_rows(trait: Trait) -> Iterator[tuple[object, ...]]:
    when = "computed" if trait.rule == "computed" else moment(trait.occurred_at)
    won = f"won by {trait.rule}" if trait.lost and trait.rule != "computed" else ""
    yield text(trait.name, "dim"), trait.value, trait.source, text(when, "dim"), text(won, "green")
    for lost in trait.lost:
        yield (
            "",
            *(text(cell, "dim") for cell in (lost.value, ", ".join(lost.sources), moment(lost.last_seen_at), "lost")),
        )
    if trait.lost_count > trait.lost.end:
        yield "", text(f"and {trait.lost_count - trait.lost.end:,} more", "dim")


def _print_activity(profile: Profile) -> None:
    if profile.states:
        heading("States", len(profile.states), profile.state_count)
        table(
            (
                text(state.name, "dim"),
                state.value,
                f"from {moment(state.entered_at)}" + (f" to {moment(state.exited_at)}" if state.exited_at else ""),
                text("current" if state.is_current else "", "green"),
            )
            for state in profile.states
        )
    if profile.relationships:
        heading("Relationships", len(profile.relationships), profile.relationship_count)
        table(
            (
                text(each.relationship_type, "dim"),
                f"{each.arrow} {each.other.label}",
                each.other_role or each.other.entity_type,
                text(each.period, "dim"),
                text(each.account, "" if each.is_active else "yellow"),
                text(each.other.entity_id, "dim"),
            )
            for each in profile.relationships
        )
    if profile.events:
        heading("Recent events", len(profile.events), profile.event_count)
        for event in profile.events:
            _print_event(event)


def _print_event(event: Event) -> None:
    facts = filter(None, [event.name or event.event_id, ", ".join(event.roles), event.source])
    line(text(moment(event.occurred_at), "dim"), "  ", "  ".join(facts), indent=2)
    others = [each.entity.label + (f" ({', '.join(each.roles)})" if each.roles else "") for each in event.participants]
    if event.participant_count > len(others):
        others.append(f"and {event.participant_count - len(others):,} more")
    for detail in (event.description, others and f"with {', '.join(others)}", event.properties):
        if detail and detail != "{}":
            line(text(detail, "dim"), indent=4)
