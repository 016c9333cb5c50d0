"""A finding that is made background is not weighed, however much it tells for one side."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from deciban.basics.diagnostics import CaseError, Diagnostics
from deciban.basics.figures import LOG_10
from deciban.basics.graphs import reachable
from deciban.inference.integrated import differs_materially
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.model.parts import Evidence
from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted

MOST_NAMED = 4


def unweighed_evidence(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the box on page one, if weighing the background findings would give another answer.

    That answer is not given: a side may presuppose its background, as both accounts of a crash presuppose the crash.
    """
    unweighed = _consequences_taken_as_known(subject, issue)
    if not unweighed:
        return
    findings = [replace(one, background=False) if one in unweighed else one for one in subject.model.findings]
    weighing_them = LikelihoodRatio(subject.model.given(findings, Diagnostics()), subject.question_of(issue), "report")
    try:
        log10_lr = float(weighing_them.log_lr(weighing_them.as_stated())[0]) / LOG_10
    except CaseError:  # without them the question has no ratio, so they are part of what it means
        return
    if not math.isnan(log10_lr) and differs_materially(log10_lr, issue.stated_log10_lr):
        names = joined((quoted(subject.finding_name(evidence.id)) for evidence in unweighed), most=MOST_NAMED)
        place = "and belongs to the prior"
        if subject.is_for_court and issue.has_prior:
            place = "and the prior in this report already allows for it"
        yield (
            f"The ratio does not weigh {names}, which the case takes as known under both sides. That bears on the "
            f"question too, {place}."
        )


def _consequences_taken_as_known(subject: Subject, issue: Issue) -> list[Evidence]:
    """The background findings that depend on what is asked about. One on a cause, such as motive, sets the prior."""
    background = [evidence for evidence in subject.model.findings if evidence.background]
    if not background:
        return []
    children = defaultdict(list)
    for node in subject.nodes.values():
        for parent in node.parents:
            children[parent].append(node.id)
    consequences = reachable(issue.question.nodes, children.__getitem__) - issue.question.nodes
    return [evidence for evidence in background if evidence.variable.id in consequences]
