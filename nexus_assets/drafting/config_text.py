"""Write drafted sources as a `nexus.yaml` that explains itself."""

import re
import textwrap
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import yaml

from nexus_assets.drafting import rules
from nexus_assets.drafting.sources import DraftedSource

SCHEMA_FILE = "nexus.schema.json"
_WIDTH = 100

_PREAMBLE = f"""\
# yaml-language-server: $schema={SCHEMA_FILE}

{{types}}
# Your own domains, whose people and companies are `internal`.
# internal_domains: [acme.example]

# The country of phone numbers that have no +.
{{region}}
"""

_EXAMPLE = """\
sources:
  # - name: crm
  #   mappings:
  #     - files: sources/crm/*.csv
  #       entities:
  #         contact:
  #           type: person
  #           identifiers: {crm_contact_id: Id, email: Email}
  #           traits: {name: Name}
  # - name: mail
  #   connector: gmail
  #   files: sources/mail/*.mbox
"""


class _Dumper(yaml.SafeDumper):
    """Indents lists, and keeps a short run of plain values on one line."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """In single quotes, each of an expression's own would be doubled."""
        style = None if "'" not in data else ">" if '"' in data else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        is_short = len(str(mapping)) < _WIDTH - 30 or "a_role" in mapping
        is_url = any(re.search(r"://|\$\{", value) for value in mapping.values() if isinstance(value, str))
        node.flow_style = node.flow_style and is_short and not is_url and not mapping.keys() & {"files", "sql"}
        return node


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1_000)


def _comment(text: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.fill(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ") + "\n"


def _section(key: str, *commented: tuple[str, Mapping[str, object]]) -> str:
    """A top-level key, with a comment above each group of its entries."""
    body = "".join(_comment(comment) + _dump(entries) for comment, entries in commented if entries)
    return body and f"{key}:\n{textwrap.indent(body, '  ')}"


def _entity_types(types: Iterable[str], matched: Container[str]) -> str:
    if not matched:
        return f"entity_types: [{', '.join(types)}]\n"
    advice = "With match, records that share no identifier are merged too, if names, birth dates or addresses agree."
    return _section("entity_types", (advice, {name: {"match": True} if name in matched else {} for name in types}))


def _entry(source: DraftedSource) -> str:
    comments = "".join(map(_comment, source.summaries + source.notes))
    return comments + (_dump([{"name": source.name, **source.config}]) if source.config else "")


def config_text(sources: Sequence[DraftedSource], databases: Mapping[str, str]) -> str:
    """The whole file."""
    drafts = [draft for source in sources for draft in source.drafts]
    types = dict.fromkeys(["person", "group", *(kind for source in sources for kind in source.entity_types)])
    guessed = rules.phone_region(drafts)
    region = f"phone_region: {guessed}  # guessed from the others" if guessed else "# phone_region: US"
    with_names = [s for s in sources if any("name" in each["traits"] for d in s.drafts for each in d.entities.values())]
    name_rule = {"name": {"rule": "source_priority"}} if len(with_names) > 1 else {}
    blocks = [
        _PREAMBLE.format(types=_entity_types(types, rules.matched_types(drafts)), region=region),
        _section("identifiers", ("One of these ids can be written in several ways.", rules.identifier_rules(drafts))),
        _section(
            "traits",
            (
                "A name comes from the first source below that has one. For other traits the newest value wins.",
                name_rule,
            ),
            ("If any of a person's records says no, the answer is no.", rules.consent_rules(drafts)),
            ("A trait with no type is text.", rules.typed_traits(drafts)),
        ),
        _section(
            "relationship_types", ("A new assignee or owner replaces the last.", rules.relationship_rules(drafts))
        ),
        _section("databases", ("A ${NAME} is a variable in the environment or in .env.", databases)),
    ]
    advice = _comment(
        "Everything below was drafted from the files' headers and values. Check the identifiers above all: "
        "rows that share one become one entity. Later exports can go in each source's folder."
    )
    entries = advice + "sources:\n" + textwrap.indent("\n".join(map(_entry, sources)), "  ")
    return "\n".join([*filter(None, blocks), entries if sources else _EXAMPLE])
