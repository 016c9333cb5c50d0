"""A method's advice names the inputs of a case. Whoever gave options in place of a case is shown those.

A message names an input as a case would write it: with a value, as in `"linkage": "none"`, or by a bare name that has
an underscore, as in `exclude_loci`. Its option is spelt like it, or gives the command a parameter of its name.
"""

import re

import click

_INPUT = re.compile(
    r"""
    (?P<group>"\w+":\ \{)?                      # of inputs, as in "mutation": {"model": "none"}
    "(?P<name>\w+)":\ (?P<value>"\w+"|\["\w+"\]|\w+)
    (?(group)\})
    (?:\ to\ the\ inputs)?                      # which an option is not added to
    | "(?:[^"\\]|\\.)*"                         # the user's own text, which stays as it is
    | (?P<bare_name>\b[a-z]+(?:_[a-z]+)+\b)
    """,
    re.VERBOSE,
)
# These options are no inputs, and a sheet's column may share a name with one.
_OF_THE_QUESTION = ("relationship", "versus", "prior", "alleged", "child", "mother", "father")


def in_options(command: click.Command, message: str) -> str:
    options = _options_by_input(command)

    def as_option(written: re.Match[str]) -> str:
        option = options.get(written["name"] or written["bare_name"])
        if option is None or option.name in _OF_THE_QUESTION:
            return written[0]
        if option.is_flag and written["value"] == "false":
            return option.secondary_opts[0] if option.secondary_opts else written[0]
        if option.is_flag or written["bare_name"]:
            return option.opts[0]
        value = written["value"].strip('["]')
        return f"{option.opts[0]} {value}"

    return _INPUT.sub(as_option, message)


def _options_by_input(command: click.Command) -> dict[str, click.Option]:
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    by_spelling = {option.opts[0].removeprefix("--").replace("-", "_"): option for option in options}
    return by_spelling | {option.name: option for option in options}
