"""Define the functions that the models call: those written in Python here, then the macros of `sql/macros.sql`."""

from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import BOOLEAN, VARCHAR, DuckDBPyType

from nexus_assets.identity.domains import is_public_domain, parent_domain
from nexus_assets.identity.name_lists import compare_name_lists, records_agree
from nexus_assets.identity.normalizing import clean_value, parsers
from nexus_assets.identity.redacting import id_keys, name_keys, redacted, search_keys, text_keys, unescaped
from nexus_assets.identity.variants import standard_value
from nexus_assets.packaged import packaged
from nexus_assets.vocabulary import ID_PREFIXES


def install_macros(db: duckdb.DuckDBPyConnection, phone_region: str | None) -> None:
    for name, parser in parsers(phone_region).items():
        _define(db, f"parse_{name}", parser, VARCHAR)
    for giving_text in (clean_value, parent_domain):
        _define(db, giving_text.__name__, giving_text, VARCHAR)
    for of_two in (standard_value, compare_name_lists, redacted):
        _define(db, of_two.__name__, of_two, VARCHAR, arity=2)
    for finding in (search_keys, name_keys, text_keys, id_keys, unescaped):
        _define(db, finding.__name__, finding, VARCHAR)
    for test in (is_public_domain, records_agree):
        _define(db, test.__name__, test, BOOLEAN)
    prefixes = " ".join(f"when '{name}' then '{prefix}'" for name, prefix in ID_PREFIXES.items())
    db.execute(f"create temp macro id_prefix(kind) as case kind {prefixes} else kind end")
    db.execute(packaged("sql").joinpath("macros.sql").read_text(encoding="utf-8"))


def _define(
    db: duckdb.DuckDBPyConnection, name: str, function: Callable[..., object], returns: DuckDBPyType, arity: int = 1
) -> None:
    """The function takes one or two texts, and is not called on a null."""

    def array(results: list[object]) -> Any:
        import pyarrow as pa

        return pa.array(results, pa.bool_() if returns == BOOLEAN else pa.string())

    def of_one(texts: Any) -> Any:
        return array([None if text is None else function(text) for text in texts.to_pylist()])

    def of_two(firsts: Any, seconds: Any) -> Any:
        pairs = zip(firsts.to_pylist(), seconds.to_pylist(), strict=True)
        return array([None if None in pair else function(*pair) for pair in pairs])

    db.create_function(
        name,
        of_one if arity == 1 else of_two,
        [VARCHAR] * arity,
        returns,
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
    )
