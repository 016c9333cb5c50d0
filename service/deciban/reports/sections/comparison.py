"""The ratio under another model of the same case, and what the gap between the two is due to."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from deciban.analyses.comparison import COMPARISON, Comparison, Difference, Kind
from deciban.analyses.comparison.alignment import BOTH_MODELS
from deciban.basics.diagnostics import counted
from deciban.basics.display import SPACE, power_of_ten, rounds_to_one
from deciban.basics.records import ABSENT, Log10
from deciban.reports.blocks import Blocks, Figure, Paragraph, Table
from deciban.reports.compared import Compared
from deciban.reports.figures import charts
from deciban.reports.issue import Issue
from deciban.reports.numbers import posterior, ratio, uncertain_chance
from deciban.reports.sides import favoured
from deciban.reports.subject import Subject
from deciban.reports.text import MOST_NAMED, joined, quoted
from deciban.reports.wording import label

MOST_DIFFERENCES = 20
MOST_STEPS = 12
_NONE = "\N{EN DASH}"


def other_ratio(subject: Subject, issue: Issue) -> Iterator[str]:
    """The line for the box on page one."""
    comparison = issue.answer.of(COMPARISON)
    if comparison is None:
        return
    other = f"Another model of the case, {quoted(comparison.file)},"
    if comparison.log10_lr is None:
        yield f"{other} gives no ratio for this question."
        return
    theirs = float(comparison.log10_lr if comparison.log10_lr_integrated is ABSENT else comparison.log10_lr_integrated)
    about = "about " if math.isfinite(theirs) and theirs else ""
    opposite = f", which favours the {favoured(theirs)[0]}" if _are_opposite(issue.log10_lr, theirs) else ""
    line = f"{other} gives a likelihood ratio of {about}{ratio(theirs).replace('infinite', 'infinity')}{opposite}."
    disputed = [each.node for each in comparison.differences if each.kind is Kind.FINDING and each.effect != 0]
    if disputed:
        labels = (label(subject.nodes[name]) if name in subject.nodes else name for name in disputed)
        line += f" The two do not have the same findings on {joined(map(quoted, labels), most=MOST_NAMED)}."
    yield line


def comparison(subject: Subject, issue: Issue) -> Blocks:
    part = issue.answer.of(COMPARISON)
    if part is None:
        return
    compared = Compared(subject, part)
    if part.log10_lr is None:
        yield Paragraph(f"The other model, {compared.other_file}, gives no ratio to compare. {part.unattributed}")
        yield from differences(compared)
        return
    yield Paragraph(" ".join(_the_gap(compared, issue, float(part.log10_lr))))
    yield _side_by_side(subject, issue, part)
    yield from _from_one_to_the_other(compared, issue)
    yield from differences(compared)
    yield from _findings(compared)


def _are_opposite(ours: float, theirs: float) -> bool:
    return ours * theirs < 0 and not rounds_to_one(ours) and not rounds_to_one(theirs)


def _the_gap(compared: Compared, issue: Issue, theirs: float) -> Iterator[str]:
    part = compared.comparison
    ours = issue.stated_log10_lr
    gap = float(part.gap or 0)
    if part.carried_findings:
        findings = counted(len(part.carried_findings), "finding")
        yield f"The question and {findings} were put to {compared.other_file} too."
    else:
        yield f"The question was put to {compared.other_file} too, with the findings that it has itself."
    if not part.differences:
        yield "The two models do not differ."
    elif rounds_to_one(gap):
        yield f"Its ratio is {'about ' if gap else ''}the same as this model\u2019s."
    elif math.isinf(gap):
        yield "A probability of exactly zero rules out a side in one model and not in the other."
    else:
        yield f"Its ratio is about {_factor(gap)}."
    if _are_opposite(ours, theirs):
        yield "The two models favour opposite sides."
    yield from _where_they_part(compared)
    if part.unattributed is not ABSENT:
        yield part.unattributed
    if part.log10_lr_integrated is not ABSENT:
        yield (
            "The other model is compared at its stated values. With its uncertain numbers averaged in, as on the "
            f"first page, its ratio is {ratio(part.log10_lr_integrated)}."
        )
    yield "The comparison shows where the models part, and not which of them is right."


def _where_they_part(compared: Compared) -> Iterator[str]:
    """The node with the largest share, and the finding whose worth the models dispute most."""
    shares = _shares_by_node(compared.comparison)
    if shares:
        name, share = shares[0]
        yield f"The models differ most at {quoted(compared.label(name))}, whose share makes the ratio {_factor(share)}."
    disputed = [
        (abs(float(each.other_log10_lr) - float(each.log10_lr)), each)
        for each in compared.comparison.findings
        if each.log10_lr is not None
        and each.other_log10_lr is not None
        and ratio(each.log10_lr) != ratio(each.other_log10_lr)
    ]
    if disputed and len(compared.comparison.findings) > 1:
        _, most = max(disputed, key=lambda item: item[0])
        yield (
            f"Of the findings, they disagree most about that on {quoted(compared.label(most.node))}, whose ratio by "
            f"itself is {ratio(most.log10_lr)} in this model and {ratio(most.other_log10_lr)} in the other."
        )


def _shares_by_node(part: Comparison) -> list[tuple[str, float]]:
    """Those that a reader could see, the largest first."""
    shares: dict[str, float] = defaultdict(float)
    for difference in part.differences:
        shares[difference.node] += float(difference.effect or 0)
    visible = [(name, share) for name, share in shares.items() if not math.isnan(share) and not rounds_to_one(share)]
    return sorted(visible, key=lambda item: -abs(item[1]))


def _side_by_side(subject: Subject, issue: Issue, part: Comparison) -> Table:
    answer = issue.answer
    rows = [["Likelihood ratio", ratio(answer.log10_lr), ratio(part.log10_lr)]]
    if subject.is_for_court:
        priors = [_NONE if prior is None else uncertain_chance(prior) for prior in (answer.prior, part.prior)]
        posteriors = [
            _NONE if each.posterior is None else posterior(each.posterior, each.log10_lr) for each in (answer, part)
        ]
        rows += [["Prior of the proposition", *priors], ["Posterior of the proposition", *posteriors]]
    return Table.of_figures(["Under", "This model", "The other model"], rows)


def _from_one_to_the_other(compared: Compared, issue: Issue) -> Blocks:
    """A bar for each node at which the models differ visibly. Nothing unless there are two, and all are finite."""
    part = compared.comparison
    ours = issue.stated_log10_lr
    theirs = float(part.log10_lr or 0)
    steps = _shares_by_node(part)
    if len(steps) < 2 or not all(map(math.isfinite, [ours, theirs, *(share for _, share in steps)])):
        return
    labels = ["This model", *(f"At {quoted(compared.label(name))}" for name, _ in steps[:MOST_STEPS])]
    running = list(accumulate((effect for _, effect in steps[:MOST_STEPS]), initial=ours))
    if not rounds_to_one(theirs - running[-1]):
        labels.append("All the rest")
        running.append(theirs)
    running[-1] = theirs
    yield Figure(
        charts.between_ratios(labels, running, "The other model"),
        "From this model\u2019s ratio to the other\u2019s. Each bar between them is the share of the differences "
        "at one node. A solid bar moves the ratio towards the proposition, and a hollow bar towards the alternative.",
    )


def differences(compared: Compared) -> Blocks:
    every = compared.comparison.differences
    if not every:
        return
    shown = every[:MOST_DIFFERENCES]
    rest = every[MOST_DIFFERENCES:]
    rows = [[compared.in_words(each), _factor(each.effect), _factor(each.effect_alone)] for each in shown]
    if rest:
        rows.append([f"{counted(len(rest), 'more difference')}, listed in the result.", _together(rest), _NONE])
    if all(each.effect is None for each in every):
        yield Table(["Difference"], [row[:1] for row in rows], "l", title="Where the models differ")
        return
    if compared.comparison.remainder:
        rows.append(["Not attributed to any difference.", _factor(compared.comparison.remainder), _NONE])
    yield Table(
        head=["Difference", "Share", "Alone"],
        rows=rows,
        align="lrr",
        title="Where the models differ, the weightiest first",
        note="This model\u2019s ratio, changed by each share in turn, gives the other\u2019s. Differences act on each "
        "other, so the shares are found by making all the changes together, a little at a time. The last column is "
        "what one change would do if it were the only one.",
    )


def _factor(effect: Log10 | None) -> str:
    if effect is None:
        return _NONE
    log10 = float(effect)
    if rounds_to_one(log10):
        return "slight" if log10 else "none"
    times = "infinitely" if math.isinf(log10) else f"{power_of_ten(abs(log10))} times"
    return f"{times} {'higher' if log10 > 0 else 'lower'}".replace(" ", SPACE)


def _together(differences: Sequence[Difference]) -> str:
    total = sum(math.nan if each.effect is None else float(each.effect) for each in differences)
    return _NONE if math.isnan(total) else _factor(total)


def _findings(compared: Compared) -> Blocks:
    ratios = compared.comparison.findings
    if len(ratios) < 2:
        return
    rows = [
        [
            _finding_on(compared, each.node),
            _NONE if each.log10_lr is None else ratio(each.log10_lr),
            _NONE if each.other_log10_lr is None else ratio(each.other_log10_lr),
        ]
        for each in ratios
    ]
    yield Table(
        head=["Finding", "This model", "The other model"],
        rows=rows,
        align="lrr",
        title="What each model makes of each finding",
        note="Each figure is the likelihood ratio of that finding if it were the only one. They need not multiply to "
        "the ratio of them all. A dash stands where a model lacks the finding, or cannot weigh it alone.",
    )


def _finding_on(compared: Compared, name: str) -> str:
    found = {compared.found(model, name) for model in BOTH_MODELS} - {""}
    return f"{compared.label(name)} ({found.pop() if len(found) == 1 else 'the findings differ'})"
