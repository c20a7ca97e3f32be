"""Rules and rejections in plain words, and what to do about each."""

from collections.abc import Mapping
from datetime import datetime

from nexus_assets.api.links import Edge, Node, Sharing

_REFUSALS = {
    "key_conflict": "each side already has its own {type}, and an entity has only one",
    "weak_link": "each side already has its own {type}, and a weak identifier cannot join those",
    "name_conflict": "the two sides have different people's names",
    "lost_value": "a later row of the record no longer has this value, and the other side has its own {type}",
    "subdomain": "each side already has its own {type}, so the subdomain is another company's",
    "limit": "together the sides would pass the limit on {type} values",
    "override": "overrides.csv keeps the two sides apart",
    "unresolved": "resolution is switched off for this entity type",
}

LARGEST_ADVICE = (
    "If one holds strangers, `nexus explain A B` shows what joins them. Block that value, or run `nexus separate A B`."
)

CONFLICT_ADVICE = {
    "shared_identifier": (
        "Usually an office phone or a kiosk, and right as it is. If one belongs to a single entity, "
        "list it under identifiers.<type>.allow, or raise max_shared."
    ),
    "key_conflict": "Usually two users on one device or address. If they are one, run `nexus merge A B`.",
    "weak_link": "Usually a household or colleagues. If they are one, run `nexus merge A B`.",
    "name_conflict": "Usually a couple or colleagues with one address. If they are one, run `nexus merge A B`.",
    "lost_value": "Usually a value that was corrected or passed on. If they are one, run `nexus merge A B`.",
    "subdomain": "Usually a branch or a department with its own account. If they are one, run `nexus merge A B`.",
    "limit": "Look for a junk value that links strangers and block it, or raise identifiers.<type>.limit.",
    "override": "As overrides.csv asks. Delete the line to join them again.",
}

_REJECTION_ADVICE = {
    "placeholder": "These link nobody. If one is a real value, list it under identifiers.<type>.allow.",
    "public domain": "Free mail or a shared site is no company. To keep one, list it under identifiers.domain.allow.",
    "blocked value": "As identifiers.<type>.block asks.",
    "unconfigured entity type": "Add the type to entity_types, or leave it out with the source's entity_types.",
    "missing type": "Give each row an entity type and an identifier type.",
    "missing value": "Fill in the named field, or leave such rows out with `where`.",
    "not a valid phone": "Check phone_region, or correct the numbers at the source.",
    "unreadable time": "Set the source's date_format, or correct the times.",
    **dict.fromkeys(
        ("rounded number", "rounded by a spreadsheet"),
        "A spreadsheet has rounded these ids. Export the file again with the column as text.",
    ),
    "total or note row": "Nothing to do, unless a real row is among them.",
    "relationship with itself": "Both ends are one entity. Check why with `nexus explain A B`.",
}


def refusal(edge: Edge, nodes: Mapping[int, Node], shared: Mapping[int, Sharing]) -> str | None:
    """Why a link was not followed, as a clause; None if it was."""
    if edge.rule == "shared_identifier":
        key = edge.identifier_key if edge.identifier_key in shared else edge.anchor_key
        return f"{nodes[key].identifier.label} is shared: {why_shared(shared[key])}"
    return edge.rule and _REFUSALS[edge.rule].format(type=edge.conflicting_type)


def why_shared(sharing: Sharing) -> str:
    linked_type, count, most = sharing
    return f"it links to {count:,} {linked_type} values, and max_shared is {most:,}"


def rejection_advice(reason: str) -> str:
    return _REJECTION_ADVICE.get(reason, "Correct the values, or their mapping. The table rejected_rows lists each.")


def place(file: str | None, file_row: int | None, field: str | None) -> str:
    """Where a value stands in the sources, as far as that is known."""
    return ", ".join(filter(None, [file, f"row {file_row}" if file_row else None, field]))


def moment(time: datetime | None) -> str:
    """A time to the minute, or a day alone if the time is midnight."""
    return "undated" if time is None else time.isoformat(" ", "minutes").removesuffix(" 00:00")
