import random
from datetime import datetime, timedelta

import duckdb
import pytest

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literals
from nexus_assets.sources.mapping.values import number_sql, time_sql

TIMES = {
    "2024-01-02T15:00:00.000+0000": "2024-01-02 15:00:00",
    "2024-01-02 10:00:00 -0500": "2024-01-02 15:00:00",
    "2024-01-02 20:30+05:30": "2024-01-02 15:00:00",
    "2024-01-02 07:00:00 PST": "2024-01-02 15:00:00",
    "2024-01-02 04:00:00 PM": "2024-01-02 15:00:00",
    "2024-07-02 16:00:00": "2024-07-02 14:00:00",
    "02/Jan/24 4:00 PM": "2024-01-02 15:00:00",
    "02.01.2024 16:00": "2024-01-02 15:00:00",
    "1/13/2024 12:00\u202fAM": "2024-01-12 23:00:00",
    "January 2nd, 2024 at 4:00 pm": "2024-01-02 15:00:00",
    "Tue, 02 Jan 2024 15:00:00 GMT": "2024-01-02 15:00:00",
    "1704207600": "2024-01-02 15:00:00",
    "1704207600500": "2024-01-02 15:00:00.5",
    "20240102": "2024-01-01 23:00:00",
    "45293.5": "2024-01-02 11:00:00",
    **dict.fromkeys(["03/04/2024", "03-04-24", "2024-02-30", "2024-01-02 10:00 IST", "infinity", "5", "n/a"]),
}
NUMBERS = {
    **dict.fromkeys(["1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.5"], "1234.5"),
    **dict.fromkeys(["2,5 €", "\uff12.5"], "2.5"),
    **dict.fromkeys(["-5", "(5)", "5-", "\u22125", "-$5", "EUR -5"], "-5"),
    **dict.fromkeys(["1.2.3", "12%", "1_000", "12 34", "nan", "5 kg", "-"]),
}


def evaluate(expression, texts):
    query = f"select text, ({expression})::varchar from unnest([{literals(texts)}]) as texts (text)"
    return dict(duckdb.connect().execute(f"set timezone = 'UTC'; {query}").fetchall())


def test_the_usual_spellings_of_times_are_read_and_no_others():
    assert evaluate(time_sql("text", "Europe/Berlin"), TIMES) == TIMES


def test_the_usual_spellings_of_numbers_are_read_and_no_others():
    assert evaluate(number_sql("text"), NUMBERS) == NUMBERS


def test_any_time_survives_being_written_and_read():
    chance = random.Random(1)
    times = [datetime(1975, 1, 1) + timedelta(minutes=chance.randrange(40_000_000)) for _ in range(100)]
    layouts = [
        "%d/%m/%Y %H:%M",
        "%d-%m-%y %I:%M:%S %p",
        "%d/%b/%y %I:%M %p",
        "%b %d, %Y %H:%M",
        "%Y/%m/%d %H:%M",
    ]
    written = {time.strftime(layout): str(time) for time in times for layout in layouts}
    assert evaluate(time_sql("text", day_first="true"), written) == written


def read_trait(folder, kind, *files, setting="", separator=","):
    for number, values in enumerate(files):
        rows = [f'{row}{separator}"{value}"\n' for row, value in enumerate(values, 1)]
        folder.write(f"in{number}.csv", "".join([f"Id{separator}X\n", *rows]))
    entity = "{type: person, identifiers: {id: Id}, traits: {My Trait: X}}"
    source = f"mappings: [{{files: in*, entities: {{who: {entity}}}}}]\n{setting}"
    folder.read(source, traits={"my_trait": {"type": kind}})
    return [value for *_, value in folder.rows("entity_traits", "input_key, identifier_value, trait_value")]


@pytest.mark.parametrize(
    ("kind", "written", "canonical", "bad"),
    [
        ("integer", ["1,234", "12.0", "007"], ["1234", "12", "7"], "9" * 20),
        ("integer", ["3"], ["3"], "1.5"),
        ("numeric", ["1.234", "12,50", "100"], ["1234", "12.5", "100"], "many"),
        ("numeric", ["1.234", "0.00"], ["1.234", "0"], "1e999"),
        ("boolean", ["Yes", "0"], ["true", "false"], "maybe"),
        ("date", ["2024-01-02T23:00:00-05:00", "2 May 2024"], ["2024-01-02", "2024-05-02"], "infinity"),
        ("timestamp", ["2024-01-02T23:00:00-05:00"], ["2024-01-03 04:00:00"], "soon"),
    ],
)
def test_typed_traits_get_one_spelling_or_are_rejected(folder, kind, written, canonical, bad):
    assert read_trait(folder, kind, [*written, bad]) == canonical
    assert folder.rows("rejections", "field, value") == [("my_trait", bad)]


def test_each_file_settles_its_own_order_of_day_and_month(folder):
    dates = read_trait(folder, "date", ["03/04/2024", "25/04/2024"], ["03/04/2024", "04/25/2024"])
    assert dates == ["2024-04-03", "2024-04-25", "2024-03-04", "2024-04-25"]


@pytest.mark.parametrize(
    ("kind", "written", "separator", "setting", "settled"),
    [
        ("date", "03/04/2024 10:00", ",", "date_format: '%d/%m/%Y'", "2024-04-03"),
        ("numeric", "1,234", ",", "decimal_mark: ','", "1.234"),
        ("numeric", "1.234", ";", "decimal_mark: ','", "1234"),
    ],
)
def test_a_value_with_two_readings_names_the_setting_that_settles_it(
    folder, kind, written, separator, setting, settled
):
    with pytest.raises(NexusError, match=f"in0.csv, trait my_trait: '{written}'.*set {setting.split(':')[0]}"):
        read_trait(folder, kind, [written], separator=separator)
    assert read_trait(folder, kind, [written], setting=setting, separator=separator) == [settled]
