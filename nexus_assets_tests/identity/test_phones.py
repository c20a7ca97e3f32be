import random

import duckdb
import phonenumbers
import pytest

from nexus_assets.identity.macros import install_macros
from nexus_assets.identity.normalizing import normalize_value
from nexus_assets.identity.phones import normalize_phone

FORMATS = phonenumbers.PhoneNumberFormat


@pytest.mark.parametrize("home", ["US", "GB", "DE", "IT", "AR", "BR", "RU", "JP"])
def test_the_short_cut_agrees_with_the_library_however_a_number_is_written(home):
    draw = random.Random(home)
    for region in [home] * 60 + sorted(phonenumbers.SUPPORTED_REGIONS):
        kind = draw.choice([phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE])
        if (number := phonenumbers.example_number_for_type(region, kind)) is None:
            continue
        number.national_number += draw.randrange(1000) - number.national_number % 1000
        forms = [phonenumbers.format_number(number, form) for form in (FORMATS.E164, FORMATS.INTERNATIONAL)]
        for text in (*forms, phonenumbers.format_out_of_country_calling_number(number, home)):
            if "~" not in text:
                expected = phonenumbers.format_number(phonenumbers.parse(text, home), FORMATS.E164)
                assert normalize_phone(text, home) == expected, text


@pytest.mark.parametrize(
    ("text", "region", "expected"),
    [
        ("+44 (0)20 7946 0958", None, "+442079460958"),
        ("(202) 555-0143", None, "2025550143"),
        ("tel:202.555.0143", "US", "+12025550143"),
        ("202-555-0143 ext. 12", "US", "+12025550143;ext=12"),
        ("call me", "US", None),
    ],
)
def test_written_forms(text, region, expected):
    assert normalize_phone(text, region) == expected


def test_the_sql_short_cuts_agree_with_python():
    draw = random.Random(1)
    pieces = ["a", "B", "7", "@", "x.org", ".", ".0", " ", "'", '"', "<", ">", "+", "É", "\t", "\u00a0", "(", "_"]
    texts = sorted({"".join(draw.choices(pieces, k=draw.randint(1, 5))) for _ in range(4000)})
    with duckdb.connect() as db:
        install_macros(db, None)
        for normalizer in ("exact", "email"):
            query = (
                "select text, normalize(?, nullif(clean, '')) from (select unnest(?) as text, cleaned(text) as clean)"
            )
            found = dict(db.execute(query, [normalizer, texts]).fetchall())
            assert found == {text: normalize_value(text, normalizer, None) for text in texts}
