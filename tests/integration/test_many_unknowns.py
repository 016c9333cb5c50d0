"""Sampled integrals, against algebra and plain simulation. benchmarks/many_unknowns.py runs many more."""

import math

import numpy as np
import pytest
from scipy import stats

import deciban
from deciban.integration.simulation.integrals import _unseen_share
from deciban.integration.simulation.scores import drawn_at
from deciban.language.distributions import Distribution
from tests.integration.closed_forms import case_of
from tests.integration.many_unknowns import FAMILIES, model, without_quadrature

SHARED = {f"x{at}": "log_normal(0, 0.3)" for at in range(5)}
TOTAL = f"log({' * '.join(SHARED)})"  # which is normal
SD = 0.3 * math.sqrt(5)


@pytest.fixture(autouse=True)
def _sampled():
    with without_quadrature():
        yield


def log10_lr(reading, shift=1.0):
    first, second = stats.norm.logpdf(reading, [shift, 0], math.hypot(SD, 0.5))
    return (first - second) / math.log(10)


# The family left out is slower, and may state an error of 0.04. One of its models is among the thin peaks below.
@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "measured_samples"])
def test_the_truth_is_within_the_stated_error(name):
    case, truth = model(name, 0)
    (answer,) = deciban.evaluate(case)["questions"]
    assert answer["sampled"] == {"seed": 1}
    assert abs(answer["log10_lr"] - truth / math.log(10)) <= answer["numerical_error"] < 0.03


@pytest.mark.parametrize(
    ("name", "arguments", "reference"),
    [
        ("poisson", (0.3,), stats.poisson(0.3)),
        ("poisson", (4e4,), stats.poisson(4e4)),
        ("binomial", (30.0, 0.9), stats.binom(30, 0.9)),
        ("negative_binomial", (0.5, 0.01), stats.nbinom(0.5, 0.01)),
    ],
)
def test_a_count_is_drawn_at_its_quantile(name, arguments, reference):
    scores = np.linspace(-5.9, 5.9, 100)
    with np.errstate(all="ignore"):
        assert (drawn_at(Distribution(name, arguments), scores) == reference.ppf(stats.norm.cdf(scores))).all()


def test_a_side_that_cannot_give_the_finding_is_ruled_out():
    numbers = {f"x{at}": "uniform(1, 2)" for at in range(4)}
    case = case_of({**numbers, "y": "x0 * x1 * x2 * x3 + if(h, 10, 0)"}, {"y": {"above": 17}})
    assert deciban.evaluate(case)["questions"][0]["log10_lr"] == "Infinity"


def test_a_finding_beyond_the_reach_of_the_points_is_refused():
    with pytest.raises(deciban.CaseError) as refusal:
        deciban.evaluate(case_of({**SHARED, "y": f"{TOTAL} + h"}, {"y": {"above": 200 * SD}}))
    assert [fault["code"] for fault in refusal.value.diagnostics] == ["not-converged"]
    assert ". Check the units of each finding" in refusal.value.diagnostics[0]["message"]


def test_a_marginal_is_read_from_the_points(monkeypatch):
    monkeypatch.setattr("deciban.integration.summaries.HOPELESS_POINTS", 0)
    numbers = {**SHARED, "t": TOTAL, "excess": "max(t, 0)", "y": "normal(t, 0.5)"}
    case = case_of(numbers, {"y": 0.8}, analyses={"marginals": {"nodes": ["t", "excess"]}})
    marginals = deciban.evaluate(case)["marginals"]
    gain = SD**2 / (SD**2 + 0.25)
    truth = stats.norm(0.8 * gain, 0.5 * math.sqrt(gain))
    total = marginals["t"]
    assert total["sampled"] == {"seed": 1}
    assert [total["mean"], total["sd"]] == pytest.approx([truth.mean(), truth.std()], abs=0.005)
    for level, value in total["quantiles"].items():
        assert abs(truth.cdf(value) - float(level)) <= total["numerical_error"] < 0.01
    assert marginals["excess"]["masses"] == [[0, pytest.approx(truth.cdf(0), abs=0.005)]]


def test_rates_with_an_unknown_shape_are_drawn_from_their_exact_posteriors(monkeypatch):
    monkeypatch.setattr("deciban.integration.summaries.HOPELESS_POINTS", 0)
    numbers = {"m": "uniform(1, 9)", "rate": "gamma(m, 2)", "share": "beta(m, 2)"}
    numbers |= {"events": "poisson(3 * rate)", "hits": "binomial(10, share)"}
    case = case_of(numbers, {"events": 7, "hits": 3}, analyses={"marginals": {"nodes": ["rate", "share"]}})
    marginals = deciban.evaluate(case)["marginals"]

    shapes = np.linspace(1, 9, 4001)[1::2]
    weights = stats.nbinom.pmf(7, shapes, 1 / 7) * stats.betabinom.pmf(3, 10, shapes, 2)
    truths = {"rate": stats.gamma(shapes + 7, scale=1 / 3.5), "share": stats.beta(shapes + 3, 2 + 7)}
    for name, truth in truths.items():
        marginal = marginals[name]
        assert marginal["sampled"] == {"seed": 1}
        for level, value in marginal["quantiles"].items():
            below = np.average(truth.cdf(value), weights=weights)
            assert abs(below - float(level)) <= marginal["numerical_error"] < 0.02


def test_a_share_whose_points_round_to_one_still_has_a_mean(monkeypatch):
    monkeypatch.setattr("deciban.integration.summaries.HOPELESS_POINTS", 0)
    numbers = {"m": "uniform(0.1, 0.5)", "share": "beta(m, m)", "hits": "binomial(5, share)"}
    case = case_of(numbers, {"hits": 5}, analyses={"marginals": {"nodes": ["share"]}})
    shapes = np.linspace(0.1, 0.5, 4001)[1::2]
    mean = np.average((shapes + 5) / (2 * shapes + 5), weights=stats.betabinom.pmf(5, 5, shapes, shapes))
    assert deciban.evaluate(case)["marginals"]["share"]["mean"] == pytest.approx(mean, abs=0.001)


def test_a_result_repeats_and_its_report_names_the_seed():
    case = case_of({**SHARED, "y": f"normal({TOTAL} + h, 0.5)"}, {"y": 0.8})
    assert deciban.evaluate(case) == deciban.evaluate(case)
    assert b"random sampling (seed 1)" in deciban.report(case, format="html")


def test_each_row_of_a_batch_has_its_own_points():
    readings = [0.8, -3.0, 6.0]
    rows = [{"id": at, "findings": [{"node": "y", "value": value}]} for at, value in enumerate(readings)]
    lines = deciban.evaluate_batch(case_of({**SHARED, "y": f"normal({TOTAL} + h, 0.5)"}), rows)
    for reading, line in zip(readings, lines, strict=False):
        (answer,) = line["questions"]
        assert abs(answer["log10_lr"] - log10_lr(reading)) <= answer["numerical_error"]


@pytest.mark.parametrize(
    ("name", "seed"),
    [("two_modes", 102), ("two_modes", 104), ("threshold_question", 105), ("measured_samples", 104)],
    ids=["a peak that a fit slides off", "two thin sheets askew", "a thin layer beside a threshold", "a funnel"],
)
def test_thin_peaks_are_all_found(name, seed):
    case, truth = model(name, seed)
    (answer,) = deciban.evaluate(case)["questions"]
    assert abs(answer["log10_lr"] - truth / math.log(10)) <= answer["numerical_error"] < 0.02


@pytest.mark.parametrize(
    ("counts", "share"),
    [
        ({"y": "binomial(binomial(n, 0.5), 0.8)"}, 0.4),
        ({"lost": "binomial(n, 0.3)", "left": "n - lost", "y": "left - binomial(left, 0.5)"}, 0.35),
        (
            {
                "q": "binomial(n, 0.1)",
                "all": "binomial(q, 0.9) + binomial(n - q, 0.2)",
                "y": "all - binomial(all, 0.4)",
            },
            0.162,
        ),
        ({"y": "binomial(n, 0.25) + poisson(0.5 * rate)"}, 0.75),
    ],
)
def test_counts_along_a_chain_of_losses_are_summed_out(counts, share):
    """What is left of a Poisson count with a gamma rate is negative binomial. Sampled counts would be less exact."""
    numbers = {"rate": "gamma(4, if(h, 30, 5))", "n": "poisson(rate)", **counts}
    (answer,) = deciban.evaluate(case_of(numbers, {"y": 25}))["questions"]
    first, second = stats.nbinom.logpmf(25, 4, 1 / (1 + share * np.array([30, 5])))
    assert answer["log10_lr"] == pytest.approx((first - second) / math.log(10), abs=1e-8)


def test_two_binomial_losses_are_one():
    numbers = {"p": "beta(if(h, 6, 2), 3)", "n": "binomial(40, p)", "y": "n - binomial(n, 0.25)"}
    (answer,) = deciban.evaluate(case_of(numbers, {"y": 22}))["questions"]
    grid = np.linspace(0, 1, 2001)
    first, second = stats.beta.pdf(grid, [[6], [2]], 3) @ stats.binom.pmf(22, 40, 0.75 * grid)
    assert answer["log10_lr"] == pytest.approx(math.log10(first / second), abs=1e-5)


def test_a_count_that_is_used_again_keeps_its_meaning():
    numbers = {"n": "poisson(if(h, 12, 6))", "y": "binomial(n, 0.4)", "weight": "normal(n * log_normal(0, 0.1), 1)"}
    (answer,) = deciban.evaluate(case_of(numbers, {"y": 5, "weight": 9.5}))["questions"]
    counts, scores = np.arange(60), np.linspace(-8, 8, 801)
    of_weight = stats.norm.pdf(9.5, counts[:, None] * np.exp(0.1 * scores)) @ stats.norm.pdf(scores)
    first, second = stats.poisson.pmf(counts, [[12], [6]]) @ (stats.binom.pmf(5, counts, 0.4) * of_weight)
    assert abs(answer["log10_lr"] - math.log10(first / second)) <= answer["numerical_error"] < 0.01


@pytest.mark.parametrize(("shape", "least", "most"), [(0.1, 0, 0), (0.7, 0.05, 0.3)])
def test_weights_with_a_heavy_tail_add_to_the_error(shape, least, most):
    """Pareto weights at even levels. With the shape 0.7, those beyond the largest hold 4% of the mean."""
    levels = (np.arange(20_000) + 0.5) / 20_000
    assert least <= _unseen_share(-shape * np.log(levels)) <= most
