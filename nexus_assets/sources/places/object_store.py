"""Files in an object store."""

import glob
from pathlib import Path, PurePosixPath
from typing import Any

from nexus_assets.sources.places import delta
from nexus_assets.sources.places.entry import NOT_DATA, Entry, any_case_suffix
from nexus_assets.stores.objects import open_store


def find(root: Path, url: str) -> list[Entry]:
    """The data files that a glob matches or that a folder holds, or the Delta table that it is."""
    prefix = url.partition("://")[0] + "://"
    with open_store(root, url) as (store, path):
        found = {} if glob.has_magic(path) else store.find(path, detail=True)
        if any(name.startswith(f"{path}/{delta.LOG}/") for name in found):
            return [delta.find(root, url.rstrip("/"))]
        found = found or store.glob(any_case_suffix(PurePosixPath(path)), detail=True)
        files = {name: info for name, info in found.items() if _is_data(name, info)}

        def list_folder(folder: str) -> list[str]:
            return [] if folder == "." else [PurePosixPath(name).name for name in store.ls(folder, detail=False)]

        delta.refuse_table_files(files, list_folder, prefix)
        return [Entry("object", prefix + name, _version(info), info["size"]) for name, info in files.items()]


def copy(root: Path, entry: Entry, target: Path) -> None:
    with open_store(root, entry.path) as (store, path):
        store.get_file(path, str(target))


def _is_data(name: str, info: dict[str, Any]) -> bool:
    return info["type"] == "file" and not name.endswith("/") and not NOT_DATA.match(PurePosixPath(name).name)


def _version(info: dict[str, Any]) -> str:
    return str(info.get("ETag") or info.get("etag") or (info["size"], info.get("mtime")))
