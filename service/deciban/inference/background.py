"""Notice a finding that was made background, and so is not weighed, although it tells for one side."""

from collections.abc import Sequence
from functools import lru_cache, partial

from deciban.basics.diagnostics import CaseError, Diagnostics, listed, shown
from deciban.basics.figures import LOG_10
from deciban.basics.graphs import with_descendants
from deciban.inference.integrated import differs_materially
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.model.model import Model
from deciban.model.parts import Evidence

_MOST_REMEMBERED = 1024  # backgrounds, which the rows of a batch mostly share


def warn_of_unweighed(model: Model) -> None:
    """No figure is given: a side may presuppose its background, as both accounts of a crash presuppose the crash."""
    background = [evidence for evidence in model.findings if evidence.background]
    if not background:
        return
    derived = model.scope.files.derived
    key = ("telling background", id(model.scope))  # two models may share their files
    if key not in derived:
        derived[key] = lru_cache(_MOST_REMEMBERED)(partial(_telling_background, model))
    for position, question in enumerate(model.questions):
        if names := derived[key](position, tuple(background)):
            message = (
                f"The ratio of question {shown(question.id)} does not weigh {listed(names)}, which the case takes as "
                "known under both sides. Weighing that would move the ratio more than twofold. Keep it as background "
                "only if both sides presuppose it, or if it belongs to the prior."
            )
            model.diagnostics.warning("unweighed-evidence", question.pointer, message, findings=list(names))


def _telling_background(model: Model, position: int, background: Sequence[Evidence]) -> list[str]:
    """The ids of the background findings that depend on what a question asks about, if together they tell for a side.

    One on a cause, such as motive, only sets the prior. Weighing the others would multiply the question's ratio by
    their own, whatever else was found.
    """
    question = model.questions[position]
    asked = question.written.nodes
    consequences = with_descendants(asked, model.case.nodes) - asked
    unweighed = [evidence for evidence in background if evidence.variable.id in consequences]
    if not unweighed:
        return []
    others = [evidence for evidence in background if evidence.variable.id not in consequences]
    try:
        ratio = LikelihoodRatio(model.given(others, Diagnostics()), question, "evaluation")
        log10_lr = float(ratio.log_lr(ratio.given([unweighed]))[0]) / LOG_10
    except CaseError:  # without them the question has no ratio, so they are part of what it means
        return []
    return [evidence.id for evidence in unweighed] if differs_materially(log10_lr, 0.0) else []
