"""How far the answer moves when the numbers behind it are doubted."""

import math
from collections.abc import Iterator

from deciban.analyses.bounds import BOUNDS, Bounds
from deciban.analyses.decision import DECISION
from deciban.analyses.sensitivity import SENSITIVITY
from deciban.analyses.uncertainty import UNCERTAINTY, Uncertainty
from deciban.basics import display
from deciban.basics.figures import probability_of_odds
from deciban.basics.records import ABSENT, Log10
from deciban.inference.averaging import NoAverage, averaged_masses
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.uncertain_numbers import has_uncertain_numbers
from deciban.reports.blocks import Blocks, Paragraph
from deciban.reports.issue import Issue
from deciban.reports.materiality import is_another_answer, odds_differ_materially
from deciban.reports.numbers import given, number, posterior_span, ratio, uncertain_chance
from deciban.reports.sections.sensitivity import if_off_by, leeway, ranges, steepest_cells, widest
from deciban.reports.subject import Subject
from deciban.reports.text import joined

_SMALL_ERROR = 0.1  # in log10: a greater one is given as a factor, and not as a percentage


def robustness(subject: Subject, issue: Issue) -> Blocks:
    if not subject.weighed:
        return
    bounds = issue.answer.of(BOUNDS)
    sensitivity = issue.answer.of(SENSITIVITY)
    uncertainty = issue.answer.of(UNCERTAINTY)
    if bounds is not None and bounds.factor is not ABSENT:
        yield from leeway(subject, bounds)
        yield _bounds(subject, bounds)
        if sensitivity is None or sensitivity.factor is ABSENT:
            yield from widest(subject, bounds)
    elif sensitivity is not None and sensitivity.factor is not ABSENT and bounds is None:
        yield Paragraph("The numbers were moved one at a time, and not all together.")
    elif not any(parameter.range for parameter in subject.parameters.values()):
        yield Paragraph(
            "No range is given for any number in this report, so the ratio has not been tested against one."
        )
    elif bounds is not None:
        yield _bounds(subject, bounds)
    if sensitivity is not None:
        yield from ranges(subject, issue, sensitivity)
    if uncertainty is not None and _drew_a_visible_number(subject, uncertainty):
        yield _uncertainty(issue, uncertainty)
    if sensitivity is not None:
        yield from steepest_cells(subject, sensitivity)
    if issue.answer.numerical_error is not ABSENT:
        yield _numerical_error(issue, issue.answer.numerical_error)


def found_by_sampling(subject: Subject, issue: Issue) -> Iterator[str]:
    """The line for the box on page one."""
    answer = issue.answer
    if answer.sampled is ABSENT or answer.numerical_error is ABSENT or math.isinf(issue.log10_lr):
        return
    log10_error = answer.numerical_error + (0.0 if answer.integrated is ABSENT else answer.integrated.error)
    yield f"The ratio was found by random sampling, {_accuracy(log10_error)}."


def over_the_ranges(subject: Subject, issue: Issue) -> Iterator[str]:
    """The line for the box on page one."""
    bounds = issue.answer.of(BOUNDS)
    if bounds is None:
        return
    low, high = bounds.log10_lr
    # The ends start from the stated values, so it is their distance from those that the answer is open to.
    shift = issue.log10_lr - issue.stated_log10_lr if math.isfinite(issue.stated_log10_lr) else 0.0
    shifted = [None if end is None else float(end) + shift for end in (low, high)]
    if not any(is_another_answer(issue, end) for end in shifted) or low == high:
        return
    extent = "runs" if bounds.exact else "runs at least"
    opening = "Over the ranges of the case\u2019s numbers"
    if bounds.factor is not ABSENT:
        opening = if_off_by(subject, bounds.factor)
    line = f"{opening}, the ratio {extent} from {ratio(low)} to {ratio(high)}"
    if ratio(issue.log10_lr) != ratio(issue.stated_log10_lr):
        line += f", starting from the {ratio(issue.stated_log10_lr)} of the stated values"
    if _spans_one(low, high):
        line += ", so they leave it open which side the findings support"
    elif _spans_one(*shifted):
        line += ". A like change to the reported ratio would make it favour the other side"
    if bounds.held:
        line += ". Some numbers could not be moved in that way, so the ratio may be less certain still"
    yield f"{line}."


def uncertain_prior(subject: Subject, issue: Issue) -> Iterator[str]:
    """The line for a court's box, where uncertain numbers leave the ratio alone and move the posterior."""
    if not subject.is_for_court or issue.answer.integrated is not ABSENT or not has_uncertain_numbers(subject.model):
        return
    question = LikelihoodRatio(subject.model, subject.question_of(issue), "report")
    masses = averaged_masses(question)
    if isinstance(masses, NoAverage):
        return
    stated = issue.answer.posterior
    averaged = probability_of_odds(question.log_odds(masses.after)[0])
    if odds_differ_materially(stated, averaged):
        decision = "The decision follows that figure. " if subject.result.of(DECISION) else ""
        yield (
            f"The case says that its prior is itself uncertain. Allowing for that, the posterior is "
            f"{uncertain_chance(averaged)}. {decision}The rest of this report takes the prior as stated, which gives "
            f"{uncertain_chance(stated)}."
        )


def _spans_one(low: Log10 | None, high: Log10 | None) -> bool:
    return low is not None and high is not None and float(low) < 0 < float(high)


def _bounds(subject: Subject, bounds: Bounds) -> Paragraph:
    low, high = bounds.log10_lr
    if ratio(low) == ratio(high):
        figure = ratio(low).replace("infinite", "infinity")
        text = f"Wherever the numbers are set within their ranges, the likelihood ratio stays at {figure}."
    else:
        text = (
            f"With every range set in favour of the alternative, the likelihood ratio is {ratio(low)}. "
            f"With every range set in favour of the proposition, it is {ratio(high)}."
        )
    if _spans_one(low, high):
        text += " So the ranges leave it open which side the findings support."
    if subject.shows_stated_posteriors and bounds.posterior:
        posteriors = posterior_span(bounds.posterior, bounds.log10_lr)
        text += f" Over the ranges, the posterior probability of the proposition is {posteriors}."
    if not bounds.exact:
        text += " These limits were found by a search, and the true ones may be wider."
    return Paragraph(text)


def _drew_a_visible_number(subject: Subject, uncertainty: Uncertainty) -> bool:
    drew_a_parameter = any(name in subject.parameters for name in uncertainty.parameters)
    drew_a_row = any(name not in subject.withheld for name in uncertainty.nodes)
    return drew_a_parameter or drew_a_row


def _uncertainty(issue: Issue, uncertainty: Uncertainty) -> Paragraph:
    if issue.answer.integrated is ABSENT and len({*map(ratio, uncertainty.log10_lr_quantiles.values())}) == 1:
        return Paragraph("The numbers that are stated to be uncertain do not move the ratio.")
    quantiles = joined(
        f"{given(100 * float(level))}% gave a ratio of at most {ratio(log10_lr)}"
        for level, log10_lr in uncertainty.log10_lr_quantiles.items()
    )
    text = (
        f"The uncertain numbers were drawn at random {uncertainty.draws:,} times (seed {uncertainty.seed}). Of the "
        f"draws, {quantiles}."
    )
    if issue.answer.integrated is not ABSENT:
        text += (
            " The conclusion averages that uncertainty into the probability of the findings under each side, which "
            f"gives a likelihood ratio of {ratio(issue.log10_lr)}, {_accuracy(issue.answer.integrated.error)}."
        )
    return Paragraph(text)


def _numerical_error(issue: Issue, log10_error: float) -> Paragraph:
    if issue.answer.sampled is not ABSENT:
        return Paragraph(
            f"The ratio was found by random sampling (seed {issue.answer.sampled.seed}), {_accuracy(log10_error)}."
        )
    return Paragraph(f"The ratio was found by numerical integration, {_accuracy(log10_error)}.")


def _accuracy(log10_error: float) -> str:
    if log10_error > _SMALL_ERROR:
        return f"and may be off by a factor of {display.power_of_ten(log10_error)}"
    if _percent(log10_error) < 0.1:
        return "whose error is estimated at less than 0.1% of it"
    return f"whose error is estimated at about {number(_percent(log10_error))}% of it"


def _percent(log10_error: float) -> float:
    """An error in a ratio's logarithm, as a percentage of the ratio."""
    return 100 * (10**log10_error - 1)
