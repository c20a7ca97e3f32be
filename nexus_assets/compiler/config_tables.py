"""The config as small tables and constants, which is all that the models know of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from nexus_assets import vocabulary
from nexus_assets.compiler.model import Model
from nexus_assets.config.settings import Settings
from nexus_assets.identity.redacting import DISTINCTIVE
from nexus_assets.identity.rules import identifier_rules, renamed_types
from nexus_assets.identity.suppressions import Suppressions
from nexus_assets.quoting import Scalar, literal, literals

# `entities` has a column for each of these, whether or not any source gives it.
_STANDARD_TRAITS = """
    name is_active email phone domain internal title timezone company_size industry task_status task_priority
    task_due_date contract_value contract_start_date contract_end_date address city state country product_category
    product_version
""".split()  # noqa: SIM905
_DEFAULT_WEIGHTS = {"meeting": 3.0, "calendar_event": 3.0}
_SQL_TYPES = {"integer": "bigint", "numeric": "decimal(38, 9)"}
_MICROSECONDS_A_DAY = 86_400_000_000


def select_rows(columns: Mapping[str, str], rows: Iterable[Sequence[Scalar]]) -> str:
    """A SELECT of constant rows, with these column names and types."""
    values = ", ".join(f"({literals(row)})" for row in rows)
    casts = ", ".join(f"cast({name} as {kind}) as {name}" for name, kind in columns.items())
    body = values or f"({literals([None] * len(columns))})"
    return f"select {casts} from (values {body}) as given ({', '.join(columns)}) where {literal(bool(values))}"


def constant_model(name: str, columns: str, rows: Iterable[Sequence[Scalar]]) -> Model:
    """A table of constant rows. `columns` reads like `source, position integer`; the default is text."""
    types = {words[0]: (*words, "varchar")[1] for words in map(str.split, columns.split(","))}
    return Model(name, select_rows(types, rows), file="nexus.yaml")


def config_models(settings: Settings, suppressions: Suppressions | None) -> list[Model]:
    rules = identifier_rules(settings).items()
    traits = dict.fromkeys([*_STANDARD_TRAITS, *settings.traits], "varchar") | settings.trait_types
    traits |= dict.fromkeys(sorted(settings.listed_traits), "varchar")
    return [
        *(_erasure_models(suppressions) if suppressions else []),
        constant_model(
            "work.trait_types",
            "trait_name, type",
            [(name, _SQL_TYPES.get(kind, kind)) for name, kind in traits.items()],
        ),
        constant_model(
            "work.identifier_rules",
            # The config's `limit` is `max_held` from here on, since SQL reserves that word.
            "entity_type, identifier_type, normalizer, strength, max_shared integer, max_held integer",
            [(*kind, rule.normalize, rule.strength, rule.max_shared, rule.limit) for kind, rule in rules],
        ),
        constant_model(
            "work.renamed_types",
            "entity_type, former_type, identifier_type",
            [(*kind, name) for kind, name in renamed_types(settings).items()],
        ),
        constant_model(
            "work.listed_values",
            "entity_type, identifier_type, normalizer, listed_value, is_allowed boolean",
            [
                (*kind, rule.normalize, value, value in rule.allow)
                for kind, rule in rules
                for value in sorted({*rule.block, *rule.allow})
            ],
        ),
        constant_model(
            "work.match_fields",
            "entity_type, field, kind, merge_above, review_above double",
            [
                (name, *field, str(match.merge_above), match.review_above)
                for name, match in settings.matching.items()
                for field in match.kinds(name).items()
            ],
        ),
        constant_model(
            "work.sources",
            "source, position integer",
            [(source.name, position) for position, source in enumerate(settings.sources)],
        ),
        constant_model(
            "work.source_priorities",
            "trait_name, source, priority integer",
            [
                (name, source, len(ranked) - position)
                for name, rule in settings.traits.items()
                if rule.rule == "source_priority"
                for ranked in [rule.sources or [source.name for source in settings.sources]]
                for position, source in enumerate(dict.fromkeys(ranked))
            ],
        ),
        constant_model(
            "work.relationship_rules",
            "relationship_type, exclusive, primary_for",
            [(name, rule.exclusive, rule.primary_for) for name, rule in settings.relationship_types.items()],
        ),
        constant_model(
            "work.event_weights",
            "event_type, weight double",
            (_DEFAULT_WEIGHTS | settings.relationship_event_weights).items(),
        ),
    ]


def _erasure_models(suppressions: Suppressions) -> list[Model]:
    """All that the list holds, so that the warehouse can write it again if it is lost."""
    erased, others = suppressions.erased_types, suppressions.other_types
    types = [(*each, each in erased) for each in (*erased, *others)]
    return [
        constant_model("work.suppressions", "kind, hash", suppressions.entries),
        constant_model("work.salt", "salt", [(suppressions.salt,)]),
        constant_model("work.listed_types", "entity_type, identifier_type, has_erasures boolean", types),
    ]


def config_constants(settings: Settings, suppressions: Suppressions | None) -> dict[str, str]:
    """What each `$name` that comes from the config stands for."""
    limits = [rule.max_shared for rule in identifier_rules(settings).values() if rule.max_shared]
    domains = [domain.lower().strip().removeprefix("@") for domain in settings.internal_domains]
    exclusive = {
        end: [name for name, rule in settings.relationship_types.items() if rule.exclusive == end] for end in "ab"
    }
    ruled = {
        choice: [name for name, rule in settings.traits.items() if rule.rule == choice]
        for choice in ("earliest", "most_frequent", "min", "max", "list")
    }
    repeated_digit = "|".join(f"{digit}{{7,}}" for digit in range(10))
    return {
        "has_erasures": literal(suppressions is not None),
        "distinctive": literal(DISTINCTIVE),
        "salt": literal(suppressions.salt if suppressions else None),
        "has_renamed_types": literal(bool(renamed_types(settings))),
        "entity_types": text_list(settings.entity_types),
        "unresolved_types": text_list(name for name in settings.entity_types if not settings.is_resolved(name)),
        "has_matching": literal(bool(settings.matching)),
        "matched_types": text_list(settings.matching),
        "matched_fields": text_list({field for name, each in settings.matching.items() for field in each.kinds(name)}),
        "placeholders": text_list(vocabulary.PLACEHOLDERS),
        "filler_emails": text_list(vocabulary.FILLER_EMAILS),
        "filler_phone": literal(rf"^(\+[0-9]{{0,3}})?({repeated_digit}|{_any_of(vocabulary.FILLER_PHONES)})$"),
        "role_mailbox": literal(rf"^({_any_of(vocabulary.ROLE_MAILBOXES)})(\+[^@]*)?@"),
        "internal_address": literal(f"(^|[@.])({_any_of(domains)})$" if domains else "^$"),
        "least_max_shared": literal(min([3, *limits])),
        **{f"{choice}_traits": text_list(names) for choice, names in ruled.items()},
        **{f"has_{choice}_traits": literal(bool(names)) for choice, names in ruled.items()},
        "has_snapshots": literal(any(each.snapshot for source in settings.sources for each in source.mappings)),
        **{f"exclusive_{end}_types": text_list(names) for end, names in exclusive.items()},
        **{f"has_exclusive_{end}": literal(bool(names)) for end, names in exclusive.items()},
        "has_conversions": literal(bool(settings.attribution.conversions)),
        "conversions": text_list(settings.attribution.event_names),
        "window_microseconds": literal(settings.attribution.window_days * _MICROSECONDS_A_DAY),
        "is_scoring": literal(settings.relationship_scoring_enabled),
        "decay": f"cast({settings.relationship_recency_decay} as double)",
    }


def run_constants(
    left_out_types: Iterable[str] = (),
    has_unread_inputs: bool = False,
    last_started_at: datetime | None = None,
    is_erasing: bool = False,
) -> dict[str, str]:
    """What each `$name` that depends on the run stands for. The defaults are those of a first build."""
    return {
        "left_out_types": text_list(left_out_types),
        "has_unread_inputs": literal(has_unread_inputs),
        "is_erasing": literal(is_erasing),
        "last_started_at": literal(last_started_at),
    }


def text_list(values: Iterable[str]) -> str:
    """The inside of `in (...)`. No name is empty, so the empty text stands for an empty list."""
    return literals(sorted(values) or [""])


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words)))
