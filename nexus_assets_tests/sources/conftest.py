import duckdb
import pytest
import yaml

from nexus_assets.config.project import load_project
from nexus_assets.identity.macros import install_macros
from nexus_assets.sources.feeds import list_inputs
from nexus_assets.sources.reading import read_feed
from nexus_assets.sources.shapes import SHAPES


class Folder:
    """A project with one source, read as far as the rows that the pipeline takes in."""

    def __init__(self, root):
        self.root = root
        self.db = duckdb.connect(config={"temp_directory": str(root.parent / "spill")})
        self.db.execute("set timezone = 'UTC'")
        install_macros(self.db, None)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def parquet(self, name, select):
        self.db.sql(select).write_parquet(str(self.root / name))

    def configure(self, source, **settings):
        source = {"name": "crm", **yaml.safe_load(source)}
        self.write("nexus.yaml", yaml.safe_dump({**settings, "sources": [source]}, sort_keys=False))
        return load_project(self.root)

    def read(self, source, **settings):
        project = self.configure(source, **settings)
        inputs = dict(enumerate(list_inputs(project), 1))
        self.selects = read_feed(self.db, project, inputs)
        for shape, select in self.selects.items():
            assert self.db.sql(select).columns == list(SHAPES[shape])
        return self

    def rows(self, shape, columns):
        """Sorted rows as text, or bare values if one column is asked for."""
        if shape not in self.selects:
            return []
        query = f"select columns(*)::varchar from (select {columns} from ({self.selects[shape]})) order by all"
        return [row if len(row) > 1 else row[0] for row in self.db.execute(query).fetchall()]

    def identifiers(self):
        return self.rows("entity_identifiers", "identifier_value")

    def records(self):
        """The sets of identifier values that are said to be one entity."""
        grouped = {}
        for edge_id, value in self.rows("entity_identifiers", "edge_id, identifier_value"):
            grouped.setdefault(edge_id or value, set()).add(value)
        return sorted(map(sorted, grouped.values()))

    def traits(self):
        return self.rows("entity_traits", "identifier_value, trait_name, trait_value")

    def rejections(self):
        return self.rows("rejections", "reason, field, value")


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "a [b] c=d"
    root.mkdir()
    return Folder(root)
