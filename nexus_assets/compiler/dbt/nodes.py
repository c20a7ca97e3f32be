"""What dbt's manifest says about each model, seed, snapshot and test."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from nexus_assets.compiler.dbt.files import PACKAGE, DbtFiles, environment
from nexus_assets.compiler.user_models.freshness import Needs, outside_files
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint

Json = dict[str, Any]

_TABLE_KINDS = ("model", "seed", "snapshot")
_TEST_KINDS = ("test", "unit_test")
_BUILT_IN = ("dbt", "dbt_duckdb")
_COMMENT = re.compile(r"\{#.*?#\}|/\*.*?\*/|--[^\n]*", re.DOTALL)
_PATH = re.compile(r"""(?<=['"])[^'"\n\0]{1,200}\.\w{1,10}(?=['"])""")
_CALL = re.compile(r"\b\w+(?=\s*\()|\b(?:current_|local|run_started_)\w+")
_READER = re.compile(r"\bread_\w+\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    unique_id: str
    kind: str
    name: str
    """For a test, its unique id; otherwise that of its table."""
    file: str
    code: str
    about: str
    needs: Needs
    definition: str
    """Changes with its code, its config and the macros, variables and ephemeral models that it uses."""
    selector: Mapping[str, str]

    @property
    def is_test(self) -> bool:
        return self.kind in _TEST_KINDS


def read_nodes(root: Path, files: DbtFiles, manifest: Json, tables: Collection[str]) -> list[Node]:
    """Ephemeral models are taken as part of their readers. `tables` are those that Nexus builds."""
    # Parsing misses the macros that are called only when a model runs, so any macro may be any model's.
    macros = sorted(each["macro_sql"] for each in manifest["macros"].values() if each["package_name"] not in _BUILT_IN)
    shared = fingerprint(files.config, macros, environment(ascii([files.config, macros]).encode()))
    reader = _Reader(root, files, manifest, tables, shared)
    return [
        reader.node(entry)
        for entry in (*manifest["nodes"].values(), *manifest["unit_tests"].values())
        if entry["resource_type"] in _TABLE_KINDS + _TEST_KINDS
        and entry["package_name"] != PACKAGE
        and not _is_ephemeral(entry)
    ]


@dataclass(frozen=True)
class _Reader:
    root: Path
    files: DbtFiles
    manifest: Json
    tables: Collection[str]
    shared_definition: str

    def node(self, entry: Json) -> Node:
        kind = entry["resource_type"]
        file = (PurePosixPath(self.files.place) / Path(entry["original_file_path"]).as_posix()).as_posix()
        if kind in _TABLE_KINDS and (entry["database"], entry["schema"]) != ("nexus", "main"):
            raise NexusError("must be built in the schema main. Remove its database and target_schema.", place=file)
        parts = list(self._parts(entry))
        parents = [self._entry(each) for part in parts for each in part["depends_on"].get("nodes", ())]
        sources = [each for each in parents if each["resource_type"] == "source"]
        tables = {_table(each) for each in parents if each["resource_type"] in _TABLE_KINDS and not _is_ephemeral(each)}
        tables |= {each["identifier"] for each in sources if each["identifier"] in self.tables and not _location(each)}
        locations = [_location(each) for each in sources if _location(each) or each["identifier"] not in self.tables]

        text = _COMMENT.sub("", "\n".join(self._texts(parts)))
        written = "\n".join([text, *(f"'{location}'" for location in locations)])
        if re.search(r"\bvar\s*\(", written):
            written += json.dumps(self.files.config.get("vars"), default=str, ensure_ascii=False)
        paths = set(_PATH.findall(written)) | ({entry["original_file_path"]} if kind == "seed" else set())
        paths |= {f"{self.files.place}/{path}" for path in paths}
        reads_outside = bool(locations or _READER.search(text))
        is_hidden = "{" in "".join(paths) or "://" in "".join(paths) or not all(locations)
        needs = Needs(
            tables=frozenset(tables),
            files=frozenset(paths),
            calls=frozenset(name.lower() for name in _CALL.findall(text)),
            is_opaque=reads_outside and (is_hidden or not outside_files(self.root, paths)),
        )
        settings = [{key: part.get(key) for key in ("config", "given", "expect", "test_metadata")} for part in parts]
        return Node(
            unique_id=entry["unique_id"],
            kind=kind,
            name=entry["unique_id"] if kind in _TEST_KINDS else _table(entry),
            file=file,
            code=entry.get("raw_code", ""),
            about=entry.get("description", ""),
            needs=needs,
            definition=fingerprint(
                self._texts(parts), locations, settings, self.shared_definition, environment(written.encode())
            ),
            selector={
                "fqn": ".".join(entry["fqn"]),
                "file": Path(entry["original_file_path"]).name,
                "resource_type": kind,
            },
        )

    def _entry(self, unique_id: str) -> Json:
        kinds = ("nodes", "sources", "macros", "functions", "metrics")
        return next(dict(self.manifest[kind][unique_id]) for kind in kinds if unique_id in self.manifest.get(kind, ()))

    def _parts(self, entry: Json) -> Iterator[Json]:
        """A node, and the ephemeral models and macros whose text becomes part of it."""
        seen, waiting = set(), [entry]
        while waiting:
            yield (part := waiting.pop())
            for unique_id in (*part["depends_on"].get("nodes", ()), *part["depends_on"]["macros"]):
                used = self._entry(unique_id)
                is_macro = used["resource_type"] == "macro" and used["package_name"] not in _BUILT_IN
                if unique_id not in seen and (is_macro or _is_ephemeral(used)):
                    seen.add(unique_id)
                    waiting.append(used)

    @staticmethod
    def _texts(parts: Iterable[Json]) -> list[str]:
        return sorted(part.get("raw_code") or part.get("macro_sql") or "" for part in parts)


def _is_ephemeral(entry: Json) -> bool:
    return bool(entry.get("config", {}).get("materialized") == "ephemeral" and entry["package_name"] != PACKAGE)


def _table(entry: Json) -> str:
    return str(entry["alias"])


def _location(source: Json) -> str:
    """Where dbt-duckdb finds a source's rows: a path or a call, or nothing if it is a table."""
    meta = source["source_meta"] | source["meta"] | source["config"] | (source["config"].get("meta") or {})
    location = str(meta.get("external_location") or "")
    return location.replace("{name}", source["name"]).replace("{identifier}", source["identifier"])
