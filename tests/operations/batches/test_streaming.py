import pytest

import deciban
from deciban.operations import answering
from tests.operations.batches import week
from tests.together.features import FEATURES, ROW, TRIO

CASE = {
    "schema_version": "1.0",
    "nodes": [{"id": "h", "states": ["yes", "no"], "table": [[0.5, 0.5]]}],
    "questions": [{"id": "q", "proposition": {"h": "yes"}}],
    "analyses": {"weights": {}},
}


def test_a_line_does_not_wait_for_the_analyses_of_later_rows(monkeypatch):
    analysed = []
    analyse_all = answering._analyse_all
    monkeypatch.setattr(answering, "_analyse_all", lambda *arguments: analysed.append(analyse_all(*arguments)))
    lines = deciban.stream_batch(CASE, [{"id": at, "findings": [{"node": "h", "lr": 10}]} for at in range(50)])
    for count in (1, 2, 3):
        assert "weights" in next(lines)["questions"][0]
        assert len(analysed) == count


SCORE = FEATURES["score"]
SLOW_ROWS = {
    "families": (week.case(), {"id": 1, "roles": TRIO}, week.FILES),
    "laboratory data": (SCORE.case | {"findings": []}, {"id": 1, "findings": SCORE.case["findings"]}, SCORE.files),
    "an uncertain number": (FEATURES["integrated"].case, ROW, {}),
    "numeric nodes": (FEATURES["numeric"].case, ROW, {}),
}


@pytest.mark.parametrize("kind", SLOW_ROWS)
def test_a_slow_row_waits_for_no_more_rows_than_came_before_it(kind):
    case, row, files = SLOW_ROWS[kind]
    taken = []

    def rows():
        for _ in range(20):
            taken.append(row)
            yield row

    for given, line in enumerate(deciban.stream_batch(case, rows(), files=files), 1):
        assert "questions" in line
        assert len(taken) <= 2 * given + 1  # a line may be held back until the next, in case it is the last
    assert given == 20
