"""Ways in which a ratio can mislead although the peaks fit."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from deciban.basics.diagnostics import shown
from deciban.basics.display import number, percentage, power_of_ten
from deciban.methods.dna.mixture.hypotheses import Hypothesis, Relative
from deciban.methods.dna.peaks.climbing import ROUGH, climb
from deciban.methods.dna.peaks.likelihood import Likelihood
from deciban.methods.dna.peaks.mixture import Fitted, Mixture
from deciban.methods.dna.peaks.one_more import OneMore, is_affordable
from deciban.methods.dna.peaks.peak_check import Checked
from deciban.methods.dna.peaks.starts import with_last
from deciban.methods.dna.sharing import RELATIVES

_TENFOLD = math.log(10)
_UNSEEN = 0.05  # of the threshold: a contributor whose mean height is below this has left no trace
_LOW_DROP_IN = 0.001
_SIBLING = "sibling"


def warn_of_misleading(mixture: Mixture, checks: Sequence[Checked], one_more: Mapping[str, OneMore]) -> None:
    """`checks` are of the hypotheses that can give the peaks."""
    likeliest, *rivals = sorted(checks, key=lambda checked: -checked.fitted.log_likelihood)
    best = likeliest.fitted
    fits = [checked.fitted for checked in checks]
    _warn_of_unseen(mixture, best)
    for fitted in fits:
        if fitted.log_likelihood > best.log_likelihood - _TENFOLD:
            _warn_of_faint(mixture, fitted)
        _warn_of_sibling(mixture, fitted, fits, one_more.get(fitted.hypothesis.state))
    is_favoured = rivals and best.log_likelihood > rivals[0].fitted.log_likelihood + _TENFOLD
    if is_favoured and "drop_in" not in mixture.panel.finding.inputs:
        _warn_of_default_drop_in(mixture, likeliest, rivals[0])


def _is_agreed(mixture: Mixture, name: str) -> bool:
    return all(name in hypothesis.contributors for hypothesis in mixture.hypotheses)


def _disputed(mixture: Mixture, fitted: Fitted) -> Iterator[tuple[int, str]]:
    """The place and the name of each typed contributor whom some other hypothesis leaves out."""
    for place, name in enumerate(fitted.hypothesis.contributors):
        if not _is_agreed(mixture, name) and place not in fitted.likelihood.alike:
            yield place, name


def _over_threshold(fitted: Fitted, place: int) -> float:
    """The mean height of one of a contributor's alleles, over the threshold, at the middle locus."""
    fit = fitted.maximum.sketch.fit
    by_locus = [
        fit.degradation ** ladder.positions.length[ladder.can_carry].mean() / ladder.peaks.threshold
        for ladder in fitted.likelihood.trace.ladders
    ]
    return float(fit.proportions[place] * fit.mean_height * np.median(by_locus))


def _is_unseen(fitted: Fitted, place: int) -> bool:
    fit = fitted.maximum.sketch.fit
    return bool(fit.proportions[place] * fit.mean_height < _UNSEEN * fitted.likelihood.trace.positions.threshold.min())


def _warn_of_unseen(mixture: Mixture, likeliest: Fitted) -> None:
    """Someone who is in the trace by every hypothesis is tested by none, and their sample may be another's."""
    for place, name in enumerate(likeliest.hypothesis.contributors):
        if _is_agreed(mixture, name) and _is_unseen(likeliest, place):
            problem = f"Every hypothesis has {shown(name)} contribute, but the peaks show none of their DNA."
            message = f"{problem} Check the sample."
            mixture.panel.finding.warning("contributor-not-seen", ("inputs", "references"), message)


def _warn_of_faint(mixture: Mixture, fitted: Fitted) -> None:
    """A hypothesis with a contributor to spare fits anyone at all, by giving them no DNA."""
    path = ("hypotheses", fitted.hypothesis.state)
    for place, name in _disputed(mixture, fitted):
        if _is_unseen(fitted, place):
            problem = f"The peaks show none of the DNA of {shown(name)}, and are explained without it."
            meaning = "The ratio only says that an amount too small to see cannot be ruled out."
            advice = "There may be fewer contributors than were stated."
            mixture.panel.finding.warning("faint-contributor", path, f"{problem} {meaning} {advice}")
        elif _over_threshold(fitted, place) < 1:
            share = percentage(float(f"{fitted.maximum.sketch.fit.proportions[place]:.2g}"))
            problem = f"If {shown(name)} contributed, their DNA ({share} of the trace) is so faint that most of their"
            meaning = "alleles would not reach the threshold. The ratio rests on a few low peaks."
            mixture.panel.finding.warning("faint-contributor", path, f"{problem} {meaning}")


def _warn_of_sibling(mixture: Mixture, fitted: Fitted, fits: Sequence[Fitted], larger: OneMore | None) -> None:
    """A true contributor's close relative can score highly against a stranger. A sibling stands for all of them.

    A true contributor whose profile has a slip in it looks like their own sibling too.
    """
    if fitted.hypothesis.relative:
        return
    stated = [hypothesis.relative for hypothesis in mixture.hypotheses if hypothesis.relative]
    highest = max(rival.log_likelihood for rival in fits)
    least_gain = _TENFOLD if fitted.log_likelihood == highest else 3 * _TENFOLD
    for place, name in _disputed(mixture, fitted):
        sibling = Relative(name, _SIBLING, RELATIVES[_SIBLING].sharing)
        if sibling in stated:
            continue
        people = mixture.people(_in_place_of(fitted.hypothesis, sibling), mixture.panel)
        likelihood = Likelihood(mixture.trace, people, fitted.likelihood.rates)
        if not is_affordable(likelihood, fits):
            continue
        sketch = climb(likelihood, with_last(fitted.maximum.sketch.fit, place), ROUGH).sketch
        gain = sketch.log_likelihood - highest
        is_stranger_better = larger is not None and larger.log_likelihood > sketch.log_likelihood
        if gain > least_gain and not is_stranger_better:
            problem = f"With a brother or sister in place of {shown(name)}, the peaks are about {_factor(gain)} times"
            meaning = "as probable as under any hypothesis. The DNA may be a close relative's, or a profile mistyped."
            path = ("hypotheses", fitted.hypothesis.state)
            mixture.panel.finding.warning("relative-fits-better", path, f"{problem} {meaning}")


def _in_place_of(hypothesis: Hypothesis, relative: Relative) -> Hypothesis:
    return hypothesis._replace(
        contributors=[name for name in hypothesis.contributors if name != relative.of],
        non_contributors=[*hypothesis.non_contributors, relative.of],
        unknowns=hypothesis.unknowns + 1,
        relative=relative,
    )


def _warn_of_default_drop_in(mixture: Mixture, likeliest: Checked, rival: Checked) -> None:
    """The default is generous, and so forgives a person the peaks that they cannot have given."""
    if likeliest.drop_ins < 0.5:
        return
    rates = likeliest.fitted.likelihood.rates
    own_loss, rivals_loss = (
        fitted.log_likelihood - mixture.refitted(fitted, rates._replace(drop_in=_LOW_DROP_IN)).log_likelihood
        for fitted in (likeliest.fitted, rival.fitted)
    )
    if own_loss - rivals_loss > _TENFOLD:
        state = shown(likeliest.fitted.hypothesis.state)
        problem = f"{state} takes some peaks for strays, at a default chance of {number(rates.drop_in)}."
        effect = f"At {_LOW_DROP_IN}, the ratio in its favour would be about {_factor(own_loss - rivals_loss)} times"
        advice = "smaller. State the laboratory's own drop_in."
        mixture.panel.finding.warning("rests-on-default", ("inputs",), f"{problem} {effect} {advice}")


def _factor(natural_log: float) -> str:
    return power_of_ten(natural_log / _TENFOLD, figures=1)
