"""The effect on the answer of one number at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from deciban.analyses.bounds import Bounds
from deciban.analyses.sensitivity import CellOfTable, Crossing, Sensitivity, SteepCell
from deciban.basics.records import ABSENT, Log10
from deciban.case.cell_names import UnfitError, cell_in_words, located, parent_states
from deciban.case.choices import StateChoice
from deciban.reports.blocks import Blocks, Figure, Paragraph, Table
from deciban.reports.figures import charts
from deciban.reports.issue import Issue
from deciban.reports.numbers import chance, given, number, posterior_span, ratio, span
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.wording import claim, label, state_claims

MOST_BARS = 15
MOST_CELLS = 5


class _Swing(NamedTuple):
    """A parameter run over its range. Each of the three pairs is at the low end and at the high end."""

    name: str  # in words
    values: Sequence[float]
    log10_lrs: Sequence[Log10 | None]
    posteriors: Sequence[float | None]
    crossings: Sequence[Crossing]


def ranges(subject: Subject, issue: Issue, sensitivity: Sensitivity) -> Blocks:
    swings = _swings(subject, sensitivity)
    if not swings:
        return
    if sensitivity.factor is not ABSENT:
        swings = swings[:MOST_BARS]
        yield Paragraph(f"{if_off_by(subject, sensitivity.factor)}, these matter most. Each is moved by itself.")
    yield from _tornado(swings[:MOST_BARS], issue.stated_log10_lr)
    yield _table(subject, swings)
    sentences = [
        _crossing(swing.name, crossing)
        for swing in swings
        for crossing in swing.crossings
        if subject.shows_stated_posteriors or crossing.lr is not ABSENT
    ]
    if sentences:
        yield Paragraph(" ".join(sentences))


def _swings(subject: Subject, sensitivity: Sensitivity) -> list[_Swing]:
    """Of the parameters that have a range and that the audience may see, the widest first."""
    swings = []
    for name in sensitivity.ranking:
        effect = sensitivity.parameters[name]
        cell = effect.cell
        is_visible = name in subject.parameters if cell is ABSENT else cell.node not in subject.withheld
        if is_visible:
            swing = _Swing(
                name=subject.parameter_name(name) if cell is ABSENT else _cell_name(subject, cell),
                values=effect.range or (),
                log10_lrs=effect.log10_lr_at_range or (),
                posteriors=effect.posterior_at_range or (),
                crossings=effect.crossings or (),
            )
            swings.append(swing)
    return swings


def _cell_name(subject: Subject, cell: CellOfTable) -> str:
    return cell_in_words(cell.node, cell.state, cell.given, subject.nodes)


def if_off_by(subject: Subject, factor: float) -> str:
    """The opening of a sentence about the bounds, which a range of the case's may take much further."""
    opening = f"If the odds of each stated probability may be off by a factor of {given(factor)}"
    if any(parameter.range for parameter in subject.parameters.values()):
        return f"{opening}, or a number may lie anywhere in the range that the case gives it"
    return opening


def leeway(subject: Subject, bounds: Bounds) -> Blocks:
    """What a factor moved, and what it did not."""
    if bounds.factor is ABSENT:
        return
    text = (
        f"Each stated probability was given a range, in which its odds may be multiplied or divided by "
        f"{given(bounds.factor)}."
    )
    if any(parameter.range for parameter in subject.parameters.values()):
        text += " Where the case gives a wider range, that was kept."
    text += " Probabilities of 0 and 1 were not moved."
    held = [name for name in (_held_name(subject, name) for name in bounds.held or ()) if name]
    if held:
        text += f" Nor were some or all of the numbers in {joined(map(quoted, held), most=MOST_BARS)}."
    yield Paragraph(text)


def widest(subject: Subject, bounds: Bounds) -> Blocks:
    """The numbers that drive the bounds, for a reader who is not shown the sensitivity."""
    rows = []
    for swing in bounds.widest or ():
        if name := _moved_name(subject, swing.id):
            rows.append([name, ratio(swing.swing)])
    if rows:
        yield Table(
            head=["Number", "Factor in the ratio"],
            rows=rows[:MOST_CELLS],
            align="lr",
            title="The numbers that matter most",
            note="The last column is how many times over the ratio changes as that number alone crosses its range.",
        )


def _moved_name(subject: Subject, name: str) -> str | None:
    """Of a parameter or a cell. None if the audience may not see it."""
    if name in subject.model.scope.parameters.values:
        return subject.parameter_name(name) if name in subject.parameters else None
    try:
        row, column = located(name, subject.nodes)
    except UnfitError:  # the names of its nodes hold the signs that part them
        return None
    if row.node in subject.withheld:
        return None
    state = subject.nodes[row.node].states[column]
    return cell_in_words(row.node, state, parent_states(row, subject.nodes), subject.nodes)


def _held_name(subject: Subject, name: str) -> str | None:
    """None if the audience may not see it."""
    if name in subject.parameters:
        return subject.parameter_name(name)
    if name in subject.findings:
        return subject.finding_name(name)
    return label(subject.nodes[name]) if name in subject.nodes and name not in subject.withheld else None


def _tornado(swings: Sequence[_Swing], log10_lr: float) -> Blocks:
    """Of those that visibly move the ratio."""
    ends_by_name = {}
    for swing in swings:
        low, high = swing.log10_lrs
        if low is not None and high is not None and ratio(low) != ratio(high):
            ends_by_name[swing.name] = (float(low), float(high))
    if ends_by_name:
        yield Figure(
            charts.tornado(list(ends_by_name), list(ends_by_name.values()), log10_lr),
            "The ratio as one number at a time runs over its range. The line is at the stated values; a hollow "
            "bar leads to the low end of the range, and a solid bar to the high end.",
        )


def _table(subject: Subject, swings: Sequence[_Swing]) -> Table:
    shows_posteriors = subject.shows_stated_posteriors and all(None not in swing.posteriors for swing in swings)
    head = ["Parameter", "Range", "Ratio, end to end"]
    if shows_posteriors:
        head.append("Posterior")
    rows = []
    for swing in swings:
        low, high = swing.values
        at_low, at_high = swing.log10_lrs
        row = [swing.name, span(given(low), given(high)), span(ratio(at_low), ratio(at_high))]
        if shows_posteriors:
            row.append(posterior_span(swing.posteriors, swing.log10_lrs))
        rows.append(row)
    return Table.of_figures(head, rows)


def _crossing(parameter: str, crossing: Crossing) -> str:
    where = f"where {quoted(parameter)} is about {number(crossing.value)}"
    if crossing.lr is not ABSENT:
        return f"The ratio passes {ratio(math.log10(crossing.lr))} {where}."
    assert crossing.posterior is not ABSENT  # a crossing has one or the other
    return f"The posterior passes {chance(crossing.posterior)} {where}."


def steepest_cells(subject: Subject, sensitivity: Sensitivity) -> Blocks:
    """Those that the audience may see, and that move the ratio by 1% or more."""
    if sensitivity.factor is not ABSENT:
        return  # the ranges have named them already
    cells = [
        cell
        for cell in sensitivity.steepest_cells
        if cell.node not in subject.withheld and abs(_percent_change(cell)) >= 1
    ]
    if cells:
        yield Table(
            head=["Event", "Given", "Probability", "The ratio"],
            rows=[_cell_row(subject, cell) for cell in cells[:MOST_CELLS]],
            align="llrr",
            title="The probabilities that matter most",
            note="The last column is roughly what happens to the ratio if the odds of that one event rise by a tenth.",
        )


def _percent_change(cell: SteepCell) -> float:
    """In the ratio, if the cell's odds rise by a tenth."""
    return 100 * (math.pow(1.1, cell.elasticity or 0) - 1)


def _cell_row(subject: Subject, cell: SteepCell) -> list[str]:
    event = claim(subject.nodes[cell.node], StateChoice.of(cell.state))
    conditions = "; ".join(state_claims(cell.given, subject.nodes))
    change = _percent_change(cell)
    direction = "rises" if change > 0 else "falls"
    return [event, conditions or "\N{EN DASH}", chance(cell.value), f"{direction} {abs(change):.0f}%"]
