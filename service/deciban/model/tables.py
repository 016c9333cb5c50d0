"""A node's written table, with its rows put in order and its cells computed."""

import math
from collections.abc import Sequence
from itertools import product

import msgspec
import numpy as np

from deciban.basics.diagnostics import Diagnostics, counted, listed, pointer_to, shown
from deciban.case.cells import Cell, Written
from deciban.case.nodes import NodeKind
from deciban.case.tables import NamedRow, NamedTable, PlainTable, Table
from deciban.model.builder import Builder
from deciban.model.parameters import Quantity, formula_of
from deciban.model.parts import NO_ROW, TableFormula, Utility, Variable
from deciban.model.states import by_state, chosen_states


class _WrittenRow(msgspec.Struct, frozen=True):
    cells: Sequence[Cell]  # in the order of the states
    pointer: str
    keys: Sequence[str | int]  # of the cells, below the pointer


def read_table(builder: Builder, variable: Variable, parents: list[Variable], table: Table) -> None:
    """Give the variable its table, and a formula for those rows that depend on parameters."""
    height = builder.reserve(variable, parents)
    width = len(variable.states)
    parameters = builder.scope.parameters
    is_plain = variable.id not in parameters.moved_rows
    if is_plain and isinstance(table, PlainTable) and table.height == height and table.width == width:
        builder.set_cells(variable, parents, table.doubles)
        return
    rows = _quantities(builder, variable, parents, table, filler=Quantity(1 / width))
    if not rows:
        return
    parameters.move_rows(variable.id, rows, variable.pointer, builder.diagnostics)
    builder.set_table(variable, parents, np.array([[cell.value for cell in row] for row in rows]))
    varying = [row for row, cells in enumerate(rows) if any(cell.parameters for cell in cells)]
    formula = formula_of([cell for row in varying for cell in rows[row]])
    if formula:
        builder.formulas.append(TableFormula(variable, varying, formula))


def read_utility(builder: Builder, variable: Variable, parents: list[Variable], table: Table) -> None:
    """`variable` stands for the node while its table is read, and is no part of the network."""
    assert variable.node
    builder.reserve(variable, parents)
    cells = [cell for row in _quantities(builder, variable, parents, table, filler=Quantity(0)) for cell in row]
    values = np.array([cell.value for cell in cells])
    indices = [parent.index for parent in parents]
    builder.utilities.append(Utility(variable.node, variable.pointer, indices, values, formula_of(cells)))


def _quantities(
    builder: Builder, variable: Variable, parents: list[Variable], table: Table, filler: Quantity
) -> list[list[Quantity]]:
    """A row for each combination of the parents' states, or none at all if the table has the wrong height.

    A faulty or missing row is filled in, so that the others can still be checked.
    """
    if isinstance(table, NamedTable):
        arranged = _named_rows(variable, parents, table.rows, builder.diagnostics)
    else:
        arranged = _ordered_rows(variable, parents, table.rows, builder.diagnostics)
    filled_in = [filler] * len(variable.states)
    computed: dict[str, list[Quantity]] = {}  # by pointer, since one written row may stand for many
    rows = []
    for written in arranged:
        if written is None:
            rows.append(filled_in)
            continue
        if written.pointer not in computed:
            computed[written.pointer] = _computed_cells(builder, written)
        rows.append(computed[written.pointer] or filled_in)
    return rows


def _computed_cells(builder: Builder, row: _WrittenRow) -> list[Quantity]:
    """Empty, after an error for each, if any cell has no value."""
    quantities = []
    for cell, key in zip(row.cells, row.keys, strict=True):
        if not isinstance(cell, Written):
            quantities.append(Quantity(cell))
        elif quantity := builder.scope.parameters.quantity(cell, row.pointer + pointer_to(key), builder.diagnostics):
            quantities.append(quantity)
    return quantities if len(quantities) == len(row.cells) else []


def _ordered_rows(
    variable: Variable, parents: list[Variable], table: Sequence[Sequence[Cell]], diagnostics: Diagnostics
) -> list[_WrittenRow | None]:
    """None in place of a row of the wrong length. Empty if there are too many rows or too few."""
    height = math.prod(len(parent.states) for parent in parents)
    width = len(variable.states)
    if len(table) != height:
        message = f"{shown(variable.id)} has {counted(len(table), 'row')} and needs {height:,}"
        if parents:
            message += f": one for each combination of the states of {listed([parent.id for parent in parents])}."
        else:
            message += ", as it has no parents."
        if len(table) == width and len(table[0]) == height:
            message += " Rows and columns may be swapped."
        diagnostics.error("table-size", f"{variable.pointer}/table", message)
        return []
    rows: list[_WrittenRow | None] = []
    for row, cells in enumerate(table):
        pointer = f"{variable.pointer}/table/{row}"
        if len(cells) == width:
            rows.append(_WrittenRow(cells, pointer, range(width)))
        else:
            wanted = f"one for each of {listed(variable.states)}"
            message = f"This row of {shown(variable.id)} has {counted(len(cells), 'cell')}. It needs {wanted}."
            diagnostics.error("table-size", pointer, message)
            rows.append(None)
    return rows


def _named_rows(
    variable: Variable, parents: list[Variable], table: Sequence[NamedRow], diagnostics: Diagnostics
) -> list[_WrittenRow | None]:
    """For each combination of the parents' states, the row that covers it. None if that is faulty or missing.

    It sets `variable.written_rows`.
    """
    sizes = [len(parent.states) for parent in parents]
    covering = np.full(sizes, NO_ROW)  # with an axis for each parent
    written = []
    are_all_placed = True
    for position, row in enumerate(table):
        pointer = f"{variable.pointer}/table/{position}"
        written.append(_named_cells(variable, row, pointer, diagnostics))
        given = _given_states(variable, parents, row, pointer, diagnostics)
        if given is None:
            are_all_placed = False
            continue
        covered = np.ix_(*given)
        if (covering[covered] != NO_ROW).any():
            states = next(states for states in product(*given) if covering[states] != NO_ROW)
            rows = f"Rows {covering[states]} and {position} of {shown(variable.id)}"
            message = f"{rows} both give the row{_for_states(parents, states)}. Keep one."
            diagnostics.error("duplicate-row", pointer, message)
        covering[covered] = position
    variable.written_rows = covering.ravel()

    missing = np.flatnonzero(variable.written_rows == NO_ROW)
    if are_all_placed and len(missing):
        message = f"{shown(variable.id)} has no row{for_combination(parents, int(missing[0]))}"
        if len(missing) > 1:
            message += f", nor for {counted(len(missing) - 1, 'other combination')}"
        diagnostics.error("missing-row", f"{variable.pointer}/table", f"{message}. Add what is missing.")
    return [None if position == NO_ROW else written[position] for position in variable.written_rows.tolist()]


def _given_states(
    variable: Variable, parents: list[Variable], row: NamedRow, pointer: str, diagnostics: Diagnostics
) -> list[list[int]] | None:
    """For each parent, the positions of the states that the row covers. None, after an error, if that is unclear."""
    names = [parent.id for parent in parents]
    unknown = [name for name in row.given if name not in names]
    for name in unknown:
        problem = f"{shown(name)} is not a parent of {shown(variable.id)}."
        diagnostics.unknown("unknown-node", pointer + pointer_to("given", name), problem, name, names)
    absent = [name for name in names if name not in row.given]
    if absent and not unknown:
        message = f"This row needs the state of {listed(absent)} under given. A list of states covers several."
        diagnostics.error("missing-field", pointer, message)
    given = [
        chosen_states(parent, row.given[parent.id], pointer + pointer_to("given", parent.id), diagnostics)
        for parent in parents
        if parent.id in row.given
    ]
    return given if all(given) and not absent and not unknown else None


def _named_cells(variable: Variable, row: NamedRow, pointer: str, diagnostics: Diagnostics) -> _WrittenRow | None:
    is_utility = variable.node is not None and variable.node.kind is NodeKind.UTILITY
    if is_utility and row.utility is not None:
        return _WrittenRow([row.utility], pointer, ["utility"])
    if not is_utility and row.probabilities is not None:
        place = f"{pointer}/probabilities"
        cells = by_state(variable, row.probabilities, place, diagnostics)
        return _WrittenRow(cells, place, variable.states) if cells else None
    needed = "utility" if is_utility else "probabilities"
    diagnostics.error("missing-field", pointer, f"A row of {shown(variable.id)} needs {shown(needed)}.")
    return None


def for_combination(parents: Sequence[Variable], row: int) -> str:
    """The words that follow "the row" in a message, as in ' for "a" = "yes", "b" = "no"'. A root has none."""
    states: list[int] = []
    for parent in reversed(parents):
        row, state = divmod(row, len(parent.states))
        states.insert(0, state)
    return _for_states(parents, states)


def _for_states(parents: Sequence[Variable], states: Sequence[int]) -> str:
    pairs = [
        f"{shown(parent.id)} = {shown(parent.states[state])}" for parent, state in zip(parents, states, strict=True)
    ]
    return f" for {', '.join(pairs)}" if pairs else ""
