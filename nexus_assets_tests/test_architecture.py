"""Imports point one way."""

import ast
from pathlib import Path

import networkx as nx

import nexus_assets

PACKAGE = Path(nexus_assets.__file__).parent
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}
# Each part may import only those before it.
ORDER = [
    *("errors", "quoting", "packaged", "fingerprints", "vocabulary", "garbage", "prose", "connecting"),
    *("config", "stores", "sources", "identity", "matching", "compiler", "engines", "runtime"),
    *("drafting", "api", "delivery", "explorer", "orchestration", "definitions", "cli", ""),
]


def imports():
    """Every import, those inside functions and those for types alone included."""
    for module, file in MODULES.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = [f"{node.module}.{alias.name}" for alias in node.names]
                yield from ((module, name if name in MODULES else node.module) for name in names)


def part(module):
    return (*module.split("."), "")[1]


def parts_that_import(prefix):
    return {part(module) for module, name in imports() if name.startswith(prefix)}


def test_no_files_import_each_other_in_a_circle():
    assert list(nx.simple_cycles(nx.DiGraph(pair for pair in imports() if pair[1] in MODULES))) == []


def test_no_part_imports_a_later_one():
    ours = [(module, name) for module, name in imports() if name in MODULES]
    assert [(module, name) for module, name in ours if ORDER.index(part(name)) > ORDER.index(part(module))] == []


def test_only_the_orchestration_layer_imports_dagster():
    assert parts_that_import("dagster") == {"orchestration"}


def test_nothing_outside_the_engines_knows_which_one_it_has():
    assert parts_that_import(("pyspark", "nexus_assets.engines.spark", "nexus_assets.engines.duckdb")) == {"engines"}
