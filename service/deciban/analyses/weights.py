"""What each finding adds: alone, given the others, and in order.

A finding's weight of evidence is the logarithm of its likelihood ratio, given whatever was weighed before it.
Weights taken in this way add up to the weight of the whole, in any order (Good 1950).
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from deciban.basics.arrays import Floats
from deciban.basics.audience import Audience
from deciban.basics.diagnostics import listed, shown
from deciban.basics.figures import LOG_10, log10_or_null, probability_of_odds
from deciban.basics.records import ABSENT, Absent, Log10, Probability, Record
from deciban.inference.analysis import QuestionAnalysis
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.masses import NEUTRAL, Masses, change
from deciban.inference.slopes import masses_without_each, summed_by_variable
from deciban.inference.structure import independent_parts, relevant_variables
from deciban.model.model import Model
from deciban.model.parts import NEITHER, Evidence, Outcome, Question

FEW = 30  # findings, for which rows of their own cost less than looking for independence
MISLEADING = math.log(2)  # how far the product of the separate ratios may be from the true one


class WeightsOptions(Record):
    order: Sequence[str] = ()  # the findings to add first; the rest follow as written


class GroupWeight(Record):
    """Of the findings that share a `group`, such as one party's, taken together."""

    id: str
    log10_lr_alone: Log10 | None
    log10_lr_given_rest: Log10 | None
    log10_lr_without: Log10 | None


class FindingWeight(Record):
    """A figure is None where it is undefined, or needs a prior that the case does not give."""

    finding: str
    log10_lr_alone: Log10 | None
    log10_lr_given_rest: Log10 | None
    log10_lr_cumulative: Log10 | None  # of this finding and those before it
    log10_lr_without: Log10 | None  # of all the others
    posterior: Probability | None  # after this finding and those before it
    relevant: bool
    group: GroupWeight | Absent = ABSENT


def weights(model: Model, question: Question, options: WeightsOptions) -> list[FindingWeight]:
    """One for each finding that is not background, in the order of weighing."""
    ratio = LikelihoodRatio(model, question, "weights")
    findings = _in_order(model, ratio.foreground, options.order)
    count = len(findings)
    if not count:
        return []

    # Three log ratios for each finding, and the log odds once it has been added.
    masses = _masses(ratio, findings)
    alone, cumulative, without = ratio.log_lr(masses).reshape(3, count)
    log_odds = ratio.log_odds(masses.after[:, count : 2 * count])
    total = cumulative[-1]
    with np.errstate(invalid="ignore"):
        given_rest = total - without

    # A finding is relevant if it moves the ratio when it is weighed first, in its turn, or last.
    in_turn = change(np.append(0.0, cumulative[:-1]), cumulative)
    last = change(without, total)
    is_relevant = (np.abs(np.array([alone, in_turn, last])) > NEUTRAL).any(axis=0).tolist()

    groups = _group_weights(ratio, findings, total)
    _warn_of_dependence(ratio, findings, alone, given_rest, total)
    _note_irrelevant(ratio, findings, is_relevant)
    return [
        FindingWeight(
            finding=evidence.id,
            log10_lr_alone=log10_or_null(alone[index]),
            log10_lr_given_rest=log10_or_null(given_rest[index]),
            log10_lr_cumulative=log10_or_null(cumulative[index]),
            log10_lr_without=log10_or_null(without[index]),
            posterior=probability_of_odds(log_odds[index]),
            relevant=is_relevant[index],
            group=groups.get(evidence.id, ABSENT),
        )
        for index, evidence in enumerate(findings)
    ]


def _group_weights(ratio: LikelihoodRatio, findings: list[Evidence], total: float) -> dict[str, GroupWeight]:
    """By the id of each finding that has a group. A group's findings may be dependent, so each is propagated whole."""
    group_of = {finding.id: finding.group for finding in ratio.model.case.findings if finding.group is not None}
    names = list(dict.fromkeys(group_of[evidence.id] for evidence in findings if evidence.id in group_of))
    if not names:
        return {}
    ratio.check_work(2 * len(names), "Put the findings in fewer groups.")
    inside = ([evidence for evidence in findings if group_of.get(evidence.id) == name] for name in names)
    outside = ([evidence for evidence in findings if group_of.get(evidence.id) != name] for name in names)
    alone, without = ratio.log_lr(ratio.given(chain(inside, outside))).reshape(2, len(names))
    with np.errstate(invalid="ignore"):
        given_rest = total - without
    by_name = {
        name: GroupWeight(
            id=name,
            log10_lr_alone=log10_or_null(alone[index]),
            log10_lr_given_rest=log10_or_null(given_rest[index]),
            log10_lr_without=log10_or_null(without[index]),
        )
        for index, name in enumerate(names)
    }
    return {finding: by_name[name] for finding, name in group_of.items() if name in by_name}


def _in_order(model: Model, findings: list[Evidence], order: Sequence[str]) -> list[Evidence]:
    rest = {evidence.id: evidence for evidence in findings}
    for index, name in enumerate(order):
        if name not in rest:
            problem = f"There is no finding {shown(name)} to weigh."
            model.diagnostics.unknown("unknown-finding", f"/analyses/weights/order/{index}", problem, name, rest)
    model.diagnostics.raise_errors()
    first = [rest.pop(name) for name in order]
    return first + list(rest.values())


def _masses(ratio: LikelihoodRatio, findings: list[Evidence]) -> Masses:
    """A row for each finding alone, then for each with those before it, then for all but each.

    Only findings that depend on one another need propagations of their own. Each of the others multiplies
    an outcome's probability by the same factor, whichever findings it joins.
    """
    is_dependent = _may_be_dependent(ratio, findings)
    dependent = list(compress(findings, is_dependent))
    independent = list(compress(findings, ~is_dependent))

    # The dependent findings: each alone, the first 0, 1, 2... of them, and all but each.
    count = len(dependent)
    is_in_passes = count > FEW and _are_leaves(ratio, dependent)
    ratio.check_work(count if is_in_passes else 3 * count, "Combine some findings into one, or make them background.")
    beginnings = (dependent[:length] for length in range(count + 1))
    if is_in_passes:
        of_beginnings, before = ratio.given(beginnings)
        of_singles = before + _for_every_outcome(_log_probabilities(ratio, dependent))
        of_all_but_one = _for_every_outcome(masses_without_each(ratio, dependent))
    else:
        singles = ([evidence] for evidence in dependent)
        all_but_one = (dependent[:index] + dependent[index + 1 :] for index in range(count))
        after, before = ratio.given(chain(singles, beginnings, all_but_one))
        of_singles, of_beginnings, of_all_but_one = np.split(after, [count, 2 * count + 1], axis=1)

    # The independent findings' log factors, by trial, finding and outcome. Those of the others stay zero.
    factors = np.zeros((ratio.trial_count, len(findings), before.shape[2]))
    if independent:
        factors[:, ~is_dependent] = _for_every_outcome(_log_probabilities(ratio, independent))
    factors_so_far = factors.cumsum(axis=1)
    last_to_second = factors[:, :0:-1]
    later_factors = last_to_second.cumsum(axis=1)[:, ::-1]  # for each finding but the last: the sum of those after it

    # Put the two kinds together. A running count of the dependent findings says which beginning each row needs.
    alone = before + factors
    alone[:, is_dependent] = of_singles

    cumulative = of_beginnings[:, is_dependent.cumsum()] + factors_so_far

    # The earlier and the later factors are added. None is taken from the total, since it may be infinite.
    without = of_beginnings[:, -1:].repeat(len(findings), axis=1)
    without[:, is_dependent] = of_all_but_one
    without[:, 1:] += factors_so_far[:, :-1]
    without[:, :-1] += later_factors
    return Masses(np.concatenate([alone, cumulative, without], axis=1), before)


def _may_be_dependent(ratio: LikelihoodRatio, findings: list[Evidence]) -> NDArray[np.bool_]:
    """For each finding, whether it may depend on another, given the outcome of the question."""
    if len(findings) <= FEW or not ratio.model.traits.has_every_table or NEITHER in ratio.question.sides:
        return np.ones(len(findings), bool)
    parts = independent_parts(ratio.model, ratio.question)
    leaders = [parts.leader(evidence) for evidence in findings]
    findings_in_part = Counter(leaders)
    return np.array([findings_in_part[leader] > 1 for leader in leaders])


def _are_leaves(ratio: LikelihoodRatio, findings: list[Evidence]) -> bool:
    """Whether no table that counts depends on their nodes. Otherwise a pass that frees them all may be far wider."""
    model = ratio.model
    if not model.traits.gives_slopes:
        return False
    relevant = relevant_variables(model, ratio.question, model.findings)
    parents = {parent for index in relevant for parent in model.variables[index].parents}
    return all(evidence.variable.index not in parents for evidence in findings)


def _log_probabilities(ratio: LikelihoodRatio, findings: list[Evidence]) -> Floats:
    """log P(finding | outcome, background) by trial, finding and outcome, from one pass."""
    variables = [evidence.variable for evidence in findings]
    propagation = ratio.model.propagate(ratio.conditioned(ratio.background), beliefs=variables)

    # Sum belief times likelihood over the states of each finding's variable.
    terms = propagation.log_beliefs + np.concatenate([evidence.log_likelihood for evidence in findings])
    log_outcome = np.where(propagation.log_evidence > -np.inf, propagation.log_evidence, 0.0)
    return summed_by_variable(ratio, terms - log_outcome[:, None], variables)


def _for_every_outcome(logs: Floats) -> Floats:
    """The last axis gains the outcomes that the question does not have, which are impossible."""
    return np.pad(logs, [(0, 0), (0, 0), (0, len(Outcome) - logs.shape[2])], constant_values=-np.inf)


def _warn_of_dependence(
    ratio: LikelihoodRatio, findings: list[Evidence], alone: Floats, given_rest: Floats, total: float
) -> None:
    """If multiplying the separate ratios would mislead, name the findings whose weight the others shift."""
    log_product = sum(alone.tolist())
    is_misleading = abs(log_product - float(total)) > MISLEADING + NEUTRAL  # false where either is undefined
    if not is_misleading:
        return
    names = [evidence.id for evidence in findings]
    is_shifted = np.abs(change(alone, given_rest)) > NEUTRAL
    if is_shifted.any():
        names = list(compress(names, is_shifted))
    ratio.model.diagnostics.warning(
        "dependent-findings",
        ratio.question.pointer,
        f"In question {shown(ratio.question.id)}, the findings {listed(names)} are not independent. Multiplying the "
        f"separate ratios gives log10 LR {log_product / LOG_10:.3g}, where the true figure is {total / LOG_10:.3g}. "
        "Report the ratio of the findings together.",
        findings=names,
    )


def _note_irrelevant(ratio: LikelihoodRatio, findings: list[Evidence], is_relevant: list[bool]) -> None:
    question = ratio.question
    names = [evidence.id for evidence, matters in zip(findings, is_relevant, strict=True) if not matters]
    if names:
        message = f"Alone or with the others, {listed(names)} cannot change the ratio of question {shown(question.id)}."
        ratio.model.diagnostics.note("irrelevant-findings", question.pointer, message, findings=names)


def _for_report(model: Model, audience: Audience) -> WeightsOptions | None:
    weighed = [evidence for evidence in model.findings if not evidence.background]
    return WeightsOptions() if model.questions and len(weighed) > 1 else None


WEIGHTS = QuestionAnalysis(
    name="weights",
    title="The weight of each finding",
    options=WeightsOptions,
    part=list[FindingWeight],
    run=weights,
    for_report=_for_report,
)
