"""Where the checks of a match and a mixture turn from accepting to refusing, against Chernoff's bound and algebra."""

import math

import pytest
from scipy import optimize, stats

from deciban.methods.dna.tails import chance_of_at_least
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

LOCI = [f"L{number}" for number in range(20)]
FREQUENCIES = {locus: {str(allele): 0.1 for allele in range(10, 20)} for locus in LOCI}


def chernoff(count, trials, chance):
    def log_bound(tilt):
        return trials * math.log(1 - chance + chance * math.exp(tilt)) - tilt * count

    return math.exp(optimize.minimize_scalar(log_bound, bounds=(0, 30), method="bounded").fun)


def everywhere(*alleles):
    return {locus: list(alleles) for locus in LOCI}


@pytest.mark.parametrize(("count", "trials", "chance"), [(5, 20, 0.1), (19, 20, 0.5), (20, 20, 0.3), (2, 20, 0.2)])
def test_the_bound_on_a_count_is_chernoffs(count, trials, chance):
    bound = chance_of_at_least(count, trials, trials * chance)
    assert bound == pytest.approx(chernoff(count, trials, chance), rel=1e-3)
    assert bound >= stats.binom.sf(count - 1, trials, chance) * (1 - 1e-12)


def test_lone_alleles_are_refused_once_even_a_child_of_cousins_would_not_have_so_many():
    def case(lone):
        profile = everywhere("10", "11") | {locus: ["10"] for locus in LOCI[:lone]}
        return lab_case("dna_match", "same", "unrelated", profile=profile, frequencies=FREQUENCIES)

    homozygosity = 1 / 16 + 15 / 16 * 0.1
    too_many = next(count for count in range(21) if chernoff(count, 20, homozygosity) < 1e-6)
    assert codes(errors(case(too_many))) == ["incomplete-profile"]
    assert codes(evaluate(case(too_many - 1))["diagnostics"]) == ["homozygote-assumed"]


def test_an_unknown_contributor_explains_two_alleles_and_not_three():
    def case(*trace):
        inputs = {"references": {"V": everywhere("10", "11")}, "replicates": [everywhere(*trace)]}
        first = {"known_contributors": ["V"], "n_unknown": 1}
        second = {"known_contributors": ["V"]}
        return lab_case("dna_mixture", first, second, frequencies=FREQUENCIES, drop_out=0.1, drop_in=0.01, **inputs)

    assert codes(evaluate(case("10", "11", "12", "13"))["diagnostics"]) == ["unequal-contributors"]
    assert codes(errors(case("10", "11", "12", "13", "14"))) == ["mixture-misfit"]


def test_a_locus_without_frequencies_refuses_from_a_hundredfold_however_far_ahead_the_others_are():
    def case(drop_out, frequencies=FREQUENCIES):
        inputs = {
            "references": {"S": everywhere("10", "11") | {"X": ["10", "11"]}},
            "replicates": [everywhere("10", "11") | {"X": ["12", "13"]}],
            "frequencies": frequencies,
        }
        hypotheses = {"known_contributors": ["S"]}, {"n_unknown": 1}
        return lab_case("dna_mixture", *hypotheses, drop_out=drop_out, drop_in=0.5, **inputs)

    def against(drop_out):
        """What that locus would say, were each of its alleles as common as 0.1."""
        working = evaluate(case(drop_out, FREQUENCIES | {"X": FREQUENCIES["L0"]}))["workings"]["lab"]
        return 1 / working["loci"][-1]["lr"]

    assert 50 < against(0.2) < 100 < against(0.15) < 200
    assert codes(evaluate(case(0.2))["diagnostics"]) == ["locus-left-out"]
    assert codes(errors(case(0.15))) == ["telling-locus"]
