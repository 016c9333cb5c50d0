"""Normal variables that enter only the means of normal factors, and linearly, have an integral in closed form.

With m factors and k variables x, the integrand is exp(-|Ax + b|^2 / 2) / ((2 pi)^(m/2) s_1 ... s_m), where the s are
the standard deviations, and each row of A and b has been divided by its own. A QR decomposition of [A b] gives a
triangle with diagonal r_1, ..., r_k, e (Golub and Van Loan 2013, section 5.3). The integral is then

    exp(-e^2 / 2) / ((2 pi)^((m - k)/2) s_1 ... s_m |r_1 ... r_k|).
"""

import functools
from collections.abc import Sequence

import numpy as np

from deciban.basics.arrays import Floats
from deciban.integration.effort import Effort
from deciban.integration.estimates import UNKNOWN_ERROR, Estimate, joined
from deciban.integration.landmarks.edges import Edge, distinct, edges_of
from deciban.integration.landmarks.peaks import Peak, outer_peaks, peak_of
from deciban.integration.plans.plan import BLOCK, Plan, Points
from deciban.integration.plans.products import may_be_multimodal
from deciban.integration.symbolic.factors import symbols_in
from deciban.integration.symbolic.solving import slope_in
from deciban.language.evaluation import evaluate
from deciban.language.laws import LOG_ROOT_TAU
from deciban.language.symbols import Symbol
from deciban.language.terms import Op, Term, minus, substitute, symbols

Coefficients = dict[Symbol, dict[int, Term]]  # for each variable, by the position of each factor that holds it


def linear_variables(factors: Sequence[Op], candidates: set[Symbol]) -> Coefficients:
    """A set of the candidates in which the factors are jointly normal, with their coefficients in each residual."""
    linear: Coefficients = {symbol: {} for symbol in sorted(candidates)}
    for row, factor in enumerate(factors):
        residual = _residual(factor) if factor.function == "normal" else None
        for symbol in factor.symbols & linear.keys():
            slope = None
            if residual is not None and symbol not in symbols(_deviation(factor)):
                slope = slope_in(residual, symbol)
            if slope is None:
                del linear[symbol]
            else:
                linear[symbol][row] = slope
    # Of two variables that multiply each other, only one can be taken: the later draw.
    chosen: Coefficients = {}
    for symbol in reversed(linear):
        if not any(other in chosen for other in symbols_in(linear[symbol].values())):
            chosen[symbol] = linear[symbol]
    return chosen


def _residual(normal: Op) -> Term:
    value, mean, _ = normal.arguments
    return minus(value, mean)


def _deviation(normal: Op) -> Term:
    return normal.arguments[2]


def _diagonal(rows: Floats) -> Floats:
    """Of the triangle of each matrix, without its signs."""
    # The heaviest rows go first, for stability. A row of zeros gives the triangle its last entry even if m = k.
    heaviest_first = np.argsort(-np.abs(rows[..., :-1]).max(axis=2), axis=1)
    rows = np.take_along_axis(rows, heaviest_first[..., None], 1)
    rows = np.concatenate([rows, np.zeros_like(rows[:, :1])], axis=1)
    return np.asarray(np.abs(np.diagonal(np.linalg.qr(rows, mode="r"), axis1=1, axis2=2)))


def _diagonal_of_pair(rows: Floats) -> Floats:
    """Likewise for two rows and two columns, by one rotation, which is many times quicker."""
    (a, c), (b, d) = rows.T
    pivot = np.hypot(a, c)
    return np.column_stack([pivot, np.abs(a / pivot * d - c / pivot * b)])


class Gaussian(Plan):
    """The closed form above. `coefficients` are as `linear_variables` gives them."""

    def __init__(self, factors: Sequence[Op], coefficients: Coefficients, effort: Effort) -> None:
        self.factors = factors
        self.variables = list(coefficients)
        self.effort = effort
        self.symbols = symbols_in(factors) - coefficients.keys()
        self.may_be_multimodal = bool(self.symbols) and may_be_multimodal(factors)

        # A matrix with a row for each factor: its coefficients, its residual where they are all zero, its deviation.
        size = len(self.variables)
        entries: dict[tuple[int, int], Term] = {}
        for column, symbol in enumerate(self.variables):
            for row, coefficient in coefficients[symbol].items():
                entries[row, column] = coefficient
        origin = dict.fromkeys(self.variables, 0.0)
        for row, factor in enumerate(factors):
            entries[row, size] = substitute(_residual(factor), origin)
            entries[row, size + 1] = _deviation(factor)
        self.effort.spend(len(factors) * size * (10 + size / 100))

        self._fixed = np.zeros((len(factors), size + 2))
        self._is_pair = size == 1 and len(factors) == 2  # a variable and one observation of it
        self._varying: dict[Term, list[tuple[int, int]]] = {}  # the places of the entries that hold symbols
        for place, term in entries.items():
            if isinstance(term, float):
                self._fixed[place] = term
            else:
                self._varying.setdefault(term, []).append(place)

    def __call__(self, points: Points, count: int) -> Estimate:
        block_size = max(1, 10 * BLOCK // self._fixed.size)
        if count > block_size:
            return joined([self(*block) for block in self.blocks(points, count, block_size)])
        size = len(self.variables)
        per_point = self._fixed.size * (1 + size / 100) + (0 if self._is_pair else 50)
        self.effort.spend(count * per_point, calls=5 + len(self._varying) / 4)

        # [A b], of shape (points, factors, variables + 1).
        matrices = self._matrices(points, count)
        deviations = matrices[..., -1]
        rows = matrices[..., :-1] / deviations[..., None]
        is_valid = (deviations > 0).all(axis=1) & (np.abs(rows) < 1e150).all(axis=(1, 2))
        rows[~is_valid] = 0

        diagonal = _diagonal_of_pair(rows) if self._is_pair else _diagonal(rows)
        pivots = diagonal[:, :-1]
        misfit = diagonal[:, -1]
        logs = -np.log(deviations).sum(axis=1) - np.log(pivots).sum(axis=1) - misfit**2 / 2
        logs -= (len(self.factors) - size) * LOG_ROOT_TAU

        # Rounding moves each entry of the diagonal in proportion to the length of its column.
        lengths = np.linalg.norm(rows, axis=1)
        condition = (lengths[:, :-1] / pivots).sum(axis=1) + lengths[:, -1] * (1 + misfit)
        errors = np.fmin(1e-15 * condition, UNKNOWN_ERROR)
        return Estimate(np.where(is_valid & (logs < np.inf), logs, -np.inf), errors)

    def _matrices(self, points: Points, count: int) -> Floats:
        # The points lie side by side in memory, since numpy is slow to reduce a short axis that does.
        matrices = np.repeat(self._fixed[..., None], count, axis=2).transpose(2, 0, 1)
        for term, places in self._varying.items():
            rows, columns = np.transpose(places)
            matrices[:, rows, columns] = np.reshape(evaluate(term, points), (-1, 1))
        return matrices

    @functools.cached_property
    def edges(self) -> list[Edge]:
        edges = [edge for factor in self.factors for edge in edges_of(factor)]
        return distinct(edge for edge in edges if symbols(edge.term) <= self.symbols)

    @functools.cached_property
    def peaks(self) -> list[Peak]:
        peaks = [peak_of("normal", factor.arguments[0], factor.arguments[1:]) for factor in self.factors]
        for symbol in self.variables:
            peaks = outer_peaks(peaks, symbol)
        return peaks
