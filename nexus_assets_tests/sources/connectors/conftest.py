import duckdb
import pytest

from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.sources.connectors import read_connector
from nexus_assets.sources.feeds import Feed
from nexus_assets.sources.formats.batches import files_at
from nexus_assets.sources.shapes import SHAPES


@pytest.fixture
def read(tmp_path):
    """Run a connector on files, and give a function that lists chosen columns of a shape, sorted."""

    def run(connector, files, settings=None, **options):
        source = {"name": "site", "connector": connector, "files": list(files), **options}
        project = Project(tmp_path, Settings.model_validate({"sources": [source], **(settings or {})}))
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        feed = Feed("site", project.settings.sources[0])
        db = duckdb.connect()
        db.execute("attach ':memory:' as scratch; set TimeZone = 'UTC'")
        given = files_at(tmp_path, dict(enumerate(files, 7)))
        selects = read_connector(db, project, feed, given)
        for shape, select in selects.items():
            assert [column[0] for column in db.execute(f"describe {select}").fetchall()] == list(SHAPES[shape])

        def rows(shape, columns, where="true"):
            found = db.execute(f"select {columns} from ({selects[shape]}) where {where} order by all").fetchall()
            return [row[0] if len(row) == 1 else row for row in found]

        return rows

    return run
