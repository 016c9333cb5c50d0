"""Find the part of a network that a query touches."""

import math

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.jit import inlined, subroutine, zeros
from deciban.engine.network import Network, family_size, relative

BELIEF, MESSAGE, SLOPE = 0, 1, 2  # a wanted output is kind * variables + variable
TABLE, LIKELIHOOD, FIXED, OBSERVED = 0, 1, 2, 3  # the columns that `prune` returns
UNPLANNED = -1
_INFORMED, _POSSIBLE = 1, 2  # bits: some row says something of a state, and some row allows it


@subroutine
def prune(network: Network, log_likelihood: Floats, wanted: Ints) -> Ints:
    """Mark with zero the inputs that matter, and fix each variable that every row puts in one state."""
    count = len(network.sizes)
    variables = np.empty((count, 4), np.int64)
    marks = zeros(log_likelihood.shape[1])
    for row in range(len(log_likelihood)):
        for state in range(log_likelihood.shape[1]):
            marks[state] |= _INFORMED if log_likelihood[row, state] != 0 else 0
            marks[state] |= _POSSIBLE if log_likelihood[row, state] > -math.inf else 0
    for variable in range(count):
        variables[variable, TABLE] = variables[variable, LIKELIHOOD] = variables[variable, FIXED] = UNPLANNED
        states = last = observed = 0
        for state in range(network.first_state[variable], network.first_state[variable + 1]):
            observed |= marks[state] & _INFORMED
            if marks[state] & _POSSIBLE:
                states += 1
                last = state - network.first_state[variable]
        variables[variable, OBSERVED] = observed
        if observed:
            variables[variable, TABLE] = variables[variable, LIKELIHOOD] = 0
        if states <= 1:
            variables[variable, FIXED] = last
    for output in wanted:
        kind, variable = divmod(output, count)
        variables[variable, TABLE] = 0
        if kind != SLOPE:
            variables[variable, LIKELIHOOD] = 0
        if kind == MESSAGE and network.sizes[variable] > 1:  # it speaks of the excluded states too
            variables[variable, FIXED] = UNPLANNED
    _mark_ancestors(network, variables, np.empty(count, np.int64))
    return variables


@inlined
def _mark_ancestors(network: Network, variables: Ints, stack: Ints) -> None:
    height = 0
    for variable in range(len(variables)):
        if variables[variable, TABLE] == 0:
            stack[height] = variable
            height += 1
    while height:
        height -= 1
        variable = stack[height]
        for at in range(network.first_parent[variable], network.first_parent[variable + 1]):
            parent = network.parents[at]
            if variables[parent, TABLE] == UNPLANNED:
                variables[parent, TABLE] = 0
                stack[height] = parent
                height += 1


@subroutine
def moral_graph(network: Network, variables: Ints) -> tuple[Ints, Ints, Ints]:
    """The variables left to sum out, and each table's share of them, renumbered from zero."""
    count = len(network.sizes)
    free = np.empty(count, np.int64)
    number = np.empty(count, np.int64)
    first = np.empty(count + 1, np.int64)
    first[0] = 0
    members = np.empty(count + len(network.parents), np.int64)
    numbered = tables = used = 0
    for variable in range(count):
        number[variable] = -1
        if variables[variable, TABLE] != UNPLANNED and variables[variable, FIXED] == UNPLANNED:
            free[numbered] = variable
            number[variable] = numbered
            numbered += 1
    for variable in range(count):
        if variables[variable, TABLE] != UNPLANNED:
            for place in range(family_size(network, variable)):
                members[used] = number[relative(network, variable, place)]
                used += members[used] >= 0
            tables += 1
            first[tables] = used
    return free[:numbered], first[: tables + 1], members
