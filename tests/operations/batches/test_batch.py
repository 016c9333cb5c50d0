"""A row of a batch gets what the same case would get alone."""

import itertools
import json
import random

import pytest

import deciban
from deciban.case import conformance, shape
from tests.case.test_validation import ISLAND
from tests.enumeration import as_case, random_network
from tests.inference.test_answers import random_finding
from tests.support import codes, errors

CASE = ISLAND | {"findings": []}
GOOD = {"id": "good", "findings": [{"id": "dna", "node": "match", "state": "true"}]}


@pytest.mark.parametrize("seed", range(25))
def test_rows_agree_with_single_evaluations(seed):
    rng = random.Random(seed)
    sizes, parents, tables = random_network(rng, extreme=seed % 2)
    case = as_case([*sizes, 2], [*parents, []], [*tables, [[0.3, 0.7]]]) | {"analyses": {"marginals": {}}}
    case["questions"] = [{"id": "q", "proposition": {f"n{len(sizes)}": "s0", "n0": [f"s{s}" for s in range(sizes[0])]}}]
    case["findings"] = [{"id": "own", "node": f"n{len(sizes)}", "lr": 5}]
    plain = [{"node": f"n{node}", "state": f"s{state}"} for node, size in enumerate(sizes) for state in range(size)]
    rows = [
        {
            "id": at,
            "findings": rng.choices(plain, k=rng.randint(0, 2)) + [random_finding(rng, [*sizes, 2], "f")[0]] * (at % 2),
        }
        for at in range(30)
    ]
    for row, line in zip(rows, deciban.evaluate_batch(case, rows), strict=True):
        assert shape.conforms(line, "result.schema.json#/$defs/batch_line")
        assert line["id"] == row["id"]
        whole = case | {"findings": case["findings"] + row["findings"]}
        if "questions" not in line:
            assert codes(line["diagnostics"]) == codes(errors(whole))
            continue
        alone = deciban.evaluate(whole)
        expect = {"questions": alone["questions"], "marginals": alone["marginals"]}
        assert conformance.failures({"expect": expect, "tolerance": 1e-11}, line) == []


@pytest.mark.parametrize(
    ("row", "code", "pointer"),
    [
        ('{"id": "bad", "findings": [{"node": "match", "state": "ture"}]}', "unknown-state", "/findings/0/state"),
        ('{"id": "bad", "findings": [{"node": "match", "lr": NaN}]}', "bad-number", "/findings/0/lr"),
        ('{"id": "bad", "findings": [], "findings": []}', "duplicate-key", "/findings"),
        ('{"id": "bad", "finding": []}', "unknown-field", "/finding"),
        (json.dumps(GOOD | {"note": 1}), "unknown-field", "/note"),
        (json.dumps(GOOD | {"findings": GOOD["findings"] * 2}), "duplicate-name", "/findings/1/id"),
        (json.dumps(GOOD | {"id": [1]}), "wrong-type", "/id"),
        (
            '{"id": 1, "findings": [{"node": "match", "state": "true"}, {"node": "match", "lr": 0}]}',
            "impossible-findings",
            "/findings",
        ),
        ("null", "wrong-type", ""),
    ],
)
def test_one_bad_row_does_not_stop_the_others(client, row, code, pointer):
    reply = client.post(
        "/v1/batch", data=f'{{"case": {json.dumps(CASE)}, "rows": [{json.dumps(GOOD)}, {row}, {json.dumps(GOOD)}]}}'
    )
    first, bad, last = map(json.loads, reply.data.splitlines())
    assert (reply.status_code, reply.headers["Deciban-Rows"]) == (200, "3")
    assert first == last
    assert last["questions"][0]["lr"] == 1000
    assert "questions" not in bad
    assert (code, f"/rows/1{pointer}") in [(found["code"], found["pointer"]) for found in bad["diagnostics"]]


def test_a_fault_of_the_case_refuses_the_batch(client):
    question = {"id": "q", "proposition": {"source": "true"}, "alternative": {"match": "true"}}
    reply = client.post("/v1/batch", json={"case": CASE | {"questions": [question]}, "rows": [GOOD]})
    (error,) = reply.json["diagnostics"]
    assert (reply.status_code, error["code"], error["pointer"]) == (422, "not-exclusive", "/case/questions/0")


def test_a_row_too_costly_to_answer_is_refused_alone():
    roots = [{"id": f"r{at}", "table": [[0.5, 0.5]]} for at in range(40)]
    table = [[0.8, 0.2]] * 2 + [[0.4, 0.6]] * 2
    pairs = [
        {"id": a["id"] + b["id"], "parents": [a["id"], b["id"]], "table": table}
        for a, b in itertools.combinations(roots, 2)
    ]
    case = {"schema_version": "1.0", "nodes": roots + pairs, "questions": [{"id": "q", "proposition": {"r0": "true"}}]}
    findings = [{"node": pair["id"], "state": "true"} for pair in pairs]
    few, everything = deciban.evaluate_batch(
        case, [{"id": 1, "findings": findings[:3]}, {"id": 2, "findings": findings}]
    )
    assert few["questions"][0]["lr"] == 8
    assert codes(everything["diagnostics"]) == ["too-large"]


def test_a_stream_reads_only_the_rows_that_it_needs():
    lines = deciban.stream_batch(CASE, (GOOD | {"id": at} for at in itertools.count()))
    assert [line["id"] for line in itertools.islice(lines, 3000)] == list(range(3000))


def test_long_rows_are_decoded_one_at_a_time_and_as_strictly(client):
    rows = [json.dumps(GOOD | {"id": at}) for at in range(20_000)]
    rows[7] = '{"id": 7, "findings": [{"node": "match", "lr": 1e-400}]}'
    body = f'{{"rows": [{", ".join(rows)}], "case": {json.dumps(CASE)}}}'
    lines = list(map(json.loads, client.post("/v1/batch", data=body).data.splitlines()))
    assert [line["id"] for line in lines] == list(range(20_000))
    assert [line["diagnostics"][0]["pointer"] for line in lines if "questions" not in line] == ["/rows/7/findings/0/lr"]
    twice = client.post("/v1/batch", data=body.replace('{"rows"', '{"rows": [], "rows"', 1))
    assert codes(twice.json["diagnostics"]) == ["duplicate-key"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"id": "h:lr", "node": "h", "lr": "10"}, ["repeated-finding"]),
        ({"id": "h:log10_lr", "node": "h", "log10_lr": "1"}, ["repeated-finding"]),
        ({"id": "h:lr", "node": "h", "lr": "20"}, []),
        ({"id": "witness", "node": "h", "lr": "10"}, []),
    ],
)
def test_a_rows_warnings_do_not_depend_on_earlier_rows(second, expected):
    case = {"schema_version": "1.0", "nodes": [{"id": "h"}], "questions": [{"id": "q", "proposition": {"h": "true"}}]}
    first = {"node": "h", "lr": "10"}
    both = {"id": "both", "findings": [first, second]}
    earlier = [{"id": "first", "findings": [first]}, {"id": "second", "findings": [second]}]
    for rows in ([both], [*earlier, both]):
        *_, line = deciban.evaluate_batch(case, rows)
        assert [diagnostic["code"] for diagnostic in line.get("diagnostics", [])] == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_line_is_the_same_whatever_findings_were_remembered(seed):
    rng = random.Random(seed)
    nodes = [{"id": "h"}, *({"id": name, "parents": ["h"], "table": [[0.7, 0.3], [0.2, 0.8]]} for name in "abc")]
    case = {"schema_version": "1.0", "nodes": nodes, "questions": [{"id": "q", "proposition": {"h": "true"}}]}
    case["analyses"] = {"weights": {}}  # which shows the findings' names and their order
    observations = [{"state": "true"}, {"state": "maybe"}, {"states": ["true"]}, {"lr": "10"}, {"lr": 10}, {"lr": 3}]
    names = [{}, {}, {}, {"id": "a"}, {"id": "a (2)"}, {"id": "b:lr"}]

    def finding():
        return {"node": rng.choice("abc"), **rng.choice(observations), **rng.choice(names)}

    rows = [{"id": at, "findings": [finding() for _ in range(rng.randint(1, 3))]} for at in range(60)]
    for row, line in zip(rows, deciban.evaluate_batch(case, rows), strict=True):
        (alone,) = deciban.evaluate_batch(case, [row])
        assert json.dumps(line).replace(f"/rows/{row['id']}/", "/rows/0/") == json.dumps(alone)
