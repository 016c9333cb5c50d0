"""`dna_peaks` as a laboratory meets it: its files, its mistakes, and the rest of Deciban."""

import json
import math

import numpy as np
import pytest

import deciban
from deciban.basics import progress
from deciban.case.standard import documents
from deciban.methods.dna.peaks import mixture
from deciban.methods.dna.peaks.likelihood import Rates
from deciban.methods.dna.peaks.other_rates import weights_of
from deciban.operations.submission import open_case
from tests.methods.gamma_model import simulated_case
from tests.methods.reference import lab_case

FREQUENCIES = {"TH01": {"6": 0.1, "7": 0.2, "9.3": 0.7}, "vWA": {"16": 0.25, "17": 0.55, "18": 0.2}}
PEAKS = {"TH01": {"6": 900, "7": 700}, "vWA": {"16": 650, "18": 800}}
SUSPECT = {"TH01": ["6", "7"], "vWA": ["16", "18"]}
EXPORT = (
    "Sample Name,Marker,Allele 1,Allele 2,Size 1,Size 2,Height 1,Height 2\n"
    "stain,TH01,6,7,189.2,193.1,900,700\nstain,vWA,16,18,174.4,182.3,650,800\n"
)
MATCH = 1 / (2 * 0.1 * 0.2 * 2 * 0.25 * 0.2)  # with no stutter or drop-in, a lone contributor has just these alleles


def single_source(**changes):
    inputs = {"replicates": [PEAKS], "references": {"S": SUSPECT}, "frequencies": FREQUENCIES, "kit": "NGM"}
    inputs |= {"threshold": 50, "drop_in": 0, "stutter": "none"} | changes
    inputs = {name: value for name, value in inputs.items() if value is not None}
    return lab_case("dna_peaks", {"known_contributors": ["S"]}, {"n_unknown": 1}, **inputs)


def inputs_of(case):
    return case["findings"][0]["inputs"]


def working_of(case, **options):
    return deciban.evaluate(case, **options)["workings"]["lab"]


def codes(case, **options):
    return {found["code"] for found in deciban.evaluate(case, **options)["diagnostics"]}


def refusal(case, **options):
    with pytest.raises(deciban.CaseError) as refused:
        deciban.evaluate(case, **options)
    return next(found for found in refused.value.diagnostics if found["severity"] == "error")


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"kit": "n g m"},
        {"kit": None, "degradation": False},
        {"replicates": "export.csv"},
        {"replicates": "export.csv", "kit": None},
        {"threshold": {"THO1": 100, "VWA": 600, "FGA": 50}},
        {"replicates": [{"th01": {"6.0": 900, "07": 700, "9.3": 49}, "VWA": PEAKS["vWA"], "AMEL": {"X": 999}}]},
        {"replicates": [PEAKS | {"TH01": {"6": 900, "OL": 300, "7": 700}}], "ignore_off_ladder": True},
    ],
)
def test_a_clean_single_source_has_the_ratio_of_a_match(changes):
    assert working_of(single_source(**changes), files={"export.csv": EXPORT.encode()})["lr"] == pytest.approx(MATCH)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"threshold": None}, "missing-field", "threshold"),
        ({"threshold": {"TH01": 50}}, "missing-field", '"vWA"'),
        ({"threshold": 5000}, "no-loci", "No peak"),
        ({"kit": None}, "missing-field", "Name the kit"),
        ({"kit": "GlobalFiller"}, "unknown-kit", '"GlobalFiler"'),
        ({"kit": "ESI 17 Fast", "replicates": "export.csv"}, "wrong-kit", '"NGM"'),
        ({"sizes": {"TH01": {"6": 180, "7": 184}, "vWA": {"16": 170}}}, "missing-field", '"vWA 18"'),
        ({"replicates": "alleles.csv"}, "wrong-data", "no peak heights"),
        ({"replicates": "alleles.csv", "references": "export.csv"}, "wrong-data", "no peak heights"),
        ({"replicates": [PEAKS, PEAKS]}, "repeated-profile", "very same heights"),
        ({"replicates": [{"TH01": {"6": 900, "6.0": 700}}]}, "duplicate-name", "one allele"),
        ({"replicates": [PEAKS | {"TH01": {"6": 900, "7": 700, "9.3": 800}}]}, "impossible-findings", "drop-in"),
        ({"replicates": [PEAKS | {"TH01": {"6": 900, "7": 700, "OL": 90, "9.3": 800}}]}, "locus-left-out", "OL"),
    ],
)
def test_a_mistake_is_named(changes, code, words):
    files = {"export.csv": EXPORT.encode(), "alleles.csv": b"Sample,Marker,Allele 1,Allele 2\nstain,TH01,6,7\n"}
    diagnostics = deciban.validate(single_source(**changes), files=files)["diagnostics"]
    assert any(found["code"] == code and words in found["message"] for found in diagnostics), diagnostics


def test_a_kit_must_type_every_locus():
    case = single_source(replicates=[PEAKS | {"TPOX": {"8": 900}}], frequencies=FREQUENCIES | {"TPOX": {"8": 1}})
    assert 'NGM does not type "TPOX"' in refusal(case)["message"]


def test_a_hypothesis_that_cannot_give_the_peaks_has_no_fit():
    case = single_source(references={"S": SUSPECT | {"TH01": ["6", "9.3"]}})
    working = working_of(case)
    assert working["lr"] == 0
    assert working["fits"]["true"] is None
    assert b"<svg" in deciban.report(case, format="html")


def test_a_left_out_locus_that_excludes_the_suspect_refuses():
    case = single_source(
        replicates=[PEAKS | {"FGA": {"20": 800, "21": 750}}], references={"S": SUSPECT | {"FGA": [24, 25]}}
    )
    assert refusal(case)["code"] == "telling-locus"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shares", [[0.7, 0.3], [0.2, 0.5, 0.3]])
def test_too_few_contributors_are_refused_and_enough_are_not(seed, shares):
    fewer = len(shares) - 1
    case = simulated_case(seed, shares, {"known_contributors": ["A"], "n_unknown": fewer - 1}, {"n_unknown": fewer})
    assert refusal(case)["code"] == "mixture-misfit"
    inputs_of(case)["confirmed"] = ["fit"]
    assert "mixture-misfit" in codes(case)
    assert codes(simulated_case(seed, shares)) <= {"passed-over", "minimum-frequency", "default-used"}


def test_replicates_of_different_traces_are_refused():
    case = simulated_case(0, [0.7, 0.3])
    inputs_of(case)["replicates"] += inputs_of(simulated_case(1, [0.7, 0.3]))["replicates"]
    assert refusal(case)["code"] == "mixture-misfit"


def message_of(case, code):
    [message] = [found["message"] for found in deciban.evaluate(case)["diagnostics"] if found["code"] == code]
    return message


def scaled(replicate, factor):
    return {locus: {allele: factor * height for allele, height in peaks.items()} for locus, peaks in replicate.items()}


def test_a_blank_among_the_replicates_is_refused_and_a_weak_run_is_named():
    case = simulated_case(0, [0.2, 0.8], replicates=2)
    first, second = inputs_of(case)["replicates"]
    inputs_of(case)["replicates"] = [first, scaled(second, 0.001)]
    assert "a blank or a control" in refusal(case)["message"]
    inputs_of(case)["replicates"] = [first, scaled(second, 0.3)]
    assert "the same amount of DNA" in message_of(case, "doubtful-fit")
    inputs_of(case)["replicates"] = [first, scaled(second, 0.7)]
    assert "doubtful-fit" not in codes(case)


def test_two_traces_from_the_same_people_are_not_taken_for_replicates():
    case = simulated_case(0, [0.15, 0.85], loci=16)
    inputs_of(case)["replicates"] += inputs_of(simulated_case(0, [0.85, 0.15], loci=16))["replicates"]
    assert "different samples" in refusal(case)["message"]


def test_a_threshold_below_the_exports_is_noticed():
    case = simulated_case(0, [0.15, 0.85], loci=16, truth={"mean_height": 1200})
    [replicate] = inputs_of(case)["replicates"]
    for locus, peaks in replicate.items():
        replicate[locus] = {allele: height for allele, height in peaks.items() if height >= 150}
    assert "higher threshold" in message_of(case, "doubtful-fit")
    inputs_of(case)["threshold"] = 150
    assert "doubtful-fit" not in codes(case)


def test_a_trace_of_one_peak_is_refused():
    case = simulated_case(34, [0.6, 0.4], loci=16, truth={"mean_height": 30, "variation": 0.4**0.5})
    assert "only 1 peak" in refusal(case)["message"]


def test_too_few_contributors_do_not_exclude_a_true_one():
    first = {"known_contributors": ["A"], "n_unknown": 1}
    truth = {"mean_height": 1000, "variation": 0.035**0.5}
    case = simulated_case(18, [0.09, 0.66, 0.24], first, {"n_unknown": 2}, loci=16, truth=truth)
    assert refusal(case)["code"] == "mixture-misfit"
    case = simulated_case(12, [0.03, 0.43, 0.54], first, {"n_unknown": 2}, loci=16, truth=truth)
    assert "too few" in message_of(case, "too-few-contributors")


def test_a_trace_from_neither_the_suspect_nor_a_sibling_is_said_to_be():
    second = {"n_unknown": 1, "relative": {"of": "X", "is": "sibling"}}
    case = simulated_case(0, [1.0], {"known_contributors": ["X"]}, second, loci=16)
    assert 'unrelated person in place of "X"' in message_of(case, "too-few-contributors")


def test_unequal_numbers_of_contributors_are_answered_with_warnings():
    case = simulated_case(0, [0.2, 0.5, 0.3], second={"n_unknown": 2})
    assert codes(case) >= {"unequal-contributors", "too-few-contributors"}
    assert any("no allowance for the extra" in sentence for sentence in working_of(case)["assumptions"])


def test_a_height_with_a_digit_lost_is_named():
    case = simulated_case(0, [0.8, 0.2], replicates=3)
    peaks = inputs_of(case)["replicates"][0]["L0"]
    tallest = max(peaks, key=peaks.get)
    peaks[tallest] //= 10
    [stray] = working_of(case)["fits"]["true"]["check"]["strays"]
    assert (stray["locus"], stray["allele"]) == ("L0", tallest)
    assert "stray-peak" in codes(case)


def test_a_wrong_sample_for_an_agreed_contributor_is_noticed():
    first = {"known_contributors": ["X", "A"], "n_unknown": 1}
    case = simulated_case(0, [0.7, 0.3], first, {"known_contributors": ["X"], "n_unknown": 2})
    assert "contributor-not-seen" in codes(case)


def test_sizes_in_reverse_put_the_fit_in_doubt():
    case = simulated_case(0, [0.7, 0.3], truth={"degradation": 0.5})
    sizes = inputs_of(case)["sizes"]
    inputs_of(case)["sizes"] = dict(zip(sizes, reversed(sizes.values()), strict=True))
    assert "doubtful-fit" in codes(case)


def test_five_contributors_are_weighed_and_six_refused():
    case = simulated_case(
        0,
        [0.3, 0.25, 0.2, 0.15, 0.1],
        {"known_contributors": list("ABCDE")},
        {"known_contributors": list("BCDE"), "n_unknown": 1},
    )
    assert working_of(case)["log10_lr"] > 3
    case["findings"][0]["hypotheses"]["false"]["n_unknown"] = 2
    assert refusal(case)["code"] == "too-large"


def test_what_is_too_large_is_refused_before_any_fit(monkeypatch):
    monkeypatch.setattr(mixture, "maximise", None)
    second = {"n_unknown": 5, "relative": {"of": "A", "is": "sibling"}}
    assert "DECIBAN_MAX_WORK" in refusal(simulated_case(0, [0.2] * 5, second=second))["message"]


def test_a_long_fit_tells_its_progress(monkeypatch):
    monkeypatch.setattr(mixture, "_EDGES_TO_WAIT_FOR", 0)
    lines = []
    with progress.told_to(lines.append):
        deciban.evaluate(simulated_case(0, [0.7, 0.3]))
    assert lines[0].endswith("step 1 of 7")
    assert lines[-1] == ""


def test_the_order_of_the_peaks_changes_nothing():
    case = simulated_case(0, [0.7, 0.3], replicates=2)
    before = working_of(case)["log10_lr"]
    inputs = inputs_of(case)
    inputs["replicates"] = [
        {locus: dict(reversed(peaks.items())) for locus, peaks in reversed(replicate.items())}
        for replicate in reversed(inputs["replicates"])
    ]
    assert working_of(case)["log10_lr"] == pytest.approx(before, abs=1e-9)


def test_a_range_on_theta_gives_the_ratios_at_its_ends():
    ends = [working_of(simulated_case(0, [0.7, 0.3], theta=theta))["log10_lr"] for theta in (0.03, 0)]
    case = simulated_case(0, [0.7, 0.3], theta="theta")
    case |= {"parameters": [{"id": "theta", "value": 0.01, "range": [0, 0.03]}], "analyses": {"bounds": {}}}
    assert deciban.evaluate(case)["questions"][0]["bounds"]["log10_lr"] == pytest.approx(ends, abs=1e-4)


def test_interpolation_between_settings_is_as_good_as_a_fit():
    trace = {"seed": 0, "proportions": [0.85, 0.15], "loci": 6, "truth": {"mean_height": 700}}
    case = simulated_case(**trace, theta="theta", drop_in="drop_in")
    case["parameters"] = [{"id": "theta", "value": 0.01}, {"id": "drop_in", "value": 0.05}]
    [evidence] = open_case(case, None, {}).model().findings
    thetas = np.array([0, 0.0007, *np.linspace(0.02, 0.021, 8)])
    drop_ins = np.array([0.05, 0.05, *[0.013] * 8])
    logs = evidence.formula.compute({"theta": thetas, "drop_in": drop_ins})
    for row in range(3):
        fitted = working_of(simulated_case(**trace, theta=thetas[row].item(), drop_in=drop_ins[row].item()))
        assert logs[row] / math.log(10) == pytest.approx(fitted["log10_likelihoods"], abs=1e-4)


def test_theta_and_drop_in_may_both_have_distributions():
    """With one contributor and no stutter, drop-in cancels. A theta of almost 0 leaves the ratio of a match."""
    case = single_source(theta="theta", drop_in="drop_in", degradation=False, kit=None)
    case["parameters"] = [
        {"id": "theta", "value": 1e-7, "distribution": "beta(2, 20000000)"},
        {"id": "drop_in", "value": 0.05, "distribution": "beta(2, 38)"},
    ]
    assert deciban.evaluate(case)["questions"][0]["integrated"]["lr"] == pytest.approx(MATCH, rel=0.01)


def test_the_grid_stays_small_in_a_distributions_far_tail():
    rows = [Rates(0.01, drop_in, 0.01) for drop_in in np.geomspace(1e-18, 0.7, 500).tolist()]
    assert len({rates for weights in weights_of(rows, Rates(0.01, 0.05, 0.01)) for rates, _ in weights}) < 50


@pytest.mark.parametrize("kit", ["NGM", None])
def test_a_standalone_file_keeps_the_heights_and_verifies(kit):
    case = json.dumps(single_source(replicates="export.csv", kit=kit)).encode()
    files = {"export.csv": EXPORT.encode()}
    result = deciban.evaluate(case, files=files)
    standalone = json.dumps(deciban.convert(case, to="standalone", files=files)).encode()
    assert working_of(standalone)["fits"] == result["workings"]["lab"]["fits"]
    assert deciban.verify(standalone, result)["follows"]


def test_a_search_finds_the_major_and_the_minor_contributor():
    shares = [0.8, 0.2]
    everyone = {"known_contributors": list("ABX")}
    database = inputs_of(simulated_case(0, shares, everyone))["references"]
    case = simulated_case(0, shares, theta=0.01)
    case["data"] = {"offenders": {"profiles": database}}
    case["analyses"] = {"search": {"finding": "lab", "person": "A", "among": "offenders", "top": 2}}
    found = deciban.evaluate(case)["search"]["top"]
    for name, entry in zip("AB", found, strict=True):
        alone = simulated_case(0, shares, {"known_contributors": [name], "n_unknown": 1}, theta=0.01)
        assert entry["id"] == name
        assert math.isclose(entry["log10_lr"], working_of(alone)["log10_lr"], abs_tol=1e-6)


def test_the_example_has_the_ratio_of_its_transfer_rates():
    """The peaks leave no doubt that the suspect's DNA is there, and say nothing of whether a stranger's is too."""
    result = deciban.evaluate(documents("examples")["peak-heights"])
    assert result["questions"][0]["lr"] == pytest.approx((1 - 0.3 * 0.98) / 0.02, rel=1e-5)
    assert [found["code"] for found in result["diagnostics"]] == ["default-used", "unequal-contributors"]
