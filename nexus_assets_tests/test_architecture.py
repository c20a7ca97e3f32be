"""Imports point one way."""

import ast
from pathlib import Path

import nexus_assets

PACKAGE = Path(nexus_assets.__file__).parent
# Each part may import only those before it.
ORDER = [
    *("errors", "quoting", "packaged", "fingerprints", "vocabulary", "garbage", "config", "sources", "identity"),
    *("engines", "pipeline", "drafting", "api", "explorer", "orchestration", "definitions", "cli", "__init__"),
]


def imports():
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def test_no_part_imports_a_later_one():
    ours = {(part, name.split(".")[1]) for part, name in imports() if name.startswith("nexus_assets.")}
    assert {(part, other) for part, other in ours if ORDER.index(other) > ORDER.index(part)} == set()


def test_only_the_orchestration_layer_imports_dagster():
    assert {part for part, name in imports() if name.startswith("dagster")} == {"orchestration"}
