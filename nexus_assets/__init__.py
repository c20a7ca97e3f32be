"""Nexus: one `entities` table and one `relationships` table from all your sources."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nexus_assets.api.nexus import Nexus
    from nexus_assets.errors import NexusError
    from nexus_assets.orchestration.component import NexusComponent

__all__ = ["Nexus", "NexusComponent", "NexusError"]

_MODULES = {"Nexus": "api.nexus", "NexusComponent": "orchestration.component", "NexusError": "errors"}


def __getattr__(name: str) -> Any:
    # Every command imports this package, and most have no use for these.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
