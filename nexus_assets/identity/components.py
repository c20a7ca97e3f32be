"""Connected components of a graph of integer keys."""

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def components(links: pa.Table) -> pa.Table:
    """For each key in the first two columns of `links`, the least key that it is connected to."""
    left, right = (column.to_numpy() for column in links.columns[:2])
    keys, ends = _numbered(np.concatenate([left, right]))
    graph = coo_array((np.ones(len(left), bool), (ends[: len(left)], ends[len(left) :])), (len(keys),) * 2)
    count, labels = connected_components(graph, directed=False)
    least = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(least, labels, keys)
    return pa.table({"identifier_key": keys, "component_key": least[labels]})


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and each key's position among them."""
    span = int(keys.max(initial=0)) + 1
    if span > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    # Keys are dense in a full build, and marking them is several times as fast as sorting them.
    is_present = np.zeros(span, bool)
    is_present[keys] = True
    return np.flatnonzero(is_present), (np.cumsum(is_present, dtype=np.int32) - 1)[keys]
