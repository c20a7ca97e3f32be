"""Tables of people and companies for matching: a few rows that a test is about, among invented others."""

import csv
import io
import random
from collections import defaultdict
from datetime import date, timedelta

_SYLLABLES = "ba ke li mo nu ra se ti vo zu dal fen gor hil jan kur lem mar nor pel".split()  # noqa: SIM905
PERSON = "name birth_date address phone email gender ssn"


def rows(columns, **cases):
    """Each case is a list of rows such as `Ann Lee|1980-01-02`. Their ids are the case's name and a number."""
    return [
        {"id": f"{name}{number}", **dict(zip(columns.split(), text.split("|"), strict=False))}
        for name, texts in cases.items()
        for number, text in enumerate(texts, 1)
    ]


def strangers(count, seed=0):
    draw = random.Random(seed)

    def word(length):
        return "".join(draw.choices(_SYLLABLES, k=length)).title()

    return [
        {
            "id": f"x{number}",
            "name": f"{word(3)} {word(4)}",
            "birth_date": str(date(1940, 2, 1) + timedelta(draw.randrange(22_000))),
            "address": f"{draw.randrange(1, 999)} {word(3)} Road",
        }
        for number in range(count)
    ]


def write(project, table, file="1", columns=None):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", *(columns or PERSON).split()])
    writer.writeheader()
    writer.writerows(table)
    return project.write(f"crm/{file}.csv", text.getvalue())


def configure(project, columns=PERSON, entity_type="person", match=True, identifiers=("id",)):
    entity = {
        "type": entity_type,
        "identifiers": {name: name for name in identifiers},
        "traits": {name: name for name in columns.split() if name not in identifiers},
    }
    source = {"name": "crm", "mappings": [{"files": "crm/*.csv", "entities": {"contact": entity}}]}
    return project.configure(entity_types={entity_type: {"match": match}}, sources=[source])


def merged(project):
    """The ids of each entity that has several, joined by spaces."""
    groups = defaultdict(list)
    for name, entity_id in sorted(project.ids().items()):
        if name.startswith("id:"):
            groups[entity_id].append(name.removeprefix("id:"))
    return {" ".join(ids) for ids in groups.values() if len(ids) > 1}


def suggested(project):
    pairs = project.rows("select identifier_value_a, identifier_value_b from match_candidates")
    return {" ".join(sorted(pair)) for pair in pairs}
