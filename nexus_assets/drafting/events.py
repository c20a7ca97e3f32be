"""Guess the event that a row of orders, payments or the like records."""

import re
from collections.abc import Sequence

from nexus_assets.drafting.draft import Draft
from nexus_assets.drafting.headers import Header
from nexus_assets.drafting.subjects import EVENTS, Subject
from nexus_assets.quoting import literals

_TIME = re.compile(
    r"(?!.*(birth|due|ship|deliver|cancel|refund|expir|end))"
    r"((date )?created?( (at|date|on|time))?( utc)?|(\w+ )?date( utc)?|occurred at|timestamp|time)"
)
_AMOUNTS = ("total", "order total", "grand total", "total price", "total amount", "amount", "revenue")
_DID_NOT_HAPPEN = ("failed", "declined", "canceled", "cancelled", "void", "voided", "draft")


def add_event(draft: Draft, subject: Subject, headers: Sequence[Header]) -> None:
    def headed(*phrases: str) -> str | None:
        return next((header.column for phrase in phrases for header in headers if header.phrase == phrase), None)

    sample, noun = draft.sample, subject.noun
    draft.date_by(header.column for header in headers if _TIME.fullmatch(header.phrase))
    draft.event = {"name": EVENTS[noun], "type": noun}
    if noun == "event" and (name := headed("event", "event name")):
        draft.event["name"] = {"column": cell} if isinstance(cell := draft.use(name), str) else cell
    key = subject.ids[0].column if subject.ids else headed(noun)
    if key and key not in draft.used:
        draft.event["id"] = draft.use(key)
    else:
        draft.notes.append(f"No column is the {noun}'s id, so rows that agree in all that is read are one event.")
    if status := headed("status", f"{noun} status"):
        draft.where.append(f"coalesce(lower({sample.sql(draft.use(status))}), '') not in ({literals(_DID_NOT_HAPPEN)})")
    if (amount := headed(*_AMOUNTS)) and sample.has_clear_numbers(amount):
        if key and "id" in draft.event and sample.shared_share([key], [amount]):
            draft.notes.append(f"{amount!r} differs within one {noun}, so it is not the event's value.")
        else:
            draft.event["value"] = draft.use(amount)
