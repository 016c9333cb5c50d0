"""A beta or gamma variable whose posterior is of the same family has an integral in closed form.

At any point, that integral is the integrand divided by the posterior density (Besag 1989).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deciban.integration.effort import Effort
from deciban.integration.estimates import Estimate
from deciban.integration.landmarks.meetings import Unknown
from deciban.integration.landmarks.peaks import Locality
from deciban.integration.plans.integrals import Integral
from deciban.integration.plans.plan import Points
from deciban.integration.plans.products import Factors
from deciban.integration.symbolic.factors import drawn
from deciban.integration.symbolic.solving import slope_in
from deciban.language.distributions import Distribution
from deciban.language.evaluation import evaluate
from deciban.language.symbols import Symbol
from deciban.language.terms import Op, Term, call, minus, substitute, symbols

_MOST_WEIGHT = 1e12  # of the posterior, in observations; beyond it, the two densities lose too many digits


class ConjugatePosterior(NamedTuple):
    """beta(a, b), or a gamma distribution with shape a and rate b."""

    family: str
    a: Term
    b: Term

    def draw(self, x: Symbol) -> Op:
        """The factor that gives x this distribution. A gamma draw is written with its scale."""
        return Op(self.family, (x, self.a, self.b if self.family == "beta" else call("/", 1.0, self.b)))


def conjugate_posterior(factors: Sequence[Op], x: Symbol) -> ConjugatePosterior | None:
    """The distribution of x that the factors are proportional to, if its prior is conjugate to all the others."""
    priors = [factor for factor in factors if drawn(factor) == x]
    if len(priors) != 1 or priors[0].function not in ("beta", "gamma"):
        return None
    (prior,) = priors
    _, a, b = prior.arguments
    a_terms = [a]
    b_terms = [b if prior.function == "beta" else call("/", 1.0, b)]  # a gamma draw is written with its scale
    for factor in factors:
        if factor is not prior:
            update = _update(prior.function, factor, x)
            if update is None:
                return None
            added_to_a, added_to_b = update
            a_terms.append(added_to_a)
            b_terms.append(added_to_b)
    return ConjugatePosterior(prior.function, call("+", *a_terms), call("+", *b_terms))


def _update(family: str, factor: Op, x: Symbol) -> tuple[Term, Term] | None:
    """What an observation adds to a and to b. Its last argument must be a multiple of x, and no other may hold x."""
    *known, last = factor.arguments
    exposure = slope_in(last, x)
    if exposure is None or substitute(last, {x: 0.0}) != 0 or any(x in symbols(term) for term in known):
        return None
    match family, factor.function, known:
        case "beta", "binomial", [successes, trials] if last == x:
            return successes, minus(trials, successes)
        case "beta", "negative_binomial", [failures, successes] if last == x:
            return successes, failures
        case "gamma", "poisson", [events]:
            return events, exposure
        case "gamma", "exponential", [time]:
            return 1.0, call("*", exposure, time)
    return None


class Conjugate(Integral):
    """It falls back on quadrature at any point where the closed form would lose its digits."""

    def __init__(
        self, factors: Sequence[Op], x: Symbol, posterior: ConjugatePosterior, guess: Locality, effort: Effort
    ) -> None:
        super().__init__(Factors(factors, effort), Unknown(x, 0.0, 1.0), guess, effort)
        self.posterior = posterior
        self.depth = 0

    def __call__(self, points: Points, count: int) -> Estimate:
        self.effort.spend(2 * count, calls=3)
        a = evaluate(self.posterior.a, points) + np.zeros(count)
        b = evaluate(self.posterior.b, points) + np.zeros(count)

        # Any x would serve. One near the posterior mean, and clear of the ends, keeps most digits.
        if self.posterior.family == "beta":
            weight = a + b
            x = (a + 1) / (a + b + 2)
            second_argument = b
        else:
            weight = a
            x = (a + 1) / b
            second_argument = 1 / b
        log_posterior = Distribution(self.posterior.family, (a, second_argument)).log_density(x)
        log_integrand = self.integrand({**points, self.variable: x}, count).logs
        logs = np.fmax(log_integrand - log_posterior, -np.inf)
        errors = 1e-9 + 1e-14 * (np.sqrt(np.fmax(weight, 0)) + np.abs(np.nan_to_num(logs, neginf=0.0)))

        is_proper = (a > 0) & (second_argument > 0)
        is_hard = is_proper & ((weight > _MOST_WEIGHT) | ~np.isfinite(log_posterior))
        if is_hard.any():
            logs[is_hard], errors[is_hard] = super().__call__(self.chosen(points, is_hard), int(is_hard.sum()))
        return Estimate(np.where(is_proper, logs, -np.inf), errors)
