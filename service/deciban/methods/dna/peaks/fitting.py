"""The highest of a likelihood's summits, from fixed starts."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from deciban.methods.dna.peaks.climbing import FINE, ROUGH, climb
from deciban.methods.dna.peaks.fit import Fit
from deciban.methods.dna.peaks.likelihood import Likelihood, Sketch
from deciban.methods.dna.peaks.starts import FIRST_STEPS, FURTHER_STEPS, faint_accounts, other_accounts, starting_fits

_MOST_STARTS = 24  # of one set; where the contributors can stand in more orders, the likeliest are taken
_SAME_HEIGHT = 0.1  # in the natural log likelihood, between two rough climbs to one summit
_RIVAL = 1.0  # a summit that is this near the highest after a rough climb might yet overtake it
_SAME_SHARE = 0.03

Progress = Callable[[int, int], None]  # is told the number of each climb as it begins, and how many are planned


class Maximum(NamedTuple):
    sketch: Sketch
    has_converged: bool
    starts: int
    starts_reaching: int  # how many of them came to this height
    rivals: Sequence[Fit]  # this summit and any that are nearly as high

    @property
    def is_lone(self) -> bool:
        """A summit that only one start found suggests that a higher one could have been missed."""
        return self.starts_reaching == 1


class _RoughSummit(NamedTuple):
    fit: Fit
    log_likelihood: float


def planned_climbs(contributors: int, alike: int) -> int:
    """One from each of the first starts, two for other accounts of the best, and one to finish."""
    orders = math.factorial(contributors) // math.factorial(alike)
    return min(orders * len(FIRST_STEPS), _MOST_STARTS) + 3


def maximise(likelihood: Likelihood, progress: Progress) -> Maximum:
    planned = planned_climbs(likelihood.contributors, len(likelihood.alike))
    summits: list[_RoughSummit] = []

    def climb_from(starts: Sequence[Fit]) -> None:
        for start in starts:
            progress(len(summits) + 1, max(planned, len(summits) + 2))
            summits.append(_rough_summit(likelihood, start))

    climb_from(_likeliest_starts(likelihood, FIRST_STEPS))
    if _reaching_highest(summits) == 1 and likelihood.contributors > 1:
        climb_from(_likeliest_starts(likelihood, FURTHER_STEPS))
    best = _rivals(summits)[0]
    climb_from([*other_accounts(best), *faint_accounts(best, likelihood.trace.positions.threshold.max())])
    if _reaching_highest(summits) == 1:
        climb_from(other_accounts(_rivals(summits)[0]))
    progress(len(summits) + 1, len(summits) + 1)
    maximum = maximise_near(likelihood, _rivals(summits))
    return maximum._replace(starts=len(summits), starts_reaching=_reaching_highest(summits))


def maximise_near(likelihood: Likelihood, starts: Sequence[Fit]) -> Maximum:
    """From fits that are each near a summit already."""
    summits = [climb(likelihood, start, FINE) for start in starts]
    sketch, has_converged = max(summits, key=lambda summit: summit.sketch.log_likelihood)
    ordered = _largest_first(sketch.fit, likelihood.alike)
    if not np.array_equal(ordered.proportions, sketch.fit.proportions):  # two nearly equal unknowns changed places
        sketch = likelihood.sketch(ordered, FINE.least_chance)
    rivals = [summit.sketch.fit for summit in summits]
    return Maximum(sketch, has_converged, starts=1, starts_reaching=1, rivals=rivals)


def _likeliest_starts(likelihood: Likelihood, steps: Sequence[float]) -> list[Fit]:
    starts = starting_fits(likelihood.trace, likelihood.contributors, likelihood.alike, steps)
    if len(starts) > _MOST_STARTS:
        starts.sort(key=lambda start: -likelihood.by_locus(start).sum())
    return starts[:_MOST_STARTS]


def _rough_summit(likelihood: Likelihood, start: Fit) -> _RoughSummit:
    sketch = climb(likelihood, start, ROUGH).sketch
    return _RoughSummit(_largest_first(sketch.fit, likelihood.alike), sketch.log_likelihood)


def _reaching_highest(summits: Sequence[_RoughSummit]) -> int:
    highest = max(summit.log_likelihood for summit in summits)
    return sum(summit.log_likelihood >= highest - _SAME_HEIGHT for summit in summits)


def _rivals(summits: Sequence[_RoughSummit]) -> list[Fit]:
    """The highest, and each that is nearly as high and lies elsewhere."""
    highest, *others = sorted(summits, key=lambda summit: -summit.log_likelihood)
    rivals = [highest.fit]
    for fit, log_likelihood in others:
        distance = min(np.abs(fit.proportions - rival.proportions).max() for rival in rivals)
        if log_likelihood > highest.log_likelihood - _RIVAL and distance > _SAME_SHARE:
            rivals.append(fit)
    return rivals


def _largest_first(fit: Fit, alike: list[int]) -> Fit:
    proportions = fit.proportions.copy()
    proportions[alike] = np.sort(proportions[alike])[::-1]
    return fit._replace(proportions=proportions)
