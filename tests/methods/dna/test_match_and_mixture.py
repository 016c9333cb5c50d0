"""Matches and mixtures against algebra and a plain sum over genotypes, and what all DNA methods share."""

import itertools
import math
import random

import pytest

from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = {"6": 0.1, "7": 0.2, "9": 0.3, "9.3": 0.4}
FREQUENCIES = {"TH01": TABLE, "vWA": {"16": 0.25, "17": 0.75}}


def match(profile, alternative="unrelated", **inputs):
    return lab_case("dna_match", "same", alternative, **{"profile": profile, "frequencies": FREQUENCIES} | inputs)


def lr(case):
    return evaluate(case)["questions"][0]["lr"]


def test_the_match_probabilities_of_nrc_ii():
    t, p, q = 0.03, 0.1, 0.2
    divisor = (1 + t) * (1 + 2 * t)
    homozygote, heterozygote = (2 * t + (1 - t) * p) * (3 * t + (1 - t) * p), 2 * (t + (1 - t) * p) * (t + (1 - t) * q)
    assert lr(match({"TH01": ["6", "6"]}, theta=t)) == pytest.approx(divisor / homozygote)
    assert lr(match({"TH01": ["6", "7"]}, theta=t)) == pytest.approx(divisor / heterozygote)
    assert lr(match({"TH01": ["6", "7"]}, "sibling")) == pytest.approx(4 / (1 + p + q + 2 * p * q))
    assert lr(match({"TH01": ["6", "6"]}, [0, 1, 0])) == pytest.approx(1 / p)


def test_the_network_weighs_a_brother_against_strangers():
    case = match({"TH01": ["6", "7"]})
    case["nodes"] = [{"id": "h", "states": ["true", "brother", "stranger"], "table": [[0.5, 0.1, 0.4]]}]
    case["findings"][0]["hypotheses"] = {"stranger": "unrelated", "true": "same", "brother": "sibling"}
    assert lr(case) == pytest.approx(1 / (0.2 * 1.34 / 4 + 0.8 * 0.04))


def test_spellings_sex_markers_and_loci_left_out():
    profile = {"tho1": [9.3, "06.0"], "VWA": ["16"], "Amelogenin": ["X", "Y"], "DYS391": ["10"], "FGA": ["20", "21"]}
    result = evaluate(match(profile))
    working = result["workings"]["lab"]
    assert {locus["locus"]: locus["lr"] for locus in working["loci"]} == pytest.approx({"TH01": 12.5, "vWA": 16})
    assert [entry["locus"] for entry in working["left_out"]] == ["Amelogenin", "DYS391", "FGA"]
    assert codes(result["diagnostics"]) == ["locus-left-out", "homozygote-assumed"]
    assert lr(match(profile, exclude_loci=["VWA"])) == lr(match(profile, loci=["TH01"])) == pytest.approx(12.5)


@pytest.mark.parametrize("table", [TABLE, TABLE | {"8": 0}])
def test_an_allele_without_a_frequency_is_refused_or_given_the_minimum(table):
    profile, frequencies = {"TH01": ["6", "8"]}, {"TH01": table}
    [error] = errors(match(profile, frequencies=frequencies))
    assert error["code"] == "unknown-allele"
    assert '"8" of "TH01"' in error["message"]
    result = evaluate(match(profile, frequencies=frequencies, database_size=250))
    assert result["questions"][0]["lr"] == pytest.approx(1 / (2 * 0.1 * 0.01))
    raised = {"locus": "TH01", "allele": "8", "in_table": 0, "frequency": 0.01}
    assert result["workings"]["lab"]["minimum_frequencies"] == [raised]
    assert lr(match(profile, frequencies=frequencies, minimum_frequency=0.125)) == pytest.approx(32)


@pytest.mark.parametrize(
    ("profile", "inputs", "code"),
    [
        ({"TH01": ["6", "7", "9"]}, {}, "too-many-alleles"),
        ({"TH01": ["6", "09. Mrz"]}, {"minimum_frequency": 0.01}, "unknown-allele"),
        ({"TH01": ["6", "OL"]}, {}, "no-loci"),
        ({"TH01": ["6"], "THO1": ["7"]}, {}, "duplicate-name"),
        ({"TH01": ["6"]}, {"exclude_loci": ["TH1"]}, "unknown-locus"),
        ({"TH01": ["6"]}, {"frequencies": {"TH01": {"6": 0.9, "7": 0.9}}}, "bad-frequencies"),
        ({"TH01": ["6"]}, {"frequencies": "nowhere"}, "unknown-data"),
        ({"TH01": ["6"]}, {"theta": "fst"}, "unknown-parameter"),
    ],
)
def test_faults(profile, inputs, code):
    assert codes(errors(match(profile, **inputs))) == [code]


def test_every_state_needs_its_hypothesis():
    case = match({"TH01": ["6", "7"]})
    case["findings"][0]["hypotheses"] = {"true": "same", "False": "unrelated"}
    assert codes(errors(case)) == ["unknown-state", "missing-field"]


def test_two_findings_on_one_profile_are_not_independent():
    def warnings(first, second):
        case = match(first)
        case["findings"].append(match(second)["findings"][0] | {"id": "again"})
        return [(found["code"], found["findings"]) for found in evaluate(case)["diagnostics"]]

    profile = {"TH01": ["6", "7"], "vWA": ["16", "17"]}
    assert warnings(profile, {"VWA": ["17", "16"], "TH01": ["7", "6"]}) == [("shared-data", ["lab", "again"])]
    assert warnings(profile, profile | {"TH01": ["6", "9"]}) == []
    assert warnings({"TH01": ["6", "7"]}, {"vWA": ["16", "17"]}) == []


def by_genotypes(hypothesis, references, replicates, theta, drop_out, drop_in):
    total = 0.0
    for unknown in itertools.product(TABLE, repeat=2 * hypothesis["n_unknown"]):
        chance, drawn = 1.0, [allele for person in references.values() for allele in person["L"]]
        for allele in unknown:
            chance *= (drawn.count(allele) * theta + (1 - theta) * TABLE[allele]) / (1 + (len(drawn) - 1) * theta)
            drawn.append(allele)
        copies = [(allele, name) for name in hypothesis["known_contributors"] for allele in references[name]["L"]]
        lost = {}
        for allele, name in copies + [(allele, "unknown") for allele in unknown]:
            lost[allele] = lost.get(allele, 1) * drop_out[name]
        for seen in (replicate["L"] for replicate in replicates if "L" in replicate):
            chance *= math.prod(1 - d if allele in seen else d for allele, d in lost.items())
            strays = [drop_in * TABLE[allele] for allele in seen if allele not in lost]
            chance *= math.prod(strays) if strays else 1 - drop_in
        total += chance
    return total


@pytest.mark.parametrize("seed", range(30))
def test_random_mixtures(seed):
    pick = random.Random(seed)
    references = {name: {"L": pick.choices(list(TABLE), k=2)} for name in "SV"}
    replicates = [{"L": pick.sample(list(TABLE), pick.randint(0, 3))} for _ in range(pick.randint(1, 3))]
    replicates.insert(pick.randint(0, 1), {})
    settings = {
        "theta": pick.choice([0, 0.1]),
        "drop_out": {"S": pick.random(), "V": pick.choice([0, 0.3, 1]), "unknown": pick.random()},
        "drop_in": pick.choice([0, 0.2, 0.2]),
    }
    first = {"known_contributors": ["S", "V"], "n_unknown": pick.randint(0, 1)}
    second = {"known_contributors": [], "n_unknown": pick.randint(2, 3 if seed < 4 else 2)}
    inputs = {"references": references, "replicates": replicates, "frequencies": {"L": TABLE}, **settings}
    expected = [by_genotypes(one, references, replicates, **settings) for one in (first, second)]
    logs = evaluate(lab_case("dna_mixture", first, second, **inputs))["workings"]["lab"]["log10_likelihoods"]
    assert [10 ** float(log) for log in logs] == pytest.approx(expected, rel=1e-10, abs=0)


def mixture(replicates, **inputs):
    references = {"S": {"TH01": ["6", "6"], "vWA": ["16", "17"]}}
    inputs = {"references": references, "replicates": replicates, "frequencies": FREQUENCIES, **inputs}
    return lab_case("dna_mixture", {"known_contributors": ["S"]}, {"n_unknown": 1}, **inputs)


def test_tiny_drop_outs_do_not_underflow():
    result = evaluate(mixture([{"TH01": []}] * 4, drop_out={"S": 1e-200, "unknown": 1e-100}))
    assert result["questions"][0]["log10_lr"] == pytest.approx(-800)


def test_off_ladder_peaks_cost_their_locus_unless_they_are_artefacts():
    replicates = [{"TH01": ["6", "OL"], "vWA": ["16", "17"]}]
    result = evaluate(mixture(replicates))
    assert codes(result["diagnostics"]) == ["locus-left-out"]
    assert result["questions"][0]["lr"] == pytest.approx(1 / 0.375)
    assert lr(mixture(replicates, ignore_off_ladder=True)) == pytest.approx(100 / 0.375)


def test_a_mixture_that_no_hypothesis_explains():
    [error] = errors(mixture([{"TH01": ["6", "7", "9"]}], drop_out=0, drop_in=0))
    assert error["code"] == "impossible-findings"
    assert "TH01" in error["message"]


@pytest.mark.parametrize(
    ("alleles", "stated", "unstated"), [(["16"], {"drop_in": 0}, "drop_out"), (["17", "16", "6"], {}, "drop_in")]
)
def test_a_default_never_rules_out_a_contributor(alleles, stated, unstated):
    case = mixture([{"vWA": alleles}], minimum_frequency=0.01, **stated)
    case["findings"][0]["hypotheses"]["false"]["n_unknown"] = 2
    [error] = errors(case)
    assert error["code"] == "missing-field"
    assert unstated in error["message"]
    case["findings"][0]["inputs"][unstated] = 0
    assert lr(case) == 0


def test_every_contributor_needs_a_drop_out():
    assert codes(errors(mixture([{"TH01": ["6"]}], drop_out={"S": 0.1}))) == ["missing-field"]
    assert codes(errors(mixture([{"TH01": ["6"]}], drop_out={"s": 0.1}))) == ["unknown-person"]


@pytest.mark.parametrize("seed", range(12))
def test_a_contributor_untyped_at_a_locus_is_an_unknown_there(seed):
    """The likelihood is that of each genotype that the untyped could have, weighted by its chance."""
    pick = random.Random(seed)
    theta = pick.choice([0, 0.1])
    settings = {"theta": theta, "drop_in": 0.2, "drop_out": {name: pick.random() for name in ("S", "V", "unknown")}}
    untyped = ["V", "S"][: 1 + seed % 2]
    typed = {} if "S" in untyped else {"S": {"L": pick.choices(list(TABLE), k=2)}}
    replicates = [{"L": pick.sample(list(TABLE), pick.randint(0, 3))} for _ in range(2)]
    hypotheses = [
        {"known_contributors": ["S", "V"], "n_unknown": seed // 2 % 2},
        {"known_contributors": ["V"], "n_unknown": 1},
    ]
    expected = [0.0, 0.0]
    for alleles in itertools.product(TABLE, repeat=2 * len(untyped)):
        chance, drawn = 1.0, [allele for person in typed.values() for allele in person["L"]]
        for allele in alleles:
            chance *= (drawn.count(allele) * theta + (1 - theta) * TABLE[allele]) / (1 + (len(drawn) - 1) * theta)
            drawn.append(allele)
        people = typed | {name: {"L": alleles[2 * at : 2 * at + 2]} for at, name in enumerate(untyped)}
        for at, hypothesis in enumerate(hypotheses):
            expected[at] += chance * by_genotypes(hypothesis, people, replicates, **settings)
    other = {"K": ["6", "7"]}
    inputs = {
        "references": {name: typed.get(name, {}) | other for name in "SV"},
        "replicates": [replicate | other for replicate in replicates],
        "frequencies": {"L": TABLE, "K": TABLE},
    }
    result = evaluate(lab_case("dna_mixture", *hypotheses, **inputs, **settings))
    [logs] = [locus["log10_likelihoods"] for locus in result["workings"]["lab"]["loci"] if locus["locus"] == "L"]
    assert [10**log for log in logs] == pytest.approx(expected, rel=1e-10)
    assert "untyped-locus" in codes(result["diagnostics"])


@pytest.mark.parametrize("drop_out", [0, 0.01])
@pytest.mark.parametrize("peaks", [{"SE33": ["20", "21"]}, {"TH01": ["7", "9", "OL"]}])
def test_a_locus_that_is_left_out_may_not_tell_against_a_contributor(peaks, drop_out):
    case = mixture([{"vWA": ["16", "17"]} | peaks], drop_out=drop_out, drop_in=drop_out)
    inputs = case["findings"][0]["inputs"]
    inputs["references"]["S"]["SE33"] = ["17", "18"]
    [error] = errors(case)
    assert error["code"] == "telling-locus"
    assert next(iter(peaks)) in error["message"]
    inputs["exclude_loci"] = list(peaks)
    assert lr(case) == pytest.approx(1 / 0.375, rel=0.02)


def test_drop_outs_that_have_no_effect_are_named():
    case = mixture([{"TH01": ["6"], "vWA": ["16", "17"]}], drop_out={"S": 0.1, "unknown": 0.2})
    for hypothesis in case["findings"][0]["hypotheses"].values():
        hypothesis["unknown_drop_out"] = 0.3
    places = [one["pointer"] for one in evaluate(case)["diagnostics"] if one["code"] == "unused-setting"]
    assert places == ["/findings/0/hypotheses/true/unknown_drop_out", "/findings/0/inputs/drop_out"]


PANEL = {f"L{at}": {str(allele): 0.1 for allele in range(10, 20)} for at in range(20)}


def person(pick):
    return {locus: pick.choices(list(table), k=2) for locus, table in PANEL.items()}


def simulated_mixture(pick, contributors, references, drop_out=0.1, drop_in=0.05):
    """A trace of `contributors`, weighed as the references V and S against V and an unknown."""
    trace = {}
    for locus, table in PANEL.items():
        peaks = {allele for one in contributors for allele in one[locus] if pick.random() >= drop_out}
        trace[locus] = sorted(peaks | ({pick.choice(list(table))} if pick.random() < drop_in else set()))
    hypotheses = {"known_contributors": ["V", "S"]}, {"known_contributors": ["V"], "n_unknown": 1}
    inputs = {"replicates": [trace], "references": dict(zip("VS", references, strict=True)), "frequencies": PANEL}
    return lab_case("dna_mixture", *hypotheses, drop_out=drop_out, drop_in=drop_in, **inputs)


@pytest.mark.parametrize("seed", range(10))
def test_a_mixture_must_fit_some_hypothesis(seed):
    pick = random.Random(seed)
    victim, suspect, *others = [person(pick) for _ in range(6)]
    assert lr(simulated_mixture(pick, [victim, suspect], [victim, suspect])) > 1
    assert lr(simulated_mixture(pick, [victim, others[0]], [victim, suspect])) < 1
    for contributors in ([victim, suspect, *others], [others[0], suspect]):  # too many, and the wrong victim
        assert codes(errors(simulated_mixture(pick, contributors, [victim, suspect]))) == ["mixture-misfit"]


def test_one_profile_may_not_stand_twice_in_a_mixture():
    pick = random.Random(1)
    victim, suspect = person(pick), person(pick)
    assert codes(errors(simulated_mixture(pick, [victim, suspect], [victim, victim]))) == ["repeated-profile"]
    data = {"run": {"profiles": {"S": {"TH01": ["6", "6"]}, "trace": {"TH01": ["6"]}}}}
    for replicates in ("run", [{"data": "run", "sample": "trace"}] * 2):
        assert codes(errors(mixture(replicates, references="run") | {"data": data})) == ["repeated-profile"]


def test_a_match_of_lone_alleles_must_be_confirmed():
    assert codes(errors(match({locus: ["10"] for locus in PANEL}, frequencies=PANEL))) == ["incomplete-profile"]
    assert lr(match({locus: ["10", "10"] for locus in PANEL}, frequencies=PANEL)) == pytest.approx(1e40)


def test_a_mixture_is_no_single_source_at_loci_that_the_table_lacks():
    profile = {"TH01": ["6", "7"], "SE33": ["17", "18", "19"]}
    assert lr(match(profile)) == pytest.approx(25)
    assert set(codes(errors(match(profile | {"FGA": ["20", "21", "22"]})))) == {"too-many-alleles"}


def crowded(loci, first, second, **inputs):
    """Of 20 loci, so many have a third allele beside those of S. T has the same two."""
    table = {"6": 0.3, "7": 0.3, "8": 0.4}
    names = [f"L{locus}" for locus in range(20)]
    trace = {name: ["6", "7", "8"] if index < loci else ["6", "7"] for index, name in enumerate(names)}
    references = {"S": {name: ["6", "7"] for name in names}, "T": {name: ["6", "6"] for name in names}}
    inputs |= {"replicates": [trace], "references": references, "frequencies": dict.fromkeys(names, table)}
    return lab_case("dna_mixture", first, second, drop_out=0.1, drop_in=0.05, **inputs)


@pytest.mark.parametrize(("loci", "is_doubted"), [(3, False), (8, True)])
def test_more_drop_ins_than_is_likely_are_warned_of(loci, is_doubted):
    """With 20 chances of 0.05, three or more come 8 times in 100, and eight or more 3 times in a million."""
    result = evaluate(crowded(loci, {"known_contributors": ["S"]}, {"n_unknown": 1}))
    assert ("doubtful-fit" in codes(result["diagnostics"])) == is_doubted


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ({"known_contributors": ["S"], "n_unknown": 1}, set()),
        ({"known_contributors": ["S"]}, {"unequal-contributors"}),
        ({"n_unknown": 2}, {"joint-contributors"}),
    ],
)
def test_hypotheses_that_differ_in_more_than_one_person_are_warned_of(second, said):
    result = evaluate(crowded(0, {"known_contributors": ["S", "T"]}, second))
    assert set(codes(result["diagnostics"])) & {"unequal-contributors", "joint-contributors"} == said
