"""The likelihood ratio, prior and posterior of one question, and the reasons to refuse or qualify them."""

import math
from functools import lru_cache

from deciban.basics.diagnostics import shown
from deciban.basics.figures import LOG_10, error_figure, log10_figure, log_sum, probability_figure, ratio_figure
from deciban.inference.beliefs import LOG_ROUNDING, Belief
from deciban.inference.masses import log_ratio
from deciban.inference.prior_dependence import (
    NEEDS_NO_PRIOR,
    NeedsPrior,
    missing_priors,
    refuse_for_missing_priors,
    warn_if_prior_dependent,
)
from deciban.inference.result import Answer, Neither, Sampled
from deciban.integration.effort import MOST_SAMPLED_ERROR, SEED
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, BOTH, NEITHER, PROPOSITION, Question

MOST_ERROR = 0.002 * LOG_10  # of the logarithm of a ratio
MOST_RELATIVE_ERROR = 1e-9  # on top of that, which counts where the logarithm is vast itself

_prior_figure = lru_cache(maxsize=64)(probability_figure)  # the rows of a batch mostly share their priors


def answer_to(model: Model, question: Question, before: Belief, after: Belief) -> Answer | None:
    """`before` is given the background, `after` all the findings. None, with the fault recorded, if refused."""
    prior = before.outcomes
    posterior = after.outcomes
    if not _is_answerable(model, question, prior, posterior):
        return None
    needs_prior = missing_priors(model, question) if model.unweighted else NEEDS_NO_PRIOR
    if needs_prior.lr:
        refuse_for_missing_priors(model, question)
        return None
    warn_if_prior_dependent(model, question, before, after)

    log_lr = log_ratio(posterior[PROPOSITION], prior[PROPOSITION], posterior[ALTERNATIVE], prior[ALTERNATIVE])
    # Each of those four logarithms brings its error, and is rounded in proportion to its size.
    error = 2 * (before.error + after.error)
    is_sampled = before.is_sampled or after.is_sampled
    if math.isfinite(log_lr):
        size = abs(prior[PROPOSITION] + prior[ALTERNATIVE] + posterior[PROPOSITION] + posterior[ALTERNATIVE])
        error += LOG_ROUNDING * size
        most_error = 4 * MOST_SAMPLED_ERROR if is_sampled else MOST_ERROR
        if error > most_error + MOST_RELATIVE_ERROR * abs(log_lr):
            _refuse_as_too_improbable(model, question)
            return None

    answer = Answer(
        id=question.id,
        log10_lr=log10_figure(log_lr),
        lr=ratio_figure(log_lr),
        prior=None if needs_prior.prior else _prior_figure(prior[PROPOSITION]),
        posterior=None if needs_prior.posterior else probability_figure(posterior[PROPOSITION]),
        alternative_prior=None if needs_prior.prior else _prior_figure(prior[ALTERNATIVE]),
        alternative_posterior=None if needs_prior.posterior else probability_figure(posterior[ALTERNATIVE]),
    )
    if model.engine.traits.states_error:
        answer.numerical_error = error_figure(error / LOG_10)
    if is_sampled:
        answer.sampled = Sampled(seed=SEED)
    if prior[NEITHER] > -math.inf:
        _add_neither(answer, prior, posterior, needs_prior)
        _warn_not_exhaustive(model, question, answer)
    return answer


def _is_answerable(model: Model, question: Question, prior: list[float], posterior: list[float]) -> bool:
    """If it is not, the reason is recorded."""
    pointer = question.pointer
    if prior[BOTH] > -math.inf:
        code = "not-exclusive"
        problem = "both sides can be true at once, so a likelihood ratio would mean nothing"
        advice = "Add to one side a state that rules the other out, or leave the alternative out."
    elif prior[ALTERNATIVE] == -math.inf and question.written.alternative is None and _allows_every_state(question):
        code = "impossible-side"
        problem = "the proposition lists every state there is, so it cannot be false"
        advice = "Several states of one node mean any one of them. To compare two, give the second as the alternative."
    elif prior[PROPOSITION] == -math.inf or prior[ALTERNATIVE] == -math.inf:
        side = "proposition" if prior[PROPOSITION] == -math.inf else "alternative"
        if side == "proposition" or question.written.alternative is not None:
            pointer += f"/{side}"
        code = "impossible-side"
        problem = f"the {side} is ruled out before any finding is weighed"
        advice = (
            "Its prior probability is 0, which no evidence could change. Give each side a prior above 0 and below 1: "
            "check the zeros in the tables, and the background findings."
        )
    elif posterior[PROPOSITION] == -math.inf and posterior[ALTERNATIVE] == -math.inf:
        code = "undefined-lr"
        problem = "the findings are impossible under both sides, so the ratio is zero over zero"
        advice = "Ask about a pair of which one side can explain them."
    else:
        return True
    model.diagnostics.error(code, pointer, f"In question {shown(question.id)}, {problem}. {advice}")
    return False


def _allows_every_state(question: Question) -> bool:
    return all(all(states) for states in question.allowed[0].values())


def _refuse_as_too_improbable(model: Model, question: Question) -> None:
    message = (
        f"In question {shown(question.id)}, a side or the findings are so improbable that rounding would decide the "
        "ratio. Look for a limit or a finding that is millions of standard deviations away, or in other units."
    )
    model.diagnostics.error("not-converged", question.pointer, message)


def _add_neither(answer: Answer, prior: list[float], posterior: list[float], needs_prior: NeedsPrior) -> None:
    """For sides that can both be false: how probable that is, and the ratio against all but the proposition."""
    answer.neither = Neither(
        prior=None if needs_prior.prior else _prior_figure(prior[NEITHER]),
        posterior=None if needs_prior.posterior else probability_figure(posterior[NEITHER]),
    )
    negation_before = log_sum(prior[ALTERNATIVE], prior[NEITHER])
    negation_after = log_sum(posterior[ALTERNATIVE], posterior[NEITHER])
    log_lr = log_ratio(posterior[PROPOSITION], prior[PROPOSITION], negation_after, negation_before)
    answer.log10_lr_against_negation = None if needs_prior.lr_against_negation else log10_figure(log_lr)


def _warn_not_exhaustive(model: Model, question: Question, answer: Answer) -> None:
    message = f"Both sides of question {shown(question.id)} can be false"
    if answer.neither and answer.neither.posterior is not None:
        message += f", with probability {answer.neither.posterior:.3g} given the findings"
    message += ". The likelihood ratio holds for this pair alone, and does not turn the prior into the posterior."
    if isinstance(answer.log10_lr_against_negation, float | str):
        message += (
            f" Against everything but the proposition, log10 LR is {float(answer.log10_lr_against_negation):.4g}."
        )
    model.diagnostics.warning("not-exhaustive", question.pointer, message)
