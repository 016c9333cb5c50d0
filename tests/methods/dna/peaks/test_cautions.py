"""Ratios that would mislead if nothing were said. The truth of each trace is known, since it is simulated."""

import numpy as np
import pytest

from deciban.methods.dna.peaks.kits import kit_named
from tests.methods.dna.peaks.test_findings import (
    MATCH,
    codes,
    inputs_of,
    message_of,
    refusal,
    single_source,
    working_of,
)
from tests.methods.gamma_model import person, population, replicate, shifted, simulated_case

STRANGER = {"known_contributors": ["X"], "n_unknown": 1}


def test_the_defaults_that_were_used_are_named():
    case = single_source(drop_in=None)
    message = message_of(case, "default-used")
    assert "drop_in is 0.05" in message
    assert "stutter" not in message
    assert message in working_of(case)["assumptions"]
    assert "default-used" not in codes(single_source(drop_in_rate=0.01, degradation=True))


def test_a_ratio_that_leans_on_the_default_drop_in_says_by_how_much():
    """The suspect lacks one low peak, and needs one drop-in: a chance of 0.05 is 50 times one of 0.001."""
    case = simulated_case(2, [1.0], truth={"mean_height": 200, "variation": 0.2, "stutter": 0}, stutter="none")
    inputs = inputs_of(case)
    locus, genotype = next(item for item in inputs["references"]["A"].items() if len(set(item[1])) == 2)
    inputs["references"]["A"][locus] = [genotype[0]] * 2
    inputs["replicates"][0][locus] = {genotype[0]: 220, genotype[1]: 160}
    assert "about 50 times smaller" in message_of(case, "rests-on-default")
    inputs["drop_in"] = 0.05
    assert "rests-on-default" not in codes(case)


@pytest.mark.parametrize("seed", range(3))
def test_a_contributor_to_spare_does_not_pass_for_a_neutral_result(seed):
    case = simulated_case(seed, [1.0], STRANGER, {"n_unknown": 2}, truth={"mean_height": 4000})
    assert working_of(case)["log10_lr"] == pytest.approx(0, abs=0.5)
    assert 'none of the DNA of "X"' in message_of(case, "faint-contributor")


def test_a_contributor_below_the_threshold_is_called_faint():
    """Their peaks average 40 RFU at most, and then 150."""
    assert "few low peaks" in message_of(simulated_case(0, [0.1, 0.9], truth={"mean_height": 400}), "faint-contributor")
    assert "faint-contributor" not in codes(simulated_case(0, [0.1, 0.9]))


def child_of(random, mother, father):
    return {locus: [str(random.choice(mother[locus])), str(random.choice(father[locus]))] for locus in mother}


def test_a_trace_from_a_mother_and_a_sister_is_not_silently_the_brothers():
    random = np.random.default_rng(1)
    frequencies, sizes = population(random, loci=20)
    mother, father = (person(random, frequencies) for _ in range(2))
    sister, brother = (child_of(random, mother, father) for _ in range(2))
    peaks = replicate(random, [mother, sister], sizes, [0.5, 0.5], mean_height=1000, variation=0.2)
    case = simulated_case(0, [0.5, 0.5])
    inputs_of(case).update(replicates=[peaks], frequencies=frequencies, sizes=sizes, references={"A": brother})
    assert working_of(case)["lr"] > 100
    assert "relative-fits-better" in codes(case)
    inputs_of(case)["references"] = {"A": sister}
    assert "relative-fits-better" not in codes(case)


def test_an_export_without_its_stutter_is_noticed():
    case = simulated_case(0, [0.05, 0.95], truth={"mean_height": 6000, "variation": 0.08})
    assert "doubtful-fit" not in codes(case)
    for peaks in inputs_of(case)["replicates"][0].values():
        for allele in [allele for allele in peaks if peaks[allele] < 0.13 * peaks.get(shifted(allele, 1), 0)]:
            del peaks[allele]
    assert "filtered" in message_of(case, "doubtful-fit")


def degraded(seed, **inputs):
    """A trace that was typed with GlobalFiler."""
    random = np.random.default_rng(seed)
    loci = dict(kit_named("GlobalFiler").loci)
    table = {"11": 0.3, "13": 0.3, "15": 0.4}
    sizes = {name: {allele: locus.size_of(allele) for allele in table} for name, locus in loci.items()}
    frequencies = dict.fromkeys(loci, table)
    source = person(random, frequencies)
    peaks = replicate(random, [source], sizes, [1.0], degradation=0.5, stutter=0)
    return single_source(replicates=[peaks], references={"S": source}, frequencies=frequencies, **inputs)


@pytest.mark.parametrize("seed", range(3))
def test_the_heights_of_a_degraded_trace_show_its_kit(seed):
    assert not codes(degraded(seed, kit="GlobalFiler")) & {"wrong-kit", "doubtful-fit"}
    assert '"GlobalFiler"' in refusal(degraded(seed, kit="Fusion 6C"))["message"]
    assert "wrong-kit" in codes(degraded(seed, kit="Fusion 6C", confirmed=["kit"]))
    assert "degradation is left out" in message_of(degraded(seed, kit=None, degradation=False), "doubtful-fit")


def test_a_mistyped_profile_does_not_silently_exclude():
    case = simulated_case(0, [0.3, 0.7], loci=20)
    profile = inputs_of(case)["references"]["A"]
    profile["L0"], profile["L1"], profile["L2"] = profile["L1"], profile["L2"], profile["L0"]
    assert "mistyped" in message_of(case, "relative-fits-better")


def test_a_reference_that_lost_its_second_column_is_refused():
    case = simulated_case(0, [0.3, 0.7], loci=20)
    references = inputs_of(case)["references"]
    references["A"] = {locus: genotype[:1] for locus, genotype in references["A"].items()}
    assert "20 of 20 loci show one allele" in refusal(case)["message"]


def test_a_point_between_thousands_is_refused_and_true_fractions_are_not():
    peaks = {"TH01": {"6": 1.204, "7": 900}, "vWA": {"16": 950, "18": 800}}
    assert "Is it 1204?" in refusal(single_source(replicates=[peaks]))["message"]
    peaks = {"TH01": {"6": 1204.5, "7": 900, "9.3": 1.204}, "vWA": {"16": 950, "18": 800}}
    assert working_of(single_source(replicates=[peaks]))["lr"] == pytest.approx(MATCH)


def test_a_locus_that_failed_is_named_but_not_one_lost_to_degradation():
    case = simulated_case(0, [0.3, 0.7], confirmed=["fit"])
    inputs_of(case)["replicates"][0] |= {"L2": {}, "L5": {}}
    assert 'no peak at "L2" and "L5"' in message_of(case, "doubtful-fit")
    case = simulated_case(0, [0.3, 0.7], loci=16, truth={"degradation": 0.2})
    assert max(inputs_of(case)["replicates"][0]["L15"].values()) < 50
    assert "doubtful-fit" not in codes(case)


def test_a_stranger_who_is_carried_by_a_true_contributor_is_warned_of():
    case = simulated_case(0, [0.7, 0.3], {"known_contributors": ["A", "X"], "n_unknown": 1}, {"n_unknown": 3})
    assert working_of(case)["lr"] > 1e6
    assert '"A" and "X" together' in message_of(case, "joint-contributors")
