"""Write a report on one case."""

from collections.abc import Iterator
from typing import Unpack

from deciban.analyses.marginals import MARGINALS
from deciban.analyses.registry import wanted_by_report
from deciban.basics.audience import Audience
from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import pointer_to, shown
from deciban.case.attachments import Files
from deciban.case.options import Additions
from deciban.inference.analysis import Requests
from deciban.inference.result import Result
from deciban.model import Model
from deciban.operations import choices
from deciban.operations.answering import add_optional
from deciban.operations.evaluation import result_of
from deciban.operations.submission import Source, Submission, open_case
from deciban.reports.blocks import Report
from deciban.reports.contents import report_on
from deciban.reports.figures.diagram import diagram, nodes_and_arcs
from deciban.reports.options import ReportFormat
from deciban.reports.render import html
from deciban.reports.subject import Subject

MOST_DRAWN = 3000  # nodes and arcs together, in a diagram that stands alone


@collector_paused()
def report(
    case: Source,
    *,
    format: str = choices.FORMAT.default,
    audience: str = choices.AUDIENCE.default,
    files: Files | None = None,
    **additions: Unpack[Additions],
) -> bytes:
    """A report as HTML or PDF, or the network alone as SVG. Raises `CaseError` if the case is refused."""
    choices.FORMAT.check(format)
    choices.AUDIENCE.check(audience)
    submission = open_case(case, files, additions)
    model = submission.model()
    return report_of(submission, model, result_of(submission, model), ReportFormat(format), Audience(audience))


def report_of(
    submission: Submission,
    model: Model,
    result: Result,
    format: ReportFormat,
    audience: Audience,
    done: Requests | None = None,
) -> bytes:
    """Adds to the result the analyses that the audience needs, but for those that are `done` with the same options."""
    done = done or {}
    wanted = {
        analysis: options
        for analysis, options in wanted_by_report(model, audience).items()
        if done.get(analysis) != options
    }
    if format is ReportFormat.SVG:
        wanted = {analysis: options for analysis, options in wanted.items() if analysis is MARGINALS}
    result.refused = add_optional(model, wanted, result)
    subject = Subject(model, result, audience)
    match format:
        case ReportFormat.HTML:
            return html.render(report_on(subject))
        case ReportFormat.PDF:
            return _pdf(report_on(subject), submission)
        case ReportFormat.SVG:
            return _svg(subject)


def warm_up() -> None:
    """Load typst with its fonts, so that the first report is as quick as the rest."""
    report({"schema_version": "1.0", "nodes": [{"id": "a", "table": [[0.5, 0.5]]}]}, format=ReportFormat.PDF.value)


def _svg(subject: Subject) -> bytes:
    size = nodes_and_arcs(subject, subject.nodes)
    if size > MOST_DRAWN:
        message = (
            f"The network has {size:,} nodes and arcs, and a diagram can hold {MOST_DRAWN:,}. Ask for HTML or PDF."
        )
        raise subject.model.diagnostics.refusal("too-large", "/nodes", message)
    return diagram(subject, subject.nodes).svg.encode() + b"\n"


def _pdf(written: Report, submission: Submission) -> bytes:
    from deciban.reports.render import pdf  # typst is slow to load

    try:
        return pdf.render(written)
    except pdf.UnprintableError as error:
        text = str(error)
        codes = " ".join(f"U+{ord(character):04X}" for character in text)
        message = (
            f"The PDF's fonts cannot show {shown(text)} ({codes}). Ask for the report as HTML, or transliterate it."
        )
        pointer = next(_pointers_to(text, submission.flat_document), "")
        raise submission.diagnostics.refusal("unprintable-text", pointer, message) from None


def _pointers_to(text: str, value: object, pointer: str = "") -> Iterator[str]:
    """Each place in a JSON document that holds this text, but for extensions, which no report prints."""
    if isinstance(value, str) and text in value:
        yield pointer
    elif isinstance(value, dict):
        for key, member in value.items():
            if key != "extensions":
                yield from _pointers_to(text, member, pointer + pointer_to(key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _pointers_to(text, item, pointer + pointer_to(index))
