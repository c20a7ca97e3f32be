"""A Nexus project as a component of a `dg` project."""

import dagster as dg

from nexus_assets.orchestration.loading import project_definitions


class NexusComponent(dg.Component, dg.Model, dg.Resolvable):
    """The assets, checks, sensor and schedule of a Nexus project.

    `project` is the folder that holds `nexus.yaml`, relative to this component's own. `key_prefix` goes in front of
    every asset key and every other name.
    """

    project: str
    key_prefix: str | list[str] | None = None

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        folder = context.path if context.path.is_dir() else context.path.parent
        return project_definitions(folder / self.project, self.key_prefix)
