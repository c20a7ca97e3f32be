from random import Random

import networkx as nx
import pyarrow as pa
import pytest

from nexus_assets.identity.components import components


@pytest.mark.parametrize("spacing", [1, 10**12], ids=["dense keys", "sparse keys"])
@pytest.mark.parametrize("link_count", [0, 1, 300, 600, 3_000])
def test_components_equal_networkx(spacing, link_count):
    random = Random(link_count)
    links = [[random.randrange(1_000) * spacing for _ in range(2)] for _ in range(link_count)]
    table = pa.table({name: pa.array([link[end] for link in links], pa.int64()) for end, name in enumerate("ab")})

    found = components(table).to_pydict()

    expected = {key: min(group) for group in nx.connected_components(nx.Graph(links)) for key in group}
    assert dict(zip(found["identifier_key"], found["component_key"], strict=True)) == expected
