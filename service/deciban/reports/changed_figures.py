"""What stands beside a source whose figure an option has changed. The source vouches only for the old figure."""

import math
from collections.abc import Collection

from deciban.case.nodes import Node
from deciban.case.parameters import Parameter
from deciban.case.provenance import ChangedCell, ChangedFigure
from deciban.reports.numbers import given
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.wording import label, state_label

_MOST_CELLS = 36  # listed for one table


def differs(figure: ChangedFigure) -> bool:
    """An option may give the figure that the case already has, and a rescaled cell may come out as it was."""
    return figure.was is None or not math.isclose(figure.was, figure.value, rel_tol=1e-14)


def parameter_source(parameter: Parameter) -> str:
    source = parameter.source or "Not stated"
    change = parameter.change
    if change is None or not differs(change):
        return source
    if change.was is None:
        return f"Given for this report; the case has no figure. The case's source, which is not for this one: {source}"
    return f"Changed for this report from {given(change.was)}. Source of the old figure: {source}"


def changed_parameters(subject: Subject, names: Collection[str]) -> list[str]:
    """A line for each of these parameters that was changed, and that the audience may see."""
    lines = []
    for name in sorted(names):
        parameter = subject.parameters.get(name)
        if parameter is None or parameter.change is None or not differs(parameter.change):
            continue
        was = parameter.change.was
        new = given(parameter.change.value)
        if was is None:
            account = f"which was given as {new} for this report. No source in the case is for that figure."
        else:
            account = (
                f"which was changed for this report from {given(was)} to {new}. Any source is that of the old figure."
            )
        lines.append(f"It uses {quoted(label(parameter))}, {account}")
    return lines


def changed_cells(subject: Subject, node: Node) -> list[str]:
    """Lines that give the old and the new figure of each changed cell. None if the table is as the case has it."""
    cells = [cell for cell in node.changed_cells if differs(cell)]
    if not cells:
        return []
    lines = ["Changed for this report. Any source is that of the old figures."]
    lines += [_cell_in_words(subject, node, cell) for cell in cells[:_MOST_CELLS]]
    if len(cells) > _MOST_CELLS:
        lines.append(f"Changes not listed here: {len(cells) - _MOST_CELLS:,}. The old figures stand in the case file.")
    return lines


def row_conditions(subject: Subject, node: Node, row: int) -> list[str]:
    """The state of each parent in one row of the node's table."""
    conditions: list[str] = []
    for name in reversed(node.parents):  # the last parent changes fastest
        parent = subject.nodes[name]
        row, position = divmod(row, len(parent.states))
        conditions.insert(0, f"{quoted(label(parent))} is {state_label(parent, parent.states[position])}")
    return conditions


def _cell_in_words(subject: Subject, node: Node, cell: ChangedCell) -> str:
    conditions = row_conditions(subject, node, cell.row)
    opening = f"If {joined(conditions)}, the" if conditions else "The"
    outcome = quoted(state_label(node, node.states[cell.column]))
    reason = ", so that the chances still add up to 1" if cell.is_rescaled else ""
    return f"{opening} chance of {outcome} was {given(cell.was)} and is now {given(cell.value)}{reason}."
