"""Whether the replicates can be runs of one trace. This needs no hypothesis, so it comes before any fit."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, fdtrc

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import shown
from deciban.methods.dna.peaks.inputs import Check
from deciban.methods.dna.peaks.replicates import Replicate, Thresholds
from deciban.methods.dna.tails import BEYOND_CHANCE
from deciban.methods.finding import LabFinding

_REPLICATES = ("inputs", "replicates")
_RARE = 1e-3  # the chance that two sound replicates fail a test
# One replicate's total height over another's. Real runs of one extract commonly differ by a third.
_DOUBTFUL_FACTOR = 2.0
_DECISIVE_FACTOR = 10.0


def check_agreement(
    finding: LabFinding, replicates: Sequence[Replicate], thresholds: Thresholds, keys: Sequence[str]
) -> None:
    """Refuse a blank or another sample among them, and warn of a lesser difference. `keys` are the loci's."""
    doubts = []
    for pair in itertools.combinations(replicates, 2):
        shared = [key for key in keys if all(key in replicate.heights for replicate in pair)]
        weaker, stronger = sorted(pair, key=lambda replicate: _totals(replicate, shared).sum())
        weak_totals = _totals(weaker, shared)
        strong_totals = _totals(stronger, shared)
        weak_name = shown(weaker.sample.name)
        strong_name = shown(stronger.sample.name)
        if _chance_of_being_lower(weak_totals, strong_totals) < _RARE:
            share = weak_totals.sum() / strong_totals.sum()
            problem = f"The peaks of {weak_name} come to only {share:.0%} of those of {strong_name}."
            if share < 1 / _DECISIVE_FACTOR:
                advice = "Is it a blank or a control? List only the runs of the trace."
                finding.misfit("mixture-misfit", _REPLICATES, problem, advice, Check.FIT)
                finding.raise_errors()
                return
            if share < 1 / _DOUBTFUL_FACTOR:
                doubts.append(f"{problem} The model gives every replicate the same amount of DNA.")
        tables = [_side_by_side(pair, key, thresholds.at(key)) for key in shared]
        chance = _chance_of_such_unlike_patterns(tables)
        if chance < _RARE:
            problem = f"{weak_name} and {strong_name} have their tall peaks at different alleles."
            if chance < BEYOND_CHANCE:
                advice = "They seem to be different samples. List only the runs of the trace."
                finding.misfit("mixture-misfit", _REPLICATES, problem, advice, Check.FIT)
                finding.raise_errors()
                return
            doubts.append(f"{problem} They may be different traces, and not replicates of one.")
    if doubts:
        finding.warning("doubtful-fit", _REPLICATES, doubts[0])


def _totals(replicate: Replicate, keys: Sequence[str]) -> Floats:
    return np.array([sum(replicate.heights[key].values()) for key in keys])


def _chance_of_being_lower(weak_totals: Floats, strong_totals: Floats) -> float:
    """At so many of the loci: a sign test, on both sides."""
    higher = int((weak_totals > strong_totals).sum())
    lower = int((weak_totals < strong_totals).sum())
    return 2 * float(bdtr(higher, higher + lower, 0.5))


def _side_by_side(pair: Sequence[Replicate], key: str, threshold: float) -> Floats:
    """Heights at one locus, as replicates by alleles. A missing peak is taken to be as tall as it could have been."""
    alleles = sorted({allele for replicate in pair for allele in replicate.heights[key]})
    return np.array([[replicate.heights[key].get(allele, threshold) for allele in alleles] for replicate in pair])


def _chance_of_such_unlike_patterns(tables: Sequence[Floats]) -> float:
    """An F test. A gamma height's variance is its mean times the scale, and the same holds of a locus's total.

    So true replicates scatter no more within loci than between them. Other shares of DNA change only the former.
    """
    tables = [table for table in tables if table.size]
    within_freedom = sum(table.shape[1] - 1 for table in tables)
    between_freedom = len(tables) - 1
    if within_freedom < 1 or between_freedom < 1:
        return 1.0
    within = sum(_scatter(table) for table in tables) / within_freedom
    between = _scatter(np.stack([table.sum(axis=1) for table in tables], axis=1)) / between_freedom
    return float(fdtrc(within_freedom, between_freedom, within / between)) if between else 1.0


def _scatter(table: Floats) -> float:
    """Pearson's chi-squared, about rows that are in proportion to each other."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(((table - expected) ** 2 / expected).sum())
