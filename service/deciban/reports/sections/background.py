"""A finding that is made background is not weighed, however much it tells for one side."""

from collections.abc import Iterator

from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import MOST_NAMED, joined, quoted


def unweighed_evidence(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the box on page one, if weighing the background findings would give another answer."""
    pointer = subject.question_of(issue).pointer
    for diagnostic in subject.result.diagnostics:
        if diagnostic["code"] == "unweighed-evidence" and diagnostic["pointer"] == pointer:
            names = joined((quoted(subject.finding_name(name)) for name in diagnostic["findings"]), most=MOST_NAMED)
            place = "and belongs to the prior"
            if subject.is_for_court and issue.has_prior:
                place = "and the prior in this report already allows for it"
            yield (
                f"The ratio does not weigh {names}, which the case takes as known under both sides. That bears on the "
                f"question too, {place}."
            )
