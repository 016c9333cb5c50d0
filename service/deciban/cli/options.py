"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from deciban.case.options import CASE_OPTIONS, CaseOption
from deciban.operations.choices import Choice

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)

JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, as the service would send it.")
ATTACH = click.option(
    "--attach",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A file that the case needs, such as a table of data. By default, the files that it names are read from its "
    "own folder.",
)


def case_options(command: Command) -> Command:
    """Give a command the options that change a case."""
    for option in reversed(CASE_OPTIONS):
        command = _case_option(option)(command)
    return command


def _case_option(option: CaseOption) -> Callable[[Command], Command]:
    return click.option(
        *option.flags,
        option.name,
        multiple=True,
        metavar=option.metavar,
        help=option.help,
        callback=lambda _context, _option, texts: option.items(texts),
    )


def choice_option(choice: Choice, *, follows_output: bool = False) -> Callable[[Command], Command]:
    """If it `follows_output`, the command gets None unless it is given, and looks at the output's name."""
    values = click.Choice(choice.values, case_sensitive=False)
    if follows_output:
        help = f"{choice.help} The default follows the ending of --output, or is {choice.default}."
        return click.option(f"--{choice.name}", type=values, help=help)
    return click.option(f"--{choice.name}", type=values, default=choice.default, show_default=True, help=choice.help)
