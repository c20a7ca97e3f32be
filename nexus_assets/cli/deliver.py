"""`nexus deliver`."""

from collections.abc import Collection

import click

from nexus_assets.cli.printing import say
from nexus_assets.config.project import Project, load_project
from nexus_assets.errors import NexusError, suggestion


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def deliver(names: tuple[str, ...]) -> None:
    """Send the published results to every destination, or to those named, without building."""
    project = load_project()
    known = [destination.name for destination in project.settings.destinations]
    if not known:
        raise NexusError("it has no destinations.", place="nexus.yaml")
    for name in (name for name in names if name not in known):
        raise NexusError(f"There is no destination {name!r}.{suggestion(name, known)}")
    deliver_all(project, names)


def deliver_all(project: Project, names: Collection[str] = ()) -> None:
    """One destination that fails does not keep the results from the others."""
    problems = []
    for destination in (each for each in project.settings.destinations if not names or each.name in names):
        # The database libraries are slow to import.
        from nexus_assets import delivery

        try:
            tables = delivery.deliver(project, destination)
        except NexusError as error:
            problems.append(str(error))
            continue
        written, removed = sum(table.written for table in tables), sum(table.removed for table in tables)
        account = f"rows written: {written:,}, removed: {removed:,}" if written or removed else "up to date"
        say(f"Destination {destination.name}: {account}.")
    if problems:
        advice = "The results are built. Run `nexus deliver` to try again."
        raise NexusError("{}", values=["\n".join([*problems, advice])])
