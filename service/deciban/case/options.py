"""The options that change a case for one request, so that a model file can be questioned without editing it.

The command line, the HTTP options and the OpenAPI page all derive from `CASE_OPTIONS`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict, cast

from deciban.basics.diagnostics import suggestion

_ENCLOSED = r'"[^"]*+"|\[[^\[\]]*+\]|\{[^{}]*+\}'
_THOUSANDS = r"(?<![\w.])\d{1,3}(?:,\d{3}){1,9}\b"
_BETWEEN_ODDS = r"(?:[:/]|\b(?:in|to)\b)"
_PART_OF_ODDS = rf"{_BETWEEN_ODDS} ?{_THOUSANDS}|{_THOUSANDS}(?= ?{_BETWEEN_ODDS})"
_ITEM = re.compile(rf"(?:{_ENCLOSED}|{_PART_OF_ODDS}|[^,])++")


def comma_separated(text: str) -> list[str]:
    """The items of a list. A comma within quotes or brackets separates nothing, nor does that of "1 in 1,000"."""
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


class CaseOption(NamedTuple):
    """Each may be repeated, and so holds a list of text."""

    name: str  # in Python, and in a result
    query_name: str
    flags: tuple[str, ...]  # on the command line
    metavar: str  # the form of one text
    help: str
    is_comma_separated: bool = False

    def items(self, texts: Sequence[str]) -> list[str]:
        """What was typed on a command line or in a query, as the list that Python takes."""
        if not self.is_comma_separated:
            return list(texts)
        return [item for text in texts for item in comma_separated(text)]


CASE_OPTIONS = (
    CaseOption(
        name="analyses",
        query_name="analyses",
        flags=("--analyses", "-a"),
        metavar="NAMES",
        help="Add analyses, such as weights,sensitivity. An option follows a colon, as in bounds:factor=2.",
        is_comma_separated=True,
    ),
    CaseOption(
        name="proposition",
        query_name="proposition",
        flags=("--proposition", "-p"),
        metavar="NODE=STATE",
        help="Add a question that has this as its proposition. Repeat it for more nodes or states.",
    ),
    CaseOption(
        name="alternative",
        query_name="alternative",
        flags=("--alternative",),
        metavar="NODE=STATE",
        help="The other side of that question. By default it is that the proposition is false.",
    ),
    CaseOption(
        name="findings",
        query_name="finding",
        flags=("--finding", "-f"),
        metavar="NODE=STATE",
        help="Add a finding, which is something that was observed.",
    ),
    CaseOption(
        name="background",
        query_name="background",
        flags=("--background",),
        metavar="NODE=STATE",
        help="Add a finding that is taken as known under both sides, and is not weighed.",
    ),
    CaseOption(
        name="without",
        query_name="without",
        flags=("--without",),
        metavar="FINDING",
        help="Leave out the finding that has this id.",
    ),
    CaseOption(
        name="parameters",
        query_name="parameter",
        flags=("--parameter",),
        metavar="ID=VALUE",
        help="Change a parameter, or one probability of a table, whose id is P(node=state|parent=state).",
    ),
)


class Additions(TypedDict, total=False):
    """The same options as keyword arguments, for type checkers. A test holds it to `CASE_OPTIONS`."""

    analyses: Sequence[str]  # names, each with any options, as in bounds:factor=2
    proposition: Sequence[str]  # node=state pairs; a node named twice may be in either state
    alternative: Sequence[str]
    findings: Sequence[str]  # node=state pairs, or node=value for a numeric node
    background: Sequence[str]
    without: Sequence[str]  # ids of the case's findings to leave out
    parameters: Sequence[str]  # id=value pairs, or P(node=state | parent=state)=value for a cell of a table


def given_options(additions: Additions) -> Additions:
    """Those that say something, in order of name, each as a list. Raises `TypeError` for what is no such option."""
    given = {}
    for name, texts in sorted(additions.items()):
        _check_name(name)
        if items := _as_list(name, texts):
            given[name] = items
    return cast(Additions, given)


def _check_name(name: str) -> None:
    names = [option.name for option in CASE_OPTIONS]
    if name not in names:
        raise TypeError(f"{name} is not an option. {suggestion(name, names)}")


def _as_list(name: str, texts: object) -> list[str]:
    if not texts:
        return []
    if isinstance(texts, Iterable) and not isinstance(texts, str | Mapping):
        items = list(texts)
        if all(isinstance(item, str) for item in items):
            return items
    raise TypeError(f"The option {name} takes a list of text.")
