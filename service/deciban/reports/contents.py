"""The sections of a report, in their order, and its front."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from deciban.analyses.bounds import BOUNDS
from deciban.analyses.comparison import COMPARISON
from deciban.analyses.cross_check import CROSS_CHECK
from deciban.analyses.decision import DECISION
from deciban.analyses.explanation import EXPLANATION
from deciban.analyses.marginals import MARGINALS
from deciban.analyses.preassessment import PREASSESSMENT
from deciban.analyses.priors import PRIORS
from deciban.analyses.registry import ANALYSES
from deciban.analyses.scenarios import SCENARIOS
from deciban.analyses.search import SEARCH
from deciban.analyses.sensitivity import SENSITIVITY
from deciban.analyses.uncertainty import UNCERTAINTY
from deciban.analyses.weights import WEIGHTS
from deciban.basics.audience import Audience
from deciban.inference.analysis import AnyAnalysis, QuestionAnalysis
from deciban.reports.blocks import Blocks, Paragraph, Report
from deciban.reports.issue import Issue
from deciban.reports.numbering import numbered
from deciban.reports.numbers import ratio
from deciban.reports.sections.account import account
from deciban.reports.sections.accounts import third_account
from deciban.reports.sections.background import unweighed_evidence
from deciban.reports.sections.cautions import cautions, doubts_of_the_figure, perhaps_exchanged, resting_on_priors
from deciban.reports.sections.circumstances import circumstances, findings
from deciban.reports.sections.comparison import comparison, other_ratio
from deciban.reports.sections.conclusion import BoxLines, conclusions
from deciban.reports.sections.decision import decision
from deciban.reports.sections.dna_basis import dna_basis
from deciban.reports.sections.explanation import explanation
from deciban.reports.sections.kinship import hypotheses_in_full, inconsistencies, probability
from deciban.reports.sections.meaning import meaning
from deciban.reports.sections.midpoints import resting_on_midpoints
from deciban.reports.sections.network import network
from deciban.reports.sections.other_analyses import other_analysis
from deciban.reports.sections.particulars import dates, front, items, signing
from deciban.reports.sections.preassessment import preassessment
from deciban.reports.sections.quantities import quantities
from deciban.reports.sections.record import record
from deciban.reports.sections.review import idle_parts, reading, zeros
from deciban.reports.sections.robustness import found_by_sampling, over_the_ranges, robustness, uncertain_prior
from deciban.reports.sections.scale import verbal_scale
from deciban.reports.sections.scenarios import other_scenarios, scenarios
from deciban.reports.sections.search import search, search_lines
from deciban.reports.sections.sources import sources
from deciban.reports.sections.two_networks import both_networks
from deciban.reports.sections.weights import weights
from deciban.reports.sections.workings import workings
from deciban.reports.sections.zeros import resting_on_a_zero
from deciban.reports.subject import Subject
from deciban.reports.text import inline


class CaseSection(NamedTuple):
    title: str
    write: Callable[[Subject], Blocks]
    shows: tuple[AnyAnalysis, ...] = ()  # the analyses that it puts into words
    is_for_court: bool = False  # and so left out of a laboratory's report


class QuestionSection(NamedTuple):
    """It is written once for each question."""

    title: str
    write: Callable[[Subject, Issue], Blocks]
    shows: tuple[AnyAnalysis, ...] = ()
    is_for_court: bool = False


Section = CaseSection | QuestionSection

# What the box on page one says under the ratio, in order. A section that could change the conclusion adds its own.
BOX_LINES: tuple[BoxLines, ...] = (
    perhaps_exchanged,
    doubts_of_the_figure,
    found_by_sampling,
    hypotheses_in_full,
    inconsistencies,
    probability,
    over_the_ranges,
    uncertain_prior,
    other_scenarios,
    third_account,
    resting_on_a_zero,
    resting_on_priors,
    resting_on_midpoints,
    unweighed_evidence,
    search_lines,
    other_ratio,
    dna_basis,
)

# An analysis that no section shows gets a plain one of its own, between these two parts.
_EVALUATION: tuple[Section, ...] = (
    CaseSection("Propositions and conclusion", partial(conclusions, box_lines=BOX_LINES)),
    CaseSection("Cautions", cautions),
    CaseSection("Items", items),
    CaseSection("Dates", dates),
    CaseSection("Information and assumptions", circumstances),
    CaseSection("Findings", findings),
    CaseSection("The search", search, shows=(SEARCH,)),
    QuestionSection("How the findings lead to the conclusion", account),
    QuestionSection("The weight of each finding", weights, shows=(WEIGHTS,)),
    QuestionSection("What the findings mean for the court", meaning, shows=(PRIORS,), is_for_court=True),
    QuestionSection("The scenarios side by side", scenarios, shows=(SCENARIOS,)),
    QuestionSection("How each side accounts for the findings", explanation, shows=(EXPLANATION,), is_for_court=True),
    CaseSection("Quantities", quantities, shows=(MARGINALS,), is_for_court=True),
    CaseSection("Decision", decision, shows=(DECISION,), is_for_court=True),
    QuestionSection("Robustness", robustness, shows=(BOUNDS, SENSITIVITY, UNCERTAINTY)),
    QuestionSection("The comparison with another model", comparison, shows=(COMPARISON,)),
    CaseSection("The two networks", both_networks, shows=(COMPARISON,)),
    QuestionSection("Tests not yet done", preassessment, shows=(PREASSESSMENT,)),
)
# A review has these after its first section.
_REVIEW: tuple[Section, ...] = (
    CaseSection("What was read and repaired", reading),
    QuestionSection("Zeros that decide the answer", zeros),
    CaseSection("What bears on nothing", idle_parts),
)
_BASIS: tuple[Section, ...] = (
    CaseSection("The laboratory\u2019s working", workings),
    CaseSection("The network", network),
    CaseSection("The probabilities and their sources", sources),
    CaseSection("The verbal scale", verbal_scale),
    CaseSection("Record", record, shows=(CROSS_CHECK,)),
    CaseSection("Signature", signing),
)

# A question that stands in a table of accounts has these only on request, since they weigh it against the rest.
_OF_A_PAIR = (account, weights, meaning, robustness)
# These leave out the uncertainty that a conclusion may allow for, and must then say so.
_AT_STATED_VALUES = (weights, explanation, robustness, comparison, preassessment)

_KINDS = {
    Audience.LABORATORY: "Evaluative report of the laboratory",
    Audience.COURT: "Evaluative report for the court",
    Audience.REVIEW: "Review of a model",
}


def report_on(subject: Subject) -> Report:
    reference = inline(subject.case.particulars.reference) or inline(subject.result.case.id)
    digest = f"SHA-256 {subject.result.case.sha256[:12]}"
    default_title = f"Case {reference}" if reference else "Evaluation of findings"
    return Report(
        kind=_KINDS[subject.audience],
        title=inline(subject.case.title) or default_title,
        reference=f"{reference[:60]} · {digest}" if reference else digest,
        blocks=list(numbered(_written(subject))),
        front=front(subject.case.particulars),
    )


def _written(subject: Subject) -> Iterator[tuple[str, Blocks]]:
    """The title and the content of each section that the audience may see."""
    evaluation = _EVALUATION
    if subject.audience is Audience.REVIEW:  # what tests the model comes before what the model would mean for a court
        first, *rest = _EVALUATION
        evaluation = (first, *_REVIEW, *sorted(rest, key=lambda section: section.is_for_court))
    for section in (*evaluation, *_plain_sections(), *_BASIS):
        if subject.is_for_court or not section.is_for_court:
            yield from _instances(subject, section)


def asked_sections(subject: Subject) -> Iterator[tuple[str, Blocks]]:
    """The title and the content of those on the analyses that the case asks for, and of the laboratory's working."""
    for section in (*_EVALUATION, *_plain_sections(), *_BASIS):
        if _is_asked_for(subject, section) or section.write is workings:
            yield from _instances(subject, section)


def _is_asked_for(subject: Subject, section: Section) -> bool:
    return any(analysis.name in subject.case.analyses for analysis in section.shows)


def _instances(subject: Subject, section: Section) -> Iterator[tuple[str, Blocks]]:
    if isinstance(section, CaseSection):
        yield section.title, section.write(subject)
        return
    for issue in subject.issues:
        if not (section.write in _OF_A_PAIR and subject.is_one_of_accounts(issue)) or _is_asked_for(subject, section):
            yield section.title + issue.suffix, _of_question(subject, issue, section)


def _of_question(subject: Subject, issue: Issue, section: QuestionSection) -> Blocks:
    blocks = list(section.write(subject, issue))
    if blocks and section.write in _AT_STATED_VALUES and ratio(issue.log10_lr) != ratio(issue.stated_log10_lr):
        yield Paragraph(
            f"Unless they say otherwise, these figures start from the stated values, where the ratio is "
            f"{ratio(issue.stated_log10_lr)}. The conclusion also allows for how uncertain the numbers are.",
            small=True,
        )
    yield from blocks


def _plain_sections() -> list[Section]:
    shown = {analysis for section in (*_EVALUATION, *_BASIS) for analysis in section.shows}
    return [_plain_section(analysis) for analysis in ANALYSES.values() if analysis not in shown]


def _plain_section(analysis: AnyAnalysis) -> Section:
    if isinstance(analysis, QuestionAnalysis):
        return QuestionSection(
            analysis.title, lambda subject, issue: other_analysis(subject, issue.answer.of(analysis)), (analysis,)
        )
    return CaseSection(
        analysis.title, lambda subject: other_analysis(subject, subject.result.of(analysis)), (analysis,)
    )
