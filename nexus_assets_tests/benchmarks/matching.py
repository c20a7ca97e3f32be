"""Time matching on a CRM export with duplicates, beside Splink on the same file."""

import time

import duckdb
import numpy as np
import splink.comparison_library as comparisons
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from nexus_assets_tests.benchmarks.timing import Timing, apart, nexus, report

_CONFIG = """
phone_region: US
entity_types:
  person: {match: MATCH}
sources:
  - name: crm
    mappings:
      - files: crm/*.csv
        entities:
          contact:
            type: person
            identifiers: {contact_id: unique_id, email: email, phone: phone}
            traits: {first_name: first_name, last_name: last_name, birth_date: born, postal_code: zip}
"""
# A repeat has a new id. Every second one also has another email, and a letter missing from its family name.
_CONTACTS = """
select
    'c' || number as unique_id,
    given as first_name,
    if(is_misspelt, family[:3] || family[5:], family) as last_name,
    format('{}.{}{}@{}.example', given, last_name, person, if(is_misspelt, 'home', 'work')) as email,
    if(gap < 0.25, null, format('+1{}{}', 201 + person % 3, 2000000 + person * 7919 % 7000000)) as phone,
    if(gap > 0.85, null, date '1946-01-01' + cast(day as integer)) as born,
    zip
from drawn
"""


def compare(root, rows):
    tenth = report(f"{rows // 10:,} rows, with matching", nexus(apart(_write, root / "tenth", rows // 10), "build"))
    exact = report(f"{rows:,} rows, exact rules", nexus(apart(_write, root / "exact", rows, False), "build"))
    folder = apart(_write, root / "whole", rows)
    first = report(f"{rows:,} rows, with matching", nexus(folder, "build"), tenth, "a tenth of them")
    splink = report("Splink, from training to clusters", apart(_splink, folder / "crm" / "1.csv"))
    added = Timing(first.seconds - exact.seconds, first.cpu_seconds - exact.cpu_seconds, first.peak_gb - exact.peak_gb)
    report("what matching adds", added, splink, "Splink")
    duckdb.execute(f"""
        copy (
            select * replace (last_name || 'ez' as last_name)
            from read_csv('{folder}/crm/1.csv', all_varchar = true) order by md5(unique_id) limit 1000
        ) to '{folder}/crm/2.csv'""")
    report("1,000 changed rows", nexus(folder, "build"), first, "the first build")


def _write(folder, rows, match=True):
    random, people = np.random.default_rng(1), rows * 4 // 5
    person = np.concatenate([np.arange(people), random.integers(people, size=rows - people)])
    drawn = {  # noqa: F841 (DuckDB reads it by name)
        "number": random.permutation(rows),
        "person": person,
        "is_misspelt": (np.arange(rows) >= people) & (np.arange(rows) % 2 == 0),
        "gap": random.random(rows),
        "given": _names(random, 5_000, 3, people)[person],
        "family": _names(random, 150_000, 4, people)[person],
        "day": random.integers(21_000, size=people)[person],
        "zip": random.integers(10_000, 50_000, size=people)[person],
    }
    (folder / "crm").mkdir(parents=True)
    duckdb.execute(f"copy ({_CONTACTS} order by number) to '{folder}/crm/1.csv'")
    (folder / "nexus.yaml").write_text(_CONFIG.replace("MATCH", str(match)))
    return folder


def _names(random, variety, syllables, count):
    """Invented names, of which a few are common and most are rare."""
    sounds = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]
    names = np.array(["".join(each) for each in random.choice(sounds, (variety, syllables))], dtype=object)
    return names[(random.random(count) ** 2.5 * variety).astype(int)]


def _splink(file):
    """Neither importing Splink nor reading the file is timed, and its memory is not measured."""
    db = duckdb.connect()
    db.execute(f"create table contacts as from read_csv('{file}', all_varchar = true)")
    started, cpu_started = time.perf_counter(), time.process_time()
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            *map(comparisons.NameComparison, ("first_name", "last_name")),
            comparisons.DateOfBirthComparison("born", input_is_string=True),
            comparisons.EmailComparison("email"),
            *map(comparisons.ExactMatch, ("phone", "zip")),
        ],
        blocking_rules_to_generate_predictions=[
            block_on(*columns.split())
            for columns in ("email", "phone", "first_name zip", "first_name born", "last_name born")
        ],
    )
    linker = Linker(DuckDBAPI(connection=db).register("contacts"), settings)
    linker.training.estimate_probability_two_random_records_match([block_on("email"), block_on("phone")], recall=0.8)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
    for rule in (block_on("phone"), block_on("born", "zip")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.9)
    return Timing(time.perf_counter() - started, time.process_time() - cpu_started, 0)
