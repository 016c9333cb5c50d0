"""The checks that profiles fit a pedigree: they pass true families, and refuse the mistakes of a laboratory."""

import json
import random

import pytest
from click.testing import CliRunner

import deciban
from deciban.cli import main
from deciban.methods.dna.kinship import resemblance
from deciban.methods.dna.kinship.relationships import RELATIONSHIPS
from tests.methods import families
from tests.methods.families import DUO, MISTAKES, STEPWISE, TRIO, TRUE_FAMILIES, Question, dropped, pedigree
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = families.illustrative_table(21)
EVEN = {f"L{at}": {str(repeats): 0.1 for repeats in range(10, 20)} for at in range(16)}


def case_of(question, seed=0, **inputs):
    return question.case(dropped(random.Random(seed), question.truth, TABLE), TABLE, **inputs)


def inputs_of(case):
    return case["findings"][0]["inputs"]


def warnings(result):
    return {one["code"]: one["message"] for one in result["diagnostics"] if one["severity"] == "warning"}


def log10_lr(case):
    return float(evaluate(case)["questions"][0]["log10_lr"])


def trio_with(odd_loci, man="10 11", woman="12 13", child="10 12", **inputs):
    """A consistent trio on 16 loci, but for the first few, which have these genotypes."""
    usual = {"A": "10 11", "M": "12 13", "C": "10 12"}
    odd = {"A": man, "M": woman, "C": child}
    profiles = {
        name: {locus: (odd if at < odd_loci else usual)[name].split() for at, locus in enumerate(EVEN)}
        for name in usual
    }
    return TRUE_FAMILIES["trio"].case(profiles, EVEN, **inputs)


@pytest.mark.parametrize("name", TRUE_FAMILIES)
def test_true_families_are_answered(name):
    pick = random.Random(name)
    for _ in range(25):
        result = deciban.evaluate(families.troubled_case(pick, TRUE_FAMILIES[name], TABLE))
        assert result["questions"][0]["log10_lr"] is not None


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("another woman as the mother", "contradicted-relationship", '"M" and "C" share no allele'),
        ("the father and the child swapped", "contradicted-relationship", '"M" and "C" share no allele'),
        ("a brother as the father, trio", "closer-fit", "a full sibling"),
        ("half siblings, other side", "closer-fit", "a maternal half sibling"),
        ("a missing child by another father", "closer-fit", "a maternal half sibling"),
        ("the same, with only the parents", "contradicted-relationship", '"F" and "C" share no allele'),
        ("a stranger as a known sibling", "contradicted-relationship", '"S" and "T"'),
    ],
)
def test_a_mistake_is_refused_until_it_is_confirmed(name, code, words):
    [error] = errors(case_of(MISTAKES[name], seed=1))
    assert error["code"] == code
    assert words in error["message"]
    assert '"relationships"' in error["message"]
    assert words in warnings(evaluate(case_of(MISTAKES[name], seed=1, confirmed=["relationships"])))[code]


@pytest.mark.parametrize("mutation", [STEPWISE, {"model": "equal", "rate": 0.002}, {"model": "none"}])
def test_inconsistent_loci_are_counted_under_any_model(mutation):
    result = evaluate(trio_with(2, man="14 15", mutation=mutation))
    counts = {
        (*link["parents"], link["child"]): (link["inconsistent_count"], link["inconsistent_loci"], link["hypotheses"])
        for link in result["workings"]["lab"]["parentage"]
    }
    assert counts == {
        ("A", "C"): (2, ["L0", "L1"], ["true"]),
        ("M", "C"): (0, [], ["true", "false"]),
        ("A", "M", "C"): (2, ["L0", "L1"], ["true"]),
    }
    assert warnings(result)["inconsistent-loci"] == '"A" and "C" share no allele at 2 of 16 loci: "L0" and "L1".'


def test_a_man_who_shares_only_the_maternal_allele_is_inconsistent_with_the_mother():
    result = evaluate(trio_with(1, man="12 15"))
    assert [link["inconsistent_count"] for link in result["workings"]["lab"]["parentage"]] == [0, 0, 1]
    assert "one allele from each" in warnings(result)["inconsistent-loci"]


@pytest.mark.parametrize(
    ("odd_loci", "genotypes", "is_refused"),
    [
        (2, {"woman": "14 15"}, False),
        (3, {"woman": "14 15"}, True),  # 560 ways, each of chance 0.003 cubed
        (4, {"woman": "13 13", "child": "10 10"}, False),  # a silent allele explains these, at 0.023 each
        (5, {"woman": "13 13", "child": "10 10"}, True),
        (4, {"woman": "14 15", "mutation": {"model": "equal", "rate": 0.05}}, False),
    ],
)
def test_the_mother_may_have_only_what_mutation_explains(odd_loci, genotypes, is_refused):
    case = trio_with(odd_loci, **genotypes)
    if is_refused:
        assert codes(errors(case)) == ["contradicted-relationship"]
    else:
        assert f"{odd_loci} of 16 loci" in warnings(evaluate(case))["inconsistent-loci"]


def test_a_false_father_is_excluded_and_not_refused():
    assert log10_lr(case_of(TRUE_FAMILIES["trio, another man"])) < -10


@pytest.mark.parametrize("typed", ["A C", "A M C", "A F C", "A F M C"])
@pytest.mark.parametrize("truth", ["F M A=F+M C=F+M", "G W F A=G+W M=G+W C=F+M", "F M N A=F+N C=F+M"])
def test_the_screen_gives_the_engines_ratios(typed, truth, monkeypatch):
    monkeypatch.setattr(resemblance, "SPOILT", 1e-300)
    profiles = dropped(random.Random(truth), truth, TABLE)
    for name, locus in zip("AFMC", TABLE, strict=False):
        del profiles[name][locus]
    roles = DUO | {role: name for role, name in (("father", "F"), ("mother", "M")) if name in typed}
    for name in RELATIONSHIPS.keys() - {*roles, "half_sibling", "unrelated"}:
        question = Question(truth, typed, name, "unrelated", roles)
        case = question.case(profiles, TABLE, mutation={"model": "none"}, confirmed=["relationships"])
        working = evaluate(case)["workings"]["lab"]
        [fit] = [one["log10_fit"] for one in working["neighbours"]["fits"] if one["hypotheses"] == ["true"]]
        told = [float(locus["log10_lr"]) for locus in working["loci"] if locus["locus"] != "L3"]  # C is untyped there
        assert fit == pytest.approx(sum(max(log, -300) for log in told), abs=0.006), name


def test_a_neighbour_that_fits_about_as_well_is_named_for_written_pedigrees_too():
    truth = "F G M A=G+M C=F+M"
    named = Question(truth, "A M C", "sibling", "unrelated", TRIO)
    written = Question(truth, "A M C", pedigree("F M A=F+M C=F+M"), pedigree("A M C=+M"))
    rival = Question(truth, "A M C", "sibling", "maternal_half_sibling", TRIO)
    seed = next(seed for seed in range(500) if 0 < log10_lr(case_of(rival, seed)) < 0.8)
    for question in (named, written):
        assert (
            'about as well if "A" is a maternal half sibling'
            in warnings(evaluate(case_of(question, seed)))["closer-fit"]
        )


def test_an_ordinary_trio_has_no_warning():
    assert evaluate(case_of(TRUE_FAMILIES["trio"]))["diagnostics"] == []


def test_relatives_whom_no_hypothesis_relates_are_pointed_out():
    result = evaluate(case_of(TRUE_FAMILIES["incest with a daughter, trio"]))
    assert '"A" and "M" are unrelated under every hypothesis' in warnings(result)["unstated-relationship"]


@pytest.mark.parametrize(("copied", "slips"), [("C", 0), ("M", 0), ("C", 1)])
def test_one_sample_as_two_people_is_refused(copied, slips):
    case = case_of(TRUE_FAMILIES["trio"])
    genotypes = inputs_of(case)["genotypes"]
    genotypes["A"] = genotypes[copied] | ({"L0": ["8", "8"]} if slips else {})
    [error] = errors(case)
    assert error["code"] == "same-profile"
    assert f"{21 - slips} of 21 loci" in error["message"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("A M C=A+M T=A+M", "A M C=+M T=+M"),  # twins
        ("A M C=A+M", "A M C=+M"),  # a second sample, in no pedigree
    ],
)
def test_identical_profiles_count_once(first, second):
    once = case_of(Question("A M C=A+M", "A M C", pedigree("A M C=A+M"), pedigree("A M C=+M")))
    twice = case_of(Question("A M C=A+M", "A M C", pedigree(first), pedigree(second)))
    genotypes = inputs_of(twice)["genotypes"]
    genotypes["T"] = dict(genotypes["C"])
    del genotypes["C"]["L0"], genotypes["T"]["L1"]
    assert codes(errors(twice)) == ["same-profile" if "T" in first else "unknown-person"]
    inputs_of(twice)["identical"] = [["T", "C"]]
    assert log10_lr(twice) == pytest.approx(log10_lr(once))
    genotypes["T"]["L2"] = ["8", "8"]
    assert codes(errors(twice)) == ["conflicting-profiles"]


def test_a_twin_brother_is_as_good_as_the_father():
    brothers = "G W A=G+W B=G+W M"
    question = Question("A M C=A+M", "A M C", pedigree(f"{brothers} C=A+M"), pedigree(f"{brothers} C=B+M"))
    assert log10_lr(case_of(question)) > 1
    assert log10_lr(case_of(question, identical=[["A", "B"]])) == 0


@pytest.mark.parametrize(
    ("identical", "code"),
    [([["A", "C"]], "bad-pedigree"), ([["A", "Z"]], "unknown-person"), ([["A", "C"], ["A", "M"]], "duplicate-name")],
)
def test_a_declaration_that_cannot_hold_is_refused(identical, code):
    case = case_of(TRUE_FAMILIES["trio"], identical=identical)
    inputs_of(case)["genotypes"]["A"] = inputs_of(case)["genotypes"]["C"]
    assert set(codes(errors(case))) == {code}


def sexed(name, markers, relationship="father", **inputs):
    case = case_of(TRUE_FAMILIES["trio"]._replace(first=relationship), confirmed=["relationships"])
    inputs_of(case)["genotypes"][name] |= markers
    inputs_of(case).update(inputs)
    return case


@pytest.mark.parametrize("markers", [{"Amelogenin": ["X", "Y"]}, {"AMEL": ["X"], "DYS391": ["10"]}, {"Yindel": ["2"]}])
@pytest.mark.parametrize(("name", "relationship"), [("M", "father"), ("A", "aunt"), ("A", "maternal_grandmother")])
def test_a_woman_with_a_y_is_refused_until_confirmed_or_left_out(name, relationship, markers):
    assert codes(errors(sexed(name, markers, relationship))) == ["sex-mismatch"]
    confirmed = sexed(name, markers, relationship, confirmed=["sex", "relationships"])
    assert "sex-mismatch" in warnings(evaluate(confirmed))
    assert "sex-mismatch" not in warnings(evaluate(sexed(name, markers, relationship, exclude_loci=list(markers))))


@pytest.mark.parametrize(
    ("markers", "warns"),
    [({"AMEL": ["X", "X"]}, True), ({"AMEL": ["X", "Y"]}, False), ({"AMEL": ["X"], "DYS391": ["10"]}, False)],
)
def test_a_man_without_a_y_gets_a_warning(markers, warns):
    assert ("sex-mismatch" in warnings(evaluate(sexed("A", markers, "uncle")))) == warns


def test_a_father_without_a_y_is_refused_until_confirmed_since_his_sample_may_be_the_mothers():
    assert codes(errors(sexed("A", {"AMEL": ["X"]}))) == ["sex-mismatch"]
    assert "sex-mismatch" in warnings(evaluate(sexed("A", {"AMEL": ["X"]}, confirmed=["sex"])))


def test_a_swapped_mother_and_child_are_named_as_such():
    case = case_of(TRUE_FAMILIES["trio"])
    inputs_of(case)["roles"] = {"alleged": "A", "child": "M", "mother": "C"}
    [error] = errors(case)
    assert '"M" and "C" were swapped' in error["message"]


@pytest.mark.parametrize("question", ["trio", "both grandparents"])
def test_a_locus_that_the_table_lacks_may_not_hide_an_exclusion(question):
    def case(paternal, **inputs):
        written = case_of(TRUE_FAMILIES[question], **inputs)
        for name, profile in inputs_of(written)["genotypes"].items():
            profile["SE33"] = {"M": ["20", "21"], "C": ["20", paternal]}.get(name, ["22", "23"])
        return written

    assert "telling-locus" not in warnings(evaluate(case("22")))
    [error] = errors(case("24"))
    assert (error["code"], "SE33" in error["message"]) == ("telling-locus", True)
    assert "SE33" in warnings(evaluate(case("24", exclude_loci=["SE33"])))["telling-locus"]


def test_a_left_out_locus_that_agrees_with_an_exclusion_does_not_refuse():
    case = case_of(TRUE_FAMILIES["duo, another man"])
    inputs_of(case)["genotypes"]["A"]["SE33"] = ["20", "21"]
    inputs_of(case)["genotypes"]["C"]["SE33"] = ["22", "23"]
    assert log10_lr(case) < -4


def test_roles_beside_written_pedigrees_are_named_as_unused():
    genotypes = {"A": {"L0": ["10", "11"]}, "C": {"L0": ["10", "12"]}}
    case = lab_case("kinship", pedigree("A C=A+"), pedigree("A C"), genotypes=genotypes, frequencies=EVEN, roles=DUO)
    assert list(warnings(evaluate(case))) == ["unused-setting"]


SNPS = {f"rs{at}": {"A": 0.5, "G": 0.5} for at in range(50)}


@pytest.mark.parametrize(("opposite", "is_refused"), [(3, False), (5, True)])
def test_silent_alleles_do_not_excuse_a_wrong_mother_on_snps(opposite, is_refused):
    """At 0.005 a locus, 3 or more of 50 have the chance 0.002, and 5 or more 0.000005."""
    profiles = {name: {locus: ["A", "G"] for locus in SNPS} for name in "AMC"}
    for at, locus in enumerate(SNPS):
        profiles["A"][locus] = ["A", "A"] if at % 2 else ["A", "G"]
        if at < opposite:
            profiles["C"][locus] = ["A", "A"]
            profiles["M"][locus] = ["G", "G"]
    mutation = {"model": "equal", "rate": 1e-6}
    case = TRUE_FAMILIES["trio"].case(profiles, SNPS, mutation=mutation, confirmed=["different_people"])
    if is_refused:
        assert "contradicted-relationship" in codes(errors(case))
    else:
        assert "contradicted-relationship" not in warnings(evaluate(case))


def test_a_larger_family_is_warned_of_a_pair_that_fits_another_relationship():
    children = "S=F+M T=F+M"
    as_father = pedigree("C M S=C+M T=C+M")
    third_child = Question(f"F M {children} C=F+M", "S T C", as_father, pedigree(f"F M {children} C"))
    result = evaluate(case_of(third_child, seed=2))
    assert result["questions"][0]["log10_lr"] > 6
    assert "better if they are full siblings" in warnings(result)["closer-fit"]
    assert "closer-fit" not in warnings(evaluate(case_of(third_child._replace(truth="C M S=C+M T=C+M"))))


@pytest.mark.parametrize(("other", "words"), [("M", "a man and a woman"), ("C", "one descends from another")])
def test_the_father_cannot_be_identical_to_the_mother_or_the_child(other, words):
    case = case_of(TRUE_FAMILIES["trio"], identical=[["A", other]])
    inputs_of(case)["genotypes"]["A"] = inputs_of(case)["genotypes"][other]
    [error] = errors(case)
    assert words in error["message"]


def test_a_role_may_be_typed_through_a_sample_of_another_name():
    case = case_of(TRUE_FAMILIES["trio"], identical=[["A", "biopsy"]])
    inputs_of(case)["genotypes"]["biopsy"] = inputs_of(case)["genotypes"].pop("A")
    assert log10_lr(case) == pytest.approx(log10_lr(case_of(TRUE_FAMILIES["trio"])))


def test_declaring_the_two_in_question_identical_is_said_to_leave_nothing_to_weigh():
    case = case_of(TRUE_FAMILIES["siblings"], identical=[["A", "C"]])
    inputs_of(case)["genotypes"]["A"] = inputs_of(case)["genotypes"]["C"]
    assert "dna_match" in warnings(evaluate(case))["same-profile"]


def test_every_sample_of_a_person_is_checked_for_sex():
    def case(name):
        written = case_of(TRUE_FAMILIES["trio"], identical=[[name, "tooth"]])
        genotypes = inputs_of(written)["genotypes"]
        genotypes["tooth"] = genotypes[name] | {"AMEL": ["X", "Y"]}
        genotypes[name]["AMEL"] = ["X", "X"]
        return written

    assert codes(errors(case("M"))) == ["sex-mismatch"]
    assert '"tooth"' in warnings(evaluate(case("C")))["sex-mismatch"]


def test_the_commands_case_says_whom_each_proposition_is_about():
    command = ["kinship", __file__, families.__file__, "--alleged", "A", "--child", "C", "--case"]
    [question] = json.loads(CliRunner().invoke(main, [*command, "--relationship", "maternal_aunt"]).stdout)["questions"]
    assert question["proposition_label"] == "A is C's maternal aunt"
    assert question["alternative_label"] == "A is unrelated to C"
