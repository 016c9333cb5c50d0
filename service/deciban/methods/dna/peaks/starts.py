"""The fixed places from which the search for a maximum sets out."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from deciban.methods.dna.peaks.fit import Fit
from deciban.methods.dna.peaks.likelihood import Trace

# Each contributor's share over that of the next larger. None is 1, since equal shares are a ridge that has no slope.
FIRST_STEPS = (0.6, 0.25)
FURTHER_STEPS = (0.85, 0.4, 0.1)
_BACK_STUTTER = 0.07
_FORWARD_STUTTER = 0.01
_MOST_STUTTER = 0.35
_NEWCOMER = 0.12  # these three are shares
_SLIGHT = 0.03
_ABSENT = 0.001
_STEEPER = 0.7  # times a summit's step from one share to the next
_LOOSER = 1.4  # times a summit's variation
_VARIATIONS = (0.1, 0.6)  # the least and the most to start from
_DEGRADATIONS = (0.2, 1.0)


def starting_fits(trace: Trace, contributors: int, alike: Sequence[int], steps: Sequence[float]) -> list[Fit]:
    """One for each order of the contributors by size, with each step. Those that are `alike` keep one order."""
    overall = _overall_fit(trace)
    starts = []
    for step in steps if contributors > 1 else steps[:1]:
        shares = step ** np.arange(contributors)
        for ranks in itertools.permutations(range(contributors)):
            if all(ranks[first] < ranks[second] for first, second in itertools.pairwise(alike)):
                starts.append(overall._replace(proportions=shares[list(ranks)] / shares.sum()))
    return starts


def other_accounts(fit: Fit) -> list[Fit]:
    """Starts that explain the low peaks otherwise than a summit does: without its least contributor, or as stutter."""
    looser = _off_the_edges(fit)._replace(variation=_LOOSER * fit.variation)
    starts = []
    if len(fit.proportions) > 1:
        shares = np.maximum(fit.proportions, _ABSENT)
        shares[shares.argmin()] = _ABSENT
        starts.append(looser._replace(proportions=shares / shares.sum()))
    back = looser.back_stutter and min(2 * looser.back_stutter, _MOST_STUTTER)
    forward = looser.forward_stutter and min(max(2 * looser.forward_stutter, _BACK_STUTTER), _MOST_STUTTER)
    if back or len(fit.proportions) == 1:
        starts.append(looser._replace(back_stutter=back, forward_stutter=forward))
    if fit.forward_stutter > fit.back_stutter:
        starts.append(_off_the_edges(fit._replace(back_stutter=fit.forward_stutter, forward_stutter=fit.back_stutter)))
    return starts


def faint_accounts(fit: Fit, threshold: float) -> list[Fit]:
    """Where stutter is mostly below the threshold, a narrow summit can hide beside a broad one.

    These starts have less variation. One has steeper shares, and the other has forward stutter in place of back.
    """
    if fit.mean_height * _BACK_STUTTER > threshold:
        return []
    tighter = _off_the_edges(fit)._replace(variation=max(fit.variation / _LOOSER, _VARIATIONS[0]))
    starts = []
    if len(fit.proportions) > 1:
        ranks = np.argsort(np.argsort(-fit.proportions, kind="stable"))
        shares = tighter.proportions * _STEEPER**ranks
        starts.append(tighter._replace(proportions=shares / shares.sum(), variation=tighter.variation / _LOOSER))
    if fit.forward_stutter:
        shares = np.maximum(fit.proportions, _SLIGHT)
        forward = max(tighter.back_stutter, tighter.forward_stutter)
        starts.append(
            tighter._replace(proportions=shares / shares.sum(), back_stutter=_ABSENT, forward_stutter=forward)
        )
    return starts


def with_newcomer(fit: Fit, place: int) -> Fit:
    """A start for one more contributor."""
    shares = np.insert(np.maximum(fit.proportions, _NEWCOMER), place, _NEWCOMER)
    return _off_the_edges(fit)._replace(proportions=shares / shares.sum())


def with_last(fit: Fit, place: int) -> Fit:
    """A start in which one contributor is moved to the end, where a relative stands."""
    return _off_the_edges(
        fit._replace(proportions=np.append(np.delete(fit.proportions, place), fit.proportions[place]))
    )


def _off_the_edges(fit: Fit) -> Fit:
    """At 0 there is no slope to follow. Only a stutter that is not modelled is exactly 0, and that stays."""
    shares = np.maximum(fit.proportions, _ABSENT)
    return fit._replace(
        proportions=shares / shares.sum(),
        back_stutter=fit.back_stutter and max(fit.back_stutter, _BACK_STUTTER),
        forward_stutter=fit.forward_stutter and max(fit.forward_stutter, _FORWARD_STUTTER),
    )


def _overall_fit(trace: Trace) -> Fit:
    """From each locus's total height, which is gamma with twice the mean height whoever contributes."""
    positions = trace.positions
    loci = len(trace.ladders)
    replicates = np.array([len(ladder.peaks.replicates) for ladder in trace.ladders])
    thresholds = np.array([ladder.peaks.threshold for ladder in trace.ladders])
    totals = np.bincount(positions.locus, positions.height_sum, loci) / replicates
    log_heights = np.log(np.maximum(totals, thresholds) / 2)
    lengths = np.array([ladder.positions.length[ladder.can_carry].mean() for ladder in trace.ladders])

    centred = lengths - lengths.mean()
    slope = centred @ log_heights / (centred @ centred) if centred.any() else 0.0
    degradation = float(np.clip(np.exp(slope), *_DEGRADATIONS))
    undegraded = log_heights - lengths * math.log(degradation)
    return Fit(
        proportions=np.ones(1),
        mean_height=float(np.exp(undegraded).mean()),
        variation=float(np.clip(math.sqrt(2) * undegraded.std(), *_VARIATIONS)),
        degradation=degradation,
        back_stutter=_BACK_STUTTER * trace.stutter.reach_down,
        forward_stutter=_FORWARD_STUTTER * trace.stutter.reach_up,
    )
