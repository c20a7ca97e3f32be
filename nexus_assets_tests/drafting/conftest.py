import duckdb
import pytest
from click.testing import CliRunner

from nexus_assets.cli.main import main


@pytest.fixture
def nexus(tmp_path, monkeypatch):
    """Run a command in a folder of downloads, with `new` as the project."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEXUS_PROJECT", "new")
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def drafted(tmp_path, nexus):
    """Run `nexus init` on files and `nexus build` with no edits, and give a function that runs a query."""

    def run(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        for command in (("init", "new", *files), ("build",)):
            result = nexus(*command)
            assert result.exit_code == 0, result.output

        def rows(select):
            with duckdb.connect(tmp_path / "new" / "nexus.duckdb", read_only=True) as db:
                found = db.execute(f"from ({select}) order by all").fetchall()
            return [row[0] if len(row) == 1 else row for row in found]

        return rows

    return run
