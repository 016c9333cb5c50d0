import codecs
from collections.abc import Iterable
from itertools import chain
from typing import Any

import click

from deciban.basics import json_text
from deciban.basics.limits import limits
from deciban.case.document import Json
from deciban.cli import batches, inputs, options, printing
from deciban.cli.batches import Answers, Lines
from deciban.cli.outputs import OUTPUT, open_input
from deciban.operations import choices


@click.command("batch")
@click.argument("file", type=options.FILE, default="-")
@click.argument("rows", type=options.FILE, required=False)
@click.option("--output", "-o", type=OUTPUT, default="-", help="Write the answers to this file.")
@options.choice_option(choices.DECIMAL)
@click.option(
    "--progress/--no-progress", default=None, help="Whether to show progress. By default it is shown at a terminal."
)
@batches.filing_options
@options.case_options
@options.ATTACH
@click.option("--json", "as_json", is_flag=True, hidden=True)  # JSON rows are answered in JSON anyway
def command(
    file: str,
    rows: str | None,
    attach: tuple[str, ...],
    output: str,
    decimal: Any,
    progress: bool | None,
    folder: str | None,
    filing: str,
    audience: str,
    as_json: bool,
    **additions: Any,
) -> None:
    """Evaluate one case for many rows of findings.

    FILE is the case. ROWS is a spreadsheet with a row for each sample and a column for each node, and the answers come
    as CSV. For a kinship case, it may instead have a row for each family, with the columns id, alleged, child and
    mother.

    ROWS may also be JSON Lines of {"id": ..., "findings": [...]}, and the answers then come as JSON Lines. Without
    ROWS, FILE must hold {"case": ..., "rows": [...]}.

    \b
    Example:
      deciban batch case.json samples.csv --output answers.csv
    """
    case = inputs.read(file)
    arguments = {"files": inputs.files(file, attach), "filing": batches.filing_in(folder, filing, audience)}
    with printing.refusals(file):
        answers = _answers(case, rows, decimal, arguments | additions)
    if answers.header and as_json:
        raise click.UsageError(
            "A spreadsheet is answered as a spreadsheet. Leave out --json, or give the rows as JSON."
        )
    if not answers.header and decimal == "comma":
        raise click.UsageError("JSON has no decimal commas. Leave out --decimal, or give the rows as a spreadsheet.")
    batches.write_answers(answers, output, progress)


def _answers(case: bytes, rows: str | None, decimal: Any, arguments: dict[str, Any]) -> Answers:
    """Start on the rows, in whichever form they come."""
    # They load the engine.
    from deciban.operations.batches.batch import open_batch, open_rows
    from deciban.operations.batches.spreadsheet import open_sheet

    if rows is None:
        batch = open_batch(case, **arguments)
        return Answers(_as_json(batch.lines), batch.rows)
    source = click.get_current_context().with_resource(open_input(rows))
    first = source.readline(limits().bytes)
    if first.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        json_lines = filter(bytes.strip, chain([first], source))
        return Answers(_as_json(open_rows(case, json_lines, **arguments)))
    with batches.blaming(rows):
        sheet = open_sheet(case, first + source.read(limits().bytes), decimal=decimal, **arguments)
    return Answers(sheet.answers, sheet.rows, sheet.header)


def _as_json(lines: Iterable[Json]) -> Lines:
    return ((json_text.line(line), "questions" not in line) for line in lines)
