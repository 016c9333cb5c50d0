from collections.abc import Iterator

import click

import deciban
from deciban.basics.diagnostics import counted, listed, shown
from deciban.case.document import Json
from deciban.cli import inputs, options, printing


@click.command("verify")
@click.argument("case", type=options.FILE)
@click.argument("result", type=options.FILE)
@click.option("--ignore-hash", is_flag=True, help="Accept a case that was saved again, if the result follows from it.")
@options.ATTACH
@options.JSON
def command(case: str, result: str, ignore_hash: bool, attach: tuple[str, ...], as_json: bool) -> None:
    """Check that a filed result follows from its case.

    RESULT is the JSON that `deciban evaluate --json` or the service gave. The case is evaluated again, and the two
    results are compared. The exit code is 1 if the result does not follow, or if the case is not the very file that
    the result names.
    """
    from deciban.operations.verification import read_result

    filed = inputs.read(result)
    with printing.refusals(result, as_json):
        read_result(filed)
    with printing.refusals(case, as_json):
        verdict = deciban.verify(inputs.read(case), filed, files=inputs.files(case, attach))
    if as_json:
        printing.print_json(verdict)
    else:
        for line in _in_words(verdict):
            printing.print_line(line)
        printing.print_diagnostics(case, [one for one in verdict["diagnostics"] if one["severity"] == "error"])
    if not verdict["follows"] or not (verdict["hash_matches"] or ignore_hash):
        raise SystemExit(printing.REFUSED)


def _in_words(verdict: Json) -> Iterator[str]:
    changes = {option: values for option, values in verdict["additions"].items() if option != "analyses"}
    if not verdict["follows"]:
        yield "The result does NOT follow from the case."
    elif changes:
        yield "The result follows from the case only AS CHANGED by the options below."
    else:
        yield "The result follows from the case."
    if verdict["hash_matches"]:
        yield "The hash matches: this is the file that was evaluated."
    else:
        yield "The hash does NOT match: the case or one of its files was changed, or saved again."
    for option, values in changes.items():
        yield f"The request changed the case, with the option {shown(option)}: {listed(values, 50)}."
    if not verdict["software"]["same"]:
        filed = verdict["software"]["filed"] or {}
        current = verdict["software"]["current"]
        yield f"Version {shown(filed.get('version'))} filed it, and version {shown(current['version'])} checked it."
    for difference in verdict["differences"]:
        sides = f"filed {_side(difference, 'filed')}, computed {_side(difference, 'computed')}"
        line = f"  {difference['pointer']}: {sides}"
        yield line if difference["matters"] else f"{line} (allowed)"
    if more := verdict["difference_count"] - len(verdict["differences"]):
        yield f"  and {counted(more, 'more difference')}"
    for change in verdict["changes"]:
        place = f"{shown(change['heading'])} in CHANGELOG.md"
        yield f"Release {change['release']} changed some answers on purpose. See {place}."


def _side(difference: Json, side: str) -> str:
    """One side's value in brief. A diagnostic is known by its message."""
    if side not in difference:
        return "nothing"
    value = difference[side]
    return shown(value.get("message", value) if isinstance(value, dict) else value)
