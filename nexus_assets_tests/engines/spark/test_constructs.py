"""Each query gives the same rows on both engines. Most are ones that a word-for-word translation gets wrong."""

import random

import networkx as nx
import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_engine
from nexus_assets.engines.protocol import EngineError
from nexus_assets.engines.spark.tasks import connect
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.projects import Folder

pytestmark = pytest.mark.spark

TABLES = {
    "t": r"""
        select id, grp, word, amount::double as amount, seen::timestamp as seen, flag, rank as "Odd.`Name"
        from (values
            (1, 'a', 'İstanbul ΟΔΟΣ', 1e21, '2024-01-31 23:59:59.5', true, 5),
            (2, 'a', e'\t x\\y ' || chr(160), 0.1, '2024-02-01', false, null),
            (3, 'a', null, null, null, null, 9),
            (4, 'b', '12.5', -2.5, '0001-01-01', true, null),
            (5, 'b', '${x} it''s 😀', 0, '1582-10-10 01:00', null, 1),
            (6, null, 'ﬀ', 2.5, '9999-12-31', false, 1)
        ) as given (id, grp, word, amount, seen, flag, rank)""",
    "u": "from (values (1, 'a'), (1, 'b'), (4, null), (null, 'c'), (7, 'a')) as given (id, tag)",
    "empty": "select 1 as id where false",
}
RANK = '"odd.`name"'
QUERIES = [
    "select * from t",
    "select grp = 'a' is null, not id = 1 or flag, id & 1 = 1, - id ^ 2, grp || id + 1, flag is not true from t",
    "select lower(word), upper(word), trim(word), length(word), word[2:3], reverse(word) from t",
    r"select regexp_replace(word, '(\w)', '\1\1'), regexp_matches(word, '^i', 'i'), word like '%\y%' from t",
    "select cast(amount as varchar), cast(seen as varchar), try_cast(word as integer), flag::varchar from t",
    "select id / 2, id // 2, -id % 4, amount / 0, round(amount), id * 1.5, id + amount, log(id), id ^ 2 from t",
    "select date_diff('month', seen, date '2024-02-01'), date_trunc('week', seen), epoch_us(seen) from t",
    "select id from t where seen + interval 1 day > '2024-02-02 00:00:00'",
    "select id from t where seen < current_date and seen::timestamptz < now()",
    "select concat(word, grp), word || grp, concat_ws('-', word, grp), least(word, grp), md5(word) from t",
    r"""select word || '\' || '${x}' || e'\n' || 'it''s' || chr(7), replace(word, 'x', ''), word = 'ﬀ' from t""",
    "select case when word similar to '[0-9.]+' then cast(word as decimal(9, 1)) end from t",
    """select ('{"a": ' || id || '}')::json ->> 'a', list_transform([id, 2], lambda x: x + id), [1, null] from t""",
    "select hex(md5_number(word)), md5_number(word), cleaned(word) from t",
    f"select grp, arg_max(word, {RANK}), arg_min(word, ({RANK}, id)), arg_max(id, ({RANK}, id)) from t group by grp",
    f"select best.w.id from (select max(struct_pack(r := {RANK}, id := id)) as w from t group by grp) as best",
    "select grp, count_if(flag), count(*) filter (flag), count(distinct flag), sum(id), avg(id) from t group by all",
    "select count_if(id > 1), sum(id), list(id), bool_or(id > 1), count(*), string_agg(id::varchar) from empty",
    f"select grp, list_sort(list({RANK})), string_agg(word, '|' order by word desc) from t group by 1",
    "select string_agg(distinct grp, ',' order by grp), any_value(word) filter (id in (3, 4)), max(word) from t",
    "select grp, count(*) as n, 1 as one from t group by 1, 3 having n > 1 and min(id) < 9",
    "select upper(grp) as big, round(sum(id) / count(*), 1) from t group by big",
    "select * from t qualify row_number() over (partition by grp order by word desc) = 1",
    "select id, rank() over (order by flag) as place from t qualify place = 1 order by id desc limit 1",
    "select id + 10 as id from t qualify id = max(id) over ()",
    "select id + 10 as id, id + 1 as next from t where id < 3",
    "select lag(id, 2, 0) over w, count(*) filter (flag) over w, max(grp) over w from t window w as (order by id)",
    "select sum(id) over (order by id rows between 1 preceding and current row), sum(id) over (order by grp) from t",
    "select id from t order by word limit 2 offset 4",
    "select * exclude (word) replace (-amount as amount) from t full join u using (id)",
    "select id, tag from u semi join t using (id) anti join empty using (id)",
    "select id, tag from t left join u using (id) right join (select 7 as id) using (id)",
    "select id from t where id not in (select id from u)",
    "select id from u where not (id in (select id from t)) or tag not in (select grp from t where id < 4)",
    "select case when id not in (select id from t) then 1 when id not in (from empty) then 2 end from u",
    "select id from t where (id, grp) in (select id, tag from u) or id = 6",
    "select case when id in (select id from u) then 'in' else 'out' end from t",
    "select id, (select max(tag) from u where u.id = t.id) from t where not exists (from empty where empty.id = t.id)",
    "select id from t union all select tag from u union all select seen from t",
    "select id from u except select id from t intersect select 4",
    "select id from u except all select id from t",
    "select id, unnest(string_split(word, ' ')) from t",
    "from (select id, tag from u) pivot (count(*) for tag in ('a', 'b' as other))",
    "with u as (select id + 1 as id from u), v (n) as (with u as (from u) from u) select n from v",
    "select t.id, n from t inner join range(3) as numbers (n) on t.id = n",
]


@pytest.fixture(scope="module")
def engine(spark, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("constructs") / "a [1] b%20{c}").configure(engine=ON_SPARK)
    with open_engine(load_project(folder.root)) as engine:
        for name, select in TABLES.items():
            engine.create_table(name, select)
        yield engine


@pytest.fixture(scope="module")
def db():
    with connect(None) as db:
        for name, select in TABLES.items():
            db.execute(f"create table {name} as {select}")
        yield db


@pytest.mark.parametrize("select", QUERIES)
def test_a_query_gives_what_duckdb_gives(engine, db, select):
    assert sorted(map(repr, engine.rows(select))) == sorted(map(repr, db.execute(select).fetchall()))


def test_a_failure_on_an_executor_is_one_line(engine):
    with pytest.raises(EngineError, match=r"^Spark failed: Conversion Error[^\n]*$"):
        engine.create_table("failed", "select cast(word as integer) as number from t")


def test_rows_for_which_a_condition_is_null_are_not_replaced(engine):
    engine.create_table("work.kept", "select id from u")
    engine.replace_rows("work.kept", "id in (select id from u where id is distinct from 7)", "select 8")
    assert engine.rows("select id from work.kept order by id") == [(7,), (8,), (None,)]


def test_contraction_finds_the_components_that_networkx_finds(spark):
    from nexus_assets.engines.spark.components import find_components

    draw = random.Random(1)
    links = [(draw.randrange(400), draw.randrange(400)) for _ in range(250)]
    links += [(key, key + 1) for key in range(1 << 40, (1 << 40) + 200)] + [(999, 999)]
    counts = []

    def keep(frame):
        frame = frame.localCheckpoint()
        counts.append(frame.count())
        return frame, counts[-1]

    session = spark.newSession()
    session.conf.set("spark.sql.shuffle.partitions", 2)
    frame = session.sql(f"values {', '.join(map(str, links))}")
    found = find_components(frame, keep, links_for_one_task=40).collect()
    expected = [(key, min(part)) for part in nx.connected_components(nx.Graph(links)) for key in part]
    assert sorted(map(tuple, found)) == sorted(expected)
    assert len(counts) > 6
