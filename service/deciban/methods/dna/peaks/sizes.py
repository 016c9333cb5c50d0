"""The size of each allele's fragment, on which degradation depends: from a table, from a kit or from the export."""

import statistics
from collections.abc import Collection, Mapping, Sequence

from deciban.basics.diagnostics import listed, shown, suggestion
from deciban.methods.dna.peaks.inputs import Check, PeaksInputs
from deciban.methods.dna.peaks.kits import Kit, kit_named, kits
from deciban.methods.dna.peaks.ladder import OTHER
from deciban.methods.dna.peaks.replicates import ByLocus, Replicate, by_locus_key
from deciban.methods.finding import LabFinding

_KIT = ("inputs", "kit")
_SIZES = ("inputs", "sizes")
_OTHER_PRIMERS = 15  # bases; instruments and dyes move a fragment by less


class Sizes:
    """Raises `CaseError` if degradation is modelled and there is no one source of them."""

    def __init__(self, finding: LabFinding, inputs: PeaksInputs, replicates: Sequence[Replicate]) -> None:
        self._finding = finding
        self._measured = _measured(replicates)
        self._listed = self._measured if inputs.sizes is None else by_locus_key(finding, _SIZES, inputs.sizes)
        self.kit = None
        self._path = ("inputs",) if inputs.sizes is None else _SIZES
        if inputs.sizes is not None:
            if inputs.kit is not None:
                finding.note("unused-setting", _KIT, "The table of sizes is used in place of the kit's.")
        elif inputs.kit is not None:
            self.kit = _kit(finding, inputs.kit)
            self._path = _KIT
            finding.settings["kit"] = self.kit.name
        elif self._measured:
            finding.rewrite("sizes", lambda: self._measured)
        else:
            problem = "Degradation depends on each fragment's size, and the replicates give none."
            advice = 'Name the kit, as in "kit": "GlobalFiler", or give sizes, or state "degradation": false.'
            raise finding.refusal("missing-field", ("inputs",), f"{problem} {advice}")

    @property
    def are_measured(self) -> bool:
        """Whether the export has sizes, which show a wrong kit directly."""
        return bool(self._measured)

    def at(self, key: str, alleles: Collection[str]) -> dict[str, float]:
        """Of those alleles and of `OTHER`, as far as they are known."""
        if self.kit is None:
            sizes = self._listed.get(key, {})
            known = {**sizes, OTHER: max(sizes.values(), default=None)}
        elif locus := self.kit.loci.get(key):
            known = {allele: locus.size_of(allele) for allele in alleles} | {OTHER: locus.largest}
        else:
            known = {}
        return {allele: size for allele in [*alleles, OTHER] if (size := known.get(allele)) is not None}

    def check(self, names: Mapping[str, str], alleles: Mapping[str, Collection[str]]) -> None:
        """Refuse a missing size, or a kit that cannot have given the peaks. Both arguments are by `locus_key`."""
        if self.kit is not None:
            self._check_kit(self.kit, names)
        lacking = []
        for key, name in names.items():
            known = self.at(key, alleles[key])
            lacking += [f"{name} {allele}" for allele in alleles[key] if allele not in known] if known else [name]
        if lacking:
            advice = "Name the kit, or give a table of sizes that has them, or use exclude_loci."
            raise self._finding.refusal(
                "missing-field", self._path, f"There is no size for {listed(lacking)}. {advice}"
            )

    def _check_kit(self, kit: Kit, names: Mapping[str, str]) -> None:
        fitting = [other.name for other in kits() if other.loci.keys() >= names.keys() and not self._at_odds(other)]
        advice = f"These peaks would fit {listed(fitting)}." if fitting else "Give a table of sizes in its place."
        if foreign := [name for key, name in names.items() if key not in kit.loci]:
            raise self._finding.refusal("wrong-kit", _KIT, f"{kit.name} does not type {listed(foreign)}. {advice}")
        if at_odds := [names[key] for key in self._at_odds(kit) if key in names]:
            problem = f"At {listed(at_odds)}, the export's sizes are over {_OTHER_PRIMERS} bases from {kit.name}'s."
            self._finding.misfit("wrong-kit", _KIT, problem, advice, Check.KIT)
            self._finding.raise_errors()

    def _at_odds(self, kit: Kit) -> list[str]:
        """The keys of the loci at which the export's sizes are not this kit's."""
        at_odds = []
        for key in filter(kit.loci.__contains__, self._measured):
            pairs = [(size, kit.loci[key].size_of(allele)) for allele, size in self._measured[key].items()]
            gaps = [abs(measured - nominal) for measured, nominal in pairs if nominal is not None]
            if gaps and statistics.median(gaps) > _OTHER_PRIMERS:
                at_odds.append(key)
        return at_odds


def _kit(finding: LabFinding, name: str) -> Kit:
    kit = kit_named(name)
    if kit is None:
        known = suggestion(name, [kit.name for kit in kits()])
        raise finding.refusal("unknown-kit", _KIT, f"There is no kit {shown(name)}. {known} For another, give sizes.")
    return kit


def _measured(replicates: Sequence[Replicate]) -> ByLocus:
    """Each allele's mean size over the replicates."""
    measurements: dict[str, dict[str, list[float]]] = {}
    for replicate in replicates:
        for key, sizes in replicate.sizes.items():
            for allele, size in sizes.items():
                measurements.setdefault(key, {}).setdefault(allele, []).append(size)
    return {
        key: {allele: statistics.fmean(sizes) for allele, sizes in by_allele.items()}
        for key, by_allele in measurements.items()
    }
