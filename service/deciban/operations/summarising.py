"""Evaluate one case for a person at a terminal."""

from typing import NamedTuple, Unpack

from deciban.analyses.bounds import BOUNDS
from deciban.analyses.registry import wanted_by_report
from deciban.analyses.scenarios import SCENARIOS
from deciban.basics.audience import Audience
from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import Diagnostic
from deciban.case.attachments import Files
from deciban.case.options import Additions
from deciban.inference.analysis import Requests
from deciban.inference.result import Result
from deciban.model import Model
from deciban.operations.answering import add_optional
from deciban.operations.evaluation import result_of
from deciban.operations.submission import Source, open_case
from deciban.reports.render import terminal
from deciban.reports.subject import Subject
from deciban.reports.summary import summary

_FOR_THE_BOX = (BOUNDS, SCENARIOS)  # which could change the conclusion, and so are run unasked


class Summary(NamedTuple):
    text: str
    diagnostics: list[Diagnostic]


@collector_paused()
def summarise(case: Source, *, files: Files | None = None, **additions: Unpack[Additions]) -> Summary:
    """What `evaluate` would give, in a report's words. Raises `CaseError` if the case is refused."""
    submission = open_case(case, files, additions)
    model = submission.model()
    return summary_of(model, result_of(submission, model))


def wanted_by_summary(model: Model) -> Requests:
    wanted = wanted_by_report(model, Audience.COURT)
    return {analysis: options for analysis, options in wanted.items() if analysis in _FOR_THE_BOX}


def summary_of(model: Model, result: Result) -> Summary:
    """Adds to the result the analyses that could change its conclusion."""
    diagnostics = list(result.diagnostics)  # those of `evaluate`, and not of the analyses that follow
    add_optional(model, wanted_by_summary(model), result)
    return Summary(terminal.render(summary(Subject(model, result, Audience.COURT))), diagnostics)
