"""What must hold of the fits before one is weighed against another, and what casts doubt on them."""

import math
from collections.abc import Iterator, Mapping, Sequence

from deciban.basics.diagnostics import counted, in_series, listed, shown
from deciban.basics.display import number
from deciban.methods.dna.peaks.exports import failed_loci, lacks_stutter
from deciban.methods.dna.peaks.fit import Fit
from deciban.methods.dna.peaks.inputs import Check
from deciban.methods.dna.peaks.mixture import Fitted
from deciban.methods.dna.peaks.one_more import OneMore
from deciban.methods.dna.peaks.peak_check import Checked
from deciban.methods.dna.tails import BEYOND_CHANCE
from deciban.methods.finding import LabFinding

# Gains in the natural log likelihood from one more contributor. By chance, 7 comes once in 10,000 times. Real peaks
# keep less closely to the model than simulated ones, so a refusal asks for much more. Less is asked where the gain
# would turn the ratio round, since that is how a true contributor comes to be excluded.
_DOUBTFUL_GAIN = 7.0
_DECISIVE_GAIN = 20.0
_DOUBTFUL_REVERSAL = math.log(100)
_DECISIVE_REVERSAL = _DOUBTFUL_GAIN
_ARTEFACT_SHARE = 0.02  # a newcomer with less may only be soaking up stutter that is not modelled
_MOST_BACK_STUTTER = 0.25
_MOST_FORWARD_STUTTER = 0.15
_DEGRADATIONS = (0.02, 1.4)
_HIDDEN_BY_FILTER = 0.25  # of the largest share: a contributor with less has peaks as low as its stutter
_MOST_MISSING = 7.0  # where so many peaks are expected, there are none once in 1,000 times
_HYPOTHESES = ("hypotheses",)


def check_fit(finding: LabFinding, checks: Sequence[Checked], one_more: Mapping[str, OneMore]) -> None:
    """Refuse if no hypothesis fits, since a ratio between wrong ones means nothing. Warn of any lesser doubt."""
    fits = [checked.fitted for checked in checks]
    if _lacks_peaks(checks):
        reason = f"With only {counted(checks[0].peaks, 'peak')}, a fit can match the heights exactly by chance."
        advice = "The trace is too faint for its heights to be weighed."
        finding.misfit("mixture-misfit", ("inputs", "replicates"), reason, advice, Check.FIT)
        finding.raise_errors()
    elif problem := _too_few_in_all(fits, one_more) or _drop_ins_in_all(checks):
        advice = "Check the samples, the threshold and the stutter setting, or state more contributors."
        finding.misfit("mixture-misfit", _HYPOTHESES, f"No hypothesis fits the peaks. {problem}", advice, Check.FIT)
        finding.raise_errors()
    else:
        _warn_of_too_few(finding, fits, one_more)
    likeliest = max(checks, key=lambda checked: checked.fitted.log_likelihood)
    _warn_of_strays(finding, likeliest)
    _warn_of_gap(finding, likeliest)
    _warn_of_filter(finding, likeliest.fitted)
    _warn_of_failures(finding, likeliest.fitted)
    for fitted in fits:
        doubts = list(_search_doubts(fitted))
        if fitted is likeliest.fitted:
            doubts += _oddities(fitted.maximum.sketch.fit)
        if doubts:
            state = fitted.hypothesis.state
            finding.warning(
                "doubtful-fit", (*_HYPOTHESES, state), " ".join([f"The fit of {shown(state)} is in doubt.", *doubts])
            )


def _lacks_peaks(checks: Sequence[Checked]) -> bool:
    """Such a fit has no maximum but for the floor on its variation, and one peak could give a ratio of a million."""
    is_faint = checks[0].peaks < len(checks[0].loci)
    return is_faint and any(checked.fitted.maximum.sketch.fit.is_exact for checked in checks)


def _too_few_in_all(fits: Sequence[Fitted], one_more: Mapping[str, OneMore]) -> str | None:
    most = max(fitted.likelihood.contributors for fitted in fits)
    highest = max(fitted.log_likelihood for fitted in fits)
    for fitted in fits:
        larger = one_more.get(fitted.hypothesis.state)
        if larger is None or fitted.likelihood.contributors < most:
            continue
        gain = larger.log_likelihood - highest
        decisive = _DECISIVE_REVERSAL if _is_outweighed(fitted, highest) else _DECISIVE_GAIN
        if gain > decisive and larger.proportions.min() > _ARTEFACT_SHARE:
            return f"With {most + 1} contributors they are {_times(gain)} as probable as under any of these."
    return None


def _is_outweighed(fitted: Fitted, highest: float) -> bool:
    """By a rival that is over 10 times as probable."""
    return fitted.log_likelihood < highest - math.log(10)


def _drop_ins_in_all(checks: Sequence[Checked]) -> str | None:
    sentences = []
    for checked in checks:
        if checked.chance_of_so_many_drop_ins() < BEYOND_CHANCE:
            fault = f"too many, where {number(checked.drop_ins_expected)} would be expected"
        elif checked.chance_of_such_tall_drop_ins() < BEYOND_CHANCE:
            fault = "too tall"
        else:
            return None
        drop_ins = counted(round(checked.drop_ins), "drop-in")
        state = shown(checked.fitted.hypothesis.state)
        sentences.append(f"{state} needs {drop_ins}, at {listed(checked.likely_drop_ins(), 4)}: {fault}.")
    return " ".join(sentences)


def _warn_of_too_few(finding: LabFinding, fits: Sequence[Fitted], one_more: Mapping[str, OneMore]) -> None:
    """Where a rival with as many contributors does as well, the fault is in who is named and not in their number."""
    for fitted in fits:
        state = fitted.hypothesis.state
        count = fitted.likelihood.contributors
        level = max(rival.log_likelihood for rival in fits if rival.likelihood.contributors <= count)
        doubtful = _DOUBTFUL_REVERSAL if _is_outweighed(fitted, level) else _DOUBTFUL_GAIN
        larger = one_more.get(state)
        if larger is None or larger.log_likelihood - level <= doubtful:
            continue
        times = _times(larger.log_likelihood - level)
        if displaced := _displaced(fitted, larger):
            problem = f"With an unknown, unrelated person in place of {listed(displaced)}, the peaks are {times}"
            message = f"{problem} as probable as under {shown(state)} or its rivals. Perhaps none of them is true."
        else:
            problem = f"{shown(state)} may have too few contributors: one more makes the peaks {times} as probable."
            message = f"{problem} The ratio could change greatly."
        finding.warning("too-few-contributors", (*_HYPOTHESES, state), message)


def _displaced(fitted: Fitted, larger: OneMore) -> list[str]:
    """The known contributors whose share a newcomer takes over."""
    shares = zip(
        fitted.hypothesis.contributors, fitted.maximum.sketch.fit.proportions, larger.proportions, strict=False
    )
    return [name for name, before, after in shares if after < _ARTEFACT_SHARE < before / 2]


def _times(log_gain: float) -> str:
    return f"over 1e{math.floor(log_gain / math.log(10))} times"


def _warn_of_strays(finding: LabFinding, checked: Checked) -> None:
    strays = [
        f"{stray.locus} {stray.allele} ({stray.height:.0f}, where {stray.expected:.0f} is expected)"
        for stray in checked.strays()
    ]
    if strays:
        problem = (
            f"Even under {shown(checked.fitted.hypothesis.state)}, some heights do not fit: {in_series(strays[:10])}."
        )
        finding.warning("stray-peak", ("inputs", "replicates"), f"{problem} Look for an artefact or a slip there.")


def _warn_of_gap(finding: LabFinding, checked: Checked) -> None:
    """Peaks under the export's own threshold seem to have dropped out, which counts against a minor contributor."""
    missing = checked.peaks_missing_from_gap()
    if missing > _MOST_MISSING:
        heights = checked.fitted.likelihood.trace.heights
        lowest = heights[heights > 0].min()
        problem = f"No peak lies between the threshold and {lowest:.0f} RFU, where about {missing:.0f} are expected."
        advice = "If the export was made at a higher threshold, state that one: the ratio could change greatly."
        finding.warning("doubtful-fit", ("inputs", "threshold"), f"{problem} {advice}")


def _warn_of_filter(finding: LabFinding, likeliest: Fitted) -> None:
    """The filter also removes a minor contributor's alleles, which then seem to have dropped out against the odds."""
    shares = likeliest.maximum.sketch.fit.proportions
    if shares.min() < _HIDDEN_BY_FILTER * shares.max() and lacks_stutter(likeliest.likelihood.trace):
        problem = "The tall peaks have no stutter, so the export seems to have been filtered."
        effect = "A filter also removes a minor contributor's alleles, which can count heavily against a true one."
        advice = "Export the trace with its stutter."
        finding.warning("doubtful-fit", ("inputs", "replicates"), f"{problem} {effect} {advice}")


def _warn_of_failures(finding: LabFinding, fitted: Fitted) -> None:
    """To explain such a blank, the fit must let every height vary wildly."""
    if failed := failed_loci(fitted.likelihood.trace):
        problem = f"There is no peak at {listed(failed)}, where the other loci lead one to expect tall ones."
        advice = "That distorts the whole fit. If the test failed or was not made there, use exclude_loci."
        finding.warning("doubtful-fit", ("inputs", "replicates"), f"{problem} {advice}")


def _search_doubts(fitted: Fitted) -> Iterator[str]:
    maximum = fitted.maximum
    if not maximum.has_converged:
        yield "The search stopped while the likelihood was still rising."
    if maximum.is_lone:
        yield f"Only one of {maximum.starts} starts found the highest likelihood, so a higher may have been missed."


def _oddities(fit: Fit) -> Iterator[str]:
    if fit.is_exact:
        yield "The peaks are too few or too even to show how much heights vary."
    if fit.back_stutter > _MOST_BACK_STUTTER or fit.forward_stutter > _MOST_FORWARD_STUTTER:
        shares = f"{fit.back_stutter:.0%} back and {fit.forward_stutter:.0%} forward"
        yield f"It has more stutter than kits make, {shares}, which may stand in for another contributor."
    least, most = _DEGRADATIONS
    if fit.degradation > most:
        yield f"Heights grow {fit.degradation:.2g} times over 100 bases, where they should fall. Check the kit."
    if fit.degradation < least:
        yield "Heights all but vanish within 100 bases, so the peaks may be too few to measure degradation."
