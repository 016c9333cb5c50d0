"""Each feature of features.py with batches, reports, verification, standalone files and HTTP."""

import functools
import io
import json
import math
import re

import pytest

import deciban
from tests.operations.batches import week
from tests.reports.reading import Page, pdf_text
from tests.support import evaluate
from tests.together.features import FAMILY, FEATURES, ROW, SHEET, TRIO, WITNESS, laboratory, reported

each_feature = pytest.mark.parametrize("name", FEATURES)
# A reviewer's report has all that a court's has. A sampled case takes a second for each, and so has only one.
REPORTS = [pytest.param(name, "review", "pdf", marks=pytest.mark.system) for name in FEATURES]  # poppler reads them
REPORTS += [(name, "laboratory", "html") for name in FEATURES if name != "sampled"]
HEADLINE = re.compile(r"The\s+likelihood\s+ratio\s+is\s+about\s+([\d,]+(?:\.\d+)?)")


@functools.cache
def result_of(name):
    feature = FEATURES[name]
    return evaluate(feature.body, files=feature.files)


def conclusions(result):
    """What does not depend on where the data were found, as a working and a search's `data` do."""
    return {"questions": result["questions"], "search": result.get("search", {}) | {"data": None}}


def headline(text):
    return float(HEADLINE.search(text)[1].replace(",", ""))


def assert_sheet_says(row, result):
    (answer,) = result["questions"]
    assert row["status"] == "ok"
    assert float(row["q:log10_lr"]) == answer["log10_lr"]
    assert float(row.get("q:integrated_log10_lr", row["q:log10_lr"])) == reported(answer)
    parts = {f"q:{name}": answer.get(name) for name in ("bounds", "sensitivity", "comparison")}
    for heading, part in (parts | {"search": result.get("search")}).items():
        assert json.loads(row.get(heading, "null")) == part


@each_feature
def test_the_answer_is_that_of_the_algebra(name):
    assert FEATURES[name].failures(result_of(name)) == []


@each_feature
def test_a_row_has_the_answer_of_the_case_written_out(name):
    case, files, *_, tolerance = FEATURES[name]
    written_out = evaluate(case | {"findings": case["findings"] + ROW["findings"]}, files=files)
    gain = reported(written_out["questions"][0]) - reported(result_of(name)["questions"][0])
    assert gain == pytest.approx(math.log10(WITNESS), abs=tolerance)

    (line,) = deciban.evaluate_batch(case, [ROW], files=files)
    assert conclusions(line) == conclusions(written_out)
    assert line.get("workings") == written_out.get("workings")

    filed = deciban.file_batch(case, SHEET, files=files)
    assert_sheet_says(*week.table(filed["answers.csv"]), written_out)
    assert reported(json.loads(filed["r1.result.json"])["questions"][0]) == reported(written_out["questions"][0])


@pytest.mark.parametrize("analyses", [{}, {"sensitivity": {}}, {"search": {"person": "Adam", "among": {"random": 50}}}])
def test_a_family_has_the_answer_of_the_case_written_out(analyses):
    def case(**roles):
        finding = laboratory("kinship", "father", "unrelated", analyses, **FAMILY, theta="theta", **roles)
        return finding | {"parameters": [{"id": "theta", "value": 0.01, "distribution": "uniform(0, 0.05)"}]}

    written_out = evaluate(case(roles=TRIO), files=week.FILES)
    (line,) = deciban.evaluate_batch(case(), [{"id": "F1", "roles": TRIO}], files=week.FILES)
    assert conclusions(line) == conclusions(written_out)

    filed = deciban.file_batch(case(), b"id,alleged,child,mother\nF1,Adam,Cleo,Mina\n", filing="html", files=week.FILES)
    assert_sheet_says(*week.table(filed["answers.csv"]), written_out)
    assert conclusions(json.loads(filed["F1.result.json"])) == conclusions(written_out)
    assert deciban.verify(filed["F1.case.json"], filed["F1.result.json"])["follows"]
    assert headline(Page(filed["F1.html"]).text) == pytest.approx(10 ** reported(line["questions"][0]), rel=0.05)


@each_feature
def test_a_standalone_file_needs_no_other(name):
    feature = FEATURES[name]
    alone = evaluate(deciban.convert(feature.body, to="standalone", files=feature.files))
    expected = json.loads(json.dumps(conclusions(result_of(name))))
    expected["questions"][0].pop("comparison", None)  # one file holds one model
    assert conclusions(alone) == expected


@each_feature
def test_a_fresh_result_verifies_and_an_edited_one_does_not(name):
    feature = FEATURES[name]

    def follows(result):
        return deciban.verify(feature.body, json.dumps(result).encode(), files=feature.files)["follows"]

    assert follows(result_of(name))

    edited = json.loads(json.dumps(result_of(name)))
    answer = edited["questions"][0]
    newest = answer.get("integrated") or answer.get("comparison") or edited.get("search", {}).get("top", [answer])[0]
    newest["log10_lr"] += 0.05
    assert not follows(edited)


@pytest.mark.parametrize(("name", "audience", "format"), REPORTS)
def test_a_reports_headline_is_the_results(name, audience, format):
    feature = FEATURES[name]
    report = deciban.report(feature.body, files=feature.files, audience=audience, format=format)
    text = Page(report).text if format == "html" else pdf_text(report).split("\f")[0]
    assert headline(text) == pytest.approx(10 ** reported(result_of(name)["questions"][0]), rel=0.05)  # two figures


@each_feature
def test_multipart_gives_the_same_result(client, name):
    feature = FEATURES[name]
    parts = {"case": (io.BytesIO(feature.body), "case.json")}
    parts["file"] = [(io.BytesIO(content), file) for file, content in feature.files.items()]
    assert client.post("/v1/evaluate", data=parts).json == result_of(name)
