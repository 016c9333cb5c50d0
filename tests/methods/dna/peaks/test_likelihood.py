"""The likelihood and its maximum, against brute force, EuroForMix and the theory of likelihood ratios."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import special

import deciban
from deciban.methods.dna.peaks import gamma
from deciban.methods.dna.peaks.climbing import FINE, climb
from deciban.methods.dna.peaks.dealing import Kin, LocusPeople
from deciban.methods.dna.peaks.fit import Fit, coordinates_of, fit_at, jacobian
from deciban.methods.dna.peaks.inputs import Stutter
from deciban.methods.dna.peaks.ladder import OTHER, LocusPeaks
from deciban.methods.dna.peaks.likelihood import Likelihood, Rates, Trace
from tests.methods import gamma_model
from tests.methods.gamma_model import brute_force, simulated_case
from tests.methods.reference import peak_cases

STATES = ("true", "false")


def working_of(case):
    return deciban.evaluate(case)["workings"]["lab"]


def likelihood_of(inputs, hypothesis):
    """The product's, made without a finding, so that it can be taken at any fit."""
    loci = []
    people = []
    for locus, sizes in inputs["sizes"].items():
        threshold = inputs["threshold"]
        replicates = [peaks[locus] for peaks in inputs["replicates"] if locus in peaks]
        replicates = [
            {allele: height for allele, height in peaks.items() if height >= threshold} for peaks in replicates
        ]
        frequencies = {
            allele: inputs["frequencies"][locus].get(allele, 0.001) for peaks in replicates for allele in peaks
        }
        loci.append(LocusPeaks(locus, replicates, threshold, frequencies, {**sizes, OTHER: max(sizes.values())}))
        typed = {name: tuple(profile.get(locus, ())) for name, profile in inputs["references"].items()}
        contributors = [typed[name] for name in hypothesis.get("known_contributors", ())]
        others = [typed[name] for name in hypothesis.get("known_non_contributors", ())]
        relative = hypothesis.get("relative")
        kin = relative and Kin(typed[relative["of"]], gamma_model.SHARING[relative["is"]])
        people.append(LocusPeople(contributors + [()] * hypothesis["n_unknown"], others, kin))
    trace = Trace.of(loci, Stutter(inputs.get("stutter", "both")), inputs.get("degradation", True))
    rates = Rates(inputs.get("theta", 0), inputs.get("drop_in", 0.05), inputs.get("drop_in_rate", 0.01))
    return Likelihood(trace, people, rates)


@pytest.mark.parametrize("seed", range(9))
def test_each_locus_is_the_sum_over_every_genotype(seed):
    relative = {"relative": {"of": "A", "is": ["sibling", "parent", "cousin"][seed // 3]}} if seed % 2 else {}
    case = simulated_case(
        seed,
        [0.7, 0.3],
        second={"n_unknown": 2, **relative},
        replicates=1 + seed % 2,
        loci=3,
        truth={"mean_height": 500, "variation": 0.3},
        theta=0.03 * (seed % 4),
        stutter=["none", "back", "both"][seed % 3],
        confirmed=["fit"],
    )
    [finding] = case["findings"]
    inputs = finding["inputs"]
    del inputs["references"]["A"]["L1"]
    inputs["replicates"][0]["L2"]["14"] = 70  # perhaps a drop-in
    if seed % 2:
        del inputs["replicates"][1]["L0"]
    working = working_of(case)
    for index, state in enumerate(STATES):
        for locus in working["loci"]:
            expected = brute_force(inputs, finding["hypotheses"][state], working["fits"][state], locus["locus"])
            assert locus["log10_likelihoods"][index] == pytest.approx(expected, abs=1e-6)


def test_an_unknowns_genotype_has_the_chance_that_bayes_theorem_gives():
    case = simulated_case(3, [0.75, 0.25], loci=4, truth={"mean_height": 600, "variation": 0.3}, stutter="back")
    inputs = case["findings"][0]["inputs"]
    fit = working_of(case)["fits"]["false"]
    for locus, genotypes in fit["unknowns"][1]["loci"].items():
        seen = {allele for allele, height in inputs["replicates"][0][locus].items() if height >= 50}
        chances = {allele: inputs["frequencies"][locus].get(allele, 0.001) for allele in seen}
        chances["other"] = 1 - sum(chances.values())
        whole = brute_force(inputs, {"n_unknown": 2}, fit, locus)
        for genotype in genotypes[:2]:
            alleles = genotype["alleles"]
            typed = inputs | {"references": {"minor": {locus: alleles}}}
            minor_first = fit | {"proportions": fit["proportions"][::-1]}
            given = brute_force(typed, {"known_contributors": ["minor"], "n_unknown": 1}, minor_first, locus)
            prior = len(set(alleles)) * chances[alleles[0]] * chances[alleles[1]]
            assert genotype["probability"] == pytest.approx(prior * 10 ** (given - whole), abs=1e-4)


def test_the_slopes_are_those_of_the_likelihood():
    inputs = simulated_case(1, [0.5, 0.3, 0.2], replicates=2, loci=3, theta=0.02)["findings"][0]["inputs"]
    likelihood = likelihood_of(inputs, {"known_contributors": ["A"], "n_unknown": 2})
    fit = Fit(np.array([0.45, 0.35, 0.2]), 1400, 0.25, 0.7, 0.08, 0.02)
    at = coordinates_of(fit)
    lattice = likelihood.sketch(fit, least_chance=0.0).lattice
    slopes = likelihood.weigh(lattice, fit).slopes.sum(axis=0) @ jacobian(at, fit)
    steps = 1e-6 * np.eye(len(at))
    rises = [(likelihood.by_locus(fit_at(at + step)) - likelihood.by_locus(fit_at(at - step))).sum() for step in steps]
    assert slopes == pytest.approx(np.array(rises) / 2e-6, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("shape", [1e-4, 0.3, 4.0, 90.0])
@pytest.mark.parametrize("limit", [0.01, 2.0, 60.0, 500.0])
def test_the_gamma_functions_agree_with_scipy(shape, limit):
    assert gamma.digamma(shape) == pytest.approx(special.digamma(shape), rel=1e-10)
    chance = special.gammainc(shape, limit)
    assert math.exp(gamma.log_chance_below(shape, limit)[0]) == pytest.approx(chance, rel=1e-11, abs=1e-300)


@pytest.mark.parametrize("seed", range(6))
def test_no_random_start_climbs_higher_than_the_fixed_ones(seed):
    random = np.random.default_rng(seed)
    count = 2 + seed % 2
    first = {"known_contributors": ["AX"[seed // 3]], "n_unknown": count - 1}
    case = simulated_case(seed, random.dirichlet([2] * count), first, loci=8, confirmed=["fit"])
    fitted = working_of(case)["fits"]["true"]["log10_likelihood"]
    likelihood = likelihood_of(case["findings"][0]["inputs"], first)
    for _ in range(5):
        start = Fit(random.dirichlet([1] * count), 1500, random.uniform(0.1, 0.6), 0.8, random.uniform(0.01, 0.2), 0.02)
        assert climb(likelihood, start, FINE).sketch.log_likelihood / math.log(10) < fitted + 1e-3


@pytest.mark.parametrize(
    ("seed", "loci", "shares", "truth", "known", "narrow"),
    [
        (1252, 12, [0.377, 0.468, 0.155], [271.15, 0.36262], [], [[0.659, 0.341], 226.2, 0.116, 0.864, 0.001, 0.074]),
        (1461, 8, [0.1275, 0.1572, 0.7153], [249.62, 0.37667], ["A"], [[0.027, 0.973], 276, 0.422, 0.603, 0, 0.157]),
    ],
)
def test_a_narrow_summit_of_a_faint_trace_is_found(seed, loci, shares, truth, known, narrow):
    """Random starts found these summits, and the plain sum gives their heights."""
    first = {"known_contributors": known, "n_unknown": 2 - len(known)}
    truth = dict(zip(["mean_height", "variation"], truth, strict=True))
    case = simulated_case(seed, shares, first, {"n_unknown": 2}, loci=loci, truth=truth, confirmed=["fit"])
    inputs = case["findings"][0]["inputs"]
    fit = Fit(*narrow)._asdict()
    height = sum(brute_force(inputs, first, fit, locus) for locus in inputs["frequencies"])
    assert working_of(case)["fits"]["true"]["log10_likelihood"] > height - 1e-3


def test_the_fit_recovers_what_was_simulated():
    fit = working_of(simulated_case(0, [0.6, 0.3, 0.1], replicates=4))["fits"]["true"]
    assert fit["contributors"] == ["A", "unknown 1", "unknown 2"]
    assert fit["proportions"] == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert [fit["mean_height"], fit["variation"], fit["degradation"]] == pytest.approx([1500, 0.15, 0.8], rel=0.15)
    assert [fit["back_stutter"], fit["forward_stutter"]] == pytest.approx([0.06, 0], abs=0.015)


def test_a_stranger_reaches_a_ratio_of_x_no_more_than_about_once_in_x():
    """On faint traces of few loci, where a stranger can match by chance."""
    reached = Counter()
    trials = 150
    for seed in range(trials):
        first = {"known_contributors": ["X"], "n_unknown": 1}
        truth = {"mean_height": 250, "variation": 0.4}
        case = simulated_case(seed, [0.8, 0.2], first, loci=4, truth=truth, stutter="back", confirmed=["fit"])
        ratio = working_of(case)["lr"]
        reached.update(level for level in (3, 10, 100) if ratio >= level)
    assert reached[3] > 0
    for level, count in reached.items():
        assert count <= trials / level + 2 * math.sqrt(trials / level)


@pytest.mark.corpus
def test_each_locus_agrees_with_euroformix_at_its_fit(corpus):
    for entry, case in peak_cases(corpus):
        for state, expected in entry["expected"].items():
            fit = Fit(**expected["fit"] | {"proportions": np.array(expected["fit"]["proportions"])})
            inputs = case["findings"][0]["inputs"]
            logs = likelihood_of(inputs, entry["hypotheses"][state]).by_locus(fit) / math.log(10)
            assert dict(zip(inputs["sizes"], logs, strict=True)) == pytest.approx(expected["loci"], abs=1e-5)


@pytest.mark.corpus
def test_each_maximum_is_euroformixs_and_is_in_no_doubt(corpus):
    for entry, case in peak_cases(corpus):
        result = deciban.evaluate(case)
        for fit, expected in zip(result["workings"]["lab"]["fits"].values(), entry["expected"].values(), strict=True):
            assert fit["log10_likelihood"] == pytest.approx(expected["log10_likelihood"], abs=1e-3), entry["id"]
        warnings = {found["code"] for found in result["diagnostics"] if found["severity"] == "warning"}
        assert warnings <= {"unused-profile", "unused-setting", "faint-contributor"}, entry["id"]
