import math

import pytest

from tests.analyses import brute
from tests.analyses.brute import binary, case_of, real
from tests.support import codes, errors, evaluate


def weights(case, **options):
    result = evaluate(case | {"analyses": {"weights": options}})
    return result["questions"][0]["weights"], result["diagnostics"]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("few", [0, 30])
def test_weights_match_enumeration(seed, few, monkeypatch):
    monkeypatch.setattr("deciban.analyses.weights.FEW", few)
    case = brute.random_case(seed)
    findings = [finding for finding in case["findings"] if not finding["background"]]
    found, _ = weights(case)
    total = brute.answer(case)[0]
    assert [row["finding"] for row in found] == [finding["id"] for finding in findings]
    for at, row in enumerate(found):
        cumulative, posterior = brute.answer(case, findings[: at + 1])
        without = brute.answer(case, findings[:at] + findings[at + 1 :])[0]
        assert real(row["log10_lr_alone"]) == pytest.approx(brute.answer(case, [findings[at]])[0], abs=1e-9)
        assert real(row["log10_lr_cumulative"]) == pytest.approx(cumulative, abs=1e-9)
        assert real(row["log10_lr_without"]) == pytest.approx(without, abs=1e-9)
        assert real(row["log10_lr_given_rest"]) == (
            None if math.isinf(without) else pytest.approx(total - without, abs=1e-9)
        )
        assert row["posterior"] == pytest.approx(posterior)
    assert not found or real(found[-1]["log10_lr_cumulative"]) == pytest.approx(total, abs=1e-9)


def test_sally_clark_in_order():
    """The posteriors are those of Fenton (2014)."""
    nodes = [binary("a", [], 1 - 0.921659), binary("b", ["a"], 1 - 0.0001462, 1 - 0.9993604)]
    for child in "ab":
        nodes += [binary(f"bruised_{child}", [child], 0.05, 0.01), binary(f"ill_{child}", [child], 0.001, 0.05)]
    case = case_of([binary("guilty", ["a", "b"], 1, 1, 1, 0), *nodes], ["bruised_b", "bruised_a"])
    found, _ = weights(case, order=["bruised_a"])
    assert [row["posterior"] for row in found] == pytest.approx([0.2986944, 0.6804408], abs=1e-7)


def test_a_trait_that_implies_another_is_not_multiplied():
    nodes = [
        binary("h", [], 0.01),
        binary("beard", ["h"], 1, 0.1),
        binary("moustache", ["h", "beard"], 1, 1, 0.99, 0.17),
    ]
    _, diagnostics = weights(case_of(nodes, ["beard", "moustache"]))
    assert [(found["code"], found["findings"]) for found in diagnostics] == [
        ("dependent-findings", ["beard", "moustache"])
    ]


def test_idle_findings_are_named_but_not_those_that_matter_only_together():
    nodes = [binary("h", [], 0.3), binary("key", [], 0.5), binary("sum", ["h", "key"], 0.9, 0.1, 0.1, 0.9)]
    found, diagnostics = weights(case_of([*nodes, binary("rain", [], 0.2)], ["key", "sum", "rain"]))
    assert [(row["log10_lr_alone"], row["relevant"]) for row in found] == [(0, True), (0, True), (0, False)]
    assert diagnostics[-1]["code"] == "irrelevant-findings"
    assert diagnostics[-1]["findings"] == ["rain"]


def test_a_part_of_the_findings_may_need_a_prior_that_the_whole_does_not():
    root = {"id": "who", "states": ["suspect", "brother", "stranger"]}
    case = case_of([root, binary("x", ["who"], 0.9, 0.2, 0.4), binary("y", ["who"], 0.9, 0.4, 0.2)], ["x", "y"])
    case["questions"][0]["proposition"] = {"who": "suspect"}
    assert evaluate(case)["questions"][0]["lr"] == pytest.approx(0.81 / 0.08)
    assert codes(errors(case, analyses=["weights"])) == ["prior-needed"]


def test_an_unknown_finding_in_the_order():
    case = case_of([binary("h", [], 0.5), binary("e", ["h"], 0.9, 0.1)], ["e"], analyses={"weights": {"order": ["x"]}})
    assert [(found["code"], found["pointer"]) for found in errors(case)] == [
        ("unknown-finding", "/analyses/weights/order/0")
    ]


def test_thousands_of_independent_findings_are_not_refused():
    nodes = [binary("h", [], 0.5), *(binary(f"e{at}", ["h"], 0.9, 0.09) for at in range(6000))]
    found, _ = weights(case_of(nodes, [node["id"] for node in nodes[1:]]))
    assert [row["log10_lr_cumulative"] for row in found] == pytest.approx(range(1, 6001))
    assert [row["log10_lr_given_rest"] for row in found] == pytest.approx([1] * 6000)


@pytest.mark.parametrize(("odd_one", "is_refused"), [(0.01, False), (0.0101, True)])
def test_one_state_among_many_can_make_the_prior_matter(odd_one, is_refused):
    root = {"id": "who", "states": ["true", *map(str, range(500))]}
    case = case_of([root, binary("e", ["who"], 1, odd_one, *[0.01] * 499)], ["e"])
    if is_refused:
        assert codes(errors(case)) == ["prior-needed"]
    else:
        assert weights(case)[0][0]["log10_lr_alone"] == pytest.approx(2)


@pytest.mark.parametrize(("frequency", "is_warned"), [(0.55, False), (0.45, True)])
def test_dependence_is_named_when_the_product_is_more_than_twofold_out(frequency, is_warned):
    """The copy adds nothing, so the product of the two ratios is 1 / frequency times too large."""
    nodes = [binary("h", [], 0.5), binary("match", ["h"], 1, frequency), binary("copy", ["match"], 1, 0)]
    _, diagnostics = weights(case_of(nodes, ["match", "copy"]))
    assert ("dependent-findings" in codes(diagnostics)) is is_warned


@pytest.mark.parametrize("has_prior", [True, False])
def test_findings_along_a_chain_match_enumeration_when_weighed_in_passes(has_prior, monkeypatch):
    """One leaf has two findings, one has a zero, and the two sides leave a third state over."""
    monkeypatch.setattr("deciban.analyses.weights.FEW", 0)
    nodes = [{"id": "x0", "states": ["a", "b", "c"], "table": [[0.2, 0.3, 0.5]]}, binary("x1", ["x0"], 0.9, 0.2, 0.5)]
    nodes += [binary(f"x{link}", [f"x{link - 1}"], 0.8, 0.3) for link in (2, 3)]
    nodes += [binary("e1", ["x1"], 0.7, 0.4), binary("e2", ["x2"], 0.6, 0), binary("e3", ["x3"], 0.1, 0.5)]
    findings = [{"id": name, "node": name, "state": "true"} for name in ("e1", "e2")]
    findings += [{"id": f"by {lr}", "node": "e3", "likelihood": {"true": lr, "false": 1}} for lr in (3, 7)]
    case = case_of(nodes, findings)
    case["questions"] = [{"id": "q", "proposition": {"x0": "a"}, "alternative": {"x0": "b"}}]
    without_prior = case | {"nodes": [{"id": "x0", "states": ["a", "b", "c"]}, *nodes[1:]]}
    found, _ = weights(case if has_prior else without_prior)
    for at, row in enumerate(found):
        rest = findings[:at] + findings[at + 1 :]
        assert row["log10_lr_alone"] == pytest.approx(brute.answer(case, [findings[at]])[0], abs=1e-9)
        assert row["log10_lr_without"] == pytest.approx(brute.answer(case, rest)[0], abs=1e-9)
