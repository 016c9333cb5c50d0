"""What limits the answer: the evaluation's warnings, and the analyses that could not be run."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from deciban.analyses.marginals import MARGINALS
from deciban.basics.audience import Audience
from deciban.basics.diagnostics import Diagnostic, counted
from deciban.reports.blocks import Blocks, Bullets
from deciban.reports.issue import Issue
from deciban.reports.sections.review import READING
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.withholding import with_ancestors
from deciban.reports.wording import label

MOST_WARNINGS = 30
MOST_GRAVE = 10  # in the box, which must still fit on a page
MOST_IN_THE_BOX = 3  # of the warnings from files, unless more are grave

# Messages are written for a case's author. These say the same to a reader.
_REWORDED = {
    "dependent-findings": "The findings {findings} are not independent, so their separate ratios must not be "
    "multiplied. The reported ratio is that of the findings together.",
    "levels-disagree": "The findings point one way at one level of propositions and the other way at another. Each "
    "ratio holds at its own level only, and must not be carried over to the other.",
    "uncertain-ratio": "The ratio of {findings} is uncertain, and the case does not say under which side. The average "
    "takes it to be the first. If it is the second, as with a frequency, the ratio is overstated.",
    "lr-held-back": "A laboratory method gave a ratio beyond what its comparisons of known truth can support, and the "
    "ratio was held back to what they can.",
    "prior-dependent": "One side covers several possibilities that explain the findings differently. The likelihood "
    "ratio therefore depends on how the case shares out probability among the states of {nodes}.",
    "weights-rescaled": "In the model file, rows of the table of {nodes} did not sum to 1, and were rescaled.",
    "unfit-value": "A number that the case uses does not fit the counts or the distribution given for it. One of "
    "the two may be a slip.",
    "repeated-finding": "The findings {findings} give the same figures for the same thing, and both were counted. If "
    "they are one observation, the ratio counts it twice.",
    "outlying-value": "Neither side expects a value like that of {findings}: under each, the chance of one so extreme "
    "is below one in a billion. So the ratio only says which side fits less badly. The value, its units or the model "
    "may be wrong.",
    "prior-needed": "That would need probabilities for {nodes}, which the case does not give.",
}
_SAID_ELSEWHERE = {
    "costs-needed",
    "hard-zero",
    "integrated-differs",
    "interval-midpoints",
    "not-exhaustive",
    "ratio-moves-with-prior",
    "unweighed-evidence",
}
# These stand in the box on page one: the first in that of the question that they point at, and the second in all.
_DOUBTS = {
    "not-integrated",
    "integrated-roughly",
    "distribution-cut",
    "uncertain-ratio",
    "levels-disagree",
    "outlying-value",
    "prior-dependent",
}
_DOUBTS_OF_THE_CASE = {
    "cross-check-disagrees",
    "repeated-finding",
    "other-question",
    "doubtful-match",
    "unused-parameter",
}
# These say that the data may not fit the model at all. No number of routine warnings pushes one off page one.
_GRAVE = {
    "contributor-not-seen",
    "doubtful-fit",
    "faint-contributor",
    "incomplete-profile",
    "inconsistent-loci",
    "joint-contributors",
    "mixture-misfit",
    "relative-fits-better",
    "rests-on-default",
    "reversed-scores",
    "shared-data",
    "stray-peak",
    "too-few-contributors",
    "unequal-contributors",
    "unstated-relationship",
}
_OF_FILES = READING | {"unused-file", "shared-data"}
# A laboratory's report quotes a message with figures only if it is about a method's own data, or is one of these.
# So a new warning can leak no prior.
_FIGURES_OF_THE_LABORATORY = {"integrated-roughly", "distribution-cut"}
_IN_A_METHOD = re.compile(r"/findings/\d+/(inputs|hypotheses)\b")
_QUOTED_NAME = re.compile(r'"(?:[^"\\]|\\.)*"')


def cautions(subject: Subject) -> Blocks:
    items = [*_warnings(subject), *_refusals(subject)]
    if items:
        yield Bullets(items)


def from_the_files(subject: Subject) -> Iterator[str]:
    """Lines for the box on page one."""
    if subject.audience is Audience.REVIEW and any(_is_repair(diagnostic) for diagnostic in subject.result.diagnostics):
        yield "Reading the files gave warnings, which the next section lists."
    in_the_box, others = _of_the_files(subject)
    for text in in_the_box:
        yield f"A warning about the data: {text}"
    if others:
        yield f"The data gave {counted(len(others), 'more warning')}, under Cautions."


def doubts_of_the_figure(subject: Subject, issue: Issue) -> list[str]:
    """Lines for the box on page one: reasons that the ratio may not be what it seems."""
    pointer = subject.question_of(issue).pointer
    doubts = [diagnostic for diagnostic in subject.result.diagnostics if _is_doubt(diagnostic, pointer)]
    if subject.is_one_of_accounts(issue):  # their table compares single states, whose ratios need no prior
        doubts = [diagnostic for diagnostic in doubts if diagnostic["code"] != "prior-dependent"]
    return _texts(subject, doubts)


def _is_doubt(diagnostic: Diagnostic, pointer: str) -> bool:
    code = diagnostic["code"]
    return code in _DOUBTS_OF_THE_CASE or (code in _DOUBTS and diagnostic["pointer"] == pointer)


def _of_the_files(subject: Subject) -> tuple[list[str], list[str]]:
    """Those for the box, with the grave ones first, and the others. A review lists the repairs in its own section."""
    diagnostics = list(filter(_is_from_a_file, subject.result.diagnostics))
    if subject.audience is Audience.REVIEW:
        diagnostics = list(filterfalse(_is_repair, diagnostics))
    grave = [diagnostic for diagnostic in diagnostics if diagnostic["code"] in _GRAVE]
    texts = _texts(subject, grave + diagnostics)
    shown_count = max(MOST_IN_THE_BOX, min(len(_texts(subject, grave)), MOST_GRAVE))
    return texts[:shown_count], texts[shown_count:]


def _is_repair(diagnostic: Diagnostic) -> bool:
    return diagnostic["code"] in READING and diagnostic["severity"] == "warning"


def _is_from_a_file(diagnostic: Diagnostic) -> bool:
    if "file" in diagnostic or "line" in diagnostic or diagnostic["code"] in _OF_FILES:
        return True
    return diagnostic["pointer"].startswith("/data/") or bool(_IN_A_METHOD.match(diagnostic["pointer"]))


def _texts(subject: Subject, diagnostics: Iterable[Diagnostic]) -> list[str]:
    """Of the warnings among these, each once."""
    warnings = [diagnostic for diagnostic in diagnostics if diagnostic["severity"] == "warning"]
    return list(dict.fromkeys(_for_reader(subject, warning) for warning in warnings))


def _warnings(subject: Subject) -> list[str]:
    said_elsewhere = _SAID_ELSEWHERE | READING if subject.audience is Audience.REVIEW else _SAID_ELSEWHERE
    diagnostics = subject.result.diagnostics
    in_the_box, _ = _of_the_files(subject)
    for issue in subject.issues if subject.weighed else ():
        in_the_box += doubts_of_the_figure(subject, issue)
    in_tables = {subject.question_of(issue).pointer for issue in subject.issues if subject.is_one_of_accounts(issue)}
    unsaid = [
        diagnostic
        for diagnostic in diagnostics
        if diagnostic["code"] not in said_elsewhere
        and not (diagnostic["code"] == "prior-dependent" and diagnostic["pointer"] in in_tables)
    ]
    distinct = [text for text in _texts(subject, unsaid) if text not in in_the_box]
    if len(distinct) > MOST_WARNINGS:
        distinct[MOST_WARNINGS:] = [f"Another {len(distinct) - MOST_WARNINGS:,} warnings stand in the result."]
    return distinct


def _refusals(subject: Subject) -> Iterator[str]:
    for analysis, reasons in subject.result.refused.items():
        reason = reasons[0]
        if analysis is MARGINALS and reason["code"] == "prior-needed":
            continue  # that is as it should be, and the diagram's caption says so
        yield f"{analysis.title} could not be computed for this report. {_for_reader(subject, reason)}"


def _for_reader(subject: Subject, diagnostic: Diagnostic) -> str:
    code = diagnostic["code"]
    known_nodes = [subject.nodes[name] for name in diagnostic.get("nodes", ()) if name in subject.nodes]
    nodes = joined(quoted(label(node)) for node in known_nodes)
    if code in _REWORDED:
        findings = joined(quoted(subject.finding_name(name)) for name in diagnostic.get("findings", ()))
        return _REWORDED[code].format(nodes=nodes, findings=findings)
    if subject.is_for_court or not _may_hold_a_prior(diagnostic):
        return diagnostic["message"]

    report = f"The evaluation reports {quoted(code)}"
    if nodes:
        report += f" about {nodes}"
    elif diagnostic["pointer"]:
        report += f" at {diagnostic['pointer']}"
    return f"{report}. Its text is in the result and in the report for the court."


def _may_hold_a_prior(diagnostic: Diagnostic) -> bool:
    if diagnostic["code"] in _FIGURES_OF_THE_LABORATORY or _IN_A_METHOD.match(diagnostic["pointer"]):
        return False
    without_names = _QUOTED_NAME.sub("", diagnostic["message"])
    return re.search(r"\d", without_names) is not None


def resting_on_priors(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the box. A table that sets the prior cancels only if it reaches the findings through the question."""
    which = "also set the prior" if subject.is_for_court else "are for the court, and are left out of this report"
    observed = [finding.node for finding in subject.case.findings]
    reached = with_ancestors(observed, subject.nodes, avoiding=issue.question.nodes) & subject.nodes_for_the_court
    if reached:
        names = joined(quoted(label(node)) for name, node in subject.nodes.items() if name in reached)
        yield f"The findings also bear on {names}. So the likelihood ratio may rest in part on figures that {which}."


def perhaps_exchanged(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the box, where the findings are what the question depends on, and none depends on the question."""
    asked = issue.question.nodes
    observed = {finding.node for finding in subject.weighed}
    causes = observed & with_ancestors(asked, subject.nodes)
    if causes and asked.isdisjoint(with_ancestors(observed, subject.nodes)):
        names = joined(quoted(label(node)) for name, node in subject.nodes.items() if name in causes)
        yield (
            f"In the model, what is asked about depends on {names}, which is taken as found, and no finding depends "
            "on what is asked about. That is the reverse of the usual order, so check that the proposition and the "
            "findings have not been exchanged."
        )
