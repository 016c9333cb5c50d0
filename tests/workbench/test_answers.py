"""What the workbench shows is the answer to the case that it shows."""

import pytest

from tests.support import serving

pytestmark = pytest.mark.system


def test_clicking_states_enters_and_withdraws_findings(bench, case):
    bench.open(case)
    bench.shows(bench.lr, "500")
    bench.shows(bench.posterior, "33%")  # 500 / 1499
    bench.shows(bench.page.locator("#findings .weight"), ["1,000", "1 / 2"])
    bench.shows(bench.state("source", "true").locator(".figure"), "33.4%")

    bench.state("alibi", "false").click()
    bench.shows(bench.lr, "1,500")
    bench.state("match", "true").click()
    bench.shows(bench.lr, "1.5")
    bench.state("match", "false").click()
    bench.shows(bench.lr, "0")
    bench.state("match", "true").click()
    bench.state("alibi", "true").click()
    bench.shows(bench.lr, "500")
    assert bench.case() == case  # the finding's label and source came back with it


def test_the_manuals_first_look(bench, example):
    """The witnesses and the alibi give 31.37, and the match 1 / (r + f (1 - r)), with r = 1e-9."""
    bench.open(example("robbery"))
    bench.shows(bench.lr, "310,000")
    match = bench.page.get_by_role("checkbox", name="The laboratory reported a match with the mask")
    match.uncheck()
    bench.shows(bench.lr, "31")
    match.check()
    bench.type("The chance that a match is reported where there is none (the mask), as a number", "1 in 100")
    bench.shows(bench.lr, "3,100")


def test_a_finding_that_a_scenario_names_can_be_withdrawn(bench, case):
    case |= {"scenarios": [{"id": "defence", "without": ["dna"]}], "analyses": {"scenarios": {}}}
    bench.open(case)
    bench.expect(bench.page.locator("#analyses")).to_contain_text("defenceLR 1 / 2")
    bench.page.get_by_role("checkbox", name="The profiles match").click()
    bench.shows(bench.lr, "1 / 2")
    bench.page.get_by_role("checkbox", name="The profiles match").click()
    assert bench.case() == case


def test_a_drag_is_one_step_to_undo_and_marks_the_source(bench, case):
    bench.open(case)
    box = bench.page.get_by_role("slider", name="The chance of a match").bounding_box()
    middle = box["y"] + box["height"] / 2
    bench.page.mouse.move(box["x"] + box["width"] / 2, middle)
    bench.page.mouse.down()
    bench.page.mouse.move(box["x"] + box["width"] + 5, middle, steps=12)
    bench.page.mouse.up()
    bench.shows(bench.lr, "5")
    assert bench.case()["parameters"][0]["source"] == "Adjusted in the workbench from 0.001, whose source was: A survey"
    bench.press("Undo")
    bench.shows(bench.lr, "500")
    bench.press("Redo")
    bench.shows(bench.lr, "5")


def test_the_prior_moves_the_posterior_and_not_the_ratio(bench, case):
    bench.open(case)
    bench.type("Prior probability, as a number", "1 in 501")
    bench.shows(bench.posterior, "50%")
    bench.shows(bench.state("source", "true").locator(".figure"), "50%")
    bench.shows(bench.lr, "500")
    bench.type("Prior probability, as a number", "1")
    bench.expect(bench.page.get_by_role("alert")).to_contain_text("A prior lies above 0 and below 1")


def test_a_case_with_no_prior_has_its_ratio_and_gains_no_prior(bench, case):
    del case["nodes"][0]["table"]
    bench.open(case)
    bench.shows(bench.lr, "500")
    bench.shows(bench.posterior, "–")  # noqa: RUF001
    bench.expect(bench.page.locator("#hint")).to_contain_text("depends on the prior")
    bench.type("Prior probability, as a number", "1 in 501")
    bench.shows(bench.posterior, "50%")
    bench.shows(bench.state("source", "true").locator(".figure"), "50%")
    assert bench.case() == case


def test_what_only_validation_finds_is_shown_too(bench, case):
    case["parameters"].append({"id": "spare", "value": 1})
    bench.open(case)
    bench.expect(bench.page.locator("#diagnostics")).to_contain_text("unused-parameter")


def test_an_open_decision_leaves_the_other_bars(bench, case):
    case["nodes"] += [
        {"id": "verdict", "type": "decision", "states": ["convict", "acquit"]},
        {"id": "cost", "type": "utility", "parents": ["verdict", "source"], "table": [[0], [-10], [-1], [0]]},
    ]
    bench.open(case | {"analyses": {"decision": {}}})
    bench.shows(bench.state("source", "true").locator(".figure"), "33.4%")
    bench.expect(bench.page.locator("#analyses")).to_contain_text("acquit")


def test_numeric_nodes_take_values(bench, case):
    length = {"id": "length", "type": "number", "parents": ["source"], "expression": "normal(if(source, 2, 0), 1)"}
    dose = {"id": "dose", "values": [1e-7, 2.5], "parents": ["source"], "table": [[0.8, 0.2], [0.4, 0.6]]}
    bench.open(case | {"nodes": [*case["nodes"], length, dose], "findings": []})
    bench.expect(bench.card("length").locator("svg path")).to_be_visible()
    bench.card("length").locator(".number").click()
    bench.fill_in("Save", {"Value": "3"})
    bench.shows(bench.lr, "55")  # exp((9 - 1) / 2)
    bench.card("dose").locator(".state").first.click()
    bench.shows(bench.lr, "110")


def test_the_questionnaire_gives_the_readers_own_result(bench, case):
    bench.open(case)
    bench.press("Questionnaire")
    bench.expect(bench.page.get_by_role("heading", name="What is the chance of a match?")).to_be_visible()
    bench.type("The chance of a match, as a number", "25%")  # beyond the case's range
    bench.type("Prior probability, as a number", "1 in 3")
    bench.shows(bench.page.locator(".comparison td"), ["", "2", "500", "33%", "0.1%", "50%", "33%"])
    assert bench.case() == case
    bench.press("Put my parameters in the case")
    bench.press("Network")
    bench.shows(bench.lr, "2")


def test_a_late_reply_is_never_shown_beside_a_changed_case(bench, case):
    bench.open(case)
    held = []
    bench.page.route("**/v1/evaluate*", lambda route: held.append(route))
    for node, state in (("alibi", "false"), ("match", "true")):
        with bench.page.expect_request("**/v1/evaluate*"):
            bench.state(node, state).click()
        assert bench.lr.text_content() == bench.posterior.text_content() == "…"
        assert not any(bench.page.locator(".state .figure, #findings .weight").all_text_contents())
    while len(held) < 2:  # a request is announced just before it is routed
        bench.page.wait_for_timeout(10)
    held[1].continue_()
    bench.shows(bench.lr, "1.5")
    with bench.page.expect_request_finished():
        held[0].continue_()
    bench.press("Undo")
    bench.shows(bench.lr, "1,500")  # the late reply, with its own case
    bench.press("Redo")
    assert bench.lr.text_content() == "1.5"


def test_a_lost_connection_leaves_no_answer_and_keeps_the_case(bench, case):
    bench.open(case)
    bench.page.route("**/v1/evaluate*", lambda route: route.abort(), times=1)
    bench.state("alibi", "true").click()
    bench.expect(bench.page.locator("#diagnostics")).to_contain_text("cannot be reached")
    assert bench.lr.count() == 0
    bench.press("Try again")
    bench.shows(bench.lr, "1,000")


def test_an_api_key_is_asked_for_and_not_stored(bench, case):
    key = "k" * 40
    with serving("--workers", "1", DECIBAN_API_KEYS=key) as (address, _):
        bench.page.goto(address)
        bench.drop(case_json=case)
        bench.dialog.get_by_label("Key").fill("wrong")
        bench.press("Use key")
        bench.expect(bench.dialog).to_contain_text("not accepted")
        bench.fill_in("Use key", {"Key": key})
        bench.shows(bench.lr, "500")
        assert bench.page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]
        bench.expect(bench.page.locator("#diagnostics")).not_to_contain_text("Checking")


def test_the_integrated_ratio_leads_while_the_number_is_the_authors(bench, case):
    """The mean of beta(1, 99) is ten times the stated value."""
    case["parameters"][0]["distribution"] = "beta(1, 99)"
    bench.open(case)
    bench.shows(bench.lr, "50")
    bench.shows(bench.posterior, "4.8%")  # 50 / 1049
    bench.expect(bench.page.locator("#stated-lr")).to_contain_text("At their stated values the ratio is 500.")
    bench.type("The chance of a match, as a number", "0.002")
    bench.shows(bench.lr, "250")
    [parameter] = bench.case()["parameters"]
    assert "distribution" not in parameter
    assert "from 0.001 (which dropped its distribution)" in parameter["source"]
    bench.type("The chance of a match, as a number", "0.1%")
    bench.shows(bench.lr, "50")
    assert bench.case() == case
