from typing import Any

import click

from deciban.cli import inputs, options, printing
from deciban.cli.answering import print_result


@click.command("evaluate")
@click.argument("file", type=options.FILE, default="-")
@options.case_options
@options.ATTACH
@options.JSON
def command(file: str, attach: tuple[str, ...], as_json: bool, **additions: Any) -> None:
    """Answer the questions of a case or a model file.

    A model file, such as one from HUGIN or GeNIe, asks no question, so give it one with --proposition.

    \b
    Examples:
      deciban evaluate case.json --analyses weights
      deciban evaluate model.net --proposition source=yes --finding match=yes
    """
    with printing.refusals(file, as_json):
        print_result(file, inputs.read(file), inputs.files(file, attach), as_json, **additions)
