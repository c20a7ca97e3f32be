"""Give each trait's name, and each value of a typed trait, its one spelling."""

from collections import defaultdict
from collections.abc import Mapping

from nexus_assets.config.settings import TraitType
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.mapping.conversion import Converter, Texts
from nexus_assets.sources.mapping.rows import Origin, Rows
from nexus_assets.sources.scratch import new_table
from nexus_assets.sources.shapes import SHAPES

_WORDS = {"numeric": "number", "timestamp": "time"}


def settle_traits(converter: Converter, types: Mapping[str, TraitType], selects: dict[str, str]) -> dict[str, str]:
    """Looks at distinct names and values, so that only a feed with an odd name or a typed trait pays for each row."""
    if not (traits := selects.get("entity_traits")):
        return selects
    written = f"select distinct trait_name from ({traits}) where trait_name is not null"
    names = dict(converter.db.execute(f"select trait_name, trait_name(trait_name) from ({written})").fetchall())
    if any(spelling != name for spelling, name in names.items()):
        traits = f"select * replace (trait_name(trait_name) as trait_name) from ({traits})"
        selects = {**selects, "entity_traits": traits}
    if not (typed := sorted(types.keys() & names.values())):
        return selects

    rows = Rows(defaultdict(list, {shape: [select] for shape, select in selects.items()}))
    needs_no_conversion = f"trait_name not in ({literals(typed)}) or trait_value is null"
    rows.selects["entity_traits"] = [f"select * from ({traits}) where {needs_no_conversion}"]
    for name in typed:
        chosen = f"(select * from ({traits}) where trait_name = {literal(name)})"
        table = new_table(converter.db, f"select distinct input_key, trait_value from {chosen}")
        value = _canonical(converter, types[name], Texts(table, "trim(trait_value)", f"trait {name}"))
        converted = new_table(converter.db, f"select input_key, trait_value, {value} as canonical from {table}")
        relation = f"{chosen} inner join {converted} using (input_key, trait_value)"
        origin = Origin(relation, {column: column for column in SHAPES["entity_traits"]})
        rows.add("entity_traits", origin, {"trait_value": "canonical"}, ["canonical is not null"])
        rows.reject_unread(origin, _WORDS.get(types[name], types[name]), name, "trait_value", "canonical")
    return rows.by_shape()


def _canonical(converter: Converter, kind: TraitType, texts: Texts) -> str:
    if kind in ("integer", "numeric"):
        number = converter.to_number(texts, is_whole=kind == "integer")
        exact = f"try_cast({number} as decimal(38, 18))"
        if kind == "integer":
            return f"cast(if({exact} = trunc({exact}), try_cast({exact} as bigint), null) as varchar)"
        return f"coalesce(rtrim(rtrim(cast({exact} as varchar), '0'), '.'), {number})"
    convert = {"boolean": converter.to_boolean, "date": converter.to_date, "timestamp": converter.to_time}[kind]
    return f"cast({convert(texts)} as varchar)"
