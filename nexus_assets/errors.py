"""The one error type for what a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class NexusError(Exception):
    """A problem in a project's config, files or models. The message reads `place: cause`.

    `place` and `cause` may name files, columns and settings, but never hold data, because Dagster and the ledger keep
    them for ever. Data, and any message of another program that could quote data, goes in `values`. Each `{}` in
    `cause` stands for one of them.
    """

    def __init__(self, cause: str, *, place: str = "", values: Iterable[object] = ()) -> None:
        super().__init__(cause)
        self.place = place
        self.cause = cause
        self.values = tuple(map(str, values))

    def __str__(self) -> str:
        return self._message(self.values)

    @property
    def without_values(self) -> str:
        """The message that is safe to keep."""
        return self._message(("…",) * len(self.values))

    def at(self, place: str) -> "NexusError":
        """The same problem, as part of a wider place such as its file."""
        return NexusError(self.cause, place=": ".join(filter(None, [place, self.place])), values=self.values)

    def _message(self, values: tuple[str, ...]) -> str:
        first, *rest = self.cause.split("{}", len(values))
        cause = first + "".join(value + text for value, text in zip(values, rest, strict=True))
        return f"{self.place}: {cause}" if self.place else cause


def suggestion(word: str, choices: Iterable[str], least_likeness: float = 0.6) -> str:
    """A sentence that offers the nearest right spelling, or nothing if none is near."""
    nearest = get_close_matches(word, list(choices), n=1, cutoff=least_likeness)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
