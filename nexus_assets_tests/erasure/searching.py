"""Run the command, and look for what it left."""

from click.testing import CliRunner

from nexus_assets.cli.main import main

OWN_FILES = ("nexus.duckdb*", "suppressions.json", "overrides.csv", ".nexus/**/*")


def nexus(project, *arguments, typed=None):
    return CliRunner().invoke(main, arguments, input=typed, env={"NEXUS_PROJECT": str(project.root)})


def erased(project, value):
    """What the command printed."""
    result = nexus(project, "erase", value, "--yes")
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


def cells(project, kinds=("BASE TABLE", "VIEW")):
    """Every row of every table, as text. The tables are listed, so that none can be forgotten."""
    with project.connect() as db:
        tables = "select table_schema, table_name from information_schema.tables where table_catalog = 'nexus'"
        listed = db.execute(f"{tables} and table_type in ?", [list(kinds)]).fetchall()
        return "\n".join(str(db.sql(f'from {schema}."{name}"').fetchall()) for schema, name in listed)


def own_bytes(project):
    return b"".join(file.read_bytes() for name in OWN_FILES for file in project.root.glob(name) if file.is_file())


def traces(project, values):
    """The values that any column of any table, or the bytes of a file that Nexus writes, still hold."""
    found = cells(project, ["BASE TABLE"]).encode() + own_bytes(project)
    return [value for value in values if value.encode() in found]
