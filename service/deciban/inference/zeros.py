"""Find the zeros that decide an answer: those where one in a million would move the ratio tenfold.

The probability of the findings is linear in each cell, so one backward pass (see `slopes`) tries every zero at once.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.basics.diagnostics import CaseError, Diagnostics, listed, shown
from deciban.inference.draws import PRIOR_COUNT, distribution
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.slopes import BackwardPass, backward_pass
from deciban.inference.structure import CellName, cell_name, cells_of, has_table, is_definition
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, PROPOSITION, Question, Variable

TRIAL_VALUE = 1e-6  # what is tried in place of a zero
DECIDING_EFFECT = math.log(10)
MOST_NAMED = 5


class Zero(NamedTuple):
    variable: Variable
    cell: int
    effect: float  # how far the trial value moves log LR
    log_lr: float  # with the trial value


class FallibleFindings(NamedTuple):
    findings: list[str]  # the ids of those that rule a state out
    log_lr: float  # if they could be wrong


def deciding_zeros(model: Model, question: Question, is_certain: bool, rate: float = TRIAL_VALUE) -> list[Zero] | None:
    """The greatest effect first, or None if they cannot be tried. `is_certain` says that the ratio is 0 or infinite."""
    if not model.traits.has_every_table:
        return None
    try:
        ratio = LikelihoodRatio(model.given(model.findings, Diagnostics()), question, "sensitivity")
        return sorted(
            _deciding_zeros(ratio, is_certain, math.log(rate)), key=lambda zero: (-zero.effect, abs(zero.log_lr))
        )
    except CaseError:  # the backward pass costs more than the answer, which stands
        return None


def is_averaged_away(model: Model, zero: Zero) -> bool:
    """Whether the cell is zero only at the stated value of an uncertain number."""
    row, state = divmod(zero.cell, len(zero.variable.states))
    for counted_row in model.uncertainties.rows:
        if counted_row.variable is zero.variable and row in counted_row.rows:
            return not math.isnan(counted_row.counts[state])
    for table in model.formulas:
        if table.variable is zero.variable and row in table.rows:
            medians = {
                name: distribution(uncertainty, PRIOR_COUNT).quantile(np.array([0.5]))
                for name, uncertainty in model.uncertainties.parameters.items()
                if name in table.formula.parameters
            }
            position = list(table.rows).index(row) * len(zero.variable.states) + state
            return bool(medians and model.compute(table.formula, medians)[0, position] != 0)
    return False


def with_fallible_findings(model: Model, question: Question, rate: float) -> FallibleFindings | None:
    """The ratio if each likelihood of zero were `rate` times its finding's greatest. None unless that is deciding."""
    fallible = {}
    for evidence in model.findings:
        is_estimate = evidence.written is not None or evidence.working is not None  # and not a plain observation
        if is_estimate and not evidence.background and -math.inf in evidence.log_likelihood:
            floor = max(evidence.log_likelihood) + math.log(rate)
            logs = [floor if log == -math.inf else log for log in evidence.log_likelihood]
            fallible[evidence] = replace(evidence, log_likelihood=logs)
    if not fallible:
        return None
    ratio = LikelihoodRatio(model.given(model.findings, Diagnostics()), question, "sensitivity")
    rows = [ratio.foreground, [fallible.get(evidence, evidence) for evidence in ratio.foreground]]
    as_stated, log_lr = ratio.where_prior_free(ratio.given(rows).log_lr()).tolist()
    if math.isfinite(log_lr) and abs(log_lr - as_stated) > DECIDING_EFFECT:
        return FallibleFindings([evidence.id for evidence in fallible], log_lr)
    return None


def warn_of_zeros(model: Model, question: Question, is_certain: bool) -> None:
    """`is_certain` says that the ratio is zero or infinite."""
    zeros = deciding_zeros(model, question, is_certain)
    if zeros is None:
        return
    if zeros:
        _name_cells(model, question, zeros)
    elif is_certain:
        _name_findings(model, question)


def _deciding_zeros(ratio: LikelihoodRatio, is_certain: bool, log_rate: float) -> Iterator[Zero]:
    model = ratio.model
    if model.network.cells.all():
        return
    after = backward_pass(ratio, model.findings)
    before = backward_pass(ratio, ratio.background)
    reported = {evidence.variable for evidence in ratio.foreground}
    for variable in after.places:
        if not isinstance(variable, Variable) or not has_table(variable):
            continue
        table = cells_of(model, variable)
        cells = np.flatnonzero(table == 0)
        # A definition's zeros are logic. But where it is itself a finding, they say that its report is never wrong.
        is_logic = is_definition(model, variable) and variable not in reported
        if not len(cells) or (is_logic and not is_certain):
            continue
        rise_in_support = _rise_in_mass(after, variable, cells, log_rate) - _rise_in_mass(
            before, variable, cells, log_rate
        )
        effects = np.abs(rise_in_support[PROPOSITION] - rise_in_support[ALTERNATIVE])
        for index in np.flatnonzero(effects > DECIDING_EFFECT):
            cell = cells[index : index + 1]
            support = _moved_mass(after, variable, cell, log_rate) - _moved_mass(before, variable, cell, log_rate)
            log_lr = float(support[PROPOSITION, 0] - support[ALTERNATIVE, 0])
            if math.isfinite(log_lr):  # or else a side is still ruled out, and the ratio has not moved at all
                yield Zero(variable, int(cells[index]), effects[index], log_lr)


def _moved_mass(backward: BackwardPass, variable: Variable, cells: Ints, log_rate: float) -> Floats:
    """Each side's log mass when each of these zeros alone takes the trial value, by side and cell."""
    masses = backward.masses[0, :2]
    if variable not in backward.places:
        return masses.repeat(len(cells), axis=1)
    coefficients = backward.coefficients[0, :2, backward.places[variable]][:, cells]
    return np.logaddexp(masses, coefficients + log_rate)


def _rise_in_mass(backward: BackwardPass, variable: Variable, cells: Ints, log_rate: float) -> Floats:
    """The rise in each side's log mass when each of these zeros alone takes the trial value, by side and cell."""
    masses = backward.masses[0, :2]
    moved = _moved_mass(backward, variable, cells, log_rate)
    rises = np.zeros((2, len(cells)))
    np.subtract(moved, masses, out=rises, where=moved > masses)  # a mass that stays at zero has not risen
    return rises


def _name_cells(model: Model, question: Question, zeros: list[Zero]) -> None:
    names = "; ".join(_in_words(cell_name(model, zero.variable, zero.cell)) for zero in zeros[:MOST_NAMED])
    if len(zeros) > MOST_NAMED:
        names += f" and {len(zeros) - MOST_NAMED:,} more"
    model.diagnostics.warning(
        "deciding-zero",
        f"{zeros[0].variable.pointer}/table",
        f"The answer to question {shown(question.id)} hangs on a zero at {names}. One in a million there "
        "would move the ratio more than tenfold. Keep a zero only for what cannot happen.",
        nodes=list(dict.fromkeys(zero.variable.id for zero in zeros)),
    )


def _name_findings(model: Model, question: Question) -> None:
    """Those that rule a state out, if any does, and otherwise all."""
    weighed = [evidence for evidence in model.findings if not evidence.background]
    names = [evidence.id for evidence in weighed if -math.inf in evidence.log_likelihood]
    if not names:
        names = [evidence.id for evidence in weighed]
    message = f"No one cell decides question {shown(question.id)}. It hangs on the zeros in, or leading to,"
    model.diagnostics.warning("deciding-zero", "/findings", f"{message} {listed(names)}.", findings=names)


def _in_words(cell: CellName) -> str:
    event = f"{shown(cell.node)} = {shown(cell.state)}"
    given = ", ".join(f"{shown(parent)} = {shown(state)}" for parent, state in cell.given.items())
    return f"P({event} | {given})" if given else f"P({event})"
