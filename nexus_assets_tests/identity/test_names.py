"""When two people's names agree, clash, or do neither."""

import pytest

from nexus_assets.identity.names import compare_name_sets, compare_names, parse_name

PAIRS = {
    "agree": """
        Ida Vell = IDA VELL; José García = Jose Garcia; Ida Vell = Vell, Ida; Ida Vell = Vell Ida
        Dr. Ida Vell, PhD = Ms Ida Vell; Ann Lee = Annie Lee; Robert Lee = Bob Lee; Liz Lee = Beth Lee
        I. Vell = Ida Vell; Ida V. = Ida Vell; Vell I = Ida Vell; Micheal Brin = Michael Brin; Ida Vell = Ida Vel
        Stephen Ng = Steven Ng; Sara Roy = Sarah Roy; Ann Marie Lee = Marie Lee; Ann Lee-Roy = Ann Lee
        Juan Garcia Lopez = Juan Garcia; Jan van der Berg = Berg, Jan; Tom Lee Jr. = Tom Lee; Jean-Luc Roy = Jean Roy
        Ann Lee (Sales) = Ann Lee; Pat O'Brien = Pat OBrien; Jürgen Weiß = Juergen Weiss; 王伟 = 王 伟
        Francisco Ruiz = Paco Ruiz; Giuseppe Neri = Beppe Neri; Дмитрий Орлов = Дима Орлов; Kasia Bek = Katarzyna Bek
    """,
    "clash": """
        Ann Lee = Ben Lee; Ida Vell = Oto Brin; Tom Lee Sr = Tom Lee, Jr.; Mario Rossi = Maria Rossi
        John Lee = Joan Lee; Daniel Roy = Danielle Roy; Tim Lee = Tom Lee; Bob Lee = Bill Lee; B. Lee = Ann Lee
        John A. Lee = Ann Lee; Juan Garcia Lopez = Ana Garcia Lopez; Jean-Luc Roy = Jean-Paul Roy; Ann = Ben Lee
        , Oto = Ida Vell; 王伟 = 王芳; Иван Петров = Анна Петрова; Jan van Berg = Eva van Berg; Lars Lee = Ann Lee
        Paco Ruiz = Pepe Ruiz; Francisco Ruiz = Francisca Ruiz; Roberto Ruiz = Alberto Ruiz
    """,
    "neither": """
        Ann Lee = Ann Roy; Ivan Petrov = Иван Петров; Ann = Ann Lee; Lee = Ben Lee; Mr Lee = Ann Roy; alee = Ben Lee
        Unknown Lee = Ann Lee; Vell, = Ida Vell
    """,
}


@pytest.mark.parametrize("verdict", PAIRS)
def test_two_names_compare_the_same_either_way_round(verdict):
    pairs = [pair.strip().split(" = ") for line in PAIRS[verdict].strip().splitlines() for pair in line.split(";")]
    found = {(a, b): compare_names(parse_name(a), parse_name(b)) for pair in pairs for a, b in (pair, pair[::-1])}
    assert {pair: each for pair, each in found.items() if each != verdict} == {}


def test_placeholders_addresses_and_couples_are_no_names():
    texts = ["", " , ", "Unknown", "N/A", "[not provided]", "Test User", "a@x.org", "User 17", "Ann & Ben Lee", "Mr."]
    assert [parse_name(text) for text in texts] == [None] * len(texts)


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        (["A. Lee", "Ann Lee"], ["Adam Lee"], "clash"),
        (["Tom Lee", "Tom Lee Sr"], ["Tom Lee Jr"], "clash"),
        (["Ann Lee", "Ann Roy"], ["Annie Roy"], "agree"),
        (["Ann Lee", "alee"], ["Ben Lee"], "clash"),
        ([f"Ann {a}{b}son" for a in "bcdfghjk" for b in "aeiouyrl"], ["Ben Lee"], "neither"),
        ([], ["Ben Lee"], "neither"),
    ],
)
def test_an_entity_goes_by_its_fullest_names(ours, theirs, verdict):
    assert compare_name_sets(map(parse_name, ours), map(parse_name, theirs)) == verdict
