"""From a finding's inputs to the trace that the model weighs."""

import statistics

from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.panel import Marker, Panel
from deciban.methods.dna.peaks.agreement import check_agreement
from deciban.methods.dna.peaks.exports import better_kits
from deciban.methods.dna.peaks.inputs import Check, PeaksInputs
from deciban.methods.dna.peaks.ladder import OTHER, LocusPeaks
from deciban.methods.dna.peaks.likelihood import Trace
from deciban.methods.dna.peaks.replicates import Thresholds, read_replicates
from deciban.methods.dna.peaks.sizes import Sizes
from deciban.methods.finding import LabFinding

_MOST_PEAKS = 40  # at one locus: twice what five people and all their stutter commonly show
_USUAL_SIZE = 200  # bases, for a locus that is only weighed roughly


class TraceData:
    """The replicates with their thresholds and sizes. Raises `CaseError` if they cannot be read."""

    def __init__(self, finding: LabFinding, inputs: PeaksInputs) -> None:
        self._finding = finding
        self._stutter = inputs.stutter
        self._thresholds = Thresholds(finding, inputs.threshold)
        self._replicates = read_replicates(finding, inputs, self._thresholds)
        self.samples = [replicate.sample for replicate in self._replicates]
        self._sizes = Sizes(finding, inputs, self._replicates) if inputs.degradation else None
        if not inputs.degradation and (inputs.kit or inputs.sizes):
            finding.note("unused-setting", ("inputs", "degradation"), "Without degradation, sizes play no part.")

    def check(self, panel: Panel) -> None:
        """Raises `CaseError` unless the panel's loci have all that the model needs."""
        self._thresholds.check(panel.markers)
        alleles = {marker.key: self._alleles(panel, marker) for marker in panel.markers}
        if not any(alleles.values()):
            raise self._finding.refusal("no-loci", ("inputs", "threshold"), "No peak reaches the threshold.")
        for marker in panel.markers:
            if len(alleles[marker.key]) > _MOST_PEAKS:
                problem = f"{marker.name} has {len(alleles[marker.key])} peaks, and there may be {_MOST_PEAKS}."
                raise self._finding.refusal("too-large", ("inputs", "replicates"), f"{problem} Is it a ladder?")
        if self._sizes:
            self._sizes.check({marker.key: marker.name for marker in panel.markers}, alleles)
        self._check_trend(panel)
        check_agreement(self._finding, self._replicates, self._thresholds, list(alleles))

    def _check_trend(self, panel: Panel) -> None:
        """Refuse a kit, or warn of a lack of degradation, that the loci's heights speak against."""
        kit = self._sizes.kit if self._sizes else None
        if self._sizes and (kit is None or self._sizes.are_measured):
            return
        first = self._replicates[0].heights
        better = better_kits({marker.key: first.get(marker.key, {}) for marker in panel.markers}, kit)
        if better and kit:
            problem = f"The loci's heights follow the fragment sizes of {listed(better)} far better than {kit.name}'s."
            self._finding.misfit("wrong-kit", ("inputs", "kit"), problem, "Check the kit.", Check.KIT)
            self._finding.raise_errors()
        elif better:
            problem = "Longer fragments have much lower peaks, but degradation is left out."
            advice = f"The ratio could change greatly. Fit it, and name the kit, which may be {shown(better[0])}."
            self._finding.warning("doubtful-fit", ("inputs", "degradation"), f"{problem} {advice}")

    def trace(self, panel: Panel) -> Trace:
        loci = [self._locus(panel, marker) for marker in panel.markers]
        return Trace.of(loci, self._stutter, has_degradation=self._sizes is not None)

    def _alleles(self, panel: Panel, marker: Marker) -> list[str]:
        """In one order, however the replicates list them."""
        return sorted({allele for sample in panel.replicates for allele in sample.alleles.get(marker.key, ())})

    def _locus(self, panel: Panel, marker: Marker) -> LocusPeaks:
        alleles = self._alleles(panel, marker)
        heights = [
            replicate.heights_as_named(marker.key, sample.alleles[marker.key])
            for replicate, sample in zip(self._replicates, panel.replicates, strict=True)
            if marker.key in sample.alleles
        ]
        sizes = {}
        if self._sizes:
            known = self._sizes.at(marker.key, alleles)
            usual = statistics.fmean(known.values()) if known else _USUAL_SIZE
            sizes = {allele: known.get(allele, usual) for allele in [*alleles, OTHER]}
        lowest = min((height for replicate in heights for height in replicate.values()), default=1.0)
        threshold = self._thresholds.at(marker.key) or lowest  # as with sizes, only a rough locus can lack one
        return LocusPeaks(marker.name, heights, threshold, {allele: marker.seen[allele] for allele in alleles}, sizes)
