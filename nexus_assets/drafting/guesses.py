"""Draft a table that no template fits. In doubt a column becomes a trait or is left out, since neither merges."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nexus_assets.drafting.draft import MATCHING_TRAITS, Draft, Entity, finish, one_or_list, trait_for
from nexus_assets.drafting.events import add_event
from nexus_assets.drafting.headers import Header, unnumbered
from nexus_assets.drafting.id_names import IdColumn, IdNames
from nexus_assets.drafting.samples import Cell, Sample
from nexus_assets.drafting.subjects import CUSTOMERS, GROUPS, Subject, headers_of, subject_of

RENAMED_SHARE = 0.05
"""How many of a column's ids may go with two names, as those of people who changed theirs do."""

_CHANGED = re.compile(r"(last )?(updated|modified)( (at|date|on|time))?|last changed")
_MANAGERS = ("manager", "reports to", "supervisor")
_SOMEBODY_ELSE = re.compile(
    r"\b(account|admin|advis|agent|assign|assistant|by|compan|emergency|employee|father|friend|guardian|host|manag"
    r"|mother|organi|owner|parent|partner|recipient|refer|rep\b|repor|repres|seller|ship|spouse|staff|supervis"
    r"|teacher|vendor|watch)"
)
_SHARED_PHONES = {"business", "fax", "home", "main", "office", "work"}


@dataclass(frozen=True)
class _Party:
    """Someone or something that a row may name."""

    label: str
    kind: str
    noun: str
    owners: Sequence[str]
    """The words that its columns' headers start with."""
    ids: Sequence[Header]
    emails: Sequence[Header] = ()


def guess(sample: Sample, source: str, id_names: IdNames) -> Draft:
    """What can safely be said of a table from its headers, its values and its name."""
    headers = headers_of(sample)
    subject = subject_of(sample, headers)
    draft = Draft(sample, "rows" if subject.noun == "row" else f"{subject.noun} rows", subject.label)
    if subject.kind == "event":
        add_event(draft, subject, headers)
    else:
        draft.date_by(header.column for header in headers if _CHANGED.fullmatch(header.phrase))
    guesser = _Guesser(draft, subject, headers, source, id_names)
    for party in guesser.parties():
        guesser.add(party)
    guesser.add_other_people()
    return finish(draft)


@dataclass
class _Guesser:
    draft: Draft
    subject: Subject
    headers: list[Header]
    source: str
    id_names: IdNames

    def parties(self) -> Iterator[_Party]:
        """The row's subject, the person who placed its order or raised its ticket, and the company that it names."""
        label, kind, noun = self.subject.label, self.subject.kind, self.subject.noun
        if kind == "person":
            owners = ["", noun, *(CUSTOMERS if noun == "row" else ())]
            yield _Party(label, kind, noun, owners, self.subject.ids, self._emails(owners))
        else:
            if kind != "event":
                yield _Party(label, kind, noun, ["", noun, *(GROUPS if kind == "group" else ())], self.subject.ids)
            # Of a `customer_id` and a `user_id`, the second may be a member of staff.
            roles = [role for role in CUSTOMERS if self._find("email", role) + self._find("id", role)][:1]
            owners = [*(roles or CUSTOMERS), *(["", "billing"] if kind == "event" else [])]
            emails = self._emails([*owners, ""] if kind == "task" else owners)
            role = {"event": "customer", "task": "requester"}.get(kind, "contact")
            yield _Party(role, "person", "".join(roles), owners, self._find("id", *roles), emails)
        if kind != "group":
            yield _Party("company", "group", "", GROUPS, self._find("id", *GROUPS))

    def add(self, party: _Party) -> None:
        """Add a party that has an identifier, or that matching could tell from others of its name."""
        draft, names, is_subject = self.draft, self._names(party), party.label == self.subject.label
        traits = {(h.field if h.field in ("first_name", "last_name") else "name"): h.column for h in names}
        entity: Entity = {"type": party.kind, "identifiers": self._addresses(party, names)}
        entity["traits"] = {name: draft.sample.cell(column) for name, column in traits.items()}
        # Without names to go by, a second email is no sign of a second person, unless most ids have one.
        witnesses, tolerance = (names, RENAMED_SHARE) if names else (party.emails[:1], 0.5)
        # With no company's name beside it, an "account number" may be anything.
        ids = (h for h in party.ids if names or is_subject or party.kind != "group" or h.words[-1] == "id")
        if header := next((h for h in ids if not self._is_shared([h], witnesses, tolerance)), None):
            column = IdColumn(draft.sample, header.column, entity, party.noun or header.owner)
            if name := self.id_names.known(column, is_reference=not is_subject):
                draft.notes.append(f"{header.column!r} seems to hold {name} values, so it joins them.")
            own = {name or self.id_names.new(column, self.source): draft.use(header.column)}
            entity["identifiers"] = own | entity["identifiers"]
        is_matched = is_subject and names and MATCHING_TRAITS.intersection(map(trait_for, self.headers))
        if entity["identifiers"] or (is_matched and party.kind in ("person", "group")):
            draft.used.update(traits.values())
            self._relate(party.label, entity)

    def add_other_people(self) -> None:
        """Add an owner, a manager or an assignee as a person of their own."""
        draft, sample = self.draft, self.draft.sample
        named = [h for h in self.headers if h.field in ("email", "id") or h.owner in _MANAGERS]
        for owner in dict.fromkeys(h.owner for h in named if h.column not in draft.used):
            label = "manager" if owner in _MANAGERS else "watcher" if owner == "watchers" else owner.replace(" ", "_")
            if owner in ("", *GROUPS) or label in draft.entities:
                continue
            emails = [header.column for header in self._find("email", owner)]
            person: Entity = {"type": "person", "identifiers": {}, "traits": {}}
            if (len(emails) > 1 or sample.arrays.intersection(emails)) and sample.nested.keys().isdisjoint(emails):
                # Several columns or an array, as for watchers, name several people.
                draft.used.update(emails)
                person["identifiers"]["email"] = {"each": list(dict.fromkeys(map(unnumbered, emails)))}
            else:
                person["identifiers"] = dict(zip(["email"], map(draft.use, emails), strict=False))
                person["identifiers"] |= self._known_id(owner, person)
                if person["identifiers"] and (names := self._find("name", owner)):
                    person["traits"]["name"] = draft.use(names[0].column)
            if person["identifiers"]:
                self._relate(label, person)

    def _known_id(self, owner: str, person: Entity) -> dict[str, Cell]:
        """An id for someone beside the subject, if it is clear whose ids they are. A manager's may be the rows' own."""
        sample, subject = self.draft.sample, self.draft.entities.get(self.subject.label)
        for header in (self._find("id", owner) or self._find(None, owner) * (owner in _MANAGERS))[:1]:
            if owner in _MANAGERS and self.subject.kind == "person" and subject:
                for name, own in subject["identifiers"].items():
                    if name.endswith("_id") and sample.is_mostly_in(header.column, own):
                        return {name: self.draft.use(header.column)}
            ids = IdColumn(sample, header.column, person, owner)
            if _SOMEBODY_ELSE.search(owner) and (name := self.id_names.known(ids, is_reference=True)):
                return {name: self.draft.use(header.column)}
        return {}

    def _relate(self, label: str, entity: Entity) -> None:
        """Add an entity, with its relationships to those before it."""
        entities, subject = self.draft.entities, self.subject
        role = subject.label if subject.kind == "person" else subject.kind
        found = []
        if label == "company" and (people := [each for each in entities if entities[each]["type"] == "person"]):
            found.append((people[0], label, "membership", "member", "organization"))
        if (label, subject.kind) == ("contact", "group"):
            found.append((label, subject.label, "membership", "member", "organization"))
        elif label != subject.label and (label, subject.kind) != ("company", "person"):
            role = "employee" if (label, subject.kind) == ("manager", "person") else role
            found.append((label, subject.label, f"{label}_{role}", label, role))
        entities[label] = entity
        keys = ("a", "b", "type", "a_role", "b_role")
        self.draft.relationships += [dict(zip(keys, each, strict=True)) for each in found if each[1] in entities]

    def _addresses(self, party: _Party, names: list[Header]) -> dict[str, Cell | list[Cell]]:
        """A party's emails and phones, or its domain."""
        found: dict[str, Sequence[Header]] = {}
        if party.kind == "person":
            # A second email may be a partner's.
            first, others = party.emails[:1], party.emails[1:]
            found["email"] = [*first, *(h for h in others if not self._is_shared([h, *party.emails], names or first))]
            found["phone"] = [h for h in self._find("phone", *party.owners) if not _SHARED_PHONES & set(h.words)]
        elif party.kind == "group":
            # A person's "Website" is their own, but a "Domain" beside a company's name is the company's.
            bare = [header for header in self._find("domain", "") if names and "domain" in header.words]
            domains = (self._find("domain", *party.owners) + bare)[:1]
            found["domain"] = [header for header in domains if not self._is_shared([header], names)]
        return {name: one_or_list([self._values(h.column) for h in each]) for name, each in found.items() if each}

    def _values(self, column: str) -> Cell:
        """Google Contacts lists one person's emails or phones in a cell. Other lists may be several people's."""
        cell = self.draft.use(column)
        is_list = isinstance(cell, str) and any(":::" in value for value in self.draft.sample.columns[column])
        return {"column": cell, "split": ":::"} if is_list else cell

    def _emails(self, owners: Sequence[str]) -> list[Header]:
        """Those of the first owner that has any. A row's only email is its person's, unless something says not."""
        if owned := next(filter(None, (self._find("email", owner) for owner in owners)), None):
            return owned
        emails = [header for header in self.headers if header.field == "email"]
        if len(emails) != 1 or self.subject.kind not in ("person", "event") or _SOMEBODY_ELSE.search(emails[0].phrase):
            return []
        return [] if self._is_shared(emails, self._find("name", "") or self._find("last_name", "")) else emails

    def _names(self, party: _Party) -> list[Header]:
        """The column with a party's name, or the two with its parts."""
        for owner in party.owners:
            parts = self._find("first_name", owner)[:1] + self._find("last_name", owner)[:1]
            parts = parts if party.kind == "person" else []
            # A column that is headed "Customer" or "Company" holds a name, and so does a ticket's "Subject".
            titles = [owner] if owner else ["subject", "summary", "title"] * (party.kind in ("task", "deal"))
            plain = [h for h in self._find(None, *titles) if not self.draft.sample.mostly(h.column, r"\S*\d\S*")]
            if found := (parts if len(parts) == 2 else []) or self._find("name", owner)[:1] or plain[:1] or parts:
                return found
        return []

    def _is_shared(self, headers: Sequence[Header], witnesses: Sequence[Header], tolerance: float = 0) -> bool:
        """Whether different people or companies have one of the first column's values, in any of the columns."""
        columns = list(dict.fromkeys(header.column for header in headers))
        if not witnesses or self.draft.sample.shared_share(columns, [h.column for h in witnesses]) <= tolerance:
            return False
        self.draft.notes.append(f"{columns[0]!r} is no identifier, since it would merge rows that look different.")
        return True

    def _find(self, field: str | None, *owners: str) -> list[Header]:
        """The unused columns that hold a field, in the order of their owners."""
        unused = [header for header in self.headers if header.field == field and header.column not in self.draft.used]
        return [header for owner in dict.fromkeys(owners) for header in unused if header.owner == owner]
