"""The slope of a log likelihood ratio in every cell and parameter, from the backward pass (Darwiche 2003).

The probability of any findings is linear in each table and in each finding's likelihood, and the backward
pass gives the coefficients. They also give the answer for any other numbers in that one table.

The arrays' first axis is the trial prior, as in `likelihood_ratio`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.inference.differences import derivatives
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.masses import Masses
from deciban.inference.structure import cells_of, has_table, relevant_variables
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, PROPOSITION, Evidence, TableFormula, Values, Variable

Owner = Variable | Evidence  # of some cells: a variable has its table, and a finding its likelihood
NOISE = 1e-11  # terms that cancel to within this share of their size cancel exactly


class BackwardPass(NamedTuple):
    """Each mass is the sum, over any one owner's cells, of cell times coefficient. Both arrays hold logarithms."""

    masses: Floats  # (trials, outcomes, 1)
    coefficients: Floats  # (trials, outcomes, cells)
    places: dict[Owner, slice]  # along the axis of cells

    def log_relative_slopes(self, owner: Owner) -> Floats:
        """The logarithm of the slope of each side's log mass in the owner's cells: (trials, sides, cells)."""
        return self.coefficients[:, :2, self.places[owner]] - self.masses[:, :2]


def tables_of_pass(ratio: LikelihoodRatio, findings: Sequence[Evidence]) -> dict[Variable, int]:
    """The relevant tables that are written or computed, with how many cells each has."""
    model = ratio.model
    computed = {table.variable for table in model.formulas}
    relevant = [model.variables[index] for index in sorted(relevant_variables(model, ratio.question, findings))]
    tables = [variable for variable in relevant if has_table(variable) or variable in computed]
    return {variable: len(cells_of(model, variable)) for variable in tables}


def backward_pass(
    ratio: LikelihoodRatio, findings: Sequence[Evidence], table_sizes: dict[Variable, int] | None = None
) -> BackwardPass:
    """The coefficients of the `tables_of_pass`, which a caller may have kept, and of the computed likelihoods."""
    model = ratio.model
    query = ratio.conditioned(findings)
    if table_sizes is None:
        table_sizes = tables_of_pass(ratio, findings)
    tables = list(table_sizes)
    likelihoods = [evidence for evidence in findings if evidence.formula]
    propagation = model.propagate(query, slopes=tables, messages=[evidence.variable for evidence in likelihoods])

    blocks = [propagation.log_slopes]
    if likelihoods:
        # A message leaves out everything that is known of its variable, and only the one finding should go.
        blocks.append(propagation.log_messages + _known_besides(ratio, likelihoods, findings))
    blocks.append(propagation.log_evidence[:, None])
    outcome_count = len(query) // ratio.trial_count
    coefficients = np.concatenate(blocks, axis=1).reshape(ratio.trial_count, outcome_count, -1)

    sizes: dict[Owner, int] = dict(table_sizes.items())
    sizes |= {evidence: len(evidence.log_likelihood) for evidence in likelihoods}
    places = {}
    start = 0
    for owner, size in sizes.items():
        places[owner] = slice(start, start + size)
        start += size
    return BackwardPass(coefficients[..., -1:], coefficients, places)


def masses_without_each(ratio: LikelihoodRatio, findings: Sequence[Evidence]) -> Floats:
    """log P(outcome, background, all these findings but one), by trial, the one left out and outcome: in one pass."""
    every_finding = [*ratio.background, *findings]
    variables = [evidence.variable for evidence in findings]
    propagation = ratio.model.propagate(ratio.conditioned(every_finding), messages=variables)
    terms = propagation.log_messages + _known_besides(ratio, findings, every_finding)
    return summed_by_variable(ratio, terms, variables)


def summed_by_variable(ratio: LikelihoodRatio, log_terms: Floats, variables: Sequence[Variable]) -> Floats:
    """From the rows of a `conditioned` query and the variables' states, to (trials, variables, outcomes)."""
    first_states = np.cumsum([0] + [len(variable.states) for variable in variables[:-1]])
    sums: Floats = np.logaddexp.reduceat(log_terms, first_states, axis=1)
    return sums.reshape(ratio.trial_count, -1, len(variables)).swapaxes(1, 2)


def _known_besides(ratio: LikelihoodRatio, wanted: Sequence[Evidence], findings: Sequence[Evidence]) -> Floats:
    """For each wanted finding, the log likelihood of its variable from all else: (rows, states side by side)."""
    from_question = ratio.conditioned([]).log_likelihood
    findings_on = defaultdict(list)
    for evidence in findings:
        findings_on[evidence.variable].append(evidence)
    blocks = []
    for evidence in wanted:
        logs = from_question[:, ratio.model.columns(evidence.variable)]
        for other in findings_on[evidence.variable]:
            if other is not evidence:
                logs = logs + np.array(other.log_likelihood)
        blocks.append(logs)
    return np.concatenate(blocks, axis=1)


class Factor:
    """A table or a likelihood that parameters enter, and the numbers that its formula gives."""

    def __init__(self, model: Model, source: TableFormula | Evidence) -> None:
        assert source.formula
        self.model = model
        self.source = source
        self.formula = source.formula
        self.width = len(source.variable.states)
        self.owner: Owner
        if isinstance(source, Evidence):
            self.owner = source
            self.is_log = True
            self.stated = np.array(source.log_likelihood)  # all the owner's cells, at the case's values
            self.cells = np.arange(self.width)  # the positions of those that the formula gives
        else:
            self.owner = source.variable
            self.is_log = bool(model.network.logarithmic[source.variable.index])
            self.stated = cells_of(model, source.variable)
            self.cells = (np.asarray(source.rows)[:, None] * self.width + np.arange(self.width)).ravel()

    @property
    def log_scale(self) -> Floats:
        """Cells that are held as logarithms may lie beyond a double, so each is measured against its stated value."""
        return np.where(self.stated > -np.inf, self.stated, 0.0)[self.cells]

    def slopes(self) -> Iterator[tuple[str, Floats]]:
        """For each parameter, the slope in it of each of `scaled_cells`.

        They are exact, unless a distribution or a laboratory method gives the numbers.
        """
        stated_values = {name: self.model.scope.parameters.values[name] for name in sorted(self.formula.parameters)}
        if not self.formula.slopes:
            yield from derivatives(self.scaled_cells, stated_values)
        elif self.is_log:
            with np.errstate(all="ignore"):
                scale = np.exp(self.log_scale)
                slopes = {name: np.divide(self.formula.slopes(name, stated_values), scale) for name in stated_values}
            yield from slopes.items()
        else:
            # Each row is divided by its sum, so the quotient rule applies.
            rows = self.stated[self.cells].reshape(-1, self.width)
            as_one_row = {name: np.array([value]) for name, value in stated_values.items()}
            sums = self.model.compute(self.formula, as_one_row).reshape(rows.shape).sum(axis=1, keepdims=True)
            for name in stated_values:
                undivided = np.reshape(self.formula.slopes(name, stated_values), rows.shape)
                yield name, ((undivided - rows * undivided.sum(axis=1, keepdims=True)) / sums).ravel()

    def scaled_cells(self, values: Values) -> Floats:
        """The formula's cells, unchecked, by row of values: over `log_scale`, or in rows that sum to one."""
        cells = self.model.compute(self.formula, values)
        if self.is_log:
            return np.exp(cells - self.log_scale)
        rows = cells.reshape(len(cells), -1, self.width)
        sums = rows.sum(axis=2, keepdims=True)
        return np.where(np.abs(sums - 1) > 1e-13, rows / sums, rows).reshape(cells.shape)

    def checked_logs(self, values: Values) -> Floats:
        """The logarithms of all the owner's cells, by row of values. Refuses values that make them invalid."""
        if isinstance(self.source, Evidence):
            logs = self.model.compute(self.formula, values)
            if not (logs < np.inf).all():
                self.model.query_at([self.source], values)  # which says why
            return logs
        changed = self.model.table_rows(self.source, values)
        cells = np.tile(self.stated, (len(changed), 1))
        cells[:, self.cells] = changed
        with np.errstate(divide="ignore"):
            return cells if self.is_log else np.log(cells)


class Slopes:
    """The slopes of one question's log LR, in natural logarithms."""

    def __init__(self, ratio: LikelihoodRatio) -> None:
        model = ratio.model
        self.ratio = ratio
        self.model = model
        self.after = backward_pass(ratio, model.findings)
        self.before = backward_pass(ratio, ratio.background)

        self.factors = [Factor(model, table) for table in model.formulas if table.variable in self.after.places]
        self.factors += [Factor(model, evidence) for evidence in model.findings if evidence.formula]
        self.factors_of: dict[str, list[Factor]] = defaultdict(list)  # by parameter
        for factor in self.factors:
            for name in factor.formula.parameters:
                self.factors_of[name].append(factor)

        # log LR is a sum of four log masses, with signs, and so is its slope in a cell. The slope of a log mass is
        # the cell's coefficient over the mass. `by_side` is (trials, sides, cells).
        with np.errstate(all="ignore"):
            by_side = np.exp(self.after.coefficients[:, :2] - self.after.masses[:, :2])
            for owner in self.before.places:
                place = self.after.places[owner]
                by_side[..., place] = _minus(by_side[..., place], np.exp(self.before.log_relative_slopes(owner)))
            # (trials, cells), as if each cell alone moved. A constant along a row of a table means nothing.
            self.partials = _minus(by_side[:, PROPOSITION], by_side[:, ALTERNATIVE])

    def of_cells(self, variables: Sequence[Variable]) -> tuple[Floats, Floats]:
        """The cells of tables with equally many states, and the slope in each. Both are (all their rows, states).

        As a cell moves, the rest of its row keeps its proportions (Chan and Darwiche 2002).
        """
        width = len(variables[0].states)
        sizes = np.array([len(cells_of(self.model, variable)) for variable in variables])
        first_cells = [variable.first_cell for variable in variables]
        cells = self.model.network.cells[_runs(first_cells, sizes)].reshape(-1, width)

        # A table that is not relevant to the question has no place in the pass, and no slope.
        places = self.after.places
        starts = [places[variable].start if variable in places else -1 for variable in variables]
        is_relevant = np.repeat(starts, sizes) >= 0
        partials = np.where(is_relevant, self.partials.take(_runs(starts, sizes), axis=1, mode="clip"), 0.0)
        partials = partials.reshape(len(partials), -1, width)

        # What a cell gains, the others lose: in proportion or, where they are all zero, evenly.
        with np.errstate(all="ignore"):
            rest = sum_of_others(cells)
            in_proportion = sum_of_others(np.where(cells > 0, partials * cells, 0.0)) / rest
            evenly = sum_of_others(partials) / (width - 1)
            slopes = _minus(partials, np.where(rest > 0, in_proportion, evenly))
            return cells, self.ratio.prior_free(slopes)

    def of_parameters(self) -> dict[str, float]:
        """The slope in each parameter that is relevant to the question, by the chain rule over its cells."""
        blocks_of_terms = defaultdict(list)
        for factor in self.factors:
            partials = self._partials_in_scaled_cells(factor)
            for name, cell_slopes in factor.slopes():
                with np.errstate(all="ignore"):
                    blocks_of_terms[name].append(np.where(cell_slopes == 0, 0.0, partials * cell_slopes))
        slopes = {}
        for name, blocks in blocks_of_terms.items():
            terms = np.concatenate(blocks, axis=1)
            with np.errstate(all="ignore"):
                rising = np.maximum(terms, 0).sum(axis=1)
                falling = -np.minimum(terms, 0).sum(axis=1)
                total = _minus(rising, falling)
            slopes[name] = float(self.ratio.prior_free(total))
        return slopes

    def _partials_in_scaled_cells(self, factor: Factor) -> Floats:
        """The slope of log LR in each of the factor's `scaled_cells`, as if it alone moved: (trials, cells)."""
        owner = factor.owner
        if not factor.is_log:
            return self.partials[:, self.after.places[owner]][:, factor.cells]
        log_scale = factor.log_scale
        with np.errstate(all="ignore"):
            by_side = np.exp(self.after.log_relative_slopes(owner)[..., factor.cells] + log_scale)
            if owner in self.before.places:
                by_side = _minus(by_side, np.exp(self.before.log_relative_slopes(owner)[..., factor.cells] + log_scale))
            return _minus(by_side[:, PROPOSITION], by_side[:, ALTERNATIVE])

    def masses_at(self, name: str, values: Floats) -> Masses:
        """A row for each value of one parameter. If it enters in one place, that takes no propagation."""
        if len(self.factors_of[name]) != 1:
            return self.ratio.at({name: values})
        (factor,) = self.factors_of[name]
        log_cells = factor.checked_logs({name: values})

        def masses(backward: BackwardPass) -> Floats:
            if factor.owner not in backward.places:
                return np.repeat(backward.masses.swapaxes(1, 2), len(values), axis=1)
            terms = backward.coefficients[:, None, :, backward.places[factor.owner]] + log_cells[:, None]
            return np.asarray(np.logaddexp.reduce(terms, axis=-1))

        return Masses(masses(self.after), masses(self.before))


def sum_of_others(cells: Floats) -> Floats:
    """For each cell, the sum of the rest of its row. A subtraction would lose it beside a cell that is nearly 1."""
    to_the_left = np.cumsum(cells[..., :-1], axis=-1)
    to_the_right = np.cumsum(cells[..., :0:-1], axis=-1)[..., ::-1]
    sums = np.zeros_like(cells)
    sums[..., 1:] = to_the_left
    sums[..., :-1] += to_the_right
    return sums


def _minus(first: Floats, second: Floats) -> Floats:
    """The difference, or zero where it is only rounding."""
    difference = first - second
    return np.where(np.abs(difference) < NOISE * np.abs(first), 0.0, difference)


def _runs(starts: Sequence[int], sizes: Ints) -> Ints:
    """The positions in some runs of cells, one run after another."""
    earlier_cells = np.cumsum(sizes) - sizes
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - earlier_cells, sizes))
