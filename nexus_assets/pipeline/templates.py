"""Turn a model's SQL into the statement that one run needs."""

import re
from collections.abc import Container, Mapping
from functools import cache
from string import Template

_SCOPE_TEST = re.compile(r"in_scope\(([\w., ]+), (scope\.\w+)\)")
_KEYS = {"events": "event_id", "records": "record_key", "inputs": "input_key", "pairs": "a_key, b_key"}
_KEYS |= {"entities": "entity_key", "owners": "entity_key", "entity_ids": "entity_id"}
_TABLE = re.compile(r"\b(?:from|join)\s+([a-z_]+(?:\.\w+)?)")
_ALIASED_VIEW = re.compile(r"\bfrom (work\.\w+) as")
_STEP = re.compile(r"\b(\w++) as (?:not materialized |materialized )?\(")
_COMMENT = re.compile(r"--.*")
_SURROGATE_KEY = re.compile(r"surrogate_key\(((?:[^()]|\([^()]*\))*)\)")


def widen(sql: str, unlimited: Container[str]) -> str:
    """Drop the tests against scopes that hold everything."""
    if "scope." not in sql:
        return sql

    def written_out(test: re.Match[str]) -> str:
        key = _KEYS.get(test[2].removeprefix("scope."), "identifier_key")
        tested = f"({test[1]})" if "," in key else test[1]
        return "true" if test[2] in unlimited else f"{tested} in (select {key} from {test[2]})"

    widened = _SCOPE_TEST.sub(written_out, sql)
    return widened.replace("true or true", "true")


def inline_scoped(sql: str, views: Mapping[str, str]) -> str:
    """Write out each view that tests a scope, itself or through another, so that the test comes before its joins."""

    def written_out(reading: re.Match[str]) -> str:
        body = inline_scoped(views.get(reading[1], ""), views)
        return f"from (\n{body}\n) as" if _SCOPE_TEST.search(body) else reading[0]

    return _ALIASED_VIEW.sub(written_out, sql)


@cache
def tables_named(sql: str) -> frozenset[str]:
    """The tables that a packaged model reads. None of them names a step after a table."""
    code = _COMMENT.sub("", sql)
    return frozenset(_TABLE.findall(code)) - set(_STEP.findall(code))


def render(sql: str, unlimited: Container[str], variables: Mapping[str, str]) -> str:
    """Variables go in last, so users' text in them is never taken for anything else."""
    sql = _SURROGATE_KEY.sub(_surrogate_key, widen(sql, unlimited))
    return Template(re.sub(r"\bprevious\.", "work.", sql)).substitute(variables)


def _surrogate_key(call: re.Match[str]) -> str:
    """Written out rather than a macro, so that views that use it need nothing from Nexus."""
    parts = [f"epoch_us({part})" if part.endswith("_at") else part for part in map(str.strip, call[1].split(","))]
    texts = ", ".join(f"coalesce(cast({part} as varchar), '')" for part in parts)
    return f"md5(concat_ws(chr(31), {texts}))"
