"""The verdict of least expected cost (Kaplan 1968).

It is for the proposition when the posterior odds exceed the cost of wrongly finding for it over the cost of
wrongly finding against it. A tie goes against.
"""

import math
from typing import Literal, TypedDict

from msgspec import field

from deciban.analyses.priors import prior_needed
from deciban.basics.diagnostics import shown
from deciban.basics.figures import finite_or_null, probability_of_odds
from deciban.basics.records import Figure, Probability, Record
from deciban.inference.averaging import NoAverage, averaged_masses
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.masses import Masses
from deciban.inference.moving_ratio import priors_that_move
from deciban.model.model import Model
from deciban.model.parts import Question


class Costs(TypedDict):
    """Of each wrong verdict. They are repeated in the result just as they were written, in either order."""

    wrongly_for: int | float
    wrongly_against: int | float


class ExpectedCosts(Record):
    for_: Figure | None = field(name="for")
    against: Figure | None


class Verdict(Record):
    question: str
    threshold: Probability | None  # the posterior above which it costs less to find for the proposition
    prior_needed: Probability | None  # to reach that posterior, if a side must be true and the ratio stays fixed
    expected_costs: ExpectedCosts
    best: Literal["for", "against"] | None  # None without a posterior, or without costs


def verdict(model: Model, question: Question, costs: Costs) -> Verdict:
    ratio = LikelihoodRatio(model, question, "decision")
    masses = averaged_masses(ratio)
    if isinstance(masses, NoAverage):
        message = f"The verdict on question {shown(question.id)} holds at the stated values only: {masses.reason}."
        model.diagnostics.warning("not-integrated", ratio.pointer, message)
        masses = ratio.as_stated()
    log_odds = float(ratio.log_odds(masses.after)[0])
    log_threshold_odds = math.log(costs["wrongly_for"]) - math.log(costs["wrongly_against"])

    needed = None
    if ratio.is_exhaustive(masses) and not priors_that_move(ratio, Masses.log_lr):
        needed = prior_needed(log_threshold_odds, float(ratio.log_lr(masses)[0]))

    best: Literal["for", "against"] | None = None
    if not math.isnan(log_odds):
        best = "for" if log_odds > log_threshold_odds + ratio.noise else "against"
    return Verdict(
        question=question.id,
        threshold=probability_of_odds(log_threshold_odds),
        prior_needed=needed,
        expected_costs=ExpectedCosts(
            for_=_expected_cost(-log_odds, costs["wrongly_for"]),
            against=_expected_cost(log_odds, costs["wrongly_against"]),
        ),
        best=best,
    )


def _expected_cost(log_odds_of_error: float, cost: float) -> float | None:
    probability = probability_of_odds(log_odds_of_error)
    return None if probability is None else finite_or_null(probability * cost)
