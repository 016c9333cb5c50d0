"""The posterior distributions of some terms, read from the weighted points of a sampled integral."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from deciban.basics.arrays import Floats
from deciban.integration.effort import MOST_SAMPLED_ERROR, Effort
from deciban.integration.errors import UNTRUSTED, IntegrationError, Obstacle
from deciban.integration.estimates import Estimate, summed
from deciban.integration.posterior import Cells, Detail, Part
from deciban.integration.sampling.means import COVERAGE, REPLICATES
from deciban.integration.simulation.branches import branches_of
from deciban.integration.simulation.integrals import TOLERANCE, Simulation, estimate_of, nothing_found
from deciban.integration.symbolic.domains import Domains
from deciban.language.evaluation import evaluate
from deciban.language.terms import Op, Term, symbols

_POINTS = {Detail.FULL: 32_768, Detail.SKETCH: 16_384}  # roughly, at the least
_TOLERANCES = {Detail.FULL: TOLERANCE, Detail.SKETCH: 0.02}  # of the logarithm of their total weight
_LEVELS = special.ndtr(np.linspace(-3.6, 3.6, 61))  # of the probability below the edges of the cells
_CELL_ERROR = 1e-3  # of a probability, from taking a density to be level within each cell
_MOST_SHARE = 0.02  # of a second moment, that one point may carry. With more, the moment may not exist.


class SampledParts(NamedTuple):
    parts: dict[Term, list[Part]]  # each term's density and point masses, which together have a mass of 1
    evidence: Estimate  # the integral of the factors, from the same points


def sampled_parts(
    factors: Sequence[Op], terms: Sequence[Term], domains: Domains, effort: Effort, detail: Detail
) -> SampledParts:
    domains = Domains(domains)
    estimates = []
    values = []  # of each branch, as (terms, replicates, points)
    log_weights = []
    for branch in branches_of([*factors, Op("noted", tuple(terms))], domains, effort):
        simulation = Simulation(branch, domains, effort, {}, _POINTS[detail], _TOLERANCES[detail])
        if simulation.means and simulation.drawn:
            logs = simulation.means.log_terms[:, 0]
            noted = [
                evaluate(term, simulation.drawn.values) + np.zeros(len(logs)) for term in simulation.integrand.noted
            ]
            estimates.append(estimate_of(simulation.means))
            values.append(np.reshape(noted, (len(terms), REPLICATES, -1)))
            log_weights.append((logs - math.log(len(logs))).reshape(REPLICATES, -1))
    total = summed(estimates, 1)
    if total.logs[0] == -math.inf:
        raise nothing_found()
    if total.errors[0] > MOST_SAMPLED_ERROR:
        raise IntegrationError(Obstacle.NOT_CONVERGED, UNTRUSTED)
    weights = np.exp(np.hstack(log_weights) - total.logs[0])
    parts = {
        term: _parts(of_term, weights, has_density=domains.any_real(symbols(term)))
        for term, of_term in zip(terms, np.concatenate(values, axis=-1), strict=True)
    }
    return SampledParts(parts, total)


def _parts(values: Floats, weights: Floats, *, has_density: bool) -> list[Part]:
    """Both arrays are (replicates, points). A value that several points have exactly is a point mass."""
    is_weighted = (weights > 0) & np.isfinite(values)
    distinct, positions, repeats = np.unique(values[is_weighted], return_inverse=True, return_counts=True)
    masses = np.bincount(positions, weights[is_weighted]).astype(np.float64)
    error = _error(values, weights, distinct[np.searchsorted(np.cumsum(masses), _LEVELS[10:-10:4] * masses.sum())])
    is_mass = (repeats > REPLICATES // 4) | (not has_density)

    parts = []
    if is_mass.any():
        cells = Cells(distinct[is_mass], distinct[is_mass], masses[is_mass])
        # Beside a density, a value that recurs is no far tail. It may be an end of the range, reached by rounding.
        of_one_point = np.zeros(is_mass.sum()) if has_density else masses / repeats
        parts.append(_part(cells, distinct[is_mass], masses[is_mass], of_one_point, is_density=False))
    if not is_mass.all():
        spread_out = distinct[~is_mass]
        shares = masses[~is_mass]
        below = np.cumsum(shares)
        edges = np.unique([0, *np.searchsorted(below, _LEVELS * below[-1]), len(below) - 1])
        cells = Cells(spread_out[edges[:-1]], spread_out[edges[1:]], np.diff(np.append(0, below[edges[1:]])))
        parts.append(_part(cells, spread_out, shares, shares, is_density=True))
    return [part._replace(error=error / len(parts)) for part in parts]


def _part(cells: Cells, values: Floats, masses: Floats, of_one_point: Floats, *, is_density: bool) -> Part:
    mean = float(masses @ values / masses.sum())
    squares = np.square(values - mean)
    has_moments = (of_one_point * squares).max() <= _MOST_SHARE * (masses @ squares)
    return Part(
        cells,
        is_density=is_density,
        error=0.0,
        centre=mean,
        first_moment=0.0 if has_moments else math.inf,
        second_moment=float(masses @ squares / masses.sum()) if has_moments else math.inf,
        is_sampled=True,
    )


def _error(values: Floats, weights: Floats, limits: Floats) -> float:
    """The largest of the probability below any of the limits, from the spread between the replicates."""
    below = np.array([np.sum(weights * (values <= limit), axis=1) for limit in limits]) / weights.sum(axis=1)
    return COVERAGE * float(below.std(axis=1, ddof=1).max()) / math.sqrt(REPLICATES) + _CELL_ERROR
