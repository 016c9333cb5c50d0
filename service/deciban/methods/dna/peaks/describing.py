"""A fitted hypothesis, as the working shows it."""

import math
from collections.abc import Iterator

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.figures import log10_figure
from deciban.basics.records import ABSENT
from deciban.methods.dna.peaks.contributors import contributor_names
from deciban.methods.dna.peaks.ladder import Ladder
from deciban.methods.dna.peaks.one_more import OneMore
from deciban.methods.dna.peaks.peak_check import Checked
from deciban.methods.dna.peaks.posterior import LocusPosterior
from deciban.methods.dna.peaks.working import (
    HypothesisFit,
    LikelyGenotype,
    PeakCheck,
    PeakFitted,
    StrayPeak,
    UnknownContributor,
)
from deciban.methods.files.nomenclature import by_length

_MOST_GENOTYPES = 5
_LEAST_PROBABILITY = 0.01  # of a genotype that is listed after the likeliest
_WORTH_SHOWING = 0.5  # of the threshold: the least expected height of a place that has no peak
_DECIMALS = 9  # a share that the search is taking to 0 is shown as 0


def described(checked: Checked, log_likelihood: float, one_more: OneMore | None) -> HypothesisFit:
    """`log_likelihood` is the finding's, which allows for any linkage."""
    fitted = checked.fitted
    fit = fitted.maximum.sketch.fit
    names = contributor_names(fitted.hypothesis)
    return HypothesisFit(
        contributors=names,
        log10_likelihood=float(log10_figure(log_likelihood)),
        proportions=fit.proportions.round(_DECIMALS).tolist(),
        mean_height=round(fit.mean_height, _DECIMALS),
        variation=round(fit.variation, _DECIMALS),
        degradation=round(fit.degradation, _DECIMALS),
        back_stutter=round(fit.back_stutter, _DECIMALS),
        forward_stutter=round(fit.forward_stutter, _DECIMALS),
        starts=fitted.maximum.starts,
        starts_agreeing=fitted.maximum.starts_reaching,
        check=_check(checked, one_more),
        unknowns=[
            _unknown(checked, place, names[place]) for place in range(len(fitted.hypothesis.contributors), len(names))
        ],
        peaks=[peak for ladder, posterior in checked.loci for peak in _peaks(ladder, posterior)],
    )


def _check(checked: Checked, one_more: OneMore | None) -> PeakCheck:
    gain = None if one_more is None else max(one_more.log_likelihood - checked.fitted.log_likelihood, 0.0)
    return PeakCheck(
        peaks=checked.peaks,
        outside_95=checked.outside_95(),
        strays=[
            StrayPeak(locus=stray.locus, allele=stray.allele, height=stray.height, expected=round(stray.expected, 1))
            for stray in checked.strays()
        ],
        drop_ins=round(checked.drop_ins, 2),
        drop_ins_expected=round(checked.drop_ins_expected, _DECIMALS),
        log10_gain_from_another=ABSENT if gain is None else round(gain / math.log(10), 1),
    )


def _unknown(checked: Checked, place: int, name: str) -> UnknownContributor:
    loci = {
        ladder.peaks.name: _likeliest(ladder, posterior.genotypes[..., place]) for ladder, posterior in checked.loci
    }
    return UnknownContributor(contributor=name, loci=loci)


def _likeliest(ladder: Ladder, chances: Floats) -> list[LikelyGenotype]:
    rounded = chances.round(4)
    genotypes: list[LikelyGenotype] = []
    for pair in np.argsort(-rounded, axis=None, kind="stable")[:_MOST_GENOTYPES].tolist():
        rungs = divmod(pair, rounded.shape[1])
        if not genotypes or rounded[rungs] >= _LEAST_PROBABILITY:
            alleles = sorted((ladder.names[rung] for rung in rungs), key=by_length)
            genotypes.append(LikelyGenotype(alleles=alleles, probability=float(rounded[rungs])))
    return genotypes


def _peaks(ladder: Ladder, posterior: LocusPosterior) -> Iterator[PeakFitted]:
    has_peak = ladder.positions.peaks > 0
    rungs = np.flatnonzero(has_peak | (posterior.expected >= _WORTH_SHOWING * ladder.peaks.threshold)).tolist()
    for rung in sorted(rungs, key=lambda rung: by_length(ladder.names[rung])):
        yield PeakFitted(
            locus=ladder.peaks.name,
            allele=ladder.names[rung],
            heights=ladder.heights[rung].tolist(),
            expected=round(float(posterior.expected[rung]), 1),
            stutter=round(float(posterior.stutter[rung]), 4),
            drop_in=round(float(posterior.drop_in[rung]), 4),
        )
