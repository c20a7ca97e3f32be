"""Names as the models pass them to Python: an identifier's names joined by `chr(31)`, and identifiers by `chr(30)`."""

from nexus_assets.identity.names import Name, Verdict, compare_name_sets, parse_name


def parse_name_list(names: str) -> frozenset[Name]:
    return frozenset(filter(None, map(parse_name, names.split("\x1f"))))


def compare_name_lists(ours: str, theirs: str) -> Verdict:
    return compare_name_sets(parse_name_list(ours), parse_name_list(theirs))


def records_agree(records: str) -> bool:
    """Whether two or more records have names, and all of those agree. It stops at the first pair that does not."""
    seen: set[frozenset[Name]] = set()
    count = 0
    for names in filter(None, map(parse_name_list, records.split("\x1e"))):
        count += 1
        if names not in seen and any(compare_name_sets(names, other) != "agree" for other in seen):
            return False
        seen.add(names)
    # Equal names need not agree: two records that both say only `Ann` could be anyone.
    return count > 1 and all(compare_name_sets(names, names) == "agree" for names in seen)
