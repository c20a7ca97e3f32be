"""Object stores through fsspec: `s3://`, and any other scheme whose fsspec package is installed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from nexus_assets.errors import NexusError
from nexus_assets.stores.environment import driver, variables, without_secrets

_S3_OPTIONS = {
    "key": "AWS_ACCESS_KEY_ID",
    "secret": "AWS_SECRET_ACCESS_KEY",
    "token": "AWS_SESSION_TOKEN",
    "profile": "AWS_PROFILE",
    "endpoint_url": "AWS_ENDPOINT_URL",
}
_SECRET = re.compile("SECRET|TOKEN|ACCOUNT_KEY")


def is_url(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9]+://", path) is not None


def store_variables(root: Path) -> dict[str, str]:
    """The variables that say where the stores are, and who is asking."""
    return {name: value for name, value in variables(root).items() if name.startswith(("AWS_", "AZURE_", "GOOGLE_"))}


@contextmanager
def explained(root: Path, place: str) -> Iterator[None]:
    """Turns a store's errors, which come from several libraries and name no data, into ours."""
    try:
        yield
    except (NexusError, duckdb.Error):
        raise
    except Exception as error:
        secrets = [value for name, value in store_variables(root).items() if _SECRET.search(name)]
        cause = "there is no such bucket or file" if isinstance(error, FileNotFoundError) else None
        raise NexusError(cause or without_secrets(error, secrets) or type(error).__name__, place=place) from None


@contextmanager
def open_store(root: Path, url: str) -> Iterator[tuple[Any, str]]:
    """The store's fsspec file system, and the URL's path in it."""
    from fsspec import url_to_fs

    scheme, known, options = url.partition("://")[0], store_variables(root), dict[str, Any]()
    if re.match(r"\w+://[^/]*:[^/]*@", url):
        raise NexusError("give the store's keys in the environment or in .env, not in the URL", place=f"{scheme}://")
    if scheme in ("s3", "s3a"):
        driver("s3fs", "s3", url)
        options = {option: known[name] for option, name in _S3_OPTIONS.items() if name in known}
        options["client_kwargs"] = {"region_name": known.get("AWS_REGION") or known.get("AWS_DEFAULT_REGION")}
    with explained(root, url):
        # A cached file system would answer from its old listings.
        yield url_to_fs(url, skip_instance_cache=True, **options)
