"""The options that pick one of a few values. The command line, HTTP and the OpenAPI page all take them from here."""

from typing import NamedTuple

from deciban.basics.audience import Audience
from deciban.basics.diagnostics import Diagnostics, listed, shown
from deciban.formats.registry import TARGETS
from deciban.reports.options import ReportFormat


class Choice(NamedTuple):
    name: str
    values: tuple[str, ...]  # the default first
    help: str

    @property
    def default(self) -> str:
        return self.values[0]

    def check(self, value: object) -> None:
        """Raises `CaseError` unless it is one of the values."""
        if value not in self.values:
            message = f"The option {shown(self.name)} is {shown(value)}. Use {listed(self.values, last='or')}."
            raise Diagnostics().refusal("bad-option", "", message)


TO = Choice(
    "to",
    tuple(TARGETS),
    "The format to write. A flat case has its idioms and fragments written out. A standalone case also holds the data "
    "that it used, and no other. With contents, you are only told what the file holds, such as a laboratory's samples.",
)
FORMAT = Choice(
    "format",
    tuple(format.value for format in ReportFormat),
    "The report's format. With svg, only the network is drawn.",
)
AUDIENCE = Choice(
    "audience",
    tuple(audience.value for audience in Audience),
    "Whom the report is for. A court's adds the prior and the posterior, and a review also tests the model.",
)
FILING = Choice(
    "filing",
    ("none", "results", "html", "pdf"),
    "File each row as a standalone case with its result. With html or pdf, a report goes with them.",
)
DECIMAL = Choice(
    "decimal", ("point", "comma"), "The decimal mark of a CSV reply. With commas, semicolons separate the cells."
)
