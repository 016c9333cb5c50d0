"""Notice a numeric finding that neither side expects, as when it was typed in other units.

Far out in two tails, a ratio can be vast only because one side fits less badly than the other.
"""

import math
from dataclasses import replace

from deciban.basics.diagnostics import CaseError, Diagnostics, listed, shown
from deciban.basics.records import ABSENT
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.result import Answer
from deciban.language.intervals import Interval
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, PROPOSITION, IntervalEvidence, Question

VAST_LOG10_LR = 9  # each value costs two integrals, so they are tried only under a ratio beyond this
MOST_VALUES = 12
LOG_LEAST_TAIL = math.log(1e-9)  # about six standard deviations of a normal


def warn_of_outliers(model: Model, question: Question, answer: Answer) -> None:
    if abs(float(answer.log10_lr)) <= VAST_LOG10_LR or answer.sampled is not ABSENT:
        return
    values = [
        evidence
        for evidence in model.findings
        if isinstance(evidence, IntervalEvidence) and not evidence.background and _is_one_value(evidence)
    ]
    if len(values) > MOST_VALUES:
        return
    names = [evidence.id for evidence in values if _is_outlying(model, question, evidence)]
    if names:
        message = (
            f"Under each side of question {shown(question.id)}, the chance of a value as extreme as that of "
            f"{listed(names)} is below one in a billion. So the ratio only says which side fits less badly. Check the "
            "value and its units, and whether the model suits it."
        )
        model.diagnostics.warning("outlying-value", question.pointer, message, findings=names)


def _is_one_value(evidence: IntervalEvidence) -> bool:
    return evidence.interval.low == evidence.interval.high


def _is_outlying(model: Model, question: Question, evidence: IntervalEvidence) -> bool:
    """Whether it lies far out in a tail under each side, given the background alone."""
    value = evidence.interval.low
    at_most = replace(evidence, interval=Interval(high=value, holds_high=True))
    at_least = replace(evidence, interval=Interval(low=value, holds_low=True))
    try:
        ratio = LikelihoodRatio(model.given(model.findings, Diagnostics()), question, "evaluation")
        after, before = ratio.given([[at_most], [at_least]])
    except CaseError:  # a tail can cost more than the answer, which stands
        return False
    sides = [PROPOSITION, ALTERNATIVE]
    log_tails = after[0][:, sides] - before[0][:, sides]  # by tail and side
    return bool((log_tails.min(axis=0) < LOG_LEAST_TAIL).all())
