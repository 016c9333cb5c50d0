import io
import json
import math

import pytest
from click.testing import CliRunner

import deciban
from deciban.case import shape
from deciban.cli import main
from tests.analyses.brute import binary, case_of, parameter
from tests.support import codes

CASE = case_of(
    [binary("h", [], 1e-12), binary("e", ["h"], 1, "p * s * s"), binary("twin", ["e"], 1, 0)],
    ["e", "twin"],
    [parameter("p", 0.01), parameter("s", 1, distribution="uniform(0.5, 1.5)")],
)
DATA = json.dumps(CASE, indent=2).encode()


def filed(version=None):
    result = deciban.evaluate(DATA, analyses=["weights", "uncertainty"], parameters=["p=0.02"])
    result["software"]["version"] = version or deciban.__version__
    return result


def verify(case, result):
    verdict = deciban.verify(case, result)
    assert list(shape.faults(verdict, "verification.schema.json#/$defs/verdict")) == []
    return verdict


def test_a_result_follows_with_its_options_replayed():
    verdict = verify(DATA, json.dumps(filed()).encode("utf-16"))
    assert (verdict["follows"], verdict["hash_matches"], verdict["differences"]) == (True, True, [])
    assert verdict["additions"]["parameters"] == ["p=0.02"]


def test_the_hash_and_the_numbers_are_judged_apart():
    assert [verify(json.dumps(CASE), filed())[key] for key in ("follows", "hash_matches")] == [True, False]
    assert [verify(CASE, filed())[key] for key in ("follows", "hash_matches")] == [True, None]
    assert not verify(DATA.replace(b"1e-12", b"1e-11"), filed())["follows"]


@pytest.mark.parametrize("version", [None, "0.9"])
@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["log10_lr"], 1.699),
        (["log10_lr"], "Infinity"),
        (["prior"], 2e-12),
        (["posterior"], None),
        (["weights", 1, "relevant"], 1),
        (["uncertainty", "log10_lr_integrated"], 3),
        (["invented"], 1),
    ],
)
def test_a_changed_figure_is_found_in_any_version(path, value, version):
    result = filed(version)
    place = result["questions"][0]
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    verdict = verify(DATA, result)
    assert not verdict["follows"]
    assert [(d["pointer"], d["filed"]) for d in verdict["differences"]] == [
        ("/questions/0/" + "/".join(map(str, path)), value)
    ]


@pytest.mark.parametrize(("version", "follows"), [(None, False), ("0.9", True)])
@pytest.mark.parametrize(
    "edit",
    [
        lambda result: result["diagnostics"].clear(),
        lambda result: result["diagnostics"][0].update(message="Other words."),
        lambda result: result["diagnostics"][0].update(pointer="/nodes/0"),
        lambda result: result["questions"][0]["uncertainty"]["log10_lr_quantiles"].update({"0.5": 1.699}),
    ],
)
def test_what_only_another_version_may_do(edit, version, follows):
    result = filed(version)
    edit(result)
    verdict = verify(DATA, result)
    assert (verdict["follows"], verdict["software"]["same"], verdict["difference_count"]) == (follows, not follows, 1)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("version", [None, "0.9"])
def test_no_field_can_be_changed_added_or_taken_out(version):
    case = CASE | {"parameters": [parameter("p", 0.01, 0.001, 0.1, distribution="beta(2, 198)"), parameter("s", 1)]}
    data = json.dumps(case | {"analyses": {"bounds": {}, "uncertainty": {"draws": 400}}}).encode()
    result = deciban.evaluate(data)
    result["software"]["version"] = version or deciban.__version__

    def is_accepted():
        try:
            verdict = deciban.verify(data, result)
        except deciban.CaseError:
            return False
        return verdict["follows"] and verdict["hash_matches"]

    assert is_accepted()
    for holder, key in places(result):
        was = holder[key]
        holder[key] = was * 30 + 1 if isinstance(was, float) else "other"
        assert key == "version" or not is_accepted(), key
        if isinstance(holder, dict):
            del holder[key]
            assert not is_accepted(), key
            holder |= {key: was, "invented": 1}
            assert not is_accepted(), key
            del holder["invented"]
        holder[key] = was


def test_a_numerical_error_excuses_no_large_change_in_a_small_probability():
    spread = {"id": "x", "type": "number", "parents": ["h"], "expression": "normal(if(h, 1, 0), 1)"}
    case = case_of([binary("h", [], 1e-12), spread], [{"node": "x", "value": 0.7}])
    result = deciban.evaluate(case) | {"software": {"name": "deciban", "version": "0.9"}}
    assert verify(case, result)["follows"]
    result["questions"][0]["posterior"] *= 2
    assert not verify(case, result)["follows"]


def is_excused(case, result, holder, key, value):
    """Whether another version's result follows with this value in one place."""
    was = holder[key]
    holder[key] = value
    verdict = verify(case, result | {"software": {"name": "deciban", "version": "0.9"}})
    holder[key] = was
    return verdict["follows"]


@pytest.mark.parametrize(("errors", "follows"), [(4.5, True), (5.5, False)])
def test_another_version_may_be_five_stated_errors_away(errors, follows):
    level = {"id": "level", "type": "number", "parents": ["h"], "expression": "normal(if(h, 0.1, 0), 0.2)"}
    reading = {"id": "x", "type": "number", "parents": ["level"], "expression": "normal(level, 1)"}
    case = case_of([binary("h", [], 0.3), level, reading], [{"node": "x", "value": 0.7}], analyses={"marginals": {}})
    result = deciban.evaluate(case)
    (answer,) = result["questions"]
    marginal = result["marginals"]["level"]
    shift = errors * answer["numerical_error"]
    assert is_excused(case, result, answer, "log10_lr", answer["log10_lr"] + shift) == follows
    assert is_excused(case, result, answer, "lr", answer["lr"] * (1 + shift * math.log(10))) == follows
    assert is_excused(case, result, marginal, "sd", marginal["sd"] + errors * marginal["numerical_error"]) == follows

    result = filed()
    sampled = result["questions"][0]["uncertainty"]
    moved = sampled["log10_lr_quantiles"]["0.5"] + errors * sampled["sampling_error"]["log10_lr_quantiles"]["0.5"]
    assert is_excused(DATA, result, sampled["log10_lr_quantiles"], "0.5", moved) == follows


@pytest.mark.parametrize(("factor", "follows"), [(0.09, False), (0.11, True), (9, True), (11, False)])
def test_another_version_may_state_an_error_within_a_factor_of_ten(factor, follows):
    result = filed()
    stated = result["questions"][0]["uncertainty"]["sampling_error"]
    assert is_excused(DATA, result, stated, "log10_lr_integrated", stated["log10_lr_integrated"] * factor) == follows


@pytest.mark.parametrize(("cell", "is_searched"), [("p", False), ("p * (1 - p) + sqrt(p) / 9", True)])
def test_only_a_bound_that_was_searched_for_may_end_elsewhere(cell, is_searched):
    case = case_of([binary("h", [], 0.5), binary("e", ["h"], 1, cell)], ["e"], [parameter("p", 0.3, 0.1, 0.9)])
    case["analyses"] = {"bounds": {}}
    result = deciban.evaluate(case)
    bounds = result["questions"][0]["bounds"]
    assert bounds["exact"] != is_searched
    assert is_excused(case, result, bounds["log10_lr"], 0, bounds["log10_lr"][0] + 1e-7) == is_searched
    assert not is_excused(case, result, bounds["log10_lr"], 0, bounds["log10_lr"][0] + 1e-5)


def test_a_name_that_the_case_chose_does_not_loosen_the_comparison():
    case = case_of([binary("h", [], 0.5), binary("e", ["h"], 1, "effect")], ["e"], [parameter("effect", 1e-12)])
    case["analyses"] = {"sensitivity": {}}
    result = deciban.evaluate(case)
    assert not is_excused(case, result, result["questions"][0]["sensitivity"]["parameters"]["effect"], "value", 1e-10)


def test_rounding_is_allowed_and_a_dropped_answer_is_not():
    result = filed("0.9")
    result["questions"][0]["log10_lr"] += 1e-11
    assert verify(DATA, result)["differences"] == []
    assert not verify(DATA, result | {"questions": []})["follows"]


def test_a_refused_case_does_not_follow_and_unreadable_input_is_refused():
    verdict = verify(DATA.replace(b"1e-12", b"0.5"), filed())
    assert (verdict["follows"], codes(verdict["diagnostics"])) == (False, ["row-sum"])
    for case, result in [(b"{", filed()), (DATA, DATA), (DATA, filed() | {"case": {"additions": {"analyses": "x"}}})]:
        with pytest.raises(deciban.CaseError):
            deciban.verify(case, result)


def test_over_http(client):
    parts = {"case": (io.BytesIO(DATA), "case.json"), "result": (io.BytesIO(json.dumps(filed()).encode()), "r.json")}
    replies = [
        client.post("/v1/verify", data=parts),
        client.post("/v1/verify", json={"case": DATA.decode(), "result": filed()}),
        client.post("/v1/verify", json={"case": CASE, "result": filed()}),
    ]
    assert [(r.json["follows"], r.json["hash_matches"]) for r in replies] == [(True, True), (True, True), (True, None)]
    assert client.post("/v1/verify", json={"case": CASE}).status_code == 422


def test_on_the_command_line(tmp_path):
    def run(data, result, *options):
        (tmp_path / "case.json").write_bytes(data)
        (tmp_path / "result.json").write_text(json.dumps(result))
        return CliRunner().invoke(
            main, ["verify", str(tmp_path / "case.json"), str(tmp_path / "result.json"), *options]
        )

    assert [run(DATA, filed()).exit_code, run(DATA + b"\n", filed()).exit_code] == [0, 1]
    first, _, change = run(DATA, filed()).output.splitlines()[:3]
    assert "only AS CHANGED" in first
    assert '"p=0.02"' in change
    assert run(DATA + b"\n", filed(), "--ignore-hash").exit_code == 0
    changed = run(DATA.replace(b"1e-12", b"1e-11"), filed(), "--ignore-hash")
    assert changed.exit_code == 1
    assert "/questions/0/prior: filed 1e-12, computed 9.99" in changed.output
    assert "result.json" in run(DATA, {}).output
