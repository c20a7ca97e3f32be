"""Name each system's ids, so that two systems' `42` stay apart and one system's ids join across files."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nexus_assets.config.section import as_list
from nexus_assets.drafting.draft import Draft, Entity
from nexus_assets.drafting.samples import Cell, Sample
from nexus_assets.drafting.templates import vendors

MIN_AGREEING_IDS = 3
MIN_AGREEING_SHARE = 0.9


@dataclass(frozen=True)
class IdColumn:
    """A column of ids, and the entity that a row gives them to, whose email and name say whose they are."""

    sample: Sample
    column: str
    entity: Entity
    noun: str
    """What they are the ids of, such as `customer`."""

    @property
    def rows(self) -> str:
        """A query for each id with its email and name."""
        email, name = self._text(self.entity["identifiers"].get("email")), self._text(self.entity["traits"].get("name"))
        cells = f"select {self.sample.each(self.column)} as id, {email} as email, {name} as name"
        return f"select distinct ltrim(id, '''') as id, email, name from ({cells} from {self.sample.table})"

    def _text(self, cells: Cell | list[Cell] | None) -> str:
        return f"nullif(lower(({self.sample.sql(as_list(cells)[0]) if cells else 'null'})::varchar), '')"


@dataclass(frozen=True)
class _Overlap:
    total: int
    common: int
    """The ids that the other column has too."""
    witnessed: int
    """Those of them that have an email, or a name, in both."""
    agreed: int


@dataclass
class IdNames:
    """The identifier types given out so far, each with the first column that had it."""

    given: dict[str, IdColumn] = field(default_factory=dict)

    def known(self, ids: IdColumn, *, is_reference: bool) -> str | None:
        """The type that a column's ids already have, by their form or by the evidence of another table."""
        for vendor in vendors():
            for name, form in vendor.id_forms.items():
                # A long number can start as a Salesforce id does.
                if ids.sample.mostly(ids.column, rf"(?!\d+$)(?:{form})", share=1):
                    return name
        others = ((name, other) for name, other in self.given.items() if other.sample is not ids.sample)
        return next((name for name, other in others if _are_the_same(ids, other, is_reference)), None)

    def new(self, ids: IdColumn, source: str) -> str:
        """A type of the source's own. `contacts_id` says as much as `contacts_contact_id`."""
        noun = ids.noun.replace(" ", "_")
        name = f"{source}_id" if noun in ("row", source, singular(source)) else f"{source}_{noun}_id"
        self.given.setdefault(name, ids)
        return name

    def learn(self, draft: Draft) -> None:
        """Remember the ids of the rows that a template has drafted."""
        for name, ids in _own_ids(draft):
            self.given.setdefault(name, ids)

    def contradict(self, draft: Draft) -> bool:
        """Whether the same ids go with other emails and names in a table drafted before."""
        overlaps = (_overlap(ids, self.given[name]) for name, ids in _own_ids(draft) if name in self.given)
        return any(2 * overlap.agreed < overlap.witnessed for overlap in overlaps)


def singular(word: str) -> str:
    irregular = {"people": "person", "staff": "employee", "charges": "payment", "sales": "order"}
    return irregular.get(word) or (word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s"))


def _own_ids(draft: Draft) -> Iterator[tuple[str, IdColumn]]:
    if draft.subject in draft.entities:
        entity = draft.entities[draft.subject]
        for name, cells in entity["identifiers"].items():
            if name.endswith(("_id", "_key")) and isinstance(column := as_list(cells)[0], str):
                yield name, IdColumn(draft.sample, column, entity, draft.subject)


def _overlap(ids: IdColumn, other: IdColumn) -> _Overlap:
    agrees = "mine.email = theirs.email or mine.name = theirs.name"
    comparable = "mine.email || theirs.email is not null or mine.name || theirs.name is not null"
    return _Overlap(
        *ids.sample.ask(f"""
            select [
                count(distinct mine.id),
                count(distinct theirs.id),
                count(distinct mine.id) filter ({comparable}),
                count(distinct mine.id) filter ({agrees})
            ]
            from ({ids.rows}) as mine
            left join ({other.rows}) as theirs on mine.id = theirs.id
        """)
    )


def _are_the_same(ids: IdColumn, other: IdColumn, is_reference: bool) -> bool:
    if ids.entity["type"] != other.entity["type"]:
        return False
    overlap = _overlap(ids, other)
    if overlap.agreed < MIN_AGREEING_SHARE * overlap.witnessed:
        return False
    # An order's `customer_id` refers to a table of customers. A bare `id` refers to no other table.
    is_referred_to = is_reference and ids.noun == other.noun and overlap.common >= MIN_AGREEING_SHARE * overlap.total
    return is_referred_to or overlap.agreed >= MIN_AGREEING_IDS
