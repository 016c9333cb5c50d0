"""A product of factors as a function of independent standard normal scores, whose mean is their integral.

Variables that have a closed form, given the others, are integrated out at each point. Each of the rest takes a score
and is drawn, parents first. What is left is the weight of the findings.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats
from deciban.integration.effort import Effort
from deciban.integration.landmarks.edges import EdgeKind
from deciban.integration.planning.guesses import guess_at
from deciban.integration.plans.branching import Product
from deciban.integration.plans.conjugate import Conjugate, conjugate_posterior
from deciban.integration.plans.gaussian import Gaussian, linear_variables
from deciban.integration.plans.masses import as_mass
from deciban.integration.plans.plan import Plan
from deciban.integration.plans.products import Factors
from deciban.integration.simulation.scores import category_at, drawn_at, spread_at
from deciban.integration.symbolic.domains import Domains
from deciban.integration.symbolic.factors import connected, domain_of, drawn, holds, is_count_family, symbols_in
from deciban.language.distributions import Distribution
from deciban.language.evaluation import evaluate
from deciban.language.families import FAMILIES
from deciban.language.symbols import Symbol
from deciban.language.terms import Op, Term, call

Given = Mapping[Symbol, float]  # the value of each symbol that is not latent

_FOLLOWERS = ("which", "whole")  # draws whose value follows from their arguments, and which need no score
_FREE = "free"  # stands for the draw of a variable that has none. Its arguments are a guess: a centre and a spread.
# In densities, for one point.
_COST_OF_POINT = 10
_COST_OF_DRAW = 6
_COST_OF_COUNT = 40


class Drawn(NamedTuple):
    """The variables at some points."""

    values: dict[Symbol, Floats]
    log_weights: dict[Symbol, Floats]  # of those that are not drawn from a distribution of their own


class Draws:
    """Each latent variable from a score, and from those before it."""

    def __init__(self, factors: Sequence[Op], latent: set[Symbol], domains: Domains) -> None:
        self._domains = domains
        self.steps = _parents_first(factors, latent, domains)  # a draw for each variable
        self.other_factors = list(factors)
        for step in self.steps:
            if step.function != _FREE:
                self.other_factors.remove(step)
        scored = [variable_of(step) for step in self.steps if step.function not in _FOLLOWERS]
        self.columns = {symbol: column for column, symbol in enumerate(scored)}  # of the scores
        self.dimension = max(1, len(scored))
        self.cost = sum(map(_cost_of, self.steps))

    def descendants(self, symbols: set[Symbol]) -> set[Symbol]:
        """These symbols, and the variables whose draws depend on them."""
        reached = set(symbols)
        for step in self.steps:
            if not step.symbols.isdisjoint(reached):
                reached.add(variable_of(step))
        return reached

    def at(self, scores: Floats, given: Given, effort: Effort, earlier: Drawn | None = None) -> Drawn:
        """`earlier` is from the same scores under other given numbers, and spares the draws that those do not reach."""
        moved = self.descendants(set(given))
        values = dict(earlier.values) if earlier else {}
        log_weights = dict(earlier.log_weights) if earlier else {}
        values |= {symbol: np.full(len(scores), number) for symbol, number in given.items()}
        for step in self.steps:
            x = variable_of(step)
            if earlier and x not in moved:
                continue
            effort.spend(len(scores) * _cost_of(step), calls=10)
            arguments = [evaluate(argument, values) for argument in step.arguments[1:]]
            if step.function == "whole":
                values[x] = evaluate(call("floor", step.arguments[1]), values) + np.zeros(len(scores))
                continue
            if step.function == "which":
                values[x] = category_at(arguments, np.zeros(len(scores)))
                continue
            own = scores[:, self.columns[x]]
            if step.function in FAMILIES:
                values[x] = drawn_at(Distribution(step.function, tuple(arguments)), own)
            elif step.function == "categorical":
                values[x] = category_at(arguments, own)
            elif self._domains.is_finite(x):
                values[x] = category_at([1.0] * self._domains[x], own)
                log_weights[x] = np.full(len(scores), math.log(self._domains[x]))
            else:
                centre, spread = arguments
                values[x], log_density = spread_at(centre, spread, own, is_count=self._domains.is_count(x))
                log_weights[x] = -log_density
        return Drawn(values, log_weights)


def _cost_of(draw: Op) -> int:
    return _COST_OF_COUNT if is_count_family(draw.function) else _COST_OF_DRAW


def variable_of(draw: Op) -> Symbol:
    variable = draw.arguments[0]
    assert isinstance(variable, str)
    return variable


def _parents_first(factors: Sequence[Op], latent: set[Symbol], domains: Domains) -> list[Op]:
    """A change of variables can leave a variable without a draw, or draws in a circle. A guess then stands in."""
    own_draws: dict[Symbol, list[Op]] = {symbol: [] for symbol in sorted(latent)}
    for factor in factors:
        symbol = drawn(factor)
        if symbol in own_draws and domain_of(factor) == domains[symbol]:
            own_draws[symbol].append(factor)
    steps = []
    while own_draws:
        waiting = len(own_draws)
        for symbol, draws in list(own_draws.items()):
            ready = [draw for draw in draws if own_draws.keys().isdisjoint(symbols_in(draw.arguments[1:]))]
            if ready:
                steps.append(ready[0])
                del own_draws[symbol]
        if len(own_draws) == waiting:
            symbol = min(own_draws, key=lambda symbol: (bool(own_draws[symbol]), domains.is_finite(symbol)))
            steps.append(Op(_FREE, (symbol, *guess_at(symbol, factors, set(own_draws)))))
            del own_draws[symbol]
    return steps


class Integrand:
    def __init__(self, factors: Sequence[Op], latent: set[Symbol], domains: Domains, effort: Effort) -> None:
        self.noted = [term for factor in factors if factor.function == "noted" for term in factor.arguments]
        plans, rest, sampled = _closed_forms(factors, latent, domains, effort)
        self.draws = Draws(rest, sampled, domains)
        weights = [_as_weight(factor) for factor in self.draws.other_factors if factor.function != "noted"]
        self._weight = Product([Factors(weights, effort, domains.real(sampled)), *plans])
        self.cost = _COST_OF_POINT + self.draws.cost + 2 * len(factors) + 30 * len(plans)  # in densities, for a point

    def logs(self, at: Drawn, count: int) -> Floats:
        """Its logarithm at each of `count` points."""
        logs = self._weight(at.values, count).logs + sum(at.log_weights.values())
        return np.fmax(logs, -np.inf)  # what has no value is impossible

    @functools.cached_property
    def margins(self) -> list[Term]:
        """It is zero wherever one of these is negative."""
        return [edge.term for edge in self._weight.edges if edge.kind is EdgeKind.BOUND]


def _as_weight(factor: Op) -> Op:
    """A choice among a few values that is not drawn, in a form that `Factors` can compute."""
    value, *options = factor.arguments
    if factor.function == "which":
        return holds(call("pick", value, *options))
    if factor.function == "categorical":
        return Op("size", (call("/", call("pick", value, *options), call("+", *options)),))
    return factor


def _closed_forms(
    factors: Sequence[Op], latent: set[Symbol], domains: Domains, effort: Effort
) -> tuple[list[Plan], list[Op], set[Symbol]]:
    """Plans for the variables that need no points, the factors that those leave, and the variables that do."""
    plans: list[Plan] = []
    linear = jointly_normal(factors, latent, domains)
    normals = [factor for factor in factors if factor.symbols & linear]
    for group in connected([factor.symbols & linear for factor in normals]):
        members = [normals[position] for position in group]
        plans.append(Gaussian(members, linear_variables(members, linear & symbols_in(members)), effort))

    rest = [factor for factor in factors if not factor.symbols & linear]
    sampled = latent - linear
    noted = symbols_in(factor for factor in factors if factor.function == "noted")
    for x in sorted(sampled - domains.finite(sampled), reverse=True):
        members = [factor for factor in rest if x in factor.symbols and factor.function != "noted"]
        is_needed = any(x in plan.symbols for plan in plans)
        if is_needed or any(drawn(factor) in sampled - {x} for factor in members):
            continue
        is_noted = x in noted
        if not is_noted and (mass := as_mass(members, x, domains, effort)):
            plans.append(mass)
        elif posterior := conjugate_posterior(members, x):
            plans.append(Conjugate(members, x, posterior, guess_at(x, members, {x}), effort))
        else:
            continue
        rest = [factor for factor in rest if factor not in members]
        if is_noted and posterior:  # its values are wanted, and those from its exact posterior need no weights
            rest.append(posterior.draw(x))
        else:
            sampled.remove(x)
    return plans, rest, sampled


def jointly_normal(factors: Sequence[Op], latent: set[Symbol], domains: Domains) -> set[Symbol]:
    """Variables with a closed form, on which no other variable's draw depends."""
    candidates = domains.real(latent)
    while True:
        linear = set(linear_variables(factors, candidates))
        needed = symbols_in(factor for factor in factors if drawn(factor) in latent - linear)
        if linear.isdisjoint(needed):
            return linear
        candidates -= needed
