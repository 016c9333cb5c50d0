import sys
from typing import Any

import click

import deciban
from deciban.cli import inputs, options, printing
from deciban.cli.outputs import OUTPUT, format_of, write_output
from deciban.operations import choices


@click.command("report")
@click.argument("file", type=options.FILE, default="-")
@click.option("--output", "-o", type=OUTPUT, default="-", help="Write the report here.")
@options.choice_option(choices.FORMAT, follows_output=True)
@options.choice_option(choices.AUDIENCE)
@options.case_options
@options.ATTACH
def command(
    file: str, output: str, format: str | None, audience: str, attach: tuple[str, ...], **additions: Any
) -> None:
    """Write a report for a laboratory, a court or a reviewer.

    FILE is a case or a model file.

    \b
    Example:
      deciban report case.json --audience court --output report.pdf
    """
    format = format or format_of(output)
    if format == "pdf" and output == "-" and sys.stdout.isatty():
        raise click.UsageError("A PDF cannot be shown in a terminal. Give --output.")
    with printing.refusals(file):
        content = deciban.report(
            inputs.read(file), format=format, audience=audience, files=inputs.files(file, attach), **additions
        )
    write_output(output, content)
