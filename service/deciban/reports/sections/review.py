"""For someone who checks another's model: what was read, the zeros that decide the answer, and what does nothing."""

from collections.abc import Iterator

from deciban.analyses.weights import WEIGHTS, FindingWeight
from deciban.basics.diagnostics import Diagnostic, counted, shown
from deciban.basics.display import rounds_to_one
from deciban.basics.figures import log10_or_null
from deciban.case.choices import StateChoice
from deciban.inference.structure import cell_name, cells_of, has_table
from deciban.inference.zeros import Zero
from deciban.reports.blocks import Blocks, Bullets, Paragraph, Table
from deciban.reports.issue import Issue
from deciban.reports.numbers import chance, ratio
from deciban.reports.sections.zeros import SMALL_RATE, resting_on_a_zero, zeros_rested_on
from deciban.reports.subject import Subject
from deciban.reports.text import inline, joined, quoted
from deciban.reports.wording import claim, label, state_claims

MOST_REPAIRS = 60
MOST_ZEROS = 20

# The diagnostics that say what became of a file on its way to being a model.
READING = {
    "rows-rescaled",
    "weights-rescaled",
    "reordered",
    "renamed",
    "not-read",
    "stale-table",
    "stand-in-prior",
    "saved-findings",
    "replaced-in-file",
    "in-other-model",
}


def reading(subject: Subject) -> Blocks:
    yield Paragraph(" ".join(_what_was_read(subject)))
    repairs = [_repair_row(diagnostic) for diagnostic in subject.result.diagnostics if diagnostic["code"] in READING]
    if not repairs:
        yield Paragraph("Nothing had to be repaired, and nothing that could change a probability was left out.")
        return
    more = len(repairs) - MOST_REPAIRS
    note = f"Another {more:,} stand in the result." if more > 0 else ""
    yield Table(["Where", "What was done"], repairs[:MOST_REPAIRS], "ll", "Repaired, replaced or left out", note)


def _what_was_read(subject: Subject) -> Iterator[str]:
    model = subject.model
    arc_count = sum(len(node.parents) for node in subject.nodes.values())
    yield f"The model has {counted(len(subject.nodes), 'node')} and {counted(arc_count, 'arrow')}."
    tables = [cells_of(model, variable) for variable in model.variables if has_table(variable)]
    if tables:
        figure_count = sum(len(table) for table in tables)
        zero_count = sum(int((table == 0).sum()) for table in tables)
        zeros = f"{zero_count:,} {'is' if zero_count == 1 else 'are'}" if zero_count else "none is"
        yield f"Its tables hold {counted(figure_count, 'figure')}, of which {zeros} exactly zero."
    if files := subject.result.case.files:
        yield f"The review also read {joined(map(quoted, files))}."
    yield "No file was altered. The record at the end gives the hash of each, by which a copy can be checked."


def _repair_row(diagnostic: Diagnostic) -> list[str]:
    file = diagnostic.get("file", "")
    place = [inline(file)]
    if "line" in diagnostic:
        place.append(f"line {diagnostic['line']}")
    message = diagnostic["message"].removeprefix(f"In {shown(file)}: ")
    return [", ".join(part for part in place if part) or "\N{EN DASH}", message]


def zeros(subject: Subject, issue: Issue) -> Blocks:
    if not subject.weighed:
        return
    deciding = zeros_rested_on(subject, issue)
    rate = chance(SMALL_RATE)
    if deciding:
        yield Paragraph(
            "A probability of exactly zero says that a thing can never happen, not even by mistake. The ratio of "
            f"{ratio(issue.stated_log10_lr)} rests on {counted(len(deciding), 'such zero')}: a chance of {rate} in "
            "its place would move the ratio more than tenfold. Ask of each whether it is truly impossible."
        )
        more = len(deciding) - MOST_ZEROS
        yield Table(
            head=["Said to be impossible", "Given", "Ratio with that chance"],
            rows=[_zero_row(subject, zero) for zero in deciding[:MOST_ZEROS]],
            align="llr",
            note=f"Another {more:,} are not listed." if more > 0 else "",
        )
    elif in_findings := list(resting_on_a_zero(subject, issue)):
        yield Paragraph(" ".join(in_findings))
    elif deciding is None:
        yield Paragraph("The zeros of this model could not be tried, as it has numeric nodes or is too large.")
    else:
        yield Paragraph(
            f"No single zero decides the answer: a chance of {rate} in its place would move the ratio less than "
            "tenfold. Tables that hold only 0 and 1 were taken as definitions, and were not tried unless they have a "
            "finding."
        )


def _zero_row(subject: Subject, zero: Zero) -> list[str]:
    cell = cell_name(subject.model, zero.variable, zero.cell)
    event = claim(subject.nodes[cell.node], StateChoice.of(cell.state))
    conditions = "; ".join(state_claims(cell.given, subject.nodes))
    return [event, conditions or "\N{EN DASH}", ratio(log10_or_null(zero.log_lr))]


def idle_parts(subject: Subject) -> Blocks:
    if not subject.issues:
        return
    items = [item for issue in subject.issues for item in _idle_findings(subject, issue)]
    nodes = [quoted(label(node)) for name, node in subject.nodes.items() if name not in subject.relevant_nodes]
    if nodes:
        items.append(
            f"No question and no finding rests on {joined(nodes)}, so no figure there changes a ratio. "
            "A node that its author meant as a constraint does nothing until it is given a finding."
        )
    used = subject.model.scope.parameters.used
    parameters = [quoted(label(parameter)) for name, parameter in subject.parameters.items() if name not in used]
    if parameters:
        items.append(f"Nothing uses {joined(parameters)}, so the value given there changes no answer.")
    if items:
        yield Bullets(items)


def _idle_findings(subject: Subject, issue: Issue) -> Iterator[str]:
    weights = issue.answer.of(WEIGHTS)
    if not weights:
        return
    idle = [quoted(subject.finding_name(weight.finding)) for weight in weights if not weight.relevant]
    slight = [quoted(subject.finding_name(weight.finding)) for weight in weights if _is_slight(weight)]
    if idle:
        yield f"Alone or with the other findings, {joined(idle)} cannot change the ratio{issue.suffix}."
    if slight:
        which = joined(slight) if len(slight) == 1 else f"any one of {joined(slight)}"
        yield f"The ratio{issue.suffix} would be about the same without {which}, given the rest."
    if not idle and not slight:
        yield f"Every finding bears on the ratio{issue.suffix}."


def _is_slight(weight: FindingWeight) -> bool:
    added = weight.log10_lr_given_rest
    return weight.relevant and added is not None and rounds_to_one(float(added))
