"""Every option and every field of a case is used, named or refused."""

import copy
import io
import json
import random

import pytest
from click.testing import CliRunner
from scipy import stats

import deciban
from deciban.case import standard
from deciban.cli import main
from tests.support import codes, errors, evaluate

CASE = {
    "schema_version": "1.1",
    "nodes": [{"id": "h", "table": [[0.5, 0.5]]}],
    "questions": [{"id": "q", "proposition": {"h": "true"}}],
}
UNNAMED = CASE | {"findings": [{"node": "h", "lr": 10}, {"node": "h", "lr": 100}, {"node": "h", "lr": 3}]}


def with_rate(**parameter):
    test = {"id": "e", "parents": ["h"], "table": [[0.5, 0.5], [0.1, 0.9]]}
    return CASE | {"nodes": [*CASE["nodes"], test], "parameters": [{"id": "rate", **parameter}]}


def remarks(case, **options):
    return codes(evaluate(case, **options)["diagnostics"])


@pytest.mark.parametrize(
    ("second", "is_warned_of"),
    [
        ({"lr": 1000}, True),
        ({"log10_lr": 3}, True),
        ({"likelihood": {"true": 0.5, "false": 0.0005}}, True),
        ({"lr": 1000, "background": True}, True),
        ({"lr": 1001}, False),
        ({"lr": 1000, "id": "second stain"}, False),
        ({"lr": 1000, "label": "The second stain"}, False),
    ],
)
def test_a_likelihood_given_twice_is_warned_of_until_the_two_are_told_apart(second, is_warned_of):
    case = CASE | {"findings": [{"node": "h", "lr": 1000}, {"node": "h", **second}]}
    assert ("repeated-finding" in remarks(case)) == is_warned_of


@pytest.mark.parametrize(("name", "ratio"), [("h", 300), ("h (2)", 30), ("h (3)", 1000)])
def test_without_leaves_out_the_same_one_finding_in_an_option_and_in_a_scenario(name, ratio):
    [answer] = evaluate(UNNAMED, without=[name], analyses=["weights"])["questions"]
    assert answer["lr"] == pytest.approx(ratio)
    assert json.dumps(name) not in json.dumps(answer["weights"])
    [answer] = evaluate(UNNAMED | {"scenarios": [{"id": "s", "without": [name]}]}, analyses=["scenarios"])["questions"]
    assert answer["scenarios"]["answers"][0]["lr"] == pytest.approx(ratio)


def test_a_scenarios_unnamed_findings_replace_the_cases_one_for_one():
    case = UNNAMED | {"scenarios": [{"id": "s", "findings": [{"node": "h", "lr": 2}, {"node": "h", "lr": 7}]}]}
    [answer] = evaluate(case, analyses=["scenarios"])["questions"]
    assert answer["scenarios"]["answers"][0]["lr"] == pytest.approx(2 * 7 * 3)
    assert "A likelihood ratio of 7 for" in deciban.report(case, audience="court").decode()


@pytest.mark.parametrize(
    ("parameter", "fits"),
    [
        ({"value": 0.2, "counts": {"successes": 15, "trials": 20}}, False),
        ({"value": 75, "counts": {"successes": 15, "trials": 20}}, False),
        ({"value": 0, "counts": {"successes": 1, "trials": 1000}}, False),
        ({"value": 0.01, "counts": {"successes": 0, "trials": 100}}, True),
        ({"value": 0.33, "counts": {"successes": 333_333, "trials": 1_000_000}}, True),
        ({"value": 0.5, "counts": {"successes": 0, "trials": 0}}, True),
        ({"value": 0.9, "distribution": "beta(2, 18)"}, False),
        ({"value": 0.05, "distribution": "uniform(0, 0.03)"}, False),
        ({"value": 30, "distribution": "poisson(3)"}, False),
        ({"value": 0.1, "distribution": "beta(2, 18)"}, True),
        ({"value": 0, "distribution": "uniform(0, 0.03)"}, True),
        ({"value": 0, "distribution": "poisson(3)"}, True),
    ],
)
def test_a_value_must_fit_its_own_counts_or_distribution(parameter, fits):
    case = with_rate(**parameter)
    [line] = deciban.evaluate_batch(case, [{"id": 1, "findings": []}])
    for told in (evaluate(case), deciban.validate(case), line):
        assert ("unfit-value" not in codes(told.get("diagnostics", []))) == fits


def test_no_value_that_the_exact_binomial_test_allows_is_warned_of():
    generator = random.Random(1)
    warned = 0
    for _ in range(200):
        trials = generator.randint(1, 60)
        successes = generator.randint(0, trials)
        value = generator.random()
        tail = min(stats.binom.cdf(successes, trials, value), stats.binom.sf(successes - 1, trials, value))
        is_warned_of = remarks(with_rate(value=value, counts={"successes": successes, "trials": trials})) != []
        assert tail < 1e-3 if is_warned_of else tail > 1e-5
        warned += is_warned_of
    assert 20 < warned < 180


@pytest.mark.parametrize(
    ("counts", "pointers"),
    [
        ([[11, 9], [2, 18]], []),
        ([[2, 18], [11, 9]], ["/nodes/1/table/0", "/nodes/1/table/1"]),
        ([None, {"true": None, "false": 20}], ["/nodes/1/table/1"]),
    ],
)
def test_a_row_must_fit_its_counts(counts, pointers):
    case = with_rate(value=1)
    case["nodes"][1]["counts"] = counts
    assert [warning["pointer"] for warning in evaluate(case)["diagnostics"]] == pointers


def test_a_parameter_is_given_one_value_and_one_that_changes_nothing_is_named():
    case = with_rate(value=0.5)
    assert codes(errors(case, parameters=["rate=0.1", "rate=0.2"])) == ["bad-option"]
    assert remarks(case, parameters=["rate=0.1"]) == ["unused-parameter"]
    assert remarks(case | {"findings": [{"node": "h", "lr": "rate"}]}, parameters=["rate=0.1"]) == []


def test_a_data_set_that_nothing_names_is_named():
    assert remarks(CASE | {"data": {"local": {"frequencies": {"TH01": {"6": 1}}}}}) == ["unused-data"]


def test_fields_that_nothing_reads_are_named():
    utility = {"id": "u", "type": "utility", "parents": ["h"], "table": [[1], [0]], "counts": [[1], [2]]}
    assert remarks(CASE | {"nodes": [*CASE["nodes"], utility]}) == ["unused-field"]
    witness = {"id": "witness", "inputs": [{"id": "event"}], "nodes": [{"id": "says", "table": [[0.9, 0.1]]}]}
    instance = {"id": "w", "fragment": "witness", "inputs": {"event": "h"}}
    [note] = evaluate(CASE | {"fragments": [witness], "instances": [instance]})["diagnostics"]
    assert (note["code"], note["pointer"]) == ("unused-field", "/fragments/0/inputs/0")


def test_python_options_are_lists_of_text_and_are_recorded():
    result = evaluate(UNNAMED, without=(name for name in ["h"]))
    assert result["case"]["additions"] == {"without": ["h"]}
    for options in ({"withot": []}, {"without": "h"}, {"findings": {"h=true": False}}, {"without": [1]}):
        with pytest.raises(TypeError):
            deciban.evaluate(UNNAMED, **options)


def parts(*named):
    data = {}
    for field, name, text in named:
        data.setdefault(field, []).append((io.BytesIO(text.encode()), name))
    return data


def test_no_part_or_option_of_a_request_is_passed_over(client):
    def refusal(target, data):
        return codes(client.post(target, data=data).json["diagnostics"])

    batch = json.dumps({"case": CASE, "rows": [{"id": 1, "findings": []}]})
    sheets = [("rows", name, "id,h\nS1,true") for name in ("a.csv", "b.csv")]
    assert refusal("/v1/batch", parts(("case", "case.json", json.dumps(CASE)), *sheets)) == ["bad-multipart"]
    assert refusal("/v1/batch?decimal=comma", batch) == ["bad-option"]
    ratios = [("file", name, "log10_lr,label\n1,1\n-1,0") for name in ("a.csv", "b.csv")]
    assert refusal("/v1/performance", parts(*ratios)) == ["bad-multipart"]
    line = client.post("/v1/batch", data=parts(("case", "batch.json", batch), ("file", "stray.csv", "x"))).data
    assert codes(json.loads(line)["diagnostics"]) == ["unused-file"]


@pytest.mark.parametrize(
    "line",
    [
        "batch case.json rows.csv --json",
        "batch case.json rows.jsonl --decimal comma",
        "evaluate case.json --attach rows.csv --attach other/rows.csv",
    ],
)
def test_no_option_of_a_command_is_passed_over(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/rows.csv").write_text("id,h\nS2,false")
    (tmp_path / "case.json").write_text(json.dumps(CASE))
    (tmp_path / "rows.csv").write_text("id,h:lr\nS1,2")
    (tmp_path / "rows.jsonl").write_text('{"id": 1, "findings": []}')
    assert CliRunner().invoke(main, line.split(), catch_exceptions=False).exit_code == 2


def test_half_a_surrogate_pair_in_the_outermost_key_is_a_diagnostic():
    assert codes(errors(b'{"\\ud800": 1}')) == ["bad-encoding"]


MISSHAPEN = [None, True, -1, 1e308, "", "x", "\ud800", [], [[]], [None], [{}], {}, {"x": 1}, {"\ud800": 1}]


def places(value):
    """Each (container, key) within it."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("seed", range(3))
def test_one_misshapen_field_gives_an_answer_or_a_diagnostic_and_never_a_traceback(seed):
    generator = random.Random(seed)
    examples = [case for case in standard.documents("examples").values() if len(json.dumps(case)) < 6000]
    refused = 0
    for _ in range(100):
        case = copy.deepcopy(generator.choice(examples))
        container, key = generator.choice(list(places(case)))
        container[key] = generator.choice(MISSHAPEN)
        verdict = deciban.validate(json.dumps(case), **generator.choice([{}, {"analyses": ["marginals"]}]))
        assert verdict["valid"] or any(fault["severity"] == "error" for fault in verdict["diagnostics"])
        refused += not verdict["valid"]
    assert refused > 50


def test_the_last_line_of_a_batch_names_what_no_row_has_used():
    case = CASE | {"parameters": [{"id": "spare", "value": 2}]}
    idle = [{"id": n, "findings": []} for n in range(2)]
    options = {"files": {"stray.csv": b"x"}, "parameters": ["spare=3"]}
    last = deciban.evaluate_batch(case, idle, **options)[-1]
    assert {"unused-parameter", "unused-file"} <= set(codes(last["diagnostics"]))
    using = {"id": "S", "findings": [{"node": "h", "lr": "spare"}]}
    lines = deciban.evaluate_batch(case, [using, *idle], **options)
    assert [line["id"] for line in lines] == ["S", 0, 1]
    assert "unused-parameter" not in codes(lines[-1]["diagnostics"])


@pytest.mark.parametrize(("tail", "is_warned_of"), [(0.0011, False), (0.0009, True)])
def test_a_value_is_warned_of_when_its_counts_are_rarer_than_one_in_a_thousand(tail, is_warned_of):
    value = 1 - tail ** (1 / 10)  # no success in ten trials has the probability (1 - value)^10
    assert bool(remarks(with_rate(value=value, counts={"successes": 0, "trials": 10}))) == is_warned_of


@pytest.mark.parametrize(("tail", "is_warned_of"), [(0.00055, False), (0.00045, True)])
def test_the_two_free_cells_of_a_row_share_that_chance(tail, is_warned_of):
    rest = tail ** (1 / 10)
    node = {"id": "a", "states": ["x", "y", "z"], "table": [[1 - rest, rest / 2, rest / 2]], "counts": [[0, 5, 5]]}
    result = evaluate({"schema_version": "1.1", "nodes": [node]})
    assert ("unfit-value" in codes(result["diagnostics"])) == is_warned_of


@pytest.mark.parametrize(("value", "is_warned_of"), [(0.1049, False), (0.1051, True)])
def test_a_value_within_a_twentieth_of_very_many_counts_is_their_rounding(value, is_warned_of):
    assert bool(remarks(with_rate(value=value, counts={"successes": 10**6, "trials": 10**7}))) == is_warned_of


def test_an_empty_list_of_scenarios_does_not_hide_an_idle_setting():
    nodes = [{"id": "a", "table": [[0.5, 0.5]]}]
    case = {"schema_version": "1.1", "parameters": [{"id": "p", "value": 1}], "nodes": nodes, "scenarios": []}
    assert "unused-parameter" in codes(evaluate(case, parameters=["p=2"])["diagnostics"])


def test_a_scenario_hides_an_idle_setting_only_if_it_uses_it():
    case = CASE | {"parameters": [{"id": "spare", "value": 2}]}
    silent = {"id": "defence"}
    using = {"id": "defence", "findings": [{"id": "more", "node": "h", "lr": "spare"}]}
    assert remarks(case | {"scenarios": [silent]}, parameters=["spare=3"]) == ["unused-parameter"]
    assert remarks(case | {"scenarios": [using]}, parameters=["spare=3"]) == []
    faulty = {"id": "defence", "without": ["nothing"]}
    assert codes(errors(case | {"scenarios": [faulty]}, parameters=["spare=3"])) == ["unknown-finding"]
