"""Signs in the peaks themselves that the export is not what the finding takes it for."""

from collections.abc import Mapping, Sequence

import numpy as np

from deciban.basics.arrays import Floats
from deciban.methods.dna.peaks.kits import Kit, kits
from deciban.methods.dna.peaks.likelihood import Trace
from deciban.methods.files.nomenclature import repeats_and_bases

Heights = Mapping[str, Mapping[str, float]]  # by `locus_key` and allele

_TALL = 25  # times the threshold: a stutter of 4% of such a peak would be seen
_MOST_STUTTER = 0.15  # of its allele's height
_FEWEST_BARE = 8
_BARE_PER_STUTTER = 5
_FEWEST_LOCI = 8
_RARE = 1e-5  # the chance that one other kit's sizes do so much better by luck


def lacks_stutter(trace: Trace) -> bool:
    """Whether tall peaks nearly all stand with nothing one repeat shorter, as after a stutter filter."""
    bare = 0
    with_stutter = 0
    for ladder in trace.ladders:
        for replicate in ladder.peaks.replicates:
            by_number = {repeats_and_bases(allele): height for allele, height in replicate.items()}
            for number, height in by_number.items():
                if number is None or height < _TALL * ladder.peaks.threshold:
                    continue
                repeats, bases = number
                shorter = by_number.get((repeats - 1, bases), 0.0)
                if shorter == 0:
                    bare += 1
                elif shorter < _MOST_STUTTER * height:
                    with_stutter += 1
    return bare >= max(_FEWEST_BARE, _BARE_PER_STUTTER * with_stutter)


def failed_loci(trace: Trace) -> list[str]:
    """The names of the loci that show nothing, although the others' trend with size would give them tall peaks."""
    totals = np.array([ladder.heights.sum(axis=0).mean() for ladder in trace.ladders])
    has_peaks = totals > 0
    if has_peaks.all() or has_peaks.sum() < _FEWEST_LOCI:
        return []
    lengths = np.array([ladder.positions.length[ladder.can_carry].max() for ladder in trace.ladders])
    terms = np.stack([np.ones(len(lengths)), lengths], axis=1)
    line, *_ = np.linalg.lstsq(terms[has_peaks], np.log(totals[has_peaks]))
    return [
        ladder.peaks.name
        for ladder, total, expected in zip(trace.ladders, totals, np.exp(terms @ line), strict=True)
        if total == 0 and expected > _TALL * ladder.peaks.threshold
    ]


def better_kits(heights: Heights, stated: Kit | None) -> list[str]:
    """The names of the kits whose sizes explain the loci's total heights far better. With no kit, sizes play no part.

    Whoever contributes, the logarithm of a locus's total falls in a straight line with its fragments' size.
    """
    heights = {key: peaks for key, peaks in heights.items() if peaks}
    if len(heights) < _FEWEST_LOCI:
        return []
    log_totals = np.log([sum(peaks.values()) for peaks in heights.values()])
    own_scatter = _scatter(log_totals, _sizes(stated, heights) if stated else None)
    scatters = {
        kit.name: _scatter(log_totals, _sizes(kit, heights)) for kit in kits() if kit.loci.keys() >= set(heights)
    }
    most = own_scatter * _RARE ** (2 / (len(heights) - 2))  # from the tail of a correlation coefficient
    return sorted((name for name, scatter in scatters.items() if scatter < most), key=scatters.__getitem__)


def _sizes(kit: Kit, heights: Heights) -> Sequence[float]:
    """Of each locus's tallest peak."""
    tallest = {key: max(peaks, key=peaks.__getitem__) for key, peaks in heights.items()}
    return [kit.loci[key].size_of(allele) or kit.loci[key].largest for key, allele in tallest.items()]


def _scatter(log_totals: Floats, sizes: Sequence[float] | None) -> float:
    """The sum of squares about the best line that does not rise with size."""
    residuals = log_totals - log_totals.mean()
    if sizes is not None:
        centred = np.array(sizes) - np.mean(sizes)
        residuals -= min(centred @ residuals / (centred @ centred), 0.0) * centred
    return float(residuals @ residuals)
