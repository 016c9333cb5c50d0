"""For the box on page one: the zero that an answer rests on, and what a small rate in its place would give."""

import math
from collections.abc import Iterator

from deciban.basics.diagnostics import counted
from deciban.basics.display import chance, ratio
from deciban.basics.figures import LOG_10
from deciban.basics.records import ABSENT
from deciban.case.choices import StateChoice
from deciban.inference.cautions import stating_the_answer
from deciban.inference.structure import cell_name
from deciban.inference.zeros import Zero, deciding_zeros, is_averaged_away, with_fallible_findings
from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.wording import claim, state_claims

SMALL_RATE = 1e-4  # only an illustration, of the order of a careful laboratory's errors


def zeros_rested_on(subject: Subject, issue: Issue) -> list[Zero] | None:
    """Those where the small rate would move the ratio tenfold, the most first. None if they cannot be tried."""
    model = subject.model
    zeros = deciding_zeros(model, subject.question_of(issue), math.isinf(issue.stated_log10_lr), SMALL_RATE)
    if zeros and issue.answer.integrated is not ABSENT:
        return [zero for zero in zeros if not is_averaged_away(model, zero)]
    return zeros


def resting_on_a_zero(subject: Subject, issue: Issue) -> Iterator[str]:
    model = subject.model
    question = subject.question_of(issue)
    if math.isinf(issue.log10_lr) and (stating := stating_the_answer(model, question)):
        names = joined(quoted(subject.finding_name(evidence.id)) for evidence in stating)
        yield (
            f"The question is settled by taking {names} as found, although that is what it asks about. So this ratio "
            "does not weigh the evidence."
        )
        return
    zeros = zeros_rested_on(subject, issue)
    rate = chance(SMALL_RATE)
    if zeros:
        line = f"The answer rests on a zero: {_impossible(subject, zeros[0])}. If its chance were {rate}"
        others = f" The answer also rests on {counted(len(zeros) - 1, 'other zero')}." if len(zeros) > 1 else ""
        yield f"{line}, {_then(issue, zeros[0].log_lr)}.{others}"
    elif fallible := with_fallible_findings(model, question, SMALL_RATE):
        names = joined(quoted(subject.finding_name(name)) for name in fallible.findings)
        line = f"The answer rests on a zero: no error is allowed for in {names}, by which a possibility is ruled out."
        yield f"{line} If the chance of such an error were {rate}, {_then(issue, fallible.log_lr)}."
    elif math.isinf(issue.log10_lr):
        yield "The answer rests on one or more probabilities of exactly zero, which allow for no error of any kind."


def _impossible(subject: Subject, zero: Zero) -> str:
    cell = cell_name(subject.model, zero.variable, zero.cell)
    if cell.node in subject.withheld:
        return "a table that is for the court takes something to be impossible"
    event = quoted(claim(subject.nodes[cell.node], StateChoice.of(cell.state)))
    conditions = joined(map(quoted, state_claims(cell.given, subject.nodes)))
    return f"{event} is taken to be impossible" + (f" given {conditions}" if conditions else "")


def _then(issue: Issue, log_lr: float) -> str:
    which = "the ratio" if issue.answer.integrated is ABSENT else "the ratio at the stated values"
    return f"{which} would be about {ratio(log_lr / LOG_10)}"
