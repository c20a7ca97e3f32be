"""The top level of `nexus.yaml`."""

import re
from contextlib import suppress
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from nexus_assets.config.databases import DatabaseRows, Destination, Location
from nexus_assets.config.matching import Match, OptionalMatch
from nexus_assets.config.section import ByIdentifierType, Name, Section, Texts, as_list, identifier_type, trait_name
from nexus_assets.config.sources import EntityMapping, Source
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.quoting import lower
from nexus_assets.vocabulary import ID_PREFIXES

TraitType = Literal["string", "integer", "numeric", "boolean", "date", "timestamp"]
Normalizer = Literal["email", "phone", "domain", "salesforce_id", "text", "exact"]

STANDARD_TRAIT_TYPES: dict[str, TraitType] = {
    "is_active": "boolean",
    "internal": "boolean",
    "is_automated": "boolean",
    "task_due_date": "date",
    "contract_value": "numeric",
    "contract_start_date": "date",
    "contract_end_date": "date",
}


class IdentifierRule(Section):
    """How identifiers of one type are compared and how far they are trusted."""

    strength: Literal["key", "normal", "weak"] | None = None
    """An entity has one value of a key; strangers may share a weak identifier."""
    normalize: Normalizer | None = None
    """How values are made comparable. By default the type's own name if it is one of these, else `exact`."""
    max_shared: Annotated[int, Field(ge=1)] | None = None
    """A value that links to more anchors of one type than this merges nobody. Default: 3 if weak, else 10."""
    limit: Annotated[int, Field(ge=1)] | None = None
    """The most values that merges may gather in one entity. Default: 20 for `email` and `phone`."""
    block: Texts = ()
    """Values to reject, besides the built-in placeholders."""
    allow: Texts = ()
    """Values that are never blocked, nor treated as shared or as a role mailbox."""
    renamed_from: Annotated[Texts, AfterValidator(lambda names: tuple(map(identifier_type, names)))] = ()
    """The names that this type had in earlier builds, so that ids, overrides and erasures carry over."""


class EntityType(Section):
    """Settings for one entity type."""

    resolve: bool = True
    """False: follow no links, so each record's anchor is an entity."""
    identifiers: ByIdentifierType[IdentifierRule] = {}
    """Identifier rules for this type alone, laid over the top-level ones."""
    match: OptionalMatch = None
    """`true`, or settings: also merge entities that share no identifier, by their other fields."""

    @model_validator(mode="after")
    def _matches_only_if_resolved(self) -> Self:
        if self.match and not self.resolve:
            raise ValueError("match needs resolve: true")
        return self


class TraitRule(Section):
    """Which value of a trait wins, and the type of its column."""

    rule: Literal["latest", "earliest", "most_frequent", "source_priority", "min", "max", "list"] = "latest"
    """How the winning value is chosen. `min`, `max` and `list` go by the current value of each record."""
    sources: Texts = ()
    """For `source_priority`: the sources, most trusted first."""
    type: TraitType | None = None
    """The column's type. A value that does not convert is rejected."""

    @model_validator(mode="after")
    def _sources_go_with_priority(self) -> Self:
        if self.sources and self.rule != "source_priority":
            raise ValueError("sources goes with rule: source_priority")
        return self


class RelationshipRule(Section):
    """Rules for one relationship type."""

    exclusive: Literal["a", "b"] | None = None
    """That end has one active relationship of the type: a newer one ends the older."""
    primary_for: Literal["a", "b"] = "a"
    """The end whose strongest active relationship is marked `is_primary`."""


class Attribution(Section):
    """Which events earn credit for the touches before them."""

    conversions: Texts = ()
    """The names of the events that count as conversions."""
    window_days: Annotated[int, Field(ge=1)] = 90
    """How long before a conversion a touch still counts."""

    @property
    def event_names(self) -> list[str]:
        """The conversions, as they are compared with events' names in lower case."""
        return [lower(name.strip()) for name in self.conversions]


class Dbt(Section):
    """A dbt project whose models can be source tables, states and computed traits."""

    project_dir: str
    """The folder that holds `dbt_project.yml`."""


class Engine(Section):
    """What runs the models."""

    type: Literal["duckdb", "spark"] = "duckdb"
    """Spark needs the `spark` extra."""
    master: str = "local[*]"
    """Spark's master URL."""
    path: str = "warehouse"
    """The folder for Spark's Parquet results, which every executor must be able to reach."""


def _share_or_false(given: Any) -> float | Literal[False]:
    if str(given).lower() == "false":
        return False
    with suppress(ValueError):
        if 0 <= (share := float(str(given))) <= 1:
            return share
    raise ValueError("give a share from 0 to 1, such as 0.5, or false")


Limit = Annotated[
    float | Literal[False], PlainValidator(_share_or_false, json_schema_input_type=float | Literal[False])
]


class HoldWhen(Section):
    """The limits past which a build is held. Each is a share from 0 to 1, or `false` for no limit."""

    rows_lost: Limit = 0.5
    """Of a source, or of a file that replaces another: one at the same path, or the next snapshot."""
    rows_rejected: Limit = 0.5
    """Of a new or changed file."""
    ids_changed: Limit = 0.2
    """Of a type's entities that have a key or normal identifier: merged, split or retired."""


def _names_as_map(given: Any) -> Any:
    return given if isinstance(given, dict) else {str(name): {} for name in as_list(given)}


def _by_trait_name(rules: dict[str, TraitRule]) -> dict[str, TraitRule]:
    return {trait_name(name): rule for name, rule in rules.items()}


class Settings(Section):
    """A Nexus project's configuration."""

    entity_types: Annotated[
        dict[Name, EntityType],
        Field(min_length=1),
        BeforeValidator(_names_as_map, json_schema_input_type=list[Name] | dict[Name, EntityType | None]),
    ] = Field(default=["person", "group"], validate_default=True)
    """The kinds of thing to resolve: a list of names, or a map from name to settings."""
    entity_resolution_enabled: bool = True
    """False sets `resolve: false` for every type."""
    relationship_scoring_enabled: bool = True
    """Score relationships by the events that both ends took part in."""
    relationship_recency_decay: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of its weight that an interaction keeps after 90 days."""
    relationship_event_weights: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}
    """Interaction weights by event type. Default: 3 for `meeting` and `calendar_event`, else 1."""
    internal_domains: Texts = ()
    """Your own domains. Entities with an email or domain in them are `internal`."""
    phone_region: Annotated[str, Field(pattern="^[A-Za-z]{2}$"), AfterValidator(str.upper)] | None = None
    """The country of phone numbers written without a `+`, such as `US`."""
    identifiers: ByIdentifierType[IdentifierRule] = {}
    """Rules by identifier type."""
    traits: Annotated[dict[str, TraitRule], AfterValidator(_by_trait_name)] = {}
    """Rules by trait name."""
    relationship_types: dict[str, RelationshipRule] = {}
    """Rules by relationship type."""
    states: Texts = ()
    """The models that give states."""
    computed_traits: Texts = ()
    """The models that give computed traits."""
    attribution: Attribution = Field(default_factory=Attribution)
    """Conversions to credit to touchpoints."""
    hold_when: HoldWhen = Field(default_factory=HoldWhen)
    """When a build is held for you to look at, and not published."""
    dbt: Dbt | None = None
    """A dbt project to run with the build."""
    engine: Engine = Field(default_factory=Engine)
    """DuckDB, or Spark for more than one machine."""
    memory_limit: Annotated[str, Field(pattern=r"^\d+(\.\d+)? ?[KMGTkmgt]i?[Bb]$")] | None = None
    """The memory that DuckDB may use before it spills to disk, such as `2GB`."""
    threads: Annotated[int, Field(ge=1)] | None = None
    """DuckDB's threads. Default: one per core."""
    databases: dict[str, str] = {}
    """Database URLs by name. `${NAME}` stands for a variable in the environment or in the project's `.env`."""
    poll_seconds: Annotated[int, Field(ge=5)] = 300
    """The least time between the sensor's looks at databases and object stores."""
    sources: tuple[Source, ...] = ()
    """Where data comes from. On a tie between values, the source listed first wins."""
    destinations: tuple[Destination, ...] = ()
    """Where results are delivered after a build."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if clash := sorted(self.entity_types.keys() & {"entity", *ID_PREFIXES.values()}):
            raise ValueError(f"entity_types: {clash[0]!r} is reserved; choose another name")
        if typed := sorted(self.listed_traits & STANDARD_TRAIT_TYPES.keys()):
            raise ValueError(f"traits: {typed[0]} is a {STANDARD_TRAIT_TYPES[typed[0]]}, so it cannot be a list")
        names = [source.name for source in self.sources]
        for source in self.sources:
            if names.count(source.name) > 1:
                raise ValueError(f"sources: two are named {source.name!r}")
            mapped = [entity.type for mapping in source.mappings for entity in mapping.entities.values()]
            for name in (*mapped, *(source.entity_types or ())):
                if name not in self.entity_types:
                    hint = suggestion(name, self.entity_types)
                    raise ValueError(f"source {source.name!r}: {name!r} is not in entity_types.{hint}")
            for label, entity in (pair for mapping in source.mappings for pair in mapping.entities.items()):
                if not entity.identifiers and not self.matched_traits(entity):
                    raise ValueError(
                        f"source {source.name!r}: {label!r} needs identifiers, or else `match: true` on the entity "
                        f"type {entity.type!r} and a trait to match on, such as name"
                    )
        return self

    @model_validator(mode="after")
    def _databases_and_destinations_agree(self) -> Self:
        read = [each for each in self.locations if isinstance(each, DatabaseRows)]
        for name in (*(each.database for each in read), *(each.database for each in self.destinations)):
            if name and name not in self.databases:
                # It may hold a password, which the message must not repeat.
                if re.search("[:=@]", name):
                    raise ValueError("database takes a name, not a URL. List the URL under databases, by that name")
                raise ValueError(f"database {name!r} is not in databases.{suggestion(name, self.databases)}")
        for one, other in combinations(self.destinations, 2):
            if one.name == other.name:
                raise ValueError(f"destinations: two are named {one.name!r}")
            if (one.database, one.schema_name, one.files) == (other.database, other.schema_name, other.files):
                raise ValueError(f"destinations: {one.name} and {other.name} need a schema or folder each")
        for name in (name for each in self.destinations for name in each.entity_types or ()):
            if name not in self.entity_types:
                raise ValueError(f"destinations: {name!r} is not in entity_types.{suggestion(name, self.entity_types)}")
        return self

    @property
    def locations(self) -> list[Location]:
        """Everything that the sources read rows from."""
        return [location for source in self.sources for location in source.locations]

    @property
    def sql_files(self) -> list[str]:
        """The files that hold the SELECTs of sources' tables."""
        return [table.sql for source in self.sources for table in source.tables.values() if table.sql]

    @property
    def matching(self) -> dict[str, Match]:
        """The settings of the entity types that are matched."""
        return {name: each.match for name, each in self.entity_types.items() if each.match and self.is_resolved(name)}

    def matched_traits(self, entity: EntityMapping) -> list[str]:
        """The traits, as a mapping names them, that matching compares."""
        kinds = self.matching[entity.type].kinds(entity.type) if entity.type in self.matching else {}
        return [name for name in entity.traits if trait_name(name) in kinds]

    def refuse_unknown_type(self, name: str | None) -> None:
        """For an entity type that a user has asked for, if any."""
        if name and name not in self.entity_types:
            raise NexusError(f"{name!r} is not in entity_types.{suggestion(name, self.entity_types)}")

    def is_resolved(self, entity_type: str) -> bool:
        """Whether a type's links are followed. Results may still hold a type that the config no longer names."""
        own = self.entity_types.get(entity_type)
        return self.entity_resolution_enabled and (own is None or own.resolve)

    @property
    def listed_traits(self) -> set[str]:
        """The traits whose column holds a JSON array, whatever the type of its values."""
        return {name for name, rule in self.traits.items() if rule.rule == "list"}

    @property
    def trait_types(self) -> dict[str, TraitType]:
        """The traits whose values are converted, by name."""
        chosen = STANDARD_TRAIT_TYPES | {name: rule.type for name, rule in self.traits.items() if rule.type}
        return {name: kind for name, kind in chosen.items() if kind != "string"}
