import json
import os
from pathlib import Path
from typing import Any

import click

import deciban
from deciban.basics.audience import Audience
from deciban.case.attachments import Files
from deciban.cli import inputs, options, printing
from deciban.cli.answering import print_result
from deciban.cli.outputs import folder_of, format_of, write_output
from deciban.operations import choices


@click.command("compare")
@click.argument("first", type=options.FILE)
@click.argument("second", type=click.Path(exists=True, dir_okay=False))
@click.option("--pair", multiple=True, metavar="NODE=NODE", help="Take a node of FIRST to be this node of SECOND.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, readable=False), help="Write the review here, as .html or .pdf."
)
@options.choice_option(choices.FORMAT, follows_output=True)
@options.case_options
@options.JSON
def command(
    first: str,
    second: str,
    pair: tuple[str, ...],
    output: str | None,
    format: str | None,
    as_json: bool,
    **additions: Any,
) -> None:
    """Show where two models differ, and how much that matters.

    FIRST and SECOND may each be a case or a model file. The questions of FIRST are put to both, and so are any
    question and findings that you give as options.

    \b
    Example:
      deciban compare crown.net defence.net -p source=yes -f witness=yes -o review.pdf
    """
    if output and as_json:
        raise click.UsageError("--output writes a report, and --json prints a result. Give one of them.")
    if format and not output:
        raise click.UsageError("--format is that of the report. Give --output too.")
    name = _name_of(Path(second), folder_of(first))
    request = f"comparison:with={_as_option(name)}"
    if pair:
        request += f":nodes={_as_option(_pairs(pair))}"
    additions["analyses"] = [*additions["analyses"], request]
    with printing.refusals(first, as_json):
        case = inputs.read(first)
        files = _files(first, second, name)
        if output:
            report = deciban.report(
                case, format=format or format_of(output), audience=Audience.REVIEW.value, files=files, **additions
            )
            write_output(output, report)
        else:
            print_result(first, case, files, as_json, **additions)


def _name_of(second: Path, first_folder: Path) -> str:
    """What the result calls the second file: the way to it from the first, or its name alone if that is enough."""
    folder = second.absolute().parent.resolve()
    may_name_files = second.suffix.lower() == ".json"
    if folder.is_relative_to(first_folder) or may_name_files or (first_folder / second.name).exists():
        return Path(os.path.relpath(folder / second.name, first_folder)).as_posix()
    return second.name


def _files(first: str, second: str, name: str) -> Files:
    """Each of the two finds the files that it names in its own folder."""
    beside_first = inputs.beside(first)
    beside_second = inputs.beside(second)
    folder = name[: name.rfind("/") + 1]

    def fetch(wanted: str) -> bytes | None:
        if wanted == name:
            return inputs.read(second)
        if folder and wanted.startswith(folder):
            return beside_second(wanted.removeprefix(folder))
        return beside_first(wanted)

    return fetch


def _pairs(texts: tuple[str, ...]) -> dict[str, str | None]:
    pairs: dict[str, str | None] = {}
    for text in texts:
        ours, sign, theirs = (part.strip() for part in text.partition("="))
        if not sign or ours in pairs:
            raise click.UsageError(f"--pair has {text!r}. Write NODE=NODE, once for each node of the first file.")
        pairs[ours] = theirs or None
    return pairs


def _as_option(value: object) -> str:
    """JSON in which no name can be taken for the start of another option."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("=", "\\u003d")
