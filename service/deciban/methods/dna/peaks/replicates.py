"""The peaks of each replicate, and those of them that reach the threshold."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from deciban.basics.diagnostics import counted, listed, shown
from deciban.methods.dna import profiles
from deciban.methods.dna.panel import Marker
from deciban.methods.dna.peaks.inputs import PeaksInputs
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.files.nomenclature import DELETION, UNCALLED, allele_name
from deciban.methods.files.unused import Measure
from deciban.methods.finding import LabFinding, Path

ByLocus = dict[str, dict[str, float]]  # by `locus_key`, and then by allele in its one spelling
_Value = TypeVar("_Value")

_REPLICATES = ("inputs", "replicates")
_THRESHOLD = ("inputs", "threshold")
_MOST_THOUSANDS = 100  # no instrument reads 100,000 RFU
_FEWEST_TO_COMPARE = 4  # two runs never agree exactly in so many heights


class Replicate(NamedTuple):
    sample: TypedSample  # with the alleles of `heights`, in their order
    heights: ByLocus  # of the peaks that reach the threshold
    sizes: ByLocus  # of any peak

    def heights_as_named(self, key: str, alleles: Sequence[str]) -> dict[str, float]:
        """`alleles` are this replicate's as a panel has them, which may have dropped some and pooled others."""
        droppable = UNCALLED | {DELETION}
        kept = [height for allele, height in self.heights[key].items() if allele in alleles or allele not in droppable]
        heights = dict.fromkeys(alleles, 0.0)
        for allele, height in zip(alleles, kept, strict=True):
            heights[allele] += height
        return heights


class Thresholds:
    def __init__(self, finding: LabFinding, given: float | Mapping[str, float]) -> None:
        self._finding = finding
        self._usual = None if isinstance(given, Mapping) else given
        self._by_key = _by_key(finding, _THRESHOLD, given) if isinstance(given, Mapping) else {}

    def at(self, key: str) -> float:
        """Or 0 where there is none, which `check` refuses if the locus is weighed."""
        return self._usual or self._by_key.get(key, 0.0)

    def check(self, markers: Sequence[Marker]) -> None:
        if lacking := [marker.name for marker in markers if not self.at(marker.key)]:
            raise self._finding.refusal("missing-field", _THRESHOLD, f"There is no threshold for {listed(lacking)}.")
        by_locus = ", ".join(f"{marker.name} {self.at(marker.key):g}" for marker in markers)
        self._finding.settings["threshold"] = self._usual or by_locus


def read_replicates(finding: LabFinding, inputs: PeaksInputs, thresholds: Thresholds) -> list[Replicate]:
    """Raises `CaseError` if one has no heights, or two are the same."""
    uses_sizes = inputs.degradation and inputs.sizes is None
    measures = (Measure.HEIGHT, Measure.SIZE) if uses_sizes else (Measure.HEIGHT,)
    replicates = []
    too_low = 0
    for sample in profiles.replicates(finding, _REPLICATES, inputs.replicates, measures):
        assert sample.peaks is not None  # since measures were asked for
        every = by_locus_key(finding, sample.path, sample.peaks.heights)
        _refuse_thousands(finding, sample, every)
        heights = {key: _reaching(every[key], thresholds.at(key)) for key in sample.alleles}
        too_low += sum(len(every[key]) - len(heights[key]) for key in heights)
        seen = sample._replace(alleles={key: tuple(peaks) for key, peaks in heights.items()}, partial=())
        replicates.append(Replicate(seen, heights, by_locus_key(finding, sample.path, sample.peaks.sizes)))
    if too_low:
        finding.note("passed-over", _THRESHOLD, f"The threshold leaves out {counted(too_low, 'peak')}.")
    _refuse_copies(finding, replicates)
    return replicates


def _reaching(heights: Mapping[str, float], threshold: float) -> dict[str, float]:
    return {allele: height for allele, height in heights.items() if height >= threshold and height > 0}


def _refuse_thousands(finding: LabFinding, sample: TypedSample, heights: ByLocus) -> None:
    """1.234 among whole numbers is 1,234. Read as it stands, it would take the tallest peaks under the threshold."""
    every = [height for peaks in heights.values() for height in peaks.values()]
    fractions = [height for height in every if not height.is_integer()]
    in_thousands = [height for height in fractions if height == round(height, 3) != round(height, 2)]
    if in_thousands and max(fractions) < _MOST_THOUSANDS <= max(every):
        example = max(in_thousands)
        problem = f"{shown(sample.name)} has the height {example} among whole numbers. Is it {example * 1000:.0f}?"
        raise finding.refusal("bad-value", sample.path, f"{problem} Write heights with no mark between thousands.")


def _refuse_copies(finding: LabFinding, replicates: Sequence[Replicate]) -> None:
    for first, second in itertools.combinations(replicates, 2):
        if first.heights == second.heights and sum(map(len, first.heights.values())) >= _FEWEST_TO_COMPARE:
            names = f"{shown(first.sample.name)} and {shown(second.sample.name)}"
            message = f"{names} have the very same heights, so they are one run. List it once."
            raise finding.refusal("repeated-profile", second.sample.path, message)


def by_locus_key(finding: LabFinding, path: Path, written: Mapping[str, Mapping[str, float]]) -> ByLocus:
    """Raises `CaseError` if a locus or an allele is there twice, in two spellings."""
    by_locus = {}
    for locus, by_allele in written.items():
        by_locus[locus] = {allele_name(allele): float(value) for allele, value in by_allele.items()}
        if len(by_locus[locus]) < len(by_allele):
            raise finding.refusal(
                "duplicate-name", path, f"Two of {listed(by_allele)} at {shown(locus)} are one allele."
            )
    return _by_key(finding, path, by_locus)


def _by_key(finding: LabFinding, path: Path, written: Mapping[str, _Value]) -> dict[str, _Value]:
    return dict(zip(profiles.locus_keys(finding, path, written), written.values(), strict=True))
