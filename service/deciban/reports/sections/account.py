"""A short account in words of how the findings lead to the conclusion."""

import math
from collections.abc import Sequence

from deciban.analyses.weights import WEIGHTS, FindingWeight
from deciban.basics.diagnostics import counted
from deciban.basics.display import power_of_ten, rounds_to_one
from deciban.basics.graphs import with_descendants
from deciban.basics.records import Log10
from deciban.reports.blocks import Blocks, Paragraph
from deciban.reports.issue import Issue
from deciban.reports.numbers import ratio
from deciban.reports.sides import favoured
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.withholding import with_ancestors
from deciban.reports.wording import label

MOST_FINDINGS = 5  # that get a paragraph each
MOST_STEPS = 4  # that are named between the question and a finding
_TWOFOLD = math.log10(2)
_NOTICEABLE = math.log10(1.1)  # more than a reader would put down to rounding


def account(subject: Subject, issue: Issue) -> Blocks:
    weights = [weight for weight in issue.answer.of(WEIGHTS) or () if weight.relevant]
    if len(subject.weighed) == 1:
        [finding] = subject.weighed
        route = _route(subject, issue, finding.id)
        if route:
            yield Paragraph(f"The conclusion rests on one finding, {quoted(subject.finding_name(finding.id))}. {route}")
    elif weights:
        strongest_first = sorted(weights, key=_strength, reverse=True)
        if ratio(issue.log10_lr) != ratio(issue.stated_log10_lr):
            yield Paragraph(
                "This account and the weights below take each number at its stated value. The conclusion also "
                "allows for how uncertain the numbers are, and so differs from their total."
            )
        for weight in strongest_first[:MOST_FINDINGS]:
            yield Paragraph(_of_one_finding(subject, issue, weight))
        yield Paragraph(_of_them_all(subject, issue, strongest_first))


def _strength(weight: FindingWeight) -> float:
    """Rounded, so that findings of equal weight keep their order on every machine."""
    known = [log10_lr for log10_lr in (weight.log10_lr_alone, weight.log10_lr_given_rest) if log10_lr is not None]
    return round(max((abs(float(log10_lr)) for log10_lr in known), default=0.0), 9)


def _of_one_finding(subject: Subject, issue: Issue, weight: FindingWeight) -> str:
    name = quoted(subject.finding_name(weight.finding))
    alone = weight.log10_lr_alone
    added = weight.log10_lr_given_rest
    if alone is None:
        sentences = [f"The finding {name} cannot be weighed by itself."]
    else:
        sentences = [f"Taken alone, the finding {name} is {_comparison(alone)}."]
    if added is not None and (alone is None or abs(float(alone) - float(added)) > _TWOFOLD):
        sentences.append(f"Once the other findings are known, it is {_comparison(added)}.")
    sentences.append(_route(subject, issue, weight.finding))
    return " ".join(sentences).rstrip()


def _of_them_all(subject: Subject, issue: Issue, weights: Sequence[FindingWeight]) -> str:
    total = issue.stated_log10_lr
    sentences = []
    if len(weights) > MOST_FINDINGS:
        others = counted(len(weights) - MOST_FINDINGS, "other finding")
        sentences.append(f"The next section also weighs {others}, of no greater strength.")
    together = f"Taken together, the findings give a likelihood ratio of {ratio(total)}"
    if ratio(total) != ratio(issue.log10_lr):
        together += f" at the stated values, where the conclusion has {ratio(issue.log10_lr)}"
    sentences.append(f"{together}.")
    product = sum(float(weight.log10_lr_alone) for weight in weights if weight.log10_lr_alone is not None)
    if math.isfinite(total) and abs(product - total) > _NOTICEABLE:
        sentences.append("That is not the product of their separate ratios, since they depend on one another.")
    decisive = [quoted(subject.finding_name(weight.finding)) for weight in weights if _turns(total, weight)]
    if decisive:
        which = decisive[0] if len(decisive) == 1 else f"any one of {joined(decisive)}"
        better, _ = favoured(total)
        sentences.append(f"Without {which}, they would no longer favour the {better}.")
    elif not rounds_to_one(total) and all(weight.log10_lr_without is not None for weight in weights):
        sentences.append("They would favour the same side if any one of them were left out.")
    return " ".join(sentences)


def _turns(total: float, weight: FindingWeight) -> bool:
    """Whether the findings stop favouring their side when this one is left out."""
    if rounds_to_one(total) or weight.log10_lr_without is None:
        return False
    without = float(weight.log10_lr_without)
    return rounds_to_one(without) or (without > 0) != (total > 0)


def _comparison(figure: Log10) -> str:
    """What a finding is, and never what a proposition is."""
    log10_lr = float(figure)
    better, worse = favoured(log10_lr)
    if math.isinf(log10_lr):
        return f"impossible if the {worse} is true"
    if rounds_to_one(log10_lr):
        return "about as probable under either side"
    return f"about {power_of_ten(abs(log10_lr))} times more probable if the {better} is true than if the {worse} is"


def _route(subject: Subject, issue: Issue, finding: str) -> str:
    """What the model puts between the question and a finding that follows from it. Empty if there is nothing."""
    asked = issue.question.nodes
    observed = subject.findings[finding].node
    causes = with_ancestors([observed], subject.nodes, avoiding=asked) - {observed}
    following = with_descendants(asked, subject.nodes.values())
    if observed not in following or not causes:
        return ""
    in_order = [name for name in subject.nodes if name in causes]
    steps = _named(subject, [name for name in in_order if name in following])
    others = _named(subject, [name for name in in_order if name not in following])
    if not steps:
        return f"The model also allows for {others}."
    route = f"It bears on the question by way of {steps}"
    return f"{route}, and the model also allows for {others}." if others else f"{route}."


def _named(subject: Subject, names: Sequence[str]) -> str:
    return joined((quoted(label(subject.nodes[name])) for name in names), most=MOST_STEPS)
