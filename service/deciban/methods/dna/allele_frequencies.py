"""The frequency table of a DNA finding: its population, its floor, and whether each locus's sum shows a mistake."""

import math
import re
from collections.abc import Collection, Sequence

from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna import frequency_sets
from deciban.methods.dna.inputs import DnaInputs
from deciban.methods.dna.panel import Marker
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.dna.working import RaisedFrequency
from deciban.methods.files import data_sets
from deciban.methods.files.data_sets import Holds, Reader
from deciban.methods.files.frequencies import Frequencies, Locus, Table, read_frequencies
from deciban.methods.files.nomenclature import (
    DELETION,
    DELETION_WORDS,
    by_length,
    is_repeat_number,
    repeats_and_bases,
    why_no_repeat_number,
)
from deciban.methods.finding import LabFinding

PATH = ("inputs", "frequencies")
LOOSE_SUM = 0.02  # how far from 1 rounding and omitted rare alleles can take a sum
_FEWEST_COPIES = 5  # the 5 of 5/2N: a rarer allele is taken to have been counted this often
_ROUNDED_SUM = 0.005  # how far from 1 rounding to three decimals can take a sum
_TIGHT_SUM = 0.002  # how near to 1 a correction must bring it
_LARGEST_MINIMUM = 0.05  # 5/2N for 50 people
_MOST_REPEATS = 60  # more than any allele of a common locus has
# The table does not fit if it lacks this number and share of one person's alleles, or of everyone's at one locus.
_MANY_UNLISTED = 6
_SHARE_UNLISTED = 0.25
_SEVERAL_UNLISTED = 3
_SHARE_AT_A_LOCUS = 0.75
_LARGEST_SUM = 1.25  # a table that lists the minimum frequency for each rare allele sums to more than 1


def load_frequencies(finding: LabFinding, given: object, population: str | None) -> Frequencies:
    reader = Reader(
        Holds.FREQUENCIES,
        from_data_set=lambda data_set: frequency_sets.from_data_set(data_set, population),
        from_file=lambda data: read_frequencies(data, population),
        options=population,
        as_data_set=frequency_sets.as_data_set,
    )
    return data_sets.load(finding, PATH, given, reader)


def load_table(finding: LabFinding, inputs: DnaInputs) -> Table:
    population = inputs.population
    table, description, unused, _ = load_frequencies(finding, inputs.frequencies, population)
    if isinstance(inputs.frequencies, str):
        data_sets.name_unused(finding, PATH, inputs.frequencies, unused)
        description = f"{inputs.frequencies} {description}"
    if population and _spaced_words(population) not in _spaced_words(description):
        problem = f"The frequency table names no population {shown(population)}, so this picks nothing."
        advice = "Use a table that names it, or leave the population out."
        raise finding.refusal("unknown-data", ("inputs", "population"), f"{problem} {advice}")
    _record_settings(finding, inputs)
    _check_database_size(finding, inputs, table)
    return table


def _spaced_words(text: str) -> str:
    """With a space on either side of each word, so that only whole words are found in it."""
    words = re.findall(r"[^\W_]+", text.casefold())
    return f" {' '.join(words)} "


def _record_settings(finding: LabFinding, inputs: DnaInputs) -> None:
    if inputs.population is not None:
        finding.settings["population"] = inputs.population
    if inputs.database_size is not None:
        finding.settings["database_size"] = inputs.database_size
        finding.settings["minimum_frequency"] = _FEWEST_COPIES / (2 * inputs.database_size)
    if inputs.minimum_frequency is not None:
        finding.settings["minimum_frequency"] = inputs.minimum_frequency


def _check_database_size(finding: LabFinding, inputs: DnaInputs, table: Table) -> None:
    """Warn if it has no effect, or is at odds with the table's own."""
    size = inputs.database_size
    if size is None:
        return
    path = ("inputs", "database_size")
    table_sizes = {locus.alleles_counted for locus in table.values() if locus.alleles_counted}
    if inputs.minimum_frequency:
        finding.warning("unused-setting", path, "minimum_frequency is used in its place.")
    elif table_sizes and 2 * size not in table_sizes:
        message = f"The table counts up to {max(table_sizes):g} alleles, but this size of {size} people is used."
        finding.warning("unused-setting", path, message)


def raise_to_minimum(
    finding: LabFinding, inputs: DnaInputs, locus: Locus, seen: dict[str, float]
) -> list[RaisedFrequency]:
    """Raise the rare alleles of `seen` to the stated minimum, or else to 5/2N (NRC II, chapter 5).

    A stated minimum of 0 leaves the table's frequencies alone. The alleles that it lacks still get 5/2N.
    """
    alleles_counted = locus.alleles_counted if inputs.database_size is None else 2 * inputs.database_size
    by_size = min(_FEWEST_COPIES / alleles_counted, 0.5) if alleles_counted else 0.0
    rare_below = by_size if inputs.minimum_frequency is None else inputs.minimum_frequency
    minimum = rare_below or by_size
    raised = []
    for allele, frequency in seen.items():
        if frequency and frequency >= rare_below:
            continue
        if not frequency:
            _check_unlisted(finding, locus, allele, minimum)
        seen[allele] = minimum
        raised.append(RaisedFrequency(locus=locus.name, allele=allele, in_table=frequency, frequency=minimum))
    return raised


def _check_unlisted(finding: LabFinding, locus: Locus, allele: str, minimum: float) -> None:
    """Refuse an allele that the table lacks, if it looks like a slip or there is no minimum to give it."""
    if not is_repeat_number(allele) and any(is_repeat_number(listed) for listed in locus.frequencies):
        advice = why_no_repeat_number(allele)
    elif allele == DELETION and not DELETION_WORDS.isdisjoint(locus.frequencies):
        advice = "If it is the deletion, spell it as the table does. If it is no result, leave it blank."
    elif _is_far_beyond(allele, locus):
        advice = "It is far longer than any that the table has. Check that its decimal point was not lost."
    elif not minimum:
        advice = "Add it, or state minimum_frequency, or state database_size N for a minimum of 5/2N."
    else:
        return
    problem = f"Allele {shown(allele)} of {shown(locus.name)} has no frequency in the table."
    finding.error("unknown-allele", PATH, f"{problem} {advice}")


def _is_far_beyond(allele: str, locus: Locus) -> bool:
    """As 93 is, typed for 9.3. No population's rare alleles are three times as long as its common ones."""
    repeats = [length[0] for length in map(repeats_and_bases, locus.frequencies) if length]
    own = repeats_and_bases(allele)
    return bool(own and repeats and own[0] > max(_MOST_REPEATS, 3 * max(repeats)))


def check_people_are_listed(finding: LabFinding, people: Sequence[TypedSample], markers: Sequence[Marker]) -> None:
    """Refuse a table that lacks so many of the people's alleles that its rows or headings must be out of place.

    Each would get the minimum frequency, so the slip would pass for overwhelming evidence. Only a locus that sums
    to 1, without an allele "other", claims to list every common allele.
    """
    whole = [marker for marker in markers if marker.total > 1 - LOOSE_SUM and "OTHER" not in marker.table]
    advice = "Check that its rows and headings are in place, and that it suits these people. If so, add those alleles."
    for person in people:
        alleles = [(marker, allele) for marker in whole for allele in set(person.alleles.get(marker.key, ()))]
        unlisted = sum(allele not in marker.table for marker, allele in alleles)
        if unlisted >= _MANY_UNLISTED and unlisted > _SHARE_UNLISTED * len(alleles):
            problem = f"The table lacks {unlisted:,} of the {len(alleles):,} alleles of {shown(person.name)}."
            finding.error("bad-frequencies", PATH, f"{problem} {advice}")
            return
    for marker in whole:
        carried = {allele for person in people for allele in person.alleles.get(marker.key, ())}
        lacking = sorted(carried - marker.table.keys(), key=by_length)
        most = max(_SEVERAL_UNLISTED, _SHARE_AT_A_LOCUS * len(carried))
        if len(lacking) < most:
            continue
        problem = f"At {shown(marker.name)}, the table lacks most of the people's alleles: {listed(lacking)}."
        if sum(not _has_neighbour(allele, marker) for allele in lacking) >= most:
            finding.error("bad-frequencies", PATH, f"{problem} {advice}")
        else:
            finding.warning("unlisted-alleles", PATH, f"{problem} {advice}")


def _has_neighbour(allele: str, marker: Marker) -> bool:
    """Whether the table has an allele within one repeat. A small table, or another population's, lacks many such."""
    own = repeats_and_bases(allele)
    lengths = filter(None, map(repeats_and_bases, marker.table))
    return own is not None and any(abs(repeats - own[0]) <= 1 for repeats, _ in lengths)


def check_sums(finding: LabFinding, table: Table, markers: Sequence[Marker]) -> None:
    """Refuse each of the markers whose sum in the table shows a wrong or lost cell.

    A table may list only some alleles. But one whose other loci sum to 1 was meant to be whole, and so was one that
    would sum to 1 if an allele of this case had one zero fewer. Omission never explains a sum above 1.
    """
    uneven = [marker for marker in markers if abs(marker.total - 1) > _ROUNDED_SUM]
    if not uneven:
        return

    # What is usual in this table. If half its loci exceed 1, it lists minimum frequencies of some other kind.
    whole = {key for key, locus in table.items() if _is_nearly_whole(list(locus.frequencies.values()))}
    excessive = {key for key, locus in table.items() if key not in whole and _total(locus) > 1}
    is_excess_usual = len(excessive) > 1 and 2 * len(excessive) >= len(table)

    for marker in uneven:
        locus = table[marker.key]
        is_whole = marker.key in whole
        others_whole = len(whole) - 1 if is_whole else len(whole)
        are_most_whole = 2 * others_whole >= len(table) - 1

        # A zero too many. A lone locus of one or two alleles could seem to have one by chance.
        could_show_a_slip = are_most_whole and (others_whole > 0 or len(locus.frequencies) > 2)
        slipped = _with_a_zero_too_many(locus, marker.seen) if could_show_a_slip else None

        # A sum above 1 that no minimum frequencies explain.
        is_lone_excess = marker.key in excessive and not is_excess_usual
        is_too_large = is_lone_excess or _total(locus) > _LARGEST_SUM

        # A gap in a table that was meant to be whole. If the locus lists only this case's alleles, it may have been
        # cut down on purpose, and it takes more whole loci to show otherwise.
        lists_unseen = any(allele not in marker.seen for allele in locus.frequencies)
        whole_loci_needed = 1 if lists_unseen else 3
        is_meant_whole = are_most_whole and others_whole >= whole_loci_needed
        is_broken = is_meant_whole and not is_whole

        if slipped is not None or is_too_large or is_broken:
            _report_sum(finding, locus, slipped)


def _with_a_zero_too_many(locus: Locus, seen: Collection[str]) -> str | None:
    """The first allele seen whose frequency, ten times as large, would make the locus sum to 1."""
    total = _total(locus)
    for allele in seen:
        if abs(total + 9 * locus.frequencies.get(allele, 0) - 1) <= _TIGHT_SUM:
            return allele
    return None


def _report_sum(finding: LabFinding, locus: Locus, slipped: str | None) -> None:
    total = _total(locus)
    sentences = [f"The frequencies of {shown(locus.name)} sum to {total:.4g}, where they should sum to 1."]
    if slipped is not None:
        sentences.append(f"They would if allele {shown(slipped)} had {10 * locus.frequencies[slipped]:.4g}.")
    sentences.append("Mend the table.")
    if total < 1:
        sentences.append(f'If it omits alleles on purpose, add an allele "other" with {1 - total:.4g}.')
    finding.error("bad-frequencies", PATH, " ".join(sentences))


def _total(locus: Locus) -> float:
    return sum(locus.frequencies.values())


def _is_nearly_whole(frequencies: list[float]) -> bool:
    """Whether rounding, or a minimum that is listed for each rare allele, explains how far the sum is from 1."""
    total = sum(frequencies)
    if abs(total - 1) <= LOOSE_SUM:
        return True
    leeway = LOOSE_SUM
    if all(round(frequency, 2) == frequency for frequency in frequencies):
        leeway = max(leeway, 3 * 0.01 * math.sqrt(len(frequencies) / 12))  # three standard deviations
    rarest = min(frequencies, default=0.0)
    minimums = rarest * frequencies.count(rarest) if rarest <= _LARGEST_MINIMUM else 0.0
    return 1 - leeway <= total <= 1 + leeway + minimums
