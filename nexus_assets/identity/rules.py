"""The rule in force for each identifier type."""

from nexus_assets.config.settings import IdentifierRule, Settings
from nexus_assets.errors import NexusError
from nexus_assets.sources.feeds import composite_types

_DEFAULT_LIMITS = {"email": 20, "phone": 20}


def identifier_rules(settings: Settings) -> dict[tuple[str, str], IdentifierRule]:
    """By entity type and identifier type: the entity type's own rule over the project's, over the defaults."""
    layers = [
        {name: IdentifierRule(limit=limit) for name, limit in _DEFAULT_LIMITS.items()},
        {name: IdentifierRule(normalize="text") for name in sorted(composite_types(settings))},
        settings.identifiers,
    ]
    rules: dict[tuple[str, str], IdentifierRule] = {}
    for entity_type, own in settings.entity_types.items():
        for layer in (*layers, own.identifiers):
            for name, rule in layer.items():
                under = rules.get((entity_type, name), rule)
                lists = {"block": under.block + rule.block, "allow": under.allow + rule.allow}
                rules[entity_type, name] = under.model_copy(update=rule.model_dump(exclude_unset=True) | lists)
    return rules


def renamed_types(settings: Settings) -> dict[tuple[str, str], str]:
    """By entity type and former name, what an identifier type is called now."""
    rules = identifier_rules(settings)
    renamed: dict[tuple[str, str], str] = {}
    for (entity_type, name), rule in rules.items():
        for former in rule.renamed_from:
            if (entity_type, former) in renamed:
                cause = f"{former} cannot be renamed both to {renamed[entity_type, former]} and to {name}"
                raise NexusError(cause, place="nexus.yaml")
            if (own := rules.get((entity_type, former))) and own.renamed_from:
                cause = f"{former} is both renamed and renamed_from. List every former name under the present one."
                raise NexusError(cause, place="nexus.yaml")
            renamed[entity_type, former] = name
    return renamed
