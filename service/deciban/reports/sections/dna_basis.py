"""What page one says of the population behind a DNA figure, since the choice of it can move a ratio many times over."""

from collections.abc import Iterator

from deciban.basics.display import stated
from deciban.basics.records import ABSENT
from deciban.methods.dna.working import DnaWorking
from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import quoted


def dna_basis(subject: Subject, issue: Issue) -> Iterator[str]:
    """In the first box alone, since it holds for every question."""
    if issue is not subject.issues[0]:
        return
    workings = [evidence.working for evidence in subject.model.findings if isinstance(evidence.working, DnaWorking)]
    yield from dict.fromkeys(f"{_frequencies(working)} {_theta(working)}".strip() for working in workings)


def _frequencies(working: DnaWorking) -> str:
    """Nothing, if neither the population nor the table has a name."""
    if population := working.settings.get("population"):
        return f"The allele frequencies are those of the population {quoted(str(population))}."
    for use in working.data:
        if use.input == "frequencies" and use.name is not ABSENT:
            return f"The allele frequencies are those of the table {quoted(use.name)}."
    return ""


def _theta(working: DnaWorking) -> str:
    theta = float(working.settings["theta"])
    if theta:
        return f"Shared ancestry within the population is allowed for, with a theta of {stated(theta)}."
    return (
        "No allowance is made for shared ancestry within the population (theta is 0). An allowance would usually "
        "weaken DNA evidence that points to a person."
    )
