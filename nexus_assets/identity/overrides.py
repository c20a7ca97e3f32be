"""`overrides.csv`: the merges and separations that a person has decided."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache

from filelock import FileLock

from nexus_assets.config.project import Project
from nexus_assets.config.section import identifier_type
from nexus_assets.config.settings import IdentifierRule
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.identity.normalizing import clean_value, normalize_values
from nexus_assets.identity.override_file import Line, Sheet, read_sheet, write_sheet
from nexus_assets.identity.redacting import SEPARATOR, redacted
from nexus_assets.identity.rules import identifier_rules, renamed_types
from nexus_assets.identity.suppressions import Kind, read_suppressions
from nexus_assets.sources.formats.batches import fold
from nexus_assets.sources.privacy import Audience, audience, make_folder

Identifier = tuple[str, str, str]
"""Entity type, identifier type and normalised value."""

_ACTIONS = ("merge", "separate")


@dataclass(frozen=True)
class Override:
    """One row of the file."""

    action: str
    entity_type: str
    identifier_type_a: str
    identifier_value_a: str
    identifier_type_b: str
    identifier_value_b: str
    note: str = ""

    @property
    def ends(self) -> tuple[Identifier, Identifier]:
        return (
            (self.entity_type, self.identifier_type_a, self.identifier_value_a),
            (self.entity_type, self.identifier_type_b, self.identifier_value_b),
        )

    @property
    def pair(self) -> frozenset[Identifier]:
        """The ends, in no order."""
        return frozenset(self.ends)


class AlreadyDecidedError(NexusError):
    """Someone else has decided about the pair first."""


COLUMNS = tuple(field.name for field in fields(Override))
_REQUIRED = COLUMNS[:-1]


def read_overrides(project: Project) -> list[Override]:
    """The file's rows, normalised, except those that name an erased identifier. A contradiction is an error."""
    overrides = _parse(project, read_sheet(project.overrides, _REQUIRED))
    is_erased = _erased_test(project)
    kept = {line: each for line, each in overrides.items() if not is_erased(each)}
    _refuse_contradictions(project, kept)
    return list(kept.values())


def add_override(project: Project, override: Override, *, replaces: bool = True) -> None:
    """Record a decision in place of any about the same pair. Without `replaces`, the earlier one stands."""
    with _editing(project) as (sheet, readers):
        write_sheet(project.overrides, _with_override(project, sheet, override, replaces)[0], readers)


def overrides_with(project: Project, override: Override) -> list[Override]:
    """What the file would hold after `add_override`, which would refuse whatever this refuses."""
    return _with_override(project, read_sheet(project.overrides, _REQUIRED), override, replaces=True)[1]


def remove_overrides(project: Project, is_unwanted: Callable[[Override], bool] | None = None) -> int:
    """Delete some rows from the file, by default those that name the erased, and say how many."""
    with _editing(project) as (sheet, readers):
        is_unwanted = is_unwanted or _erased_test(project)
        if unwanted := [line for line, each in _parse(project, sheet).items() if is_unwanted(each)]:
            write_sheet(project.overrides, sheet.minus(unwanted), readers)
    return len(unwanted)


def redact_notes(project: Project, search_keys: Iterable[str]) -> None:
    """Take an erased entity's values out of the notes and the comments."""
    keys, ends = SEPARATOR.join(search_keys), {fold(name) for name in _REQUIRED[1:]}

    def cleaned(line: Line) -> Line:
        cells = zip(sheet.header, line.cells, strict=False)
        return replace(line, cells=tuple(cell if fold(name) in ends else redacted(cell, keys) for name, cell in cells))

    with _editing(project) as (sheet, readers):
        if (lines := tuple(map(cleaned, sheet.lines))) != sheet.lines:
            write_sheet(project.overrides, replace(sheet, lines=lines), readers)


@contextmanager
def _editing(project: Project) -> Iterator[tuple[Sheet, Audience]]:
    """The file, which nobody else edits meanwhile. It has a lock of its own, so that no decision waits for a build."""
    make_folder(project.private, readers := audience(project))
    with FileLock(project.private / "overrides.lock").acquire(poll_interval=0.005):
        yield read_sheet(project.overrides, _REQUIRED), readers


def _with_override(project: Project, sheet: Sheet, override: Override, replaces: bool) -> tuple[Sheet, list[Override]]:
    sheet = sheet.plus(asdict(override))
    overrides = _parse(project, sheet)
    added = overrides[sheet.lines[-1]]
    if _erased_test(project)(added):
        raise NexusError("One of the two has been erased.")
    earlier = {line: each for line, each in overrides.items() if line.number and each.pair == added.pair}
    for line, each in earlier.items():
        if not replaces:
            raise AlreadyDecidedError(f"Already decided: {project.overrides.name} says to {each.action} them.")
        del overrides[line]
    _refuse_contradictions(project, overrides)
    return sheet.minus(earlier), list(overrides.values())


def listed_test(project: Project, kind: Kind) -> Callable[[Identifier], bool]:
    """Whether the suppression list has an identifier, under its type's present name or a former one."""
    suppressions, renamed = read_suppressions(project), renamed_types(project.settings)
    if suppressions is None:
        return lambda identifier: False
    listed = set(suppressions.hashes.get(kind, ()))

    def is_listed(identifier: Identifier) -> bool:
        entity_type, name, value = identifier
        former = (old for (owner, old), new in renamed.items() if (owner, new) == (entity_type, name))
        return any(suppressions.hash(entity_type, each, value) in listed for each in (name, *former))

    return is_listed


def _erased_test(project: Project) -> Callable[[Override], bool]:
    is_erased = listed_test(project, "identifier")
    return lambda override: any(map(is_erased, override.ends))


def _parse(project: Project, sheet: Sheet) -> dict[Line, Override]:
    rules, renamed, overrides = identifier_rules(project.settings), renamed_types(project.settings), {}
    known = _known_lines(project.settings.model_dump_json(), sheet.header)
    for line in sheet.lines:
        if line.cells[0].startswith("#") and not any(line.cells[1:]):
            continue
        if line.cells not in known:
            cells = sheet.named(line)
            try:
                written = Override(*(cells.get(fold(name), "") for name in COLUMNS))
                known[line.cells] = _checked(project, rules, _respelled(written, renamed))
            except NexusError as error:
                raise error.at(f"{project.overrides.name}, {_place(line)}") from None
        overrides[line] = known[line.cells]
    return overrides


@lru_cache(maxsize=1)
def _known_lines(settings: str, header: tuple[str, ...]) -> dict[tuple[str, ...], Override]:
    """A cache of parsed lines, emptied when the arguments change. The explorer reads the file for every decision."""
    return {}


def _respelled(written: Override, renamed: Mapping[tuple[str, str], str]) -> Override:
    """With its action and types as the project spells them now."""
    kind, names = written.entity_type.lower(), (identifier_type(name) for _, name, _ in written.ends)
    a, b = (renamed.get((kind, name), name) for name in names)
    return replace(written, action=written.action.lower(), entity_type=kind, identifier_type_a=a, identifier_type_b=b)


def _checked(project: Project, rules: Mapping[tuple[str, str], IdentifierRule], written: Override) -> Override:
    if empty := [name for name in _REQUIRED if not getattr(written, name)]:
        raise NexusError(f"{empty[0]} is empty")
    if written.action not in _ACTIONS:
        raise NexusError("the action must be merge or separate, not {}", values=[repr(written.action)])
    if written.entity_type not in project.settings.entity_types:
        hint = suggestion(written.entity_type, project.settings.entity_types)
        raise NexusError(f"entity_types does not have {{}}.{hint}", values=[repr(written.entity_type)])
    value_a, value_b = (
        _normalized(name, value, rules.get((kind, name), IdentifierRule()), project.settings.phone_region)
        for kind, name, value in written.ends
    )
    override = replace(written, identifier_value_a=value_a, identifier_value_b=value_b)
    if override.action == "separate" and override.ends[0] == override.ends[1]:
        raise NexusError("an identifier cannot be separated from itself")
    return override


def _normalized(name: str, value: str, rule: IdentifierRule, phone_region: str | None) -> str:
    [normal] = normalize_values([(name, rule.normalize, value)], phone_region)
    if normal is None and clean_value(value) not in rule.allow:
        raise NexusError("not a valid {}: {}", values=[name, repr(value)])
    return normal or clean_value(value)


def _refuse_contradictions(project: Project, overrides: Mapping[Line, Override]) -> None:
    merges = {line: each for line, each in overrides.items() if each.action == "merge"}
    groups: dict[Identifier, set[Identifier]] = {}
    for each in merges.values():
        small, large = sorted((groups.setdefault(end, {end}) for end in each.ends), key=len)
        if small is not large:
            large |= small
            groups.update(dict.fromkeys(small, large))
    for line, each in overrides.items():
        a, b = each.ends
        if each.action == "separate" and b in groups.get(a, ()):
            chain = ", ".join(map(_place, _chain(merges, a, b)))
            raise NexusError(
                f"{_place(line)} separates what is merged by {chain}. Remove one of them.", place=project.overrides.name
            )


def _chain(merges: Mapping[Line, Override], start: Identifier, goal: Identifier) -> list[Line]:
    """The fewest merges that lead from one identifier to the other."""
    steps: dict[Identifier, list[tuple[Identifier, Line]]] = {}
    for line, each in merges.items():
        for one, other in (each.ends, each.ends[::-1]):
            steps.setdefault(one, []).append((other, line))
    way_back: dict[Identifier, tuple[Identifier, Line]] = {}
    reached = [goal]
    for one in reached:
        for other, line in steps[one]:
            if other not in way_back:
                way_back[other] = (one, line)
                reached.append(other)
    chain = []
    while start != goal:
        start, line = way_back[start]
        chain.append(line)
    return chain


def _place(line: Line) -> str:
    return f"line {line.number}" if line.number else "the new override"
