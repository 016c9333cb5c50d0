"""What to say beside the answers. This runs for every row of a batch, so only a rare answer is looked into."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from deciban.basics.diagnostics import listed, shown
from deciban.basics.records import ABSENT
from deciban.case.questions import Level
from deciban.inference.background import warn_of_unweighed
from deciban.inference.masses import NEUTRAL
from deciban.inference.outliers import warn_of_outliers
from deciban.inference.result import Answer
from deciban.inference.verbal import check_scale, in_words
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, PROPOSITION, Evidence, IntervalEvidence, Question


def qualify(model: Model, answers: Sequence[Answer]) -> None:
    """Put the answers in words if the case has a scale, and warn of any that could mislead."""
    scale = model.case.scale
    if scale:
        check_scale(scale, model.diagnostics)
        for answer in answers:
            answer.verbal = in_words(scale, float(answer.reported.log10_lr), answer.numerical_error or 0.0)
    for index, answer in enumerate(answers):
        if answer.is_certain:
            _warn_of_certainty(model, model.questions[index], answer)
        elif answer.numerical_error is not ABSENT:
            warn_of_outliers(model, model.questions[index], answer)
    warn_of_unweighed(model)
    if len(answers) > 1:
        _warn_of_levels(model, answers)


def stating_the_answer(model: Model, question: Question) -> list[Evidence]:
    """The plain observations of a node that the question asks about, which leave one side no state to be in."""
    plain = [one for one in model.findings if not one.background and one.written is None and one.working is None]
    return [one for one in plain if one.variable.id in question.written.nodes and _leaves_no_state(one, question)]


def _leaves_no_state(evidence: Evidence, question: Question) -> bool:
    if isinstance(evidence, IntervalEvidence):
        return len(question.written.nodes) == 1 and evidence.interval.low == evidence.interval.high
    possible = [log > -math.inf for log in evidence.log_likelihood]
    if evidence.variable is question.variable:
        return not {PROPOSITION, ALTERNATIVE} <= set(compress(question.sides, possible))
    index = evidence.variable.index
    return any(index in side and not any(compress(side[index], possible)) for side in question.allowed)


def _warn_of_certainty(model: Model, question: Question, answer: Answer) -> None:
    side = "alternative" if answer.reported.log10_lr == "Infinity" else "proposition"
    if names := [evidence.id for evidence in stating_the_answer(model, question)]:
        message = (
            f"Question {shown(question.id)} is settled by a finding on its own node, {listed(names)}, which rules out "
            f"the {side} whatever else was found. Leave that out, and give as findings only what was observed."
        )
        model.diagnostics.warning("hard-zero", question.pointer, message, findings=names)
        return
    model.diagnostics.warning(
        "hard-zero",
        question.pointer,
        f"A probability of exactly zero rules out the {side} of question {shown(question.id)}, so no other "
        "evidence could change the answer. If an error is at all possible, give it a small probability. "
        "Validation looks for the zeros.",
    )


class _Leaning(NamedTuple):
    """A question at a stated level, on which the findings favour one side."""

    question: Question
    level: Level
    log10_lr: float

    def described(self) -> str:
        return f"{self.level.value} level (question {shown(self.question.id)}, log10 LR {self.log10_lr:.3g})"


def _warn_of_levels(model: Model, answers: Sequence[Answer]) -> None:
    """Propositions at different levels are taken to be one party's."""
    leanings = []
    for question, answer in zip(model.questions, answers, strict=True):
        level = question.written.level
        log10_lr = float(answer.reported.log10_lr)
        if level and abs(log10_lr) > NEUTRAL:
            leanings.append(_Leaning(question, level, log10_lr))
    for higher in leanings:
        for lower in leanings:
            are_opposed = (lower.log10_lr > 0) != (higher.log10_lr > 0)
            if are_opposed and lower.level.rank < higher.level.rank:
                model.diagnostics.warning(
                    "levels-disagree",
                    higher.question.pointer,
                    f"The findings point one way at {lower.described()} and the other at {higher.described()}. "
                    "A ratio holds at its own level only: report both.",
                )
                break
