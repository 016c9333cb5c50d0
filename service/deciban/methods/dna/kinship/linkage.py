"""Which loci lie so near each other on a chromosome that they tend to be inherited together."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from deciban.basics.diagnostics import in_series, listed, shown
from deciban.methods.dna.inputs import DnaInputs
from deciban.methods.dna.panel import Panel, Reason
from deciban.methods.files.nomenclature import is_known_locus, locus_key
from deciban.methods.finding import LabFinding

Inputs = TypeVar("Inputs", bound=DnaInputs)

_PATH = ("inputs", "linkage")
# The autosomes span some 3,500 centimorgans. So many loci are 70 apart on average, and the second number under 20.
_MOST_UNLINKED = 50
_MOST_WITH_A_WARNING = 200
# Centimorgans, averaged over the sexes. docs/kinship.md gives their sources.
_DISTANCES = {
    ("D5S2500", "D5S2800"): 0.0001,
    ("D18S51", "D18S1364"): 2.30,
    ("SE33", "D6S1043"): 4.82,
    ("D21S2055", "Penta D"): 9.91,
    ("vWA", "D12S391"): 11.94,
    ("D19S253", "D19S433"): 12.45,
    ("D8S1132", "D8S1179"): 16.48,
    ("SE33", "D6S474"): 23.21,
    ("D5S818", "CSF1PO"): 27.76,
    ("TH01", "D11S2368"): 28.40,
    ("D21S11", "Penta D"): 44.73,
}


class Pair(NamedTuple):
    first: str  # the two are keys of loci
    second: str
    recombination: float  # the chance that a parent passes on alleles from its two different chromosomes


def _kosambi(centimorgans: float) -> float:
    """The recombination fraction at a distance (Kosambi 1944)."""
    return math.tanh(2 * centimorgans / 100) / 2


KNOWN_PAIRS = [
    Pair(locus_key(first), locus_key(second), _kosambi(distance)) for (first, second), distance in _DISTANCES.items()
]  # the closest first


def read_pairs(finding: LabFinding, inputs: DnaInputs) -> Sequence[Pair]:
    """Those that the finding would model, if it has both their loci."""
    if inputs.linkage is None:
        return KNOWN_PAIRS
    if isinstance(inputs.linkage, str):
        finding.settings["linkage"] = inputs.linkage
        return []
    names = [name for pair in inputs.linkage for name in pair.loci]
    mentions = Counter(locus_key(name) for name in names)
    repeated = {name: None for name in names if mentions[locus_key(name)] > 1}
    if repeated:
        message = f"A locus may be linked to one other, but {listed(repeated)} is named twice. Keep the closest pair."
        raise finding.refusal("duplicate-name", _PATH, message)
    return [Pair(locus_key(pair.loci[0]), locus_key(pair.loci[1]), pair.recombination) for pair in inputs.linkage]


def pairs_among(pairs: Sequence[Pair], keys: Collection[str]) -> list[Pair]:
    """Those with both loci among the keys. A locus that has two neighbours goes with the first."""
    chosen = []
    taken: set[str] = set()
    for pair in pairs:
        if pair.first in keys and pair.second in keys and pair.first not in taken and pair.second not in taken:
            chosen.append(pair)
            taken.update((pair.first, pair.second))
    return chosen


def check_stated_loci(finding: LabFinding, inputs: DnaInputs, used: Collection[str], typed: Collection[str]) -> None:
    """Refuse a stated pair with a misspelt locus, and name one that is not used. Both collections hold keys."""
    if inputs.linkage is None or isinstance(inputs.linkage, str):
        return
    for index, pair in enumerate(inputs.linkage):
        absent = [name for name in pair.loci if locus_key(name) not in used]
        unknown = [name for name in absent if locus_key(name) not in typed and not is_known_locus(locus_key(name))]
        if unknown:
            finding.error("unknown-locus", (*_PATH, index, "loci"), f"No profile has a locus {shown(unknown[0])}.")
        elif absent:
            message = f"The answer does not use {listed(absent)}, so this pair has no effect."
            finding.warning("unused-setting", (*_PATH, index), message)
    finding.raise_errors()


def check_dense_panel(finding: LabFinding, loci: int) -> None:
    """For a finding that states no linkage, and whose relatives would feel it."""
    if loci <= _MOST_UNLINKED:
        return
    problem = f"Among {loci:,} loci, many lie close together, but only the known pairs would be weighed as linked."
    effect = "For these relatives that can overstate the ratio."
    advice = 'Keep loci that lie far apart, or state the linked pairs, or state "linkage": "none" to go on regardless.'
    if loci > _MOST_WITH_A_WARNING:
        raise finding.refusal("linkage-left-out", ("inputs",), f"{problem} {effect} {advice}")
    finding.warning("linkage-left-out", ("inputs",), f"{problem} {effect} {advice}")


def leave_out_one_of_each(too_costly: Sequence[Pair], panel: Panel, inputs: Inputs) -> Inputs:
    """Take the less variable locus of each pair from the panel. The inputs that are returned exclude it.

    Weighing both as unlinked could overstate the ratio. The table alone decides which goes, so the choice favours no
    hypothesis.
    """
    markers = {marker.key: marker for marker in panel.markers}
    dropped = [max(markers[pair.first], markers[pair.second], key=attrgetter("homozygosity")) for pair in too_costly]
    for marker in dropped:
        panel.leave_out(marker, Reason.LINKED)
    return replace(inputs, exclude_loci=[*inputs.exclude_loci, *(marker.name for marker in dropped)])


def remark_on_default(
    finding: LabFinding, modelled: Sequence[Pair], dropped: Sequence[str], names: Mapping[str, str]
) -> None:
    """Say what the known pairs did, since the finding did not ask for them. `dropped` loci cost too much."""
    if modelled:
        pairs = in_series([_in_words(pair, names) for pair in modelled])
        finding.note("linked-loci", ("inputs",), f'Linkage is allowed for: {pairs}. "linkage": "none" would ignore it.')
    if dropped:
        problem = f"The ratio leaves out {listed(dropped)}, since this family is too large for the linkage there."
        finding.warning("linkage-left-out", ("inputs",), f"{problem} Stating the linked pairs allows more work.")
    if ignored := _ignored_pairs(modelled, names):
        problem = f"Each locus is linked to its closest neighbour only, which leaves out {in_series(ignored)}."
        advice = "To be cautious, leave out the farther locus with exclude_loci."
        finding.warning("linkage-left-out", ("inputs",), f"{problem} {advice}")


def warn_of_unmodelled(panel: Panel) -> None:
    """For a relative who is given as three chances."""
    if pairs := _ignored_pairs((), {marker.key: marker.name for marker in panel.markers}):
        problem = f"Three chances do not say how two people are related, so linkage is left out: {in_series(pairs)}."
        advice = "That can overstate the ratio. Name the relative, or leave out one of each pair with exclude_loci."
        panel.finding.warning("linkage-left-out", ("inputs",), f"{problem} {advice}")


def _ignored_pairs(modelled: Sequence[Pair], names: Mapping[str, str]) -> list[str]:
    """In words, the known pairs that are weighed as unlinked. `names` has the loci that are used, by key."""
    together = [{pair.first, pair.second} for pair in modelled]
    present = [pair for pair in KNOWN_PAIRS if pair.first in names and pair.second in names]
    return [_in_words(pair, names) for pair in present if {pair.first, pair.second} not in together]


def assumption(modelled: Sequence[Pair], names: Mapping[str, str]) -> str:
    sentences = ["The loci are taken as unlinked."]
    if modelled:
        pairs = in_series([f"{_in_words(pair, names)} ({pair.recombination:.3g})" for pair in modelled])
        sentences = [
            f"These loci are weighed as linked, with one recombination fraction for both sexes: {pairs}.",
            "All others are taken as unlinked.",
        ]
    if ignored := _ignored_pairs(modelled, names):
        sentences.append(f"That leaves out the known linkage of {in_series(ignored)}.")
    return " ".join([*sentences, "A founder's alleles at different loci are taken as independent."])


def _in_words(pair: Pair, names: Mapping[str, str]) -> str:
    return f"{names[pair.first]} with {names[pair.second]}"
