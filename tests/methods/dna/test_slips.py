"""Slips in a table or a setting that would pass for strong evidence."""

import random

import pytest

from tests.methods.families import STEPWISE, TRUE_FAMILIES, dropped, illustrative_table
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = illustrative_table(15)
TRIO = TRUE_FAMILIES["trio"]
PROFILES = dropped(random.Random(1), TRIO.truth, TABLE)
TH01 = {"6": 0.2, "7": 0.3, "9.3": 0.5}


def moved(frequencies):
    """As if the column of alleles had been sorted by itself."""
    return {f"{allele}.2": frequency for allele, frequency in frequencies.items()}


def match(profile, table):
    return lab_case("dna_match", "same", "unrelated", profile=profile, frequencies=table, database_size=250)


def test_a_table_whose_rows_are_out_of_place_is_refused_by_every_method():
    table = {locus: moved(frequencies) for locus, frequencies in TABLE.items()}
    assert codes(errors(TRIO.case(PROFILES, table, database_size=250))) == ["bad-frequencies"]
    assert codes(errors(match(PROFILES["A"], table))) == ["bad-frequencies"]


def test_one_locus_under_the_wrong_heading_is_refused():
    profiles = {"A": {"vWA": ["16", "17"]}, "M": {"vWA": ["18", "18"]}, "C": {"vWA": ["16", "18"]}}
    [error] = errors(TRIO.case(profiles, {"vWA": TH01}, database_size=250))
    assert (error["code"], '"vWA"' in error["message"]) == ("bad-frequencies", True)


def test_a_family_whose_alleles_lie_beside_those_of_the_table_is_answered_with_a_warning():
    profiles = {"A": {"TH01": ["5", "8"]}, "M": {"TH01": ["6", "10"]}, "C": {"TH01": ["5", "6"]}}
    result = evaluate(TRIO.case(profiles, {"TH01": TH01}, database_size=250, mutation={"model": "none"}))
    assert "unlisted-alleles" in codes(result["diagnostics"])
    assert result["questions"][0]["lr"] == pytest.approx(0.5 / 0.01)


@pytest.mark.parametrize("rest", [{"6": 0.2}, {"6": 0.2, "other": 0.8}])
def test_a_table_that_does_not_claim_every_allele_gives_them_the_minimum(rest):
    profile = {locus: ["8", "9"] for locus in "ABCD"}
    [answer] = evaluate(match(profile, dict.fromkeys(profile, rest)))["questions"]
    assert answer["lr"] == pytest.approx((2 * 0.01 * 0.01) ** -4)


def test_an_allele_that_lost_its_decimal_point_is_not_weighed_as_a_rare_one():
    [error] = errors(match({"TH01": ["6", "93"]}, {"TH01": TH01}))
    assert (error["code"], "decimal point" in error["message"]) == ("unknown-allele", True)
    [answer] = evaluate(match({"TH01": ["6", "13.3"]}, {"TH01": TH01}))["questions"]
    assert answer["lr"] == pytest.approx(1 / (2 * 0.2 * 0.01))


@pytest.mark.parametrize(
    ("inputs", "is_warned"),
    [
        ({"mutation": STEPWISE | {"rate": 0.2}}, True),
        ({"silent_allele_frequency": 0.5}, True),
        ({"mutation": STEPWISE | {"rate": 0.01}, "silent_allele_frequency": 0.02}, False),
    ],
)
def test_a_percentage_typed_as_a_proportion_is_warned_of(inputs, is_warned):
    assert ("unusual-setting" in codes(evaluate(TRIO.case(PROFILES, TABLE, **inputs))["diagnostics"])) == is_warned


def test_a_dense_panel_is_not_taken_as_unlinked_by_default():
    def case(question, loci, **inputs):
        table = illustrative_table(loci)
        return question.case(dropped(random.Random(1), question.truth, table), table, **inputs)

    siblings = TRUE_FAMILIES["siblings"]
    assert "linkage-left-out" in codes(evaluate(case(siblings, 60))["diagnostics"])
    assert codes(errors(case(siblings, 250))) == ["linkage-left-out"]
    assert evaluate(case(siblings, 250, linkage="none"))["diagnostics"] == []
    assert evaluate(case(TRIO, 250))["diagnostics"] == []
