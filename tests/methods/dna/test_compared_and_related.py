"""A trace compared with a person, a relative among a mixture's unknowns, and an estimated drop-out."""

import itertools
import math
import random

import pytest

import deciban
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = {"6": 0.1, "7": 0.2, "9": 0.7}
GENOTYPES = list(itertools.combinations_with_replacement(TABLE, 2))
THETA = 0.05


def lr(case, **options):
    return evaluate(case, **options)["questions"][0]["lr"]


def likelihoods(case):
    return [10 ** float(log) for log in evaluate(case)["workings"]["lab"]["log10_likelihoods"]]


def chance_of_drawing(alleles, earlier, theta):
    chance = 1.0
    drawn = list(earlier)
    for allele in alleles:
        chance *= (drawn.count(allele) * theta + (1 - theta) * TABLE[allele]) / (1 + (len(drawn) - 1) * theta)
        drawn.append(allele)
    return chance


def relatives_of(genotype, sharing):
    """Each way to inherit: its chance, and the alleles inherited."""
    yield sharing[0], []
    for allele in genotype:
        yield sharing[1] / 2, [allele]
    yield sharing[2], list(genotype)


def compared(trace, person, first="same", **inputs):
    inputs = {"trace": trace, "person": person, "frequencies": {"L": TABLE, "M": TABLE}} | inputs
    return lab_case("dna_match", first, "unrelated", **inputs)


@pytest.mark.parametrize("person", GENOTYPES)
@pytest.mark.parametrize("trace", GENOTYPES)
def test_any_trace_against_any_person(trace, person):
    sharing = [0.2, 0.5, 0.3]
    expected = sum(
        chance * chance_of_drawing(drawn, person, THETA)
        for chance, inherited in relatives_of(person, sharing)
        for drawn in itertools.product(TABLE, repeat=2 - len(inherited))
        if sorted([*inherited, *drawn]) == list(trace)
    )
    case = compared({"L": list(trace)}, {"L": list(person)}, sharing, theta=THETA)
    assert likelihoods(case)[0] == pytest.approx(expected)


def test_a_trace_that_differs_excludes():
    result = evaluate(compared({"L": ["6", "7"], "M": ["6", "9"]}, {"L": ["7", "6"], "M": ["7", "9"]}))
    assert result["questions"][0]["lr"] == 0
    assert "exclusion" in codes(result["diagnostics"])


def test_only_the_loci_that_both_have_count():
    whole = {"L": ["6", "7"], "M": ["9", "9"]}
    assert lr(compared({"L": ["6", "7"]}, whole)) == lr(compared(whole, {"L": ["6", "7"]})) == pytest.approx(25)
    assert codes(errors(compared({"L": ["6", "7"]}, {"M": ["6", "7"]}))) == ["no-loci"]


def test_a_lone_allele_of_the_trace_never_excludes_by_default():
    trace = {"L": ["6"]}
    assert codes(errors(compared(trace, {"L": ["6", "7"]}))) == ["missing-field"]
    assert lr(compared(trace, {"L": ["6", "7"]}, partial=True, confirmed=["2p"])) == pytest.approx(1 / (2 * 0.1))
    assert lr(compared(trace, {"L": ["6", "7"]}, partial=False)) == 0
    assert lr(compared(trace, {"L": ["7", "9"]}, partial=True)) == 0
    assert lr(compared(trace, {"L": ["6"]})) == pytest.approx(1 / 0.1**2)
    assert lr(compared({"L": ["6", "6"]}, {"L": ["6", "7"]}, partial=True)) == 0


def with_drop_out(person, other, drop_out, theta):
    """The ratio for a lone 6, over every genotype of the other source."""

    def shows_only_six(genotype):
        sixes = genotype.count("6")
        return (1 - drop_out**sixes) * drop_out ** (2 - sixes)

    otherwise = sum(
        chance * chance_of_drawing(drawn, person, theta) * shows_only_six([*inherited, *drawn])
        for chance, inherited in relatives_of(person, other)
        for drawn in itertools.product(TABLE, repeat=2 - len(inherited))
    )
    return shows_only_six(person) / otherwise


@pytest.mark.parametrize("theta", [0, 0.01, 0.2])
@pytest.mark.parametrize("other", [[1, 0, 0], [0.25, 0.5, 0.25], [0, 1, 0]])
def test_the_2p_rule_is_used_only_where_no_drop_out_gives_less(other, theta):
    def case_of(person):
        inputs = {"trace": {"L": ["6"]}, "person": {"L": person}, "frequencies": {"L": TABLE}}
        return lab_case("dna_match", "same", other, **inputs, partial=True, theta=theta)

    by_rule = lr(case_of(["6", "6"]))
    assert all(by_rule <= with_drop_out(["6", "6"], other, drop_out, theta) for drop_out in (0.001, 0.1, 0.5, 0.999))

    case = case_of(["6", "7"])
    assert codes(errors(case)) == ["incomplete-profile"]
    case["findings"][0]["inputs"]["confirmed"] = ["2p"]
    assert lr(case) > with_drop_out(["6", "7"], other, 0.1, theta)
    assert "incomplete-profile" in codes(evaluate(case)["diagnostics"])


def test_someone_who_lacks_the_lone_allele_is_excluded_against_a_sibling_too():
    inputs = {"trace": {"L": ["6"]}, "person": {"L": ["7", "9"]}, "frequencies": {"L": TABLE}, "partial": True}
    assert lr(lab_case("dna_match", "same", "sibling", **inputs)) == 0


def test_a_person_with_half_a_genotype_may_have_any_partner():
    case = compared({"L": ["6", "7"]}, "known")
    case["data"] = {"known": {"profiles": {"S": {"L": ["6"]}}, "partial": {"S": ["L"]}}}
    assert lr(case) == pytest.approx(0.2 / (2 * 0.1 * 0.2))


def test_a_locus_that_cannot_be_used_may_not_hide_a_difference():
    trace = {"L": ["6", "7"], "FGA": ["20", "21"], "AMEL": ["X", "Y"]}
    person = {"L": ["6", "7"], "FGA": ["20", "22"], "AMEL": ["X", "Y"]}
    assert codes(errors(compared(trace, person))) == ["telling-locus"]
    assert lr(compared(trace, person, "sibling")) == pytest.approx(1.34 / 4 / 0.04)
    assert "telling-locus" in codes(evaluate(compared(trace, person, exclude_loci=["FGA"]))["diagnostics"])
    assert "telling-locus" in codes(evaluate(compared(trace, trace | {"AMEL": ["X"]}))["diagnostics"])
    assert "telling-locus" not in codes(evaluate(compared(trace, trace | {"FGA": ["20", "OL"]}))["diagnostics"])


def test_a_full_match_is_pointed_out_where_only_relatives_are_weighed():
    profile = {f"L{number}": ["6", "7"] for number in range(8)}
    frequencies = dict.fromkeys(profile, TABLE)

    def warnings(person, first):
        return codes(evaluate(compared(profile, person, first, frequencies=frequencies))["diagnostics"])

    assert "repeated-profile" in warnings(profile, "sibling")
    assert "repeated-profile" not in warnings(profile, "same") + warnings(profile | {"L0": ["6", "9"]}, "sibling")


def test_the_inputs_of_a_comparison():
    profile = {"L": ["6", "7"]}
    assert codes(errors(compared(profile, profile, profile=profile))) == ["conflicting-fields"]
    case = compared("one", "one") | {"data": {"one": {"profiles": {"S": profile}}}}
    assert codes(errors(case)) == ["repeated-profile"]
    for name in ("trace", "person"):
        case = compared(profile, profile)
        del case["findings"][0]["inputs"][name]
        [error] = errors(case)
        assert error["code"] == "missing-field"
        assert name in error["message"]


def chance_of_replicate(seen, copies, drop_in):
    """`copies` pairs each allele that a contributor carries with its drop-out."""
    lost = {}
    for allele, drop_out in copies:
        lost[allele] = lost.get(allele, 1) * drop_out
    strays = [drop_in * TABLE[allele] for allele in seen if allele not in lost]
    shown = math.prod(1 - chance if allele in seen else chance for allele, chance in lost.items())
    return shown * (math.prod(strays) if strays else 1 - drop_in)


@pytest.mark.parametrize("seed", range(16))
def test_a_relative_in_a_mixture_against_a_sum_over_genotypes(seed):
    pick = random.Random(seed)
    contributes = bool(seed % 2)
    is_typed = seed % 4 < 2
    own = pick.choices(list(TABLE), k=2)
    seen = pick.sample(list(TABLE), pick.randint(0, 3))
    unknowns = pick.randint(1, 2)
    sharing = [0.2, 0.5, 0.3]

    expected = 0.0
    for genotype in [own] if is_typed else itertools.product(TABLE, repeat=2):
        prior = 1 if is_typed else chance_of_drawing(genotype, [], THETA)
        for chance, inherited in relatives_of(genotype, sharing):
            for drawn in itertools.product(TABLE, repeat=2 * unknowns - len(inherited)):
                copies = [(allele, 0.4) for allele in (*inherited, *drawn)]
                copies += [(allele, 0.1) for allele in genotype if contributes]
                weight = prior * chance * chance_of_drawing(drawn, genotype, THETA)
                expected += weight * chance_of_replicate(seen, copies, 0.05)

    hypothesis = {"n_unknown": unknowns, "relative": {"of": "S", "is": sharing}}
    hypothesis["known_contributors"] = ["S"] if contributes else []
    inputs = {
        "references": {"S": {"M": ["9", "9"], "L": own if is_typed else []}},
        "replicates": [{"L": seen, "M": ["9"]}],
        "frequencies": {"L": TABLE, "M": TABLE},
        "drop_out": {"S": 0.1, "unknown": 0.4},
    }
    case = lab_case("dna_mixture", hypothesis, {"n_unknown": 1}, theta=THETA, drop_in=0.05, **inputs)
    [locus] = [locus for locus in evaluate(case)["workings"]["lab"]["loci"] if locus["locus"] == "L"]
    assert 10 ** locus["log10_likelihoods"][0] == pytest.approx(expected, rel=1e-10)


def one_source(second, replicates=({"L": ["6", "7"]},), **inputs):
    inputs = {"references": {"S": {"L": ["6", "7"]}}, "frequencies": {"L": TABLE}} | inputs
    return lab_case("dna_mixture", {"known_contributors": ["S"]}, second, replicates=list(replicates), **inputs)


def test_a_brother_as_the_only_contributor_is_nrc_ii():
    brother = {"n_unknown": 1, "relative": {"of": "S", "is": "sibling"}}
    assert lr(one_source(brother)) == pytest.approx(4 / 1.34)
    assert lr(one_source(brother | {"known_non_contributors": []})) == pytest.approx(4 / 1.34)
    assert codes(errors(one_source(brother | {"n_unknown": 0}))) == ["conflicting-fields"]
    assert codes(errors(one_source(brother | {"relative": {"of": "s", "is": "child"}}))) == ["unknown-person"]
    assert codes(errors(one_source(brother | {"relative": {"of": "S", "is": [1, 1, 0]}}))) == ["bad-value"]


def test_a_contributor_whose_sample_has_another_name_is_typed():
    case = one_source({"n_unknown": 1}, references={"S": {"data": "known", "sample": "2024-17"}})
    case["data"] = {"known": {"profiles": {"2024-17": {"L": ["6", "7"]}}}}
    assert lr(case) == pytest.approx(25)


def test_the_estimated_drop_out_is_the_likeliest_under_each_hypothesis():
    replicates = [{"L": ["6", "7"]}, {"L": ["6"]}, {"L": ["7"]}, {"L": ["6"]}]

    def with_drop_out(drop_out):
        return one_source({"n_unknown": 2}, replicates, drop_out=drop_out, drop_in=0)

    working = evaluate(with_drop_out("maximum likelihood"))["workings"]["lab"]
    first, second = (working["settings"][f"estimated drop_out under {state}"] for state in ("true", "false"))
    assert first == 3 / 8  # of the eight alleles, three are missing
    assert 10 ** working["log10_likelihoods"][0] == pytest.approx((3 / 8) ** 3 * (5 / 8) ** 5)

    def of_two_unknowns(drop_out):
        return sum(
            chance_of_drawing(drawn, [], 0)
            * math.prod(
                chance_of_replicate(one["L"], [(allele, drop_out) for allele in drawn], 0) for one in replicates
            )
            for drawn in itertools.product(TABLE, repeat=4)
        )

    assert 10 ** working["log10_likelihoods"][1] == pytest.approx(of_two_unknowns(second))
    assert all(of_two_unknowns(second) >= of_two_unknowns(step / 100) for step in range(101))


def test_a_file_with_heights_points_to_the_method_that_weighs_them():
    case = one_source({"n_unknown": 1}, ["stain.csv"])
    with_heights = b"Sample Name,Marker,Allele 1,Allele 2,Height 1,Height 2\nE,L,6,7,300,280\n"
    without = b"Sample Name,Marker,Allele 1,Allele 2\nE,L,6,7\n"
    assert "heights-unused" in codes(evaluate(case, files={"stain.csv": with_heights})["diagnostics"])
    assert "heights-unused" not in codes(evaluate(case, files={"stain.csv": without})["diagnostics"])


def test_a_report_states_each_hypothesis_in_full():
    page = deciban.report(one_source({"n_unknown": 3, "relative": {"of": "S", "is": "sibling"}})).decode()
    assert "The DNA is from S, and from no one else" in page
    assert (
        "The DNA is from a full brother or sister of S and two unknown people, and from no one else; the unknown "
        "people are not related to each other or to anyone named here; S did not contribute"
    ) in page
    page = deciban.report(compared({"L": ["6", "7"]}, {"L": ["6", "7"]}, "cousin")).decode()
    assert "The DNA of the trace is from a first cousin of the person compared with it" in page
    assert "from someone who is not related to the person compared with it" in page


@pytest.mark.parametrize("inputs", [{}, {"partial": True}])
def test_a_lone_allele_of_the_person_does_not_exclude_by_itself(inputs):
    trace = {"L": ["6", "7"], "M": ["7", "9"]}
    assert codes(errors(compared(trace, {"L": ["6"], "M": ["7", "9"]}, **inputs))) == ["incomplete-profile"]
    assert lr(compared(trace, {"L": ["6", "6"], "M": ["7", "9"]}, **inputs)) == 0
    assert lr(compared(trace, {"L": ["6"], "M": ["6", "9"]}, **inputs)) == 0
    assert lr(compared(trace, {"L": ["6"], "M": ["7", "9"]}, partial=False)) == 0
    assert lr(compared(trace, {"L": ["6"], "M": ["7", "9"]}, "parent", **inputs)) > 0
