"""Each feature of tests/together/features.py, with its files, and a queue of families, through every client."""

import base64
import io
import json
import math
import zipfile

import pytest

from tests.clients.harness import CallError, answers
from tests.operations.batches import week
from tests.together.features import FEATURES, ROW, TRIO, WITNESS, reported

FAMILIES = [{"id": "F1", "roles": TRIO}, {"id": "F2", "roles": TRIO, "population": "South"}]


def ratio_to_report(typed):
    """From a client's typed fields, whose last is the integrated ratio."""
    return typed[0][-1] or answers(typed)[0]["lr"]


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_is_answered_alone_and_in_a_batch(call, live, name):
    feature = FEATURES[name]
    _, typed, _, document, _ = call(live, "evaluate", feature.body, files=feature.files)
    assert feature.failures(document) == []
    assert math.log10(ratio_to_report(typed)) == pytest.approx(reported(document["questions"][0]))

    lines = []
    call(live, "batch", feature.body, files=feature.files, rows=[ROW], on_line=lines.append)
    assert ratio_to_report(lines[0][2]) == pytest.approx(WITNESS * ratio_to_report(typed), rel=3 * feature.tolerance)


def test_a_standalone_file_is_made_and_answered(call, live):
    feature = FEATURES["settings"]
    content, _ = call(live, "convert", feature.body, word="standalone", files=feature.files)
    assert ratio_to_report(call(live, "evaluate", base64.b64decode(content))[1]) == pytest.approx(week.FIRST)


def test_a_queue_of_families(call, live):
    lines = []
    call(live, "batch", week.case(), files=week.FILES, rows=FAMILIES, on_line=lines.append)
    assert [ratio_to_report(line[2]) for line in lines] == pytest.approx([week.FIRST, week.FIRST_IN_SOUTH])
    sheet = base64.b64decode(call(live, "sheet", week.case(), second=week.SHEET.encode(), files=week.FILES))
    assert week.ratios(week.table(sheet)) == pytest.approx([week.FIRST, week.SECOND])


@pytest.mark.parametrize(
    ("rows", "table"), [({"second": week.SHEET.encode()}, "answers.csv"), ({"rows": FAMILIES}, "answers.jsonl")]
)
def test_a_queue_is_filed(call, live, rows, table):
    content = call(live, "file", week.case(), word="html", files=week.FILES, options={"audience": ["court"]}, **rows)
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(content))) as archive:
        filed = {name: archive.read(name) for name in archive.namelist()}
    assert len(filed) == 7
    assert b"F2" in filed[table]
    assert b"Adam is the father of Cleo" in filed["F1.html"]
    assert json.loads(filed["F1.result.json"])["questions"][0]["lr"] == pytest.approx(week.FIRST)
    assert call(live, "verify", filed["F1.case.json"], second=filed["F1.result.json"]) == [True, True]


@pytest.mark.parametrize("operation", ["batch", "sheet"])
def test_an_archive_is_never_read_as_rows(call, live, operation):
    rows = {"second": week.SHEET.encode(), "rows": FAMILIES}
    with pytest.raises(CallError, match="ZIP") as caught:
        call(live, operation, week.case(), files=week.FILES, options={"filing": ["results"]}, **rows)
    assert caught.value.code == "bad-option"
