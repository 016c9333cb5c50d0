from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from deciban.basics.audience import Audience
from deciban.basics.diagnostics import in_series
from deciban.case.document import SCHEMA_VERSION, Json
from deciban.cli import laboratory, options, printing
from deciban.cli.laboratory import PROPORTION
from deciban.cli.outputs import OUTPUT
from deciban.methods.dna.peaks.inputs import MOST_CONTRIBUTORS, Check, Stutter

_POSITIVE = click.FloatRange(0, min_open=True)
_STUTTER = click.Choice([stutter.value for stutter in Stutter])
_CHECK = click.Choice([check.value for check in Check])
_CONTRIBUTED = "contributed"
_DID_NOT = "did not contribute"


@click.command("mixture")
@click.argument("trace", type=options.FILE)
@click.argument("references", type=options.FILE)
@click.argument("frequencies", type=options.FILE, required=False)
@click.option("--suspect", required=True, metavar="SAMPLE", help="The person whose DNA may be in the trace.")
@click.option(
    "--contributors",
    required=True,
    type=click.IntRange(1, MOST_CONTRIBUTORS),
    help="How many people gave DNA to the trace, counting any who are named.",
)
@click.option("--known", multiple=True, metavar="SAMPLE", help="Someone who contributed, as both sides agree.")
@click.option(
    "--relative",
    metavar="KIND",
    help="Compare the suspect with this relative of theirs, such as sibling, instead of a stranger.",
)
@click.option(
    "--replicate",
    "samples",
    multiple=True,
    metavar="SAMPLE",
    help="The sample of TRACE to weigh. Repeat it for each run of the same trace.",
)
@laboratory.SETTINGS
@click.option(
    "--threshold",
    multiple=True,
    metavar="[LOCUS=]RFU",
    callback=laboratory.one_or_by_name(_POSITIVE),
    help="The lowest height that counts as a peak. Repeat it to give one for each locus.",
)
@click.option("--kit", help="The typing kit, such as GlobalFiler, which gives the size of each allele.")
@laboratory.THETA
@click.option("--stutter", type=_STUTTER, help="Which kinds of stutter to allow for.  [default: both]")
@click.option(
    "--degradation/--no-degradation",
    default=None,
    help="Whether to allow for lower peaks at longer alleles.  [default: degradation]",
)
@click.option("--drop-in", type=PROPORTION, help="The chance of a stray allele at a locus.  [default: 0.05]")
@click.option(
    "--drop-in-rate", type=_POSITIVE, help="One over a stray peak's mean height above the threshold.  [default: 0.01]"
)
@click.option("--ignore-off-ladder", is_flag=True, default=None, help="Take off-ladder peaks for artefacts.")
@laboratory.MINIMUM_FREQUENCY
@laboratory.DATABASE_SIZE
@click.option("--population", help="The population to use, if the table has several.")
@laboratory.EXCLUDE_LOCUS
@click.option(
    "--confirmed",
    type=_CHECK,
    multiple=True,
    help="Go on past this check, once you have looked into its refusal. The answer keeps a warning.",
)
@click.option("--report", type=OUTPUT, help="Write the report to this .pdf or .html file.")
@laboratory.report_options
@laboratory.AS_CASE
@options.JSON
def command(
    trace: str,
    references: str,
    frequencies: str | None,
    samples: tuple[str, ...],
    report: str | None,
    as_case: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Weigh whether a suspect's DNA is in a mixture.

    TRACE is the instrument's export with the heights of the peaks, and REFERENCES has the people's profiles. They may
    be one file, with --replicate to name the trace. FREQUENCIES is a table of allele frequencies, unless --settings
    names one.

    \b
    Example:
      deciban mixture trace.csv people.csv frequencies.csv --suspect Suspect \\
        --known Victim --contributors 2 --threshold 50 --kit NGM --theta 0.01
    """
    given = {name: value for name, value in given.items() if value not in (None, ())}
    if "settings" not in given and frequencies is None:
        raise click.UsageError("Give FREQUENCIES, or --settings that name them.")
    if "settings" not in given and "threshold" not in given:
        raise click.UsageError("Missing option '--threshold'. It is the laboratory's own, and has no default.")
    if as_case and report:
        raise click.UsageError("--case prints the case without answering it, so there can be no --report.")
    paths = {"replicates": trace, "references": references, "frequencies": frequencies}
    if Path(given.get("settings", "")).is_file():
        paths["settings"] = given["settings"]
    given |= {name: laboratory.name_in_case(path) for name, path in paths.items() if path}
    if samples:
        given["replicates"] = [{"data": given["replicates"], "sample": sample} for sample in samples]

    case = _case(given)
    if as_case:
        printing.print_json(case)
        return
    files = laboratory.given_files(list(dict.fromkeys(filter(None, paths.values()))))
    laboratory.answer("mixture", case, files, report, Audience.LABORATORY.value, as_json)


def _case(given: dict[str, Any]) -> Json:
    """Whatever is not named here is an input of the finding."""
    whole_case = laboratory.report_fields(given)
    suspect = given.pop("suspect")
    known = list(given.pop("known", ()))
    relative = given.pop("relative", None)
    others = given.pop("contributors") - len(known) - 1
    if suspect in known:
        raise click.UsageError("The suspect cannot also be --known to have contributed.")
    if others < 0:
        raise click.UsageError(f"--contributors counts everyone, so with the suspect it is at least {len(known) + 1}.")

    with_suspect: Json = {"known_contributors": [*known, suspect], "n_unknown": others}
    without: Json = {"known_contributors": known, "n_unknown": others + 1}
    alternative = _in_words(known, others + 1)
    if relative:
        without["relative"] = {"of": suspect, "is": relative}
        alternative = _in_words([*known, f"{suspect}'s {relative.replace('_', ' ')}"], others)
    question = {
        "id": "contribution",
        "level": "sub-source",
        "proposition": {"suspect": _CONTRIBUTED},
        "proposition_label": _in_words([*known, suspect], others),
        "alternative_label": alternative,
    }
    finding = {"id": "dna", "label": "The DNA profile of the trace", "node": "suspect", "method": "dna_peaks"}
    return {
        "schema_version": SCHEMA_VERSION,
        **whole_case,
        "nodes": [{"id": "suspect", "label": suspect, "states": [_CONTRIBUTED, _DID_NOT]}],
        "questions": [question],
        "findings": [finding | {"hypotheses": {_CONTRIBUTED: with_suspect, _DID_NOT: without}, "inputs": given}],
    }


def _in_words(named: Sequence[str], strangers: int) -> str:
    """A report's first page must say whom it is about."""
    unknown = "an unknown, unrelated person" if strangers == 1 else f"{strangers} unknown, unrelated people"
    return f"The DNA is from {in_series([*named, unknown] if strangers else named)}"
