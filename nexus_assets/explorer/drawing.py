"""Shape answers for charts, avatars and lists of properties."""

import json
from collections.abc import Iterable, Mapping
from datetime import date

_MOST_MONTHS = 36


def recent_months(events: Mapping[date, int], today: date) -> dict[date, int]:
    """The months up to the newest that has events and has begun, with none missing in between."""
    numbers = [month.year * 12 + month.month - 1 for month in events if month <= today]
    if not numbers:
        return {}
    first = min(number for number in numbers if number > max(numbers) - _MOST_MONTHS)
    months = [date(number // 12, number % 12 + 1, 1) for number in range(first, max(numbers) + 1)]
    return {month: events.get(month, 0) for month in months}


def hues(entity_types: Iterable[str]) -> dict[str, int]:
    """A colour for each entity type. Steps of the golden angle keep any number of them apart."""
    return {name: (245 + 137 * position) % 360 for position, name in enumerate(entity_types)}


def initials(label: str) -> str:
    words = [word for word in label.split() if word[0].isalnum()]
    return "".join(word[0] for word in words[:2]).upper() or "#"


def properties(text: str | None) -> list[tuple[str, str]]:
    """An event's properties by name. A source table may hold any text there, which is then given whole."""
    try:
        named = json.loads(text or "{}").items()
    except (ValueError, AttributeError):
        return [("properties", text or "")]
    return [(name, each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)) for name, each in named]
