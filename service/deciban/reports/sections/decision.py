"""For a court: the verdict that costs less, and the best option at each decision."""

from collections.abc import Mapping

from deciban.analyses.decision import DECISION, Flip, Policy, Situation, Verdict
from deciban.basics.records import ABSENT
from deciban.case.nodes import Node
from deciban.inference.uncertain_numbers import has_uncertain_numbers
from deciban.reports.blocks import Blocks, Paragraph, Table
from deciban.reports.numbers import apart, chance, given, number
from deciban.reports.subject import Subject
from deciban.reports.wording import label, state_claims, state_label

MOST_SITUATIONS = 40
LEAST_STATED_ERROR = 1e-4  # a smaller one is left to the result


def decision(subject: Subject) -> Blocks:
    decided = subject.result.of(DECISION)
    if decided is None:
        return
    suffixes = {issue.question.id: issue.suffix for issue in subject.issues}
    options = DECISION.options_in(subject.model)
    if options is not None and options.costs is not None:
        yield Paragraph(
            f"The cost of wrongly finding for the proposition is put at {given(options.costs['wrongly_for'])}, and "
            f"that of wrongly finding against it at {given(options.costs['wrongly_against'])}."
        )
        for verdict in decided.verdicts or ():
            yield _verdict(verdict, suffixes[verdict.question])
    elif decided.verdicts:
        yield Paragraph("The case does not say what a wrong verdict would cost, so no verdict is suggested.")
    if decided.decisions is not ABSENT:
        for policy in decided.decisions:
            yield _policy(subject, policy, suffixes)
    if decided.expected_utility is not ABSENT:
        yield Paragraph(f"With the best choices, the expected utility is {number(decided.expected_utility)}.")
    is_averaged = not any(diagnostic["code"] == "not-integrated" for diagnostic in subject.result.diagnostics)
    if is_averaged and has_uncertain_numbers(subject.model):
        yield Paragraph("These figures allow for how uncertain the case\u2019s numbers are.", small=True)
    if decided.numerical_error is not ABSENT and decided.numerical_error >= LEAST_STATED_ERROR:
        yield Paragraph(
            f"The expected utilities were found numerically, and may be off by {chance(decided.numerical_error)} of "
            "the gains and losses at stake. Options that are closer than that cannot be told apart.",
            small=True,
        )


def _verdict(verdict: Verdict, suffix: str) -> Paragraph:
    text = f"Finding for the proposition{suffix} costs less above a posterior of {chance(verdict.threshold)}"
    if verdict.prior_needed:
        text += f", which needs a prior of {chance(verdict.prior_needed)}"
    text += "."
    if verdict.best is not None:
        costs = verdict.expected_costs
        text += (
            f" The expected cost is {number(costs.for_)} of finding for it and {number(costs.against)} "
            f"of finding against it, so on these figures it is better to find {verdict.best} it."
        )
    return Paragraph(text)


def _policy(subject: Subject, policy: Policy, suffixes: Mapping[str, str]) -> Table:
    node = subject.nodes[policy.node]
    rows = []
    for situation in policy.policy[:MOST_SITUATIONS]:
        known = "; ".join(state_claims(situation.given, subject.nodes))
        flips = "\n".join(_flip(node, flip, suffixes[flip.question]) for flip in situation.flips)
        best = state_label(node, situation.best)
        rows.append([known or "The findings", _utilities(node, situation), best, flips or "None"])
    unlisted = len(policy.policy) - MOST_SITUATIONS
    note = f"Another {unlisted:,} situations stand in the result." if unlisted > 0 else ""
    head = ["Knowing", "Expected utility", "Best", "Posterior at which it changes"]
    return Table(head, rows, "llll", title=label(node), note=note)


def _utilities(node: Node, situation: Situation) -> str:
    """A line for each option."""
    utilities = situation.expected_utilities
    options = zip(utilities, apart(utilities.values()), strict=True)
    return "\n".join(f"{state_label(node, option)}: {utility}" for option, utility in options)


def _flip(node: Node, flip: Flip, suffix: str) -> str:
    below = state_label(node, flip.below)
    above = state_label(node, flip.above)
    return f"At {chance(flip.posterior)}{suffix}: {below} below, {above} above"
