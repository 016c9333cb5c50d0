"""Linked loci where a trace may be a relative's. The oracle is `kinship`, which follows each transmission."""

import math

import pytest

from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = {"16": 0.1, "17": 0.2, "18": 0.7}
FREQUENCIES = {"vWA": TABLE, "D12S391": TABLE, "TH01": TABLE}
PERSON = {"vWA": ["16", "17"], "D12S391": ["16", "16"], "TH01": ["17", "18"]}
OTHER = {"vWA": ["16", "17"], "D12S391": ["17", "18"], "TH01": ["17", "17"]}
CLOSE = [{"loci": ["vWA", "D12S391"], "recombination": 0.05}]
IN_KINSHIP = {"grandparent": "grandfather", "grandchild": "grandfather", "niece": "uncle"}


def lr(case):
    return evaluate(case)["questions"][0]["lr"]


def match(kind, trace, **inputs):
    return lab_case("dna_match", kind, "unrelated", trace=trace, person=PERSON, frequencies=FREQUENCIES, **inputs)


def mixture(method, kind, trace, **inputs):
    inputs = {"replicates": [trace], "references": {"S": PERSON}, "frequencies": FREQUENCIES, "drop_in": 0} | inputs
    return lab_case(method, {"n_unknown": 1, "relative": {"of": "S", "is": kind}}, {"n_unknown": 1}, **inputs)


@pytest.mark.parametrize("linkage", [{}, {"linkage": CLOSE}, {"linkage": "none"}])
@pytest.mark.parametrize("kind", ["sibling", "half_sibling", "uncle", "niece", "grandparent", "grandchild", "cousin"])
def test_every_method_agrees_with_kinship(kind, linkage):
    inputs = {"genotypes": {"A": PERSON, "C": OTHER}, "roles": {"alleged": "A", "child": "C"}} | linkage
    expected = lr(lab_case("kinship", IN_KINSHIP.get(kind, kind), "unrelated", frequencies=FREQUENCIES, **inputs))
    alleles = {locus: sorted(set(genotype)) for locus, genotype in OTHER.items()}
    assert lr(match(kind, OTHER, **linkage)) == pytest.approx(expected)
    assert lr(mixture("dna_mixture", kind, alleles, drop_out=0, **linkage)) == pytest.approx(expected)


def test_peaks_agree_with_a_match():
    """The peaks are far above the threshold, so the one contributor has just those alleles."""
    peaks = {"vWA": {"16": 1900, "17": 2200}, "D12S391": {"17": 2100, "18": 1800}, "TH01": {"17": 4100}}
    case = mixture("dna_peaks", "sibling", peaks, threshold=50, stutter="none", degradation=False)
    working = evaluate(case)["workings"]["lab"]
    assert working["lr"] == pytest.approx(lr(match("sibling", OTHER)), rel=1e-4)
    first, second = (fit["log10_likelihood"] for fit in working["fits"].values())
    assert first - second == pytest.approx(working["log10_lr"])


def test_loci_that_never_recombine_are_shared_together():
    """A sibling shares 0, 1 or 2 alleles at both, and then matches with the chances below."""
    at_both = [0.04 * 0.01, 0.15 * 0.1, 1]
    linkage = [{"loci": ["vWA", "D12S391"], "recombination": 0}]
    inputs = {"profile": PERSON, "frequencies": FREQUENCIES, "exclude_loci": ["TH01"], "linkage": linkage}
    expected = 1 / (at_both[0] / 4 + at_both[1] / 2 + at_both[2] / 4)
    assert lr(lab_case("dna_match", "same", "sibling", **inputs)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "said"), [("sibling", ["linked-loci"]), ([0.5, 0.5, 0], ["linkage-left-out"]), ("parent", [])]
)
def test_what_was_done_is_said(kind, said):
    diagnostics = evaluate(match(kind, PERSON | {"TH01": ["17", "17"]}))["diagnostics"]
    assert [code for code in codes(diagnostics) if code.startswith("link")] == said


@pytest.mark.parametrize(
    ("case", "person"),
    [
        (match("sibling", OTHER, theta=0.02), "person"),
        (mixture("dna_mixture", "sibling", OTHER | {"TH01": ["17"]}, drop_out=0.2, theta=0.02), "S"),
    ],
)
def test_a_search_weighs_everyone_as_they_would_be_alone(case, person):
    """With no top, nobody is evaluated again."""
    search = {"among": "people", "person": person, "top": 0}
    result = evaluate(case | {"data": {"people": {"profiles": {"P": PERSON}}}, "analyses": {"search": search}})
    assert result["search"]["log10_lr_mean"] == pytest.approx(math.log10(lr(case)))


@pytest.mark.parametrize("kind", ["sibling", [0.5, 0.5, 0]])
def test_a_dense_panel_is_not_taken_as_unlinked_by_default(kind):
    def case(other, loci, **inputs):
        profile = {f"rs{1000 + at}": ["A", "G"] for at in range(loci)}
        frequencies = {locus: {"A": 0.5, "G": 0.5} for locus in profile}
        return lab_case("dna_match", "same", other, profile=profile, frequencies=frequencies, **inputs)

    assert codes(evaluate(case(kind, 60))["diagnostics"]) == ["linkage-left-out"]
    assert codes(errors(case(kind, 250))) == ["linkage-left-out"]
    assert evaluate(case(kind, 250, linkage="none"))["diagnostics"] == []
    assert evaluate(case("parent", 250))["diagnostics"] == []
