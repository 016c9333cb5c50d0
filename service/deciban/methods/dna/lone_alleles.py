"""Whether a profile has more lone alleles than it could have homozygotes."""

from deciban.methods.dna.panel import Panel
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.dna.tails import BEYOND_CHANCE, chance_of_at_least

_FEWEST_TO_DOUBT = 4  # loci with one allele
_INBREEDING = 1 / 16  # allowed for when homozygotes are counted: that of a child of first cousins


def check_homozygotes(panel: Panel, profile: TypedSample, advice: str) -> None:
    """Far too many lone alleles mean drop-out or a lost column. As homozygotes they would give a wrong ratio."""
    markers = [
        marker for marker in panel.markers if profile.alleles.get(marker.key) and marker.key not in profile.partial
    ]
    lone = sum(len(profile.alleles[marker.key]) == 1 for marker in markers)
    if lone < _FEWEST_TO_DOUBT:
        return
    if chance_of_at_least(lone, len(markers), _INBREEDING * len(markers)) >= BEYOND_CHANCE:
        return  # inbreeding alone explains so many, whatever the frequencies
    expected = 0.0
    for marker in markers:
        unlisted = max(1 - marker.total, 0.0)  # at worst, all of it is one allele
        homozygosity = min(marker.homozygosity + unlisted**2, 1.0)
        expected += _INBREEDING + (1 - _INBREEDING) * homozygosity
    if chance_of_at_least(lone, len(markers), expected) < BEYOND_CHANCE:
        problem = f"{lone} of {len(markers)} loci show one allele, where about {expected:.0f} homozygotes are expected."
        raise panel.finding.refusal(
            "incomplete-profile", profile.path, f"{problem} {advice} Write true homozygotes twice."
        )
