"""What the commands share that write a laboratory's case from their options."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

import deciban
from deciban.basics.audience import Audience
from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import CaseError, Diagnostic
from deciban.case.attachments import Files
from deciban.case.document import Json
from deciban.cli import inputs, printing
from deciban.cli.advice import in_options
from deciban.cli.outputs import format_of, write_output
from deciban.reports.options import ReportFormat

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Callback = Callable[[click.Context, click.Parameter, Sequence[str]], float | Json | None]

PROPORTION = click.FloatRange(0, 1)
SETTINGS = click.option(
    "--settings",
    metavar="FILE",
    help="A file of the laboratory's settings, or their name in its data folder. An option overrides them.",
)
THETA = click.option(
    "--theta",
    type=PROPORTION,
    help="The allowance for distant kinship within a subpopulation. The default is 0, which makes none.",
)
MINIMUM_FREQUENCY = click.option(
    "--minimum-frequency",
    type=PROPORTION,
    help="The frequency to give any allele that is rarer than this, or that the table lacks.",
)
DATABASE_SIZE = click.option(
    "--database-size",
    type=int,
    help="The number N of people from whom the table was made. It sets a minimum frequency of 5/2N.",
)
EXCLUDE_LOCUS = click.option(
    "--exclude-locus", "exclude_loci", multiple=True, metavar="LOCUS", help="Leave a locus out."
)
AS_CASE = click.option("--case", "as_case", is_flag=True, help="Print the case as JSON instead of answering it.")

_PARTICULARS = ("laboratory", "reference", "customer", "items", "declaration")
_SIGNATORIES = ("author", "reviewer")


def one_or_by_name(kind: click.ParamType[float]) -> _Callback:
    """Reads one number for all, or NAME=NUMBER for each locus or sample. Of several plain ones, the last holds."""

    def read(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> float | Json | None:
        numbers = {}
        for text in texts:
            name, _, number = text.rpartition("=")
            if name and name in numbers:
                raise click.BadParameter(f"{name} is given twice.")
            numbers[name] = kind.convert(number, option, context)
        if "" in numbers and len(numbers) > 1:
            raise click.BadParameter("Give either one number for all, or one for each name.")
        return numbers.get("", numbers or None)

    return read


def _dates(_context: click.Context, _option: click.Parameter, texts: Sequence[str]) -> Json | None:
    events = {}
    for text in texts:
        event, _, date = text.partition("=")
        if not event or not date or event in events:
            raise click.BadParameter("Write each event once, with its date: received=2026-03-03.")
        events[event] = date
    return events or None


_REPORT_OPTIONS = (
    click.option("--title", help="The report's title."),
    click.option("--scale", metavar="ID", help="The verbal scale, such as enfsi-2015."),
    click.option("--laboratory", help="The laboratory's name, with any address and accreditation."),
    click.option("--reference", help="The laboratory's reference, which stands on every page."),
    click.option("--customer", help="Who asked for the work."),
    click.option("--item", "items", multiple=True, help="An item that was received or examined."),
    click.option(
        "--date",
        "dates",
        multiple=True,
        metavar="EVENT=DATE",
        callback=_dates,
        help="A date for the report, such as received=2026-03-03.",
    ),
    click.option("--author", metavar="NAME", help="Who signs the report."),
    click.option("--author-role", help="The author's position."),
    click.option("--author-qualifications", help="The author's training and experience."),
    click.option("--reviewer", metavar="NAME", help="Who checks the report, and signs it too."),
    click.option("--reviewer-role", help="The reviewer's position."),
    click.option("--reviewer-qualifications", help="The reviewer's training and experience."),
    click.option("--declaration", help="What the author declares by signing."),
)


def report_options(command: _Command) -> _Command:
    for option in reversed(_REPORT_OPTIONS):
        command = option(command)
    return command


def report_fields(options: dict[str, Any]) -> Json:
    """Takes the `report_options` out of those that were given, as fields of a case."""
    fields: Json = {name: options.pop(name) for name in ("title", "scale") if name in options}
    if particulars := _particulars(options):
        fields["report"] = particulars
    return fields


def _particulars(options: dict[str, Any]) -> Json:
    """Takes from the options what a signed report says of itself."""
    particulars = {name: options.pop(name) for name in (*_PARTICULARS, "dates") if name in options}
    for signatory in _SIGNATORIES:
        names = {"name": signatory, "role": f"{signatory}_role", "qualifications": f"{signatory}_qualifications"}
        if fields := {field: options.pop(option) for field, option in names.items() if option in options}:
            particulars[signatory] = fields
    return particulars


@contextlib.contextmanager
def refusals(command: str, as_json: bool = False) -> Iterator[None]:
    """As `printing.refusals`, with the advice in terms of options."""
    with printing.refusals(command, as_json):
        try:
            yield
        except CaseError as error:
            raise CaseError(_advising_options(error.diagnostics)) from None


def _advising_options(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    command = click.get_current_context().command
    return [{**diagnostic, "message": in_options(command, diagnostic["message"])} for diagnostic in diagnostics]


@collector_paused()  # while the engine loads, too
def answer(command: str, case: Json, files: Files, report: str | None, audience: str, as_json: bool) -> None:
    """A result in JSON is the case's own, and keeps its words."""
    with refusals(command, as_json):
        if report:
            from deciban.operations.reported_answer import reported_answer  # it loads the engine

            answered = reported_answer(case, files, ReportFormat(format_of(report)), Audience(audience))
            write_output(report, answered.report)
            if report == "-":
                return
            if as_json:
                printing.print_json(answered.result)
                return
            summary = answered.summary
        elif as_json:
            printing.print_json(deciban.evaluate(case, files=files))
            return
        else:
            from deciban.operations.summarising import summarise  # as above

            summary = summarise(case, files=files)
    click.echo(summary.text)
    printing.print_diagnostics(command, _advising_options(summary.diagnostics))


def name_in_case(path: str) -> str:
    """A case can name only the files in and below its own folder."""
    return Path(path).name if Path(path).is_absolute() or ".." in Path(path).parts else path


def given_files(paths: Sequence[str], sheet: str | None = None) -> Files:
    """Those that were given, and then any that the settings or the sheet name beside themselves."""
    contents = {name_in_case(path): inputs.read(path) for path in paths}
    if len(contents) < len(paths):
        raise click.UsageError("The files need different names.")
    neighbours = [inputs.beside(path) for path in (paths[-1], sheet) if path]

    def fetch(name: str) -> bytes | None:
        if name in contents:
            return contents[name]
        return next((content for beside in neighbours if (content := beside(name)) is not None), None)

    return fetch
