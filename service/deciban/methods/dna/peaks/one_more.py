"""Whether one more unknown contributor would explain the peaks much better: a likelihood ratio test of their number."""

from collections.abc import Sequence
from typing import NamedTuple

from deciban.basics.arrays import Floats
from deciban.methods.dna.mixture.hypotheses import Hypothesis
from deciban.methods.dna.peaks.climbing import ROUGH, climb
from deciban.methods.dna.peaks.likelihood import Likelihood
from deciban.methods.dna.peaks.mixture import Fitted, Mixture
from deciban.methods.dna.peaks.starts import with_newcomer

_CHEAP_EDGES = 2_000_000  # a test of this size is made even if every hypothesis is smaller
_LEEWAY = 1.5  # the known may be untyped at some loci


class OneMore(NamedTuple):
    log_likelihood: float
    proportions: Floats  # with the known contributors first


def with_one_more(mixture: Mixture, fits: Sequence[Fitted]) -> dict[str, OneMore]:
    """By state, for those that are worth the test, and where it is no larger than the largest hypothesis.

    Among hypotheses with the most contributors, those are the likeliest, and the one that names the most people. A
    true contributor can seem to be excluded if the others are too few, and only the latter shows that.
    """
    most = max(fitted.likelihood.contributors for fitted in fits)
    fullest = [fitted for fitted in fits if fitted.likelihood.contributors == most]
    likeliest = max(fullest, key=lambda fitted: fitted.log_likelihood)
    best_known = min(fullest, key=lambda fitted: fitted.hypothesis.unknowns)
    outcomes = {}
    for fitted in fits:
        if fitted is not likeliest and fitted is not best_known and fitted.likelihood.contributors == most:
            continue
        hypothesis = fitted.hypothesis._replace(unknowns=fitted.hypothesis.unknowns + 1)
        if any(_have_one_cast(hypothesis, stated) for stated in mixture.hypotheses):
            continue
        larger = Likelihood(mixture.trace, mixture.people(hypothesis, mixture.panel), fitted.likelihood.rates)
        if is_affordable(larger, fits):
            start = with_newcomer(fitted.maximum.sketch.fit, place=len(hypothesis.contributors))
            sketch = climb(larger, start, ROUGH).sketch
            outcomes[hypothesis.state] = OneMore(sketch.log_likelihood, sketch.fit.proportions)
    return outcomes


def is_affordable(trial: Likelihood, fits: Sequence[Fitted]) -> bool:
    """Whether a hypothesis that nobody asked for is small, or no larger than those that were."""
    return trial.most_edges <= _LEEWAY * max(_CHEAP_EDGES, *(fitted.likelihood.most_edges for fitted in fits))


def _have_one_cast(first: Hypothesis, second: Hypothesis) -> bool:
    has_same_known = set(first.contributors) == set(second.contributors)
    return has_same_known and first.unknowns == second.unknowns and first.relative == second.relative
