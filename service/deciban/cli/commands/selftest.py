import datetime
import os
from pathlib import Path

import click

import deciban
from deciban.basics import json_text
from deciban.case.document import Json
from deciban.cli import printing
from deciban.cli.outputs import write_output


@click.command("selftest")
@click.option("--url", help="Test the service at this address. Its key comes from DECIBAN_API_KEY.")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="The file for the record, or its folder. The default is a new file in this folder, named by the time.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the record. It is then filed only with --output.")
def command(url: str | None, output: Path | None, as_json: bool) -> None:
    """Check this installation against known answers.

    It tries cases, model files, laboratory methods and reports, and writes a record that you can file.
    """
    try:
        record = deciban.selftest(url, api_key=os.environ.get("DECIBAN_API_KEY"))
    except ConnectionError as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        printing.print_json(record)
    else:
        _print_summary(record)
    if output or not as_json:
        click.echo(f"The record is in {_file(record, output or Path())}", err=as_json)
    if not record["passed"]:
        raise SystemExit(printing.REFUSED)


def _print_summary(record: Json) -> None:
    for check in record["checks"]:
        for failure in check["failures"]:
            click.echo(f"{check['name']}: {failure}")
    tested = record["tested"]
    summary = record["summary"]
    opinions = summary["cross_check"]
    click.echo(f"Deciban {tested['version']}, {tested.get('url', 'this installation')}")
    click.echo(f"{summary['checks'] - summary['failed']} of {summary['checks']} checks passed")
    click.echo(
        f"pgmpy agrees on {opinions['agrees']}, disagrees on {opinions['disagrees']} "
        f"and could not answer {opinions['could_not']}"
    )
    click.echo("PASSED" if record["passed"] else "FAILED")


def _file(record: Json, path: Path) -> Path:
    if path.is_dir():
        path /= f"deciban-validation-{datetime.datetime.fromisoformat(record['started']):%Y%m%dT%H%M%SZ}.json"
    write_output(str(path), json_text.indented(record) + b"\n")
    return path
