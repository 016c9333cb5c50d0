"""The slips of someone who questions another's model are named, on page one or in the refusal."""

import json

import pytest

import deciban
from deciban.basics.diagnostics import CaseError
from deciban.case.options import comma_separated
from deciban.reports.sides import Side, chance_of
from tests.analyses.brute import binary, case_of, parameter
from tests.methods.reference import lab_case
from tests.reports.test_page_one import box

NODES = [binary("source", [], 0.001), binary("match", ["source"], 1, 1e-9), binary("reported", ["match"], 0.99, 0)]
NETWORK = {"schema_version": "1.1", "nodes": NODES}


def refusal(call, *arguments, **options):
    with pytest.raises(CaseError) as refused:
        call(*arguments, **options)
    [error] = [diagnostic for diagnostic in refused.value.diagnostics if diagnostic["severity"] == "error"]
    return error["message"]


def reading(value):
    """It is 100 or 60, give or take 5."""
    level = {"id": "level", "type": "number", "parents": ["h"], "expression": "normal(if(h, 100, 60), 5)"}
    return case_of([binary("h", [], 0.5), level], [{"node": "level", "value": value}])


def test_a_proposition_and_a_finding_that_changed_places():
    assert "have not been exchanged" in box(NETWORK, proposition=["reported=true"], findings=["source=true"])
    assert "exchanged" not in box(NETWORK, proposition=["source=true"], findings=["reported=true"])
    assert "exchanged" not in box(NETWORK, proposition=["match=true"], findings=["source=false", "reported=true"])


@pytest.mark.parametrize("proposition", [["source=true"], ["source=true", "match=true"]])
def test_a_finding_on_the_questions_own_node_is_not_blamed_on_a_zero(proposition):
    options = {"proposition": proposition, "findings": ["source=false", "reported=true"]}
    text = box(NETWORK, **options)
    assert "The question is settled by taking" in text
    assert "rests on a zero" not in text
    [warning] = [one for one in deciban.evaluate(NETWORK, **options)["diagnostics"] if one["code"] == "hard-zero"]
    assert warning["findings"] == ["source"]


def test_a_zero_is_not_named_if_a_side_would_stay_ruled_out():
    """With `alibi`, the proposition is impossible whatever the laboratory's error."""
    case = case_of([*NODES, binary("alibi", ["source"], 0, 0.5)], ["reported", "alibi"])
    # 0.0001 * 0.99 / (0.5 * 0.99e-9)
    assert "the ratio would be about 200,000." in box(case)
    assert "other zero" not in box(case)


def test_one_ratio_entered_twice_is_on_page_one():
    assert "the ratio counts it twice" in box(case_of(NODES, [{"node": "source", "lr": 1000}] * 2))


def test_a_ratio_that_rests_on_the_shares_of_a_side_says_so_on_page_one():
    who = {"id": "who", "states": ["suspect", "brother", "stranger"], "table": [[0.5, 0.1, 0.4]]}
    case = case_of([who, binary("e", ["who"], 1, 0.25, 0.01)], ["e"])
    case["questions"][0]["proposition"] = {"who": "suspect"}
    assert "depends on how the case shares out probability" in box(case)


@pytest.mark.parametrize("cell", ["P(match=false|reported=true)", "P(source=false|match=true)"])
def test_the_transposed_conditional_is_named(cell):
    assert "the wrong way round" in refusal(deciban.evaluate, case_of(NODES), parameters=[f"{cell}=0.1"])


def test_a_second_state_for_one_node_is_not_blamed_on_the_tables():
    message = refusal(deciban.evaluate, case_of(NODES, ["reported"]), findings=["reported=false"])
    assert 'different things of the one node "reported"' in message
    assert "different things" in refusal(deciban.evaluate, reading(90), findings=["level=91"])
    assert "zeros in the tables" in refusal(deciban.evaluate, case_of(NODES, ["reported"]), findings=["match=false"])


def test_a_prior_with_thousands_is_one_option():
    assert comma_separated("priors:priors=1 in 200,000,weights") == ["priors:priors=1 in 200,000", "weights"]


@pytest.mark.parametrize(
    "items", [["99", "100"], ["a", "100"], ["0.1", "100 to 1"], ["1,000 to 1", "1/2,000,000", "1:9,999", "0.5"]]
)
def test_a_comma_groups_thousands_only_in_odds(items):
    assert comma_separated(",".join(items)) == items


def test_a_case_a_result_and_a_report_are_told_apart():
    case = json.dumps(case_of(NODES, ["reported"])).encode()
    result = deciban.evaluate(case)
    assert "This is a result" in refusal(deciban.evaluate, result)
    assert "This is a case" in refusal(deciban.verify, result, case)
    assert "This is a report" in refusal(deciban.verify, case, deciban.report(case))


@pytest.mark.parametrize(("value", "is_outlying"), [(100, False), (129, False), (131, True), (1000, True), (0.1, True)])
def test_a_value_that_neither_side_expects(value, is_outlying):
    """A normal's tail is 1e-9 at 5.998 standard deviations, which is 129.99 here."""
    codes = [diagnostic["code"] for diagnostic in deciban.evaluate(reading(value))["diagnostics"]]
    assert ("outlying-value" in codes) == is_outlying
    assert ("Neither side expects" in box(reading(value))) == is_outlying


@pytest.mark.parametrize(
    ("rest", "pair"), [(0.0124, ("98.8%", "1.2%")), (0.075, ("92.5%", "7.5%")), (0.475, ("52%", "48%"))]
)
def test_two_chances_sum_to_a_hundred(rest, pair):
    chances = {Side.PROPOSITION: 1 - rest, Side.ALTERNATIVE: rest}
    assert tuple(chance_of(side, chances) for side in chances) == pair


def uncertain_prior(**fields):
    """The prior is stated as 0.01 and has a mean of 0.2. With a ratio of 90, the odds are 10 / 11 or 22.5."""
    nodes = [binary("h", [], "p"), binary("e", ["h"], 0.9, 0.01)]
    return case_of(nodes, ["e"], [parameter("p", 0.01, distribution="beta(1, 4)")], **fields)


def test_a_verdict_allows_for_an_uncertain_prior():
    case = uncertain_prior(analyses={"decision": {"costs": {"wrongly_for": 1, "wrongly_against": 1}}})
    [verdict] = deciban.evaluate(case)["decision"]["verdicts"]
    assert verdict["best"] == "for"
    assert verdict["expected_costs"]["for"] == pytest.approx(1 / 23.5)
    assert "the posterior is 96%. The decision follows that figure." in box(case, "court")


@pytest.mark.parametrize("has_question", [True, False])
def test_a_policy_allows_for_an_uncertain_prior_and_an_uncertain_utility(has_question):
    case = uncertain_prior(analyses={"decision": {}})
    case["parameters"].append(parameter("loss", 3, distribution="uniform(0, 20)"))
    case["nodes"] += [
        {"id": "act", "type": "decision", "states": ["convict", "acquit"]},
        {"id": "error", "type": "utility", "parents": ["act", "h"], "table": [[0], ["-loss"], [-1], [0]]},
    ]
    if not has_question:
        del case["questions"]
    [situation] = deciban.evaluate(case)["decision"]["decisions"][0]["policy"]
    assert situation["expected_utilities"] == pytest.approx({"convict": -10 / 23.5, "acquit": -22.5 / 23.5}, rel=0.01)


def test_page_one_names_the_very_cell_that_was_changed():
    options = {"proposition": ["source=true"], "findings": ["match=true"]}
    text = box(NETWORK, parameters=["P(match=false|source=false)=0.25"], **options)
    assert "the chance that “match” is false if “source” is false, from 0.999999999 to 0.25." in text


def test_an_option_may_leave_out_a_finding_that_a_scenario_leaves_out_too():
    nodes = [binary("h", [], 0.5), binary("a", ["h"], 0.9, 0.1), binary("b", ["h"], 0.8, 0.2)]
    case = case_of(nodes, ["a", "b"], scenarios=[{"id": "defence", "without": ["b"]}], analyses={"scenarios": {}})
    for findings, lr in (([], 9), (["b=false"], 9 * 0.2 / 0.8)):
        [answer] = deciban.evaluate(case, without=["b"], findings=findings)["questions"]
        assert answer["lr"] == pytest.approx(lr)
        assert answer["scenarios"]["answers"][0]["lr"] == pytest.approx(9)


@pytest.mark.parametrize(
    ("chance", "is_named"),
    [
        ("x / 100", True),
        ("if(x < 10, 0.5, x / 100)", True),
        ("if(x < uniform(0, 100), 0.9, 0.1)", True),
        ("if(x < 10, 0.9, 0.1)", False),
        ("if(2 * 5 <= x, 0.9, 0.1)", False),
    ],
)
def test_page_one_says_where_an_interval_stands_for_its_middle(chance, is_named):
    cut = {"id": "x", "parents": ["h"], "intervals": [0, 10, 100], "table": [[0.5, 0.5], [0.1, 0.9]]}
    seen = {"id": "seen", "parents": ["x"], "expression": f"bernoulli({chance})"}
    case = case_of([binary("h", [], 0.5), cut, seen], ["seen"])
    assert ("cuts “x” into intervals" in box(case)) is is_named
    warnings = [(each["code"], each["pointer"], each["nodes"]) for each in deciban.evaluate(case)["diagnostics"]]
    assert warnings == ([("interval-midpoints", "/nodes/1/intervals", ["x"])] if is_named else [])


def test_routine_warnings_cannot_push_a_grave_one_off_page_one():
    """The man is untyped at one locus, another has no table, a table does not sum to 1, and one locus excludes him."""
    table = {"6": 0.2, "7": 0.3, "8": 0.1, "9": 0.4}
    frequencies = {"TH01": table, "TPOX": table, "FGA": table | {"9": 0.38}, "CSF1PO": table}
    child = {locus: ["6", "7"] for locus in [*frequencies, "D5S818"]} | {"FGA": ["6", "10"]}
    man = child | {"TH01": ["8", "9"]}
    del man["TPOX"]
    people = {"genotypes": {"A": man, "C": child}, "roles": {"alleged": "A", "child": "C"}}
    case = lab_case("kinship", "father", "unrelated", frequencies=frequencies, minimum_frequency=0.01, **people)
    case["findings"][0]["inputs"]["mutation"] = {"model": "equal", "rate": 0.002}
    warnings = [each for each in deciban.evaluate(case)["diagnostics"] if each["severity"] == "warning"]
    [grave] = [each for each in warnings if each["code"] == "inconsistent-loci"]
    assert warnings.index(grave) >= 3
    assert grave["message"] in box(case)


def test_a_range_that_nothing_uses_is_not_taken_for_a_test_that_was_passed():
    nodes = [binary("h", [], 0.5), binary("e", ["h"], 0.9, 0.001)]
    line = 'Nothing in the model uses "error"'
    assert line in box(case_of(nodes, ["e"], [parameter("error", 0.001, 0.0001, 0.01)]))
    nodes[1] = binary("e", ["h"], 0.9, "error")
    assert line not in box(case_of(nodes, ["e"], [parameter("error", 0.001, 0.0001, 0.01)]))


@pytest.mark.parametrize("has_prior", [True, False])
def test_page_one_names_evidence_that_was_made_background(has_prior):
    """The match is worth 900, the alibi 1 / 9,000, and the weather nothing."""
    suspect = binary("h", ["motive"], 0.5, 0.001) if has_prior else {"id": "h"}
    nodes = [suspect, binary("motive", [], 0.1), binary("match", ["h"], 0.9, 0.001)]
    nodes += [binary("alibi", ["h"], 0.0001, 0.9), binary("weather", ["h"], 0.5, 0.5)]

    def with_background(*names):
        return case_of(nodes, ["match", *({"node": name, "state": "true", "background": True} for name in names)])

    assert "does not weigh “alibi: true”, which" in box(with_background("alibi", "motive"))
    assert ("already allows for it" in box(with_background("alibi"), "court")) is has_prior
    assert "does not weigh" not in box(with_background("weather", "motive"))
    [warning] = deciban.evaluate(with_background("alibi", "motive"))["diagnostics"]
    assert (warning["code"], warning["findings"]) == ("unweighed-evidence", ["alibi"])


def test_each_row_of_a_batch_is_warned_of_its_own_background():
    """A sighting is worth 0.6 / 0.4, which is less than twofold, and two of them 2.25."""
    nodes = [binary("h", [], 0.5), binary("one", ["h"], 0.6, 0.4), binary("two", ["h"], 0.6, 0.4)]
    one, two = ({"node": name, "state": "true", "background": True} for name in ("one", "two"))
    rows = [{"id": at, "findings": findings} for at, findings in enumerate([[one], [one, two], [], [two], [one, two]])]
    lines = deciban.evaluate_batch(case_of(nodes, []), rows)
    assert ["unweighed-evidence" in json.dumps(line) for line in lines] == [False, True, False, False, True]


def test_two_sides_that_are_both_given_as_the_proposition_are_named():
    message = refusal(deciban.evaluate, NETWORK, proposition=["source=true", "source=false"])
    assert "lists every state" in message
    assert "give the second as the alternative" in message
