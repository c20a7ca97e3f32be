"""Collect the SELECTs that a feed gives, shape by shape."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from nexus_assets.config.sources import DIRECTIONS
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.scratch import union
from nexus_assets.sources.shapes import select_row_counts, select_shape

MAX_IDENTIFIER_BYTES = 2_000


@dataclass(frozen=True)
class Origin:
    """A relation, and the expressions for what all shapes share: `input_key`, `event_id` and the like."""

    relation: str
    shared: Mapping[str, str]


@dataclass(frozen=True)
class Rows:
    """A feed's rows so far."""

    selects: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _unowned: list[tuple[Origin, dict[str, str], Iterable[str]]] = field(default_factory=list)

    def add(self, shape: str, origin: Origin, columns: Mapping[str, str], where: Iterable[str] = ()) -> None:
        condition = " and ".join(f"({each})" for each in where) or "true"
        select_list = select_shape(shape, {**origin.shared, **columns})
        self.selects[shape].append(f"select {select_list} from {origin.relation} where {condition}")

    def count(self, origin: Origin) -> None:
        self.selects["row_counts"].append(select_row_counts(origin.relation, origin.shared["input_key"]))

    def reject(self, origin: Origin, where: Iterable[str], reason: str, field: str, value: str = "null") -> None:
        columns = {"reason": literal(reason), "field": literal(field), "value": value}
        self._unowned.append((origin, columns, where))

    def own_rejections(self, relation: str, owner: Mapping[str, str]) -> None:
        """Say which entity of a relation's row the values rejected since the last call are about."""
        for origin, columns, where in self._unowned:
            self.add("rejections", origin, {**owner, **columns} if origin.relation == relation else columns, where)
        self._unowned.clear()

    def reject_unread(self, origin: Origin, kind: str, field: str, text: str, converted: str) -> None:
        """Lists the text that did not convert."""
        self.reject(origin, [f"{text} is not null", f"{converted} is null"], f"unreadable {kind}", field, text)

    def reject_skipped(self, skipped: Iterable[tuple[int, int, str]]) -> None:
        """Lists the totals and notes that were left out of files."""
        if rows := ", ".join(f"({literals(each)})" for each in skipped):
            place = {"input_key": "input_key", "file_row": "file_row"}
            origin = Origin(f"(values {rows}) as skipped (input_key, file_row, text)", place)
            self.reject(origin, [], "total or note row", "row", "text")

    def short_enough(self, origin: Origin, field: str, identifier: str) -> str:
        """Rejects overlong identifiers, and gives the condition that the others meet."""
        fits = f"strlen({identifier}) <= {MAX_IDENTIFIER_BYTES}"
        self.reject(origin, [f"not {fits}"], "identifier too long", field, f"left({identifier}, 100)")
        return fits

    def direction(self, origin: Origin, where: list[str], text: str) -> tuple[str, str]:
        """Rejects unknown directions. Gives the direction, and the condition that it is known."""
        direction = f"coalesce(lower({text}), 'a_to_b')"
        is_known = f"{direction} in ({literals(DIRECTIONS)})"
        self.reject(origin, [*where, f"not {is_known}"], "unknown direction", "relationship_direction", text)
        return direction, is_known

    def by_shape(self) -> dict[str, str]:
        self.own_rejections("", {})
        return {shape: union(selects) for shape, selects in self.selects.items()}
