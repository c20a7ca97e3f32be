"""What a project's definitions are called, so that several projects can share one code location."""

import re
from dataclasses import dataclass

import dagster as dg


@dataclass(frozen=True)
class Names:
    prefix: tuple[str, ...] = ()

    def key(self, asset: str) -> dg.AssetKey:
        """A source's name may hold anything, and Dagster's names only letters, digits and `_`."""
        return dg.AssetKey([*self.prefix, *(re.sub(r"(?a)\W", _escaped, part) for part in asset.split(".", 1))])

    def of(self, name: str) -> str:
        """The name of an op, job, sensor, schedule, resource or group."""
        return re.sub(r"(?a)\W", "_", "_".join([*self.prefix, name]))


def _escaped(character: re.Match[str]) -> str:
    return "_" if character[0] == " " else f"_{ord(character[0]):x}_"
