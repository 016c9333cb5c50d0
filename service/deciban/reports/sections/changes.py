"""For the box on page one: what was changed, added or left out for this report."""

from collections.abc import Iterator

from deciban.basics.diagnostics import counted
from deciban.case.nodes import Node
from deciban.case.parameters import Parameter
from deciban.case.provenance import ChangedCell, ChangedParameter
from deciban.methods.dna.working import DnaWorking
from deciban.methods.files.nomenclature import is_sex_marker, locus_key
from deciban.reports.changed_figures import differs, row_conditions
from deciban.reports.numbers import given
from deciban.reports.subject import Subject
from deciban.reports.text import MOST_NAMED, inline, joined, quoted
from deciban.reports.wording import label, state_label

MOST_CELLS = 2  # that are named in one table
_ADJUSTED = "Adjusted in the workbench"  # starts the source of a figure that a slider has moved


def what_was_changed(subject: Subject) -> Iterator[str]:
    changes = [*_parameters(subject), *_tables(subject), *_adjusted(subject)]
    if withheld := _withheld_changes(subject):
        changes.append(f"{counted(withheld, 'figure')} that only the report for the court shows")
    if changes:
        yield f"Changed for this report: {joined(changes, most=MOST_NAMED)}."

    uncertain = dict.fromkeys(
        _name(subject, figure)
        for figure in subject.case.changed_figures
        if figure.was_uncertain and subject.may_see(figure)
    )
    if uncertain:
        names = joined(uncertain, most=MOST_NAMED)
        yield f"A figure that is set is taken as exact, so the distribution or counts given for {names} were dropped."


def what_was_left_out(subject: Subject) -> Iterator[str]:
    options = subject.result.case.additions or {}
    if without := options.get("without"):
        findings = "finding" if len(without) == 1 else "findings"
        yield f"Left out for this report: the {findings} {joined(map(quoted, without), most=MOST_NAMED)}."
    for option, role in (("findings", "as found"), ("background", "as given")):
        if added := options.get(option):
            names = joined(map(quoted, dict.fromkeys(added)), most=MOST_NAMED)
            yield f"Added for this report, and taken {role}: {names}."
    for name, working in subject.result.workings.items():
        if isinstance(working, DnaWorking) and (loci := _loci_left_out(working)):
            yield f"Left out of {quoted(subject.finding_name(name))}: {joined(loci)}."


def _loci_left_out(working: DnaWorking) -> list[str]:
    """A marker of sex is never weighed, so it is no news."""
    return [inline(locus.locus) for locus in working.left_out if not is_sex_marker(locus_key(locus.locus))]


def _parameters(subject: Subject) -> Iterator[str]:
    for parameter in subject.parameters.values():
        change = parameter.change
        if change is None or not differs(change):
            continue
        was = "" if change.was is None else f" from {given(change.was)}"
        text = f"{quoted(label(parameter))}{was} to {given(change.value)}"
        if change.outside_range:
            low, high = change.outside_range
            text += f" (outside its range of {given(low)} to {given(high)})"
        yield text


def _tables(subject: Subject) -> Iterator[str]:
    for node in subject.nodes.values():
        cells = [cell for cell in node.changed_cells if differs(cell) and not cell.is_rescaled]
        if not cells or node.id in subject.withheld:
            continue
        if len(cells) <= MOST_CELLS:
            yield from (_cell(subject, node, cell) for cell in cells)
        else:
            yield f"{len(cells):,} chances in the table of {quoted(label(node))}"


def _cell(subject: Subject, node: Node, cell: ChangedCell) -> str:
    """Named in full, so that whoever changed another cell than they meant to can see it."""
    outcome = f"{quoted(label(node))} is {state_label(node, node.states[cell.column])}"
    conditions = row_conditions(subject, node, cell.row)
    condition = f" if {joined(conditions)}" if conditions else ""
    return f"the chance that {outcome}{condition}, from {given(cell.was)} to {given(cell.value)}"


def _adjusted(subject: Subject) -> Iterator[str]:
    visible_nodes = [node for node in subject.nodes.values() if node.id not in subject.withheld]
    items: list[Parameter | Node] = [*subject.parameters.values(), *visible_nodes]
    for item in items:
        if item.source and item.source.startswith(_ADJUSTED):
            account = item.source.partition(", whose source")[0].removeprefix(_ADJUSTED)
            yield f"{quoted(label(item))}, adjusted in the workbench {inline(account)}"


def _withheld_changes(subject: Subject) -> int:
    named = [
        figure
        for figure in subject.case.changed_figures
        if isinstance(figure, ChangedParameter) or not figure.is_rescaled
    ]
    return sum(differs(figure) and not subject.may_see(figure) for figure in named)


def _name(subject: Subject, figure: ChangedParameter | ChangedCell) -> str:
    if isinstance(figure, ChangedParameter):
        return quoted(subject.parameter_name(figure.parameter))
    return f"a row of {quoted(label(subject.nodes[figure.node]))}"
