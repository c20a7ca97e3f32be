"""Time a plan, and a project's own SQL, Python and dbt models, on a built warehouse."""

from nexus_assets_tests.benchmarks import workload
from nexus_assets_tests.benchmarks.timing import apart, nexus, report

_TRAIT = """
select entity_id, entity_type, 'event_count' as trait_name, count(*) as trait_value, 'nexus' as source
from entity_participants
group by entity_id, entity_type"""
_RANK = """
def ranked(event_count):
    return event_count.assign(rank=event_count["trait_value"].rank(pct=True))
"""
_MODELS = {
    "a computed trait in SQL": ({"models/event_count.sql": _TRAIT}, {"computed_traits": ["event_count"]}),
    "a Python model": ({"models/ranked.py": _RANK}, {}),
    "a dbt mart": (
        {
            "dbt/dbt_project.yml": "name: marts\nconfig-version: 2\n",
            "dbt/models/people.sql": "select * from {{ ref('entities') }} where entity_type = 'person'",
        },
        {"dbt": {"project_dir": "dbt"}},
    ),
}


def time_models(root, plain):
    apart(workload.write, root, plain)
    base, settings = report("first build", nexus(root, "build")), {}
    apart(workload.write, root, plain, 1)
    report("nexus plan, for 10,000 new events", nexus(root, "plan"), base, "the first")
    report("nexus build, for the same", nexus(root, "build"), base, "the first")
    for batch, (name, (files, more)) in enumerate(_MODELS.items(), 2):
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        settings |= more
        workload.configure(root, plain, **settings)
        report(f"adding {name}", nexus(root, "build"), base, "the first")
        apart(workload.write, root, plain, batch)
        workload.configure(root, plain, **settings)
        report("  then 10,000 new events", nexus(root, "build"), base, "the first")
