"""A report, and the same answer for a terminal, from one evaluation: a mixture's can take a minute."""

from typing import NamedTuple

from deciban.basics.audience import Audience
from deciban.basics.collector import collector_paused
from deciban.case.attachments import Files
from deciban.case.document import Json
from deciban.operations.evaluation import result_of
from deciban.operations.reporting import report_of
from deciban.operations.submission import Source, open_case
from deciban.operations.summarising import Summary, summary_of, wanted_by_summary
from deciban.reports.options import ReportFormat


class ReportedAnswer(NamedTuple):
    result: Json  # as `evaluate` gives it
    summary: Summary
    report: bytes


@collector_paused()
def reported_answer(case: Source, files: Files, format: ReportFormat, audience: Audience) -> ReportedAnswer:
    """Raises `CaseError` if the case is refused."""
    submission = open_case(case, files, {})
    model = submission.model()
    result = result_of(submission, model)
    # The order matters, since the summary and then the report each add analyses to the result.
    as_json = result.to_json() | {"diagnostics": list(result.diagnostics)}
    summary = summary_of(model, result)
    done = {
        analysis: options
        for analysis, options in wanted_by_summary(model).items()
        if analysis.name in result.questions[0].parts
    }
    return ReportedAnswer(as_json, summary, report_of(submission, model, result, format, audience, done))
