"""A table's cell by its name: P(node=state|parent=state, parent=state)."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from deciban.basics.diagnostics import listed, shown, suggestion
from deciban.case.cells import Cell
from deciban.case.nodes import Node, NodeKind
from deciban.case.tables import NamedTable

_CELL_NAME = re.compile(r" *[Pp](?:[Rr](?:[Oo][Bb])?)? *[(\[](.*=.*)", re.DOTALL)  # as `has_value` in the schema


class UnfitError(Exception):
    """A name or a figure does not fit the table. `code` is a diagnostic's."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class RowPlace(NamedTuple):
    node: str
    position: int  # in order of the parents' states, with the last parent changing fastest


class CellPlace(NamedTuple):
    row: RowPlace
    column: int


def is_cell_name(text: str) -> bool:
    return _CELL_NAME.match(text) is not None


def cell_id(node: str, state: str, given: Mapping[str, str]) -> str:
    conditions = ",".join(f"{parent}={parent_state}" for parent, parent_state in given.items())
    return f"P({node}={state}|{conditions})" if given else f"P({node}={state})"


def located(name: str, nodes: Mapping[str, Node]) -> CellPlace:
    """Raises `UnfitError` if there is no such cell."""
    match = _CELL_NAME.fullmatch(name.rstrip())
    if not match or not match[1].endswith((")", "]")):
        raise UnfitError("bad-option", "Write a cell as P(node=state|parent=state).")
    outcome, _, condition = match[1][:-1].partition("|")
    node_name, _, state = outcome.partition("=")
    node = _node(node_name.strip(), nodes)
    given = _given(condition, node, nodes)
    position = 0
    for parent_name in node.parents:
        parent = _node(parent_name, nodes)
        position = position * len(parent.states) + _position(parent, given[parent_name])
    return CellPlace(RowPlace(node.id, position), _position(node, state.strip()))


def parent_states(row: RowPlace, nodes: Mapping[str, Node]) -> dict[str, str]:
    """In the order of the node's parents."""
    position = row.position
    given = []
    for name in reversed(nodes[row.node].parents):
        states = nodes[name].states
        position, state = divmod(position, len(states))
        given.append((name, states[state]))
    return dict(reversed(given))


def cell_in_words(node: str, state: str, given: Mapping[str, str], nodes: Mapping[str, Node]) -> str:
    """With the labels of the nodes and their states."""

    def event(name: str, state: str) -> str:
        return f"“{nodes[name].label or name}” is {nodes[name].state_labels.get(state, state)}"

    chance = f"The chance that {event(node, state)}"
    conditions = [event(parent, parent_state) for parent, parent_state in given.items()]
    return f"{chance}, if {' and '.join(conditions)}" if conditions else chance


def written_position(row: RowPlace, nodes: Mapping[str, Node]) -> int:
    """Among the rows as they were written. It is past them all if none is for these states."""
    table = nodes[row.node].table
    if not isinstance(table, NamedTable):
        return row.position
    given = parent_states(row, nodes).items()
    for position, named in enumerate(table.rows):
        if all(name in named.given and state in named.given[name].names for name, state in given):
            return position
    return len(table.rows)


def written_row(row: RowPlace, nodes: Mapping[str, Node]) -> Sequence[Cell]:
    """Its cells in the order of the states. Raises `UnfitError` if it was not written as probabilities."""
    node = nodes[row.node]
    if node.table is None or node.kind is not NodeKind.CHANCE:
        raise UnfitError("unsupported", f"{shown(node.id)} has no table of probabilities.")
    position = written_position(row, nodes)
    if position >= len(node.table.rows):
        raise UnfitError("table-size", f"The table of {shown(node.id)} lacks that row.")
    cells: Sequence[Cell]
    if isinstance(node.table, NamedTable):
        by_state = node.table.rows[position].probabilities or {}
        cells = [by_state[state] for state in node.states if state in by_state]
    else:
        cells = node.table.rows[position]
    if len(cells) != len(node.states):
        raise UnfitError("table-size", f"That row of {shown(node.id)} needs one cell for each state.")
    return cells


def as_parameter(
    place: CellPlace, value: float, declared: Mapping[CellPlace, str], nodes: Mapping[str, Node]
) -> tuple[str, float] | None:
    """The parameter that gives a cell this value, and its own value: that of the cell, or of the only other."""
    if place in declared:
        return declared[place], value
    other = CellPlace(place.row, 1 - place.column)
    if other in declared and len(nodes[place.row.node].states) == 2:
        return declared[other], float(1 - Decimal(repr(value)))
    return None


def _given(condition: str, node: Node, nodes: Mapping[str, Node]) -> dict[str, str]:
    """The state that "parent=state, parent=state" gives to each of the node's parents."""
    any_parent = "|".join(re.escape(parent) for parent in node.parents)
    comma_before_parent = rf",(?=\s*(?:{any_parent})\s*=)"  # a state may hold a comma too
    pairs = [pair.partition("=") for pair in re.split(comma_before_parent, condition) if pair.strip()]
    states = {parent.strip(): state.strip() for parent, _, state in pairs}
    if states.keys() == set(node.parents) and len(pairs) == len(node.parents):
        return states
    problem = f"{shown(node.id)} has no parents."
    if node.parents:
        problem = f"Give the state of {listed(node.parents)} after a bar."
    for pair in condition.split(","):
        name = pair.partition("=")[0].strip()
        if name in nodes and node.id in nodes[name].parents:
            problem = (
                f"That is the wrong way round: the model gives the probability of {shown(name)} given "
                f"{shown(node.id)}, which is not the same as its reverse. Name a cell of {shown(name)}, with the "
                f"state of {listed(nodes[name].parents)} after the bar."
            )
    raise UnfitError("bad-option", problem)


def _node(name: str, nodes: Mapping[str, Node]) -> Node:
    if name not in nodes:
        raise UnfitError("unknown-node", f"There is no node {shown(name)}. {suggestion(name, nodes)}")
    return nodes[name]


def _position(node: Node, state: str) -> int:
    if not node.states:
        raise UnfitError("unsupported", f"{shown(node.id)} has no states.")
    if state not in node.states:
        message = f"{shown(node.id)} has no state {shown(state)}. {suggestion(state, node.states)}"
        raise UnfitError("unknown-state", message)
    return node.states.index(state)
