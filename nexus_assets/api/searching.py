"""Find entities by any name or identifier that they have had, or a part of one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import find_all, names_exactly, normal_forms
from nexus_assets.api.keys import among
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.config.project import Project
from nexus_assets.quoting import literal, literals
from nexus_assets.vocabulary import NAME_TRAITS

if TYPE_CHECKING:
    import pyarrow as pa

_SEARCHED_TRAITS = (*NAME_TRAITS, "full_name", "middle_name", "maiden_name", "nickname", "preferred_name")
_MOST_WORDS = 20
_WORD_BREAK = re.compile(r'[\s,;"()<>]+|(?<=[^\W\d])-(?=[^\W\d])')
_PHONE = re.compile(r"\+?[\d\s().-]+")
_FEWEST_PHONE_DIGITS = 5


@dataclass(frozen=True)
class Hit:
    entity: Entity
    matched: str | None
    """The identifier that matched, as `type:value`; None if a name did."""
    other_name: str | None = None
    """The name that matched, if it is not the one that the entity goes by."""


@dataclass(frozen=True)
class _Query:
    """A text as it is looked for, folded."""

    words: list[str]
    """An entity is a hit if it has all of these."""
    alternatives: list[str]
    """Or if an identifier holds one of these, such as the digits of a phone number."""
    wholes: list[str]
    """The identifiers that the text could be, each between spaces."""

    def matches(self, names: str, identifiers: str) -> str:
        words = (f"({_holds_any(names, [word])} or {_holds_any(identifiers, [word])})" for word in self.words)
        return f"({' and '.join(words) or 'false'} or {_holds_any(identifiers, self.alternatives)})"


def search(
    db: DuckDBPyConnection,
    project: Project,
    text: str,
    entity_type: str | None,
    window: Window,
    index: "pa.Table | None" = None,
) -> tuple[Page[Hit], dict[str, int]]:
    """The hits of one type or of all, and how many there are of each type.

    Whole identifiers come first, then names, then parts of identifiers; among equals, types in the config's order and
    the entity seen last. With no text, every entity is a hit. An `index` from `read_index` gives the same, sooner.
    """
    project.settings.refuse_unknown_type(entity_type)
    named = {match.entity_key: match.label for match in find_all(db, project, text)} if names_exactly(text) else {}
    if named or not text.strip():
        is_hit = f"entity_key in {among(named)}" if named else "true"
        keys, counts = _page(db, f"(from work.live_entities where {is_hit})", "", entity_type, window)
        entities = entities_by_key(db, keys)
        return keys.holding(Hit(entities[key], named.get(key)) for key in keys), counts

    query = _parse(db, text.strip(), project.settings.phone_region)
    if index is None:
        db.execute(f"create or replace temp table search_index as {_by_entity(query)}")
    else:
        db.register("search_index", index)
    db.execute(f"create or replace temp table found as {_ranked(query)}")
    type_order = f"list_position([{literals(project.settings.entity_types)}], entity_type)"
    keys, counts = _page(db, "found", f"closeness desc, {type_order},", entity_type, window)
    if index is not None:
        db.register("search_index", _rows_of(index, keys))
    return keys.holding(_hits(db, keys, query)), counts


def read_index(db: DuckDBPyConnection) -> "pa.Table":
    """Every entity's names and identifiers, for a process that will search one build many times."""
    return db.sql(_by_entity(None)).to_arrow_table(65_536)


def _rows_of(index: "pa.Table", keys: Collection[int]) -> "pa.Table":
    """Slices, since a filter would read every column in full."""
    import pyarrow as pa
    import pyarrow.compute as pc

    is_wanted = pc.is_in(index["entity_key"], pa.array(list(keys), pa.int64())).combine_chunks()
    return pa.concat_tables([index[:0], *(index.slice(row, 1) for row in pc.indices_nonzero(is_wanted).to_pylist())])


def _parse(db: DuckDBPyConnection, text: str, region: str | None) -> _Query:
    texts = [text, *sorted(normal_forms(text, None, region))]
    [(plain, *forms)] = db.execute(f"select {', '.join(folded(literal(each)) for each in texts)}").fetchall()
    words = [*dict.fromkeys(filter(None, (word.rstrip(".") for word in _WORD_BREAK.split(plain))))][:_MOST_WORDS]
    wholes = [f" {form} " for form in dict.fromkeys(forms) if form]
    alternatives = [whole for whole in wholes if not all(word in whole for word in words)]
    # The zero that starts a national number is no part of its stored form.
    digits = re.sub(r"\D", "", plain).lstrip("0") if _PHONE.fullmatch(plain) else ""
    if len(digits) >= _FEWEST_PHONE_DIGITS and digits not in words:
        alternatives.append(digits)
    return _Query(words, alternatives, wholes)


def _holds_any(column: str, pieces: Collection[str]) -> str:
    return f"({' or '.join(f'contains({column}, {literal(piece)})' for piece in pieces) or 'false'})"


def folded(text: str) -> str:
    """SQL for a text without case, accents or apostrophes, since people type none of them reliably."""
    unaccented = f"replace(replace(lower(strip_accents({text})), 'ß', 'ss'), 'æ', 'ae')"
    plain = f"translate({unaccented}, 'øłđ\u0131ς\u00a0\u2018\u2019\u02bc', 'oldi\u03c3 ')"
    return f"replace(if(strlen({text}) = length({text}), lower({text}), {plain}), '''', '')"


def _terms() -> str:
    """A query for each name and identifier that entities have had. A name has no `identifier_type`."""
    return f"""
        with members as not materialized (select identifier_key, entity_key from work.identifier_entities),
        entities as not materialized (select entity_id, entity_key from work.live_entities),
        held as (
            from members
            union all
            select identifier_key, entity_key from work.lost_identifiers inner join entities using (entity_id)
            union all
            -- A device or a phone that they have used, and that is shared or someone else's.
            select links.identifier_key, entity_key
            from (
                select anchor_key, identifier_key from work.refused_links
                union all
                select anchor_key, identifier_key
                from work.record_links semi join work.shared_identifiers using (identifier_key)
            ) as links
            inner join members on anchor_key = members.identifier_key
        )
        select entity_key, identifier_type::varchar as identifier_type, identifier_value as term
        from held inner join work.identifiers using (identifier_key)
        union all
        select distinct entity_key, null, trait_value
        from work.anchored_traits inner join members using (identifier_key)
        where trait_name in ({literals(_SEARCHED_TRAITS)})
        union all
        select entity_key, null, trait_value
        from computed_traits inner join entities using (entity_id)
        where trait_name in ({literals(_SEARCHED_TRAITS)})
    """


def _by_entity(query: _Query | None) -> str:
    """A query for each entity's terms, or with `query` for those of use to it. Folded, each stands between spaces."""
    is_useful = _holds_any("folded", [*query.words, *map(str.strip, query.alternatives)]) if query else "true"
    return f"""
        with terms as (select *, {folded("term")} as folded from ({_terms()}) where {is_useful}),
        joined as (
            select
                entity_key,
                concat(' ', string_agg(folded, ' ') filter (identifier_type is null), ' ') as names,
                concat(' ', string_agg(folded, ' ') filter (identifier_type is not null), ' ') as identifiers,
                list({{'identifier_type': identifier_type, 'term': term}}) as terms
            from terms group by entity_key
        )
        select entity_key, entity_type::varchar as entity_type, last_seen_at, names, identifiers, terms
        from joined inner join work.live_entities using (entity_key)
    """


def _ranked(query: _Query) -> str:
    def names_have(pattern: str) -> str:
        return " and ".join(f"contains(names, {literal(pattern.format(word))})" for word in query.words) or "false"

    return f"""
        select
            entity_key, entity_type, last_seen_at,
            case
                when {_holds_any("identifiers", query.wholes)} then 4
                when not ({names_have("{}")}) then 0
                when {names_have(" {} ")} then 3
                when {names_have(" {}")} then 2
                else 1
            end as closeness
        from search_index
        where {query.matches("names", "identifiers")}
    """


def _page(
    db: DuckDBPyConnection, found: str, order: str, entity_type: str | None, window: Window
) -> tuple[Page[int], dict[str, int]]:
    counts = dict(db.execute(f"select entity_type, count(*) from {found} group by 1 order by 2 desc, 1").fetchall())
    rows = db.execute(f"""
        select entity_key from {found} where {f"entity_type = {literal(entity_type)}" if entity_type else "true"}
        order by {order} last_seen_at desc nulls last, entity_key {window.sql}
    """).fetchall()
    total = counts.get(entity_type, 0) if entity_type else sum(counts.values())
    return Page((key for (key,) in rows), total, window.offset), counts


def _hits(db: DuckDBPyConnection, keys: list[int], query: _Query) -> list[Hit]:
    """Each entity, with the term that best shows why it was found."""
    words_found = "".join(f" + contains(folded, {literal(word)})::integer" for word in query.words)
    rows = db.execute(f"""
        with terms as (
            select entity_key, unnest(terms, recursive := true) from search_index where entity_key in {among(keys)}
        )
        select entity_key, identifier_type, term
        from (select *, ' ' || {folded("term")} || ' ' as folded from terms)
        qualify 1 = row_number() over (
            partition by entity_key
            order by
                {query.matches("folded", "folded")}::integer {words_found} desc,
                identifier_type nulls first, length(term), term
        )
    """).fetchall()
    entities = entities_by_key(db, keys)
    hits = {
        key: Hit(entities[key], kind and f"{kind}:{term}", None if kind or term in entities[key].label else term)
        for key, kind, term in rows
    }
    return [hits[key] for key in keys]
