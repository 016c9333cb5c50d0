import csv
import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from deciban.case.document import Json
from deciban.cli import batches, inputs, laboratory, options, printing
from deciban.cli.advice import in_options
from deciban.cli.kinship_case import kinship_case, linked_loci
from deciban.cli.laboratory import PROPORTION
from deciban.cli.outputs import OUTPUT
from deciban.methods.dna.kinship.inputs import Check, MutationModel
from deciban.methods.dna.kinship.relationships import RELATIONSHIPS
from deciban.operations import choices

_RELATIONSHIP = click.Choice(list(RELATIONSHIPS))
_CHANCE = click.FloatRange(0, 1, min_open=True, max_open=True)
_CHECK = click.Choice([check.value for check in Check])
_MODEL = click.Choice([model.value for model in MutationModel])
_RATE: dict[str, Any] = {"multiple": True, "metavar": "[LOCUS=]RATE", "callback": laboratory.one_or_by_name(PROPORTION)}


@click.command("kinship")
@click.argument("genotypes", type=options.FILE)
@click.argument("frequencies", type=options.FILE, nargs=-1)
@click.option("--alleged", metavar="SAMPLE", help="The alleged father, or other relative.")
@click.option("--child", metavar="SAMPLE", help="The child.")
@click.option("--mother", metavar="SAMPLE", help="The child's undisputed mother.")
@click.option("--father", metavar="SAMPLE", help="The child's undisputed father.")
@click.option(
    "--families", type=options.FILE, help="A sheet of many families, with the columns id, alleged, child and mother."
)
@click.option(
    "--relationship",
    type=_RELATIONSHIP,
    metavar="NAME",
    default="father",
    show_default=True,
    help=f"What the alleged relative is said to be to the child: {', '.join(RELATIONSHIPS)}.",
)
@click.option(
    "--versus",
    type=_RELATIONSHIP,
    metavar="NAME",
    default="unrelated",
    show_default=True,
    help="The relationship to compare it with, from the same list.",
)
@click.option("--prior", type=_CHANCE, help="The probability of what is alleged, before the DNA is weighed.")
@laboratory.SETTINGS
@laboratory.THETA
@click.option("--mutation", "model", type=_MODEL, help="How alleles may change between parent and child.")
@click.option("--rate", **_RATE, help="The mutation rate. Repeat it to give one for each locus.")
@click.option("--rate-male", **_RATE, help="The mutation rate from fathers, if the sexes differ.")
@click.option("--rate-female", **_RATE, help="The mutation rate from mothers, if the sexes differ.")
@click.option(
    "--range", type=PROPORTION, help="In the stepwise model, each further repeat is this many times as likely."
)
@click.option("--rate2", type=PROPORTION, help="In the stepwise model, the rate of changes by part of a repeat.")
@click.option(
    "--linkage",
    multiple=True,
    metavar="LOCUS,LOCUS=FRACTION",
    callback=linked_loci,
    help="Linked loci with their recombination fraction, or none. The default is the known pairs.",
)
@click.option(
    "--drop-out",
    multiple=True,
    metavar="[SAMPLE=]CHANCE",
    callback=laboratory.one_or_by_name(PROPORTION),
    help="The chance that one copy of an allele fails to show.",
)
@click.option("--silent-allele-frequency", type=PROPORTION, help="The frequency of an allele that never shows.")
@laboratory.MINIMUM_FREQUENCY
@laboratory.DATABASE_SIZE
@click.option(
    "--population",
    "populations",
    multiple=True,
    help="The population to use, if the table has several. Repeat it to get a row for each.",
)
@laboratory.EXCLUDE_LOCUS
@click.option(
    "--identical",
    nargs=2,
    multiple=True,
    metavar="SAMPLE SAMPLE",
    help="Two samples that are from identical twins, or from one person.",
)
@click.option(
    "--confirmed",
    type=_CHECK,
    multiple=True,
    help="Go on past this check, once you have looked into its refusal. The answer keeps a warning.",
)
@click.option("--report", type=OUTPUT, help="Write one family's report to this .pdf or .html file.")
@laboratory.report_options
@batches.filing_options
@click.option("--output", "-o", type=OUTPUT, default="-", help="Write the table of families or populations here.")
@options.choice_option(choices.DECIMAL)
@laboratory.AS_CASE
@options.JSON
def command(
    genotypes: str,
    frequencies: tuple[str, ...],
    populations: tuple[str, ...],
    families: str | None,
    report: str | None,
    folder: str | None,
    filing: str,
    audience: str,
    output: str,
    decimal: Any,
    as_case: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Weigh paternity, or another relationship, from DNA profiles.

    GENOTYPES is the laboratory's export, and FREQUENCIES a table of allele frequencies, unless --settings names one.
    With --families or --folder, or with several tables or populations, the answer is a table with a row for each.

    \b
    Example:
      deciban kinship genotypes.csv frequencies.csv --alleged AF --child C --mother M
    """
    given = {name: value for name, value in given.items() if value not in (None, ())}
    if not frequencies and "settings" not in given:
        raise click.UsageError("Give FREQUENCIES, or --settings that name them.")
    paths = list(dict.fromkeys([genotypes, *frequencies]))  # one workbook may hold both
    given["genotypes"] = laboratory.name_in_case(genotypes)
    if Path(given.get("settings", "")).is_file():
        paths.append(given["settings"])
        given["settings"] = laboratory.name_in_case(given["settings"])
    files = laboratory.given_files(paths, families)

    tables = {"frequencies": [laboratory.name_in_case(path) for path in frequencies], "population": list(populations)}
    given |= {name: values[0] for name, values in tables.items() if len(values) == 1}
    varied = {name: values for name, values in tables.items() if len(values) > 1}
    if len(varied) > 1 or (varied and (families or as_case)):
        advice = "For more, give --families a sheet with the column population or frequencies."
        raise click.UsageError(f"One family can be set against several populations, or several tables. {advice}")
    if "frequencies" in varied:
        given["frequencies"] = varied["frequencies"][0]
    case = kinship_case(given, has_sheet=families is not None)

    if as_case:
        _refuse_idle(["report", "folder", "filing", "output", "decimal"], "--case only prints the case")
        printing.print_json(case)
    elif families or varied or folder:
        _refuse_idle(["report", "as_json"], "the answer is a table. For reports, give --folder and --filing pdf")
        sheet = inputs.read(families) if families else _sheet(given, varied)
        wanted = batches.filing_in(folder, filing, audience)
        from deciban.operations.batches.spreadsheet import open_sheet  # it loads the engine

        advising_options = partial(in_options, command)
        with laboratory.refusals("kinship"), batches.blaming(families or "kinship"):
            opened = open_sheet(case, sheet, decimal=decimal, filing=wanted, files=files, reworded=advising_options)
        batches.write_answers(batches.Answers(opened.answers, opened.rows, opened.header), output)
    else:
        _refuse_idle(["filing", "output", "decimal"], "there is no table. For one family's report, give --report")
        laboratory.answer("kinship", case, files, report, audience, as_json)


def _sheet(given: Json, varied: dict[str, list[str]]) -> bytes:
    """A row for the one family under each table or population."""
    name = given.get("reference", given["child"])
    people = [given["alleged"], given["child"]]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "alleged", "child", *varied])
    writer.writerows([[name, *people, value] for values in varied.values() for value in values] or [[name, *people]])
    return text.getvalue().encode()


def _is_left_to_default(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.DEFAULT


def _refuse_idle(names: Sequence[str], reason: str) -> None:
    for name in names:
        if not _is_left_to_default(name):
            raise click.UsageError(f"--{name.removeprefix('as_')} has no use here, since {reason}.")
