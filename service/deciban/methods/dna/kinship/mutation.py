"""The alleles that a kinship calculation tells apart at each locus, and how one mutates into another."""

import functools
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.basics.diagnostics import in_series, listed, shown
from deciban.engine.jit import inlined, kernel
from deciban.methods.dna.kinship.by_locus import ByLocus, read_by_locus
from deciban.methods.dna.kinship.inputs import MutationInputs, MutationModel
from deciban.methods.dna.panel import Marker
from deciban.methods.files.nomenclature import USUAL_ALLELES, is_repeat_number
from deciban.methods.finding import LabFinding

# The kernel knows each model by a number.
NONE = 0
EQUAL = 1
PROPORTIONAL = 2
STEPWISE = 3
_NUMBERS = {
    MutationModel.NONE: NONE,
    MutationModel.EQUAL: EQUAL,
    MutationModel.PROPORTIONAL: PROPORTIONAL,
    MutationModel.STEPWISE: STEPWISE,
}
_RATES = ("rate_male", "rate_female")  # "rate" stands in for either that is not stated
_SETTINGS = {  # in the order in which the kernel takes them
    MutationModel.NONE: (),
    MutationModel.EQUAL: _RATES,
    MutationModel.PROPORTIONAL: _RATES,
    MutationModel.STEPWISE: (*_RATES, "range", "rate2"),
}
_RANGE = 2  # the positions of the stepwise model's further settings
_RATE2 = 3
STATE_A_MODEL = 'State a mutation model: "none" if you mean to exclude, as in "mutation": {"model": "none"}.'
_PATH = ("inputs", "mutation")
_COMPLETE = 0.999  # a table that sums to less is taken to lack one further allele
_NOT_SIZED = -1  # in place of an allele's repeats
_OFF_STEP = -1  # in place of the share of an allele that is no whole number of repeats away
_USUAL_STEPS = 32
_FURTHER_THAN_ANY = 1 << 62  # in steps


class Ladder(NamedTuple):
    """By locus and allele. The alleles seen come first, and zeros fill each row."""

    sizes: Ints  # by locus: how many alleles it has here
    frequencies: Floats
    # What the model must know of each allele, or pool of unseen alleles. Equal: how many alleles it stands for.
    # Proportional: the sum of their squared frequencies. Stepwise: ten times its repeats, or `_NOT_SIZED`.
    traits: Floats


class Mutation(NamedTuple):
    model: MutationModel
    settings: list[ByLocus]  # the model's `_SETTINGS`


def matrices(model: MutationModel, ladder: Ladder, loci: Ints, settings: Floats) -> Floats | None:
    """As `_matrices`, or None if a rate is so high that an allele would mutate with a chance above 1."""
    chances, least_unchanged = _matrices(ladder, _NUMBERS[model], loci, settings)
    return chances if least_unchanged >= 0 else None


def read_mutation(finding: LabFinding, inputs: MutationInputs | None) -> Mutation:
    """Make the model's settings scalars of the finding. Raises `CaseError` if one is missing."""
    model = inputs.model if inputs else MutationModel.NONE
    stated = inputs.settings if inputs else {}
    finding.settings["mutation"] = model.value
    fields = {name: "rate" if name in _RATES and name not in stated else name for name in _SETTINGS[model]}
    absent = [name for name, field in fields.items() if field not in stated]
    if absent:
        if absent[:2] == list(_RATES):
            absent[:2] = ["rate"]
        needed = in_series([f'"{name}": NUMBER' for name in absent])
        raise finding.refusal("missing-field", _PATH, f"The {model} model needs {needed}.")
    unused = [field for field, setting in stated.items() if setting and field not in fields.values()]
    if unused:
        finding.warning(
            "unused-setting", _PATH, f"With the model {shown(model.value)}, {listed(unused)} has no effect."
        )
    settings = [read_by_locus(finding, name, stated[field], (*_PATH, field)) for name, field in fields.items()]
    return Mutation(model, settings)


def ladder_of(markers: list[Marker], model: MutationModel) -> Ladder:
    """The alleles that no one shows are pooled, which is exact for every model but the stepwise."""
    counts: list[int] = []  # by locus: of the alleles seen, and of all
    alleles: list[str] = []
    frequencies: list[float] = []
    for marker in markers:
        at_locus = marker.seen
        if model is not MutationModel.NONE:
            at_locus = {**marker.seen, **marker.table, **marker.seen}  # those seen come first, with their own figures
        alleles += at_locus
        frequencies += at_locus.values()
        has_other = model is MutationModel.NONE or marker.total < _COMPLETE
        if has_other:
            alleles.append("other")
            frequencies.append(1.0 if model is MutationModel.NONE else 1 - marker.total)
        counts += (len(marker.seen), len(at_locus) + has_other)
    tenths = list(map(_tenths_of_repeats, alleles)) if model is MutationModel.STEPWISE else []
    return Ladder(*_ladder(_NUMBERS[model], np.array(counts), np.array(frequencies), np.array(tenths)))


@kernel
def _ladder(model: int, counts: Ints, written: Floats, tenths: Floats) -> tuple[Ints, Floats, Floats]:
    """The fields of a `Ladder`, from the `written` frequencies of each locus in turn."""
    loci = len(counts) // 2
    sizes = np.empty(loci, np.int64)
    width = 0
    for locus in range(loci):
        seen = counts[2 * locus]
        count = counts[2 * locus + 1]
        sizes[locus] = count if model == STEPWISE else min(count, seen + 1)
        width = max(width, sizes[locus] + 1)  # with room for a silent allele
    frequencies = np.zeros((loci, width))
    traits = np.zeros((loci, width))

    start = 0
    for locus in range(loci):
        seen = counts[2 * locus]
        count = counts[2 * locus + 1]
        of_seen = 0.0
        of_unseen = 0.0
        for allele in range(count):
            if allele < seen:
                of_seen += written[start + allele]
            else:
                of_unseen += written[start + allele]
        # The unseen share what the seen leave. The total is 1, unless minimum frequencies took more than all.
        left = max(1 - of_seen, 0.0) if of_unseen > 0 else 0.0
        total = of_seen + left
        for allele in range(count):
            frequency = written[start + allele] / total
            if allele >= seen and frequency > 0:
                frequency *= left / of_unseen
            place = min(allele, sizes[locus] - 1)
            frequencies[locus, place] += frequency
            if model == STEPWISE:
                traits[locus, place] = tenths[start + allele]
            else:
                traits[locus, place] += 1.0 if model == EQUAL else frequency * frequency
        start += count
    return sizes, frequencies, traits


@functools.lru_cache(maxsize=1024)
def _tenths_of_repeats(allele: str) -> float:
    is_sized = allele in USUAL_ALLELES or (is_repeat_number(allele) and allele[0] not in "<>")
    return float(round(10 * float(allele)) if is_sized else _NOT_SIZED)


@kernel
def _matrices(ladder: Ladder, model: int, loci: Ints, settings: Floats) -> tuple[Floats, float]:
    """For each of `loci` with its row of `Mutation.settings`: by parent's sex, allele passed and allele received.

    Under the equal model, an allele becomes each other with the same chance; under the proportional, by the other's
    frequency; and under the stepwise, each further repeat is less likely by the factor `range`, and the alleles that
    are no whole repeats away share `rate2`. These are the models of Familias (Egeland, Kling and Mostad 2016).
    Alleles past the locus's own, such as a silent one, never mutate. It also returns the least chance that an
    allele is passed on unchanged.
    """
    width = ladder.frequencies.shape[1]
    least_unchanged = 1.0
    matrices = np.zeros((2, len(loci), width, width))
    repeats = np.empty(width, np.int64)  # these three serve the stepwise model
    series = np.empty(width, np.int64)
    decays = np.empty(_USUAL_STEPS)
    shares = np.empty(width)  # by allele received: its share of the rate, or `_OFF_STEP`
    for row, locus in enumerate(loci):
        size = ladder.sizes[locus]
        total = 0.0
        for allele in range(width):
            total += ladder.traits[locus, allele]
            matrices[0, row, allele, allele] = 1.0
            matrices[1, row, allele, allele] = 1.0
        if model == NONE or size == 1 or (model == PROPORTIONAL and total >= 1):  # nothing to mutate into
            continue
        if model == STEPWISE:
            _prepare_steps(ladder.traits[locus, :size], settings[row, _RANGE], repeats, series, decays)

        for passed in range(size):
            off_step_chance = 0.0
            if model == STEPWISE:
                off_step_count = _share_by_steps(size, passed, repeats, series, decays, shares)
                off_step_chance = settings[row, _RATE2] / max(off_step_count, 1)
            for received in range(size):
                if model == EQUAL:
                    shares[received] = ladder.traits[locus, received] / (total - 1)
                elif model == PROPORTIONAL:
                    shares[received] = ladder.frequencies[locus, received] / (1 - total)
            shares[passed] = 0.0

            # Each mutation takes its chance from that of passing the allele unchanged.
            for sex in range(2):
                rate = settings[row, sex]
                unchanged = 1.0
                for received in range(size):
                    chance = off_step_chance if shares[received] == _OFF_STEP else rate * shares[received]
                    matrices[sex, row, passed, received] = chance
                    unchanged -= chance
                matrices[sex, row, passed, passed] = unchanged
                least_unchanged = min(least_unchanged, unchanged)
    return matrices, least_unchanged


@inlined
def _prepare_steps(tenths: Floats, decay: float, repeats: Ints, series: Ints, decays: Floats) -> None:
    """Fill each allele's whole repeats, a number that it shares with those whole repeats away, and powers of decay."""
    for allele in range(len(tenths)):
        repeats[allele] = int(tenths[allele]) // 10
        series[allele] = int(tenths[allele]) % 10 if tenths[allele] >= 0 else -1 - allele
    decays[0] = 1.0
    for steps in range(1, len(decays)):
        decays[steps] = decays[steps - 1] * decay


@inlined
def _share_by_steps(size: int, passed: int, repeats: Ints, series: Ints, decays: Floats, shares: Floats) -> int:
    """Fill `shares` so that they sum to one over the alleles whole repeats away. Returns how many are `_OFF_STEP`."""
    # Steps are counted from the nearest allele's, so that a tiny decay cannot take every share to zero.
    fewest_steps = _FURTHER_THAN_ANY
    for received in range(size):
        steps = abs(repeats[received] - repeats[passed])
        if series[received] == series[passed] and steps > 0:
            fewest_steps = min(fewest_steps, steps)
    total = 0.0
    off_step_count = 0
    for received in range(size):
        further = abs(repeats[received] - repeats[passed]) - fewest_steps
        if series[received] != series[passed]:
            shares[received] = _OFF_STEP
            off_step_count += 1
        elif further < 0:
            shares[received] = 0.0
        else:
            shares[received] = decays[further] if further < len(decays) else decays[1] ** further
            total += shares[received]
    for received in range(size):
        if shares[received] > 0:
            shares[received] /= total
    return off_step_count


def warm_up() -> None:
    ladder = ladder_of([Marker("", "", {"1": 1.0}, {"1": 1.0}, 1.0)], MutationModel.NONE)
    matrices(MutationModel.NONE, ladder, np.zeros(1, np.int64), np.ones((1, 1)))
