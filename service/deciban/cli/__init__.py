"""The `deciban` command."""

import atexit
import gc
import io
import sys

import click
import marshmallow

import deciban
from deciban.basics import progress
from deciban.basics.limits import limits
from deciban.cli import printing
from deciban.cli.commands import (
    batch,
    compare,
    convert,
    evaluate,
    examples,
    kinship,
    mixture,
    new,
    performance,
    report,
    selftest,
    serve,
    validate,
    verify,
)

# None of them loads the engine until it is run.
COMMANDS = [
    batch.command,
    compare.command,
    convert.command,
    evaluate.command,
    examples.command,
    kinship.command,
    mixture.command,
    new.command,
    performance.command,
    report.command,
    selftest.command,
    serve.command,
    validate.command,
    verify.command,
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(deciban.__version__, prog_name="deciban")
def main() -> None:
    """Weigh forensic and legal evidence, as a likelihood ratio.

    \b
    To try it:
      deciban new robbery robbery.json
      deciban evaluate robbery.json
      deciban report robbery.json --output robbery.pdf

    Add --help to any command to see its options. In place of a file's name, - reads standard input.

    The exit code is 0 if all went well. It is 1 if a case or a row was refused, or a check failed. It is 2 if the
    command itself is wrong, or a file cannot be opened.
    """
    atexit.register(gc.freeze)  # or Python ends by going through all of numba's objects, which takes a tenth of a run
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a character of a node's name
        sys.stdout.reconfigure(errors="backslashreplace")
    context = click.get_current_context()
    if context.invoked_subcommand != "serve" and sys.stderr.isatty():  # a service shows nothing of its cases
        context.with_resource(progress.told_to(printing.print_progress))
    try:
        limits()
    except marshmallow.ValidationError as error:
        faults = [f"{setting}: {reasons[0]}" for setting, reasons in error.messages_dict.items()]
        raise click.UsageError(" ".join(faults)) from None
