"""The review of a model, and the comparison of two, as a reader sees them."""

import random
import re

import pytest

import deciban
from tests.analyses import brute
from tests.analyses.brute import binary, case_of
from tests.analyses.test_comparison import (
    as_file,
    chain,
    finite_model,
    measured,
    one_witness,
    with_comparison,
    witnesses,
)
from tests.reports.reading import page


def compared(case, other, audience="review"):
    return page(with_comparison(case), audience, files={"other": as_file(other)})


def test_page_one_gives_the_other_ratio_and_says_that_it_points_the_other_way():
    text = compared(witnesses((0.9, 0.1)), witnesses((0.1, 0.4)), "laboratory").text
    line = "Another model of the case, “other”, gives a likelihood ratio of about 1 / 4, which favours the alternative."
    assert text.index(line) < text.index("The comparison with another model")
    assert "Its ratio is about 36 times lower. The two models favour opposite sides." in text


def test_page_one_says_if_the_other_ratio_is_of_other_findings():
    case = witnesses((0.9, 0.1), (0.8, 0.2))
    second = case["findings"][1]["node"]
    line = f"of about 9. The two do not have the same findings on “{second}”."
    assert line in compared(case, witnesses((0.9, 0.1))).text


def test_page_one_says_if_the_other_author_asked_another_question():
    case = witnesses((0.9, 0.1))
    other = case | {"questions": [{"id": "q", "proposition": {"h": "false"}}]}
    first_section = compared(case, other).text.partition("A likelihood ratio compares")[0]
    assert "may not be one that the other's author reported" in first_section


def test_pairs_that_a_reader_should_check_are_listed():
    rows = compared(one_witness("h"), one_witness("H", ["TRUE", "no"])).rows
    assert [row for row in rows if row[0].startswith("h: ") and row[1].startswith("H")] == [
        ["h: false", "H: no", "words of one meaning"]
    ]


def test_each_difference_is_worded_with_its_share():
    report = compared(witnesses((0.9, 0.1), (0.8, 0.01)), witnesses((0.9, 0.3), (0.8, 0.2)))
    [first, second] = [row for row in report.rows if row[0].startswith("The probability of")]
    assert "is 0.01 in this model and 0.2 in the other" in first[0]
    assert (first[1:], second[1:]) == (["20 times lower"] * 2, ["3 times lower"] * 2)
    assert [row[1:] for row in report.rows if "(found: true)" in row[0]] == [["9", "3"], ["80", "4"]]


def test_many_differences_end_in_one_row_that_keeps_the_total():
    report = compared(witnesses(*[(0.8, 0.1)] * 50), witnesses(*[(0.8, 0.2)] * 50))
    [rest] = [row for row in report.rows if "more differences" in row[0]]
    assert rest[:2] == ["30 more differences, listed in the result.", "1.1 billion times lower"]  # 2 ** 30
    assert "Of 51 nodes, 40 at and beside the weightiest differences are drawn" in report.text


def test_a_laboratory_is_shown_no_prior_of_either_model():
    other = chain()
    other["nodes"][:1] = [binary("motive", [], 0.1234), binary("h", ["motive"], 0.4321, 0.0567)]
    case = chain()
    case["nodes"].append(binary("motive", [], 0.7891))
    assert "0.1234" in compared(case, other, "court").text
    assert not re.search("1234|4321|0567|Posterior", compared(case, other, "laboratory").text)


def test_both_networks_have_each_node_at_the_same_place():
    one_way = [binary("a", ["h"], 0.2, 0.1), binary("b", ["a"], 0.9, 0.4)]
    other_way = [binary("b", [], 0.5), binary("a", ["h", "b"], 0.3, 0.2, 0.1, 0.4), binary("new", [], 0.5)]
    case, other = (case_of([binary("h", [], 0.5), *nodes], ["a"]) for nodes in (one_way, other_way))
    html = deciban.report(with_comparison(case), files={"other": as_file(other)}).decode()
    picture = html[html.index("<title>The two networks") :].partition("</svg>")[0]
    places = {name: re.findall(rf'<text x="([\d.]+)" y="([\d.]+)"[^>]*>{name}<', picture) for name in ("h", "a", "b")}
    assert all(ours[1] == theirs[1] for ours, theirs in places.values())
    assert len({round(float(theirs[0]) - float(ours[0])) for ours, theirs in places.values()}) == 1
    assert picture.count(">new<") == 1
    assert (picture.count("<path"), picture.count('stroke-width="1.8"')) == (4, 2)  # a to b, and b to a


@pytest.mark.parametrize("seed", range(12))
def test_any_two_models_can_be_reported(seed):
    rng = random.Random(seed)
    case, other = (finite_model(rng) for _ in range(2))
    differences = deciban.evaluate(with_comparison(case), files={"other": as_file(other)})
    count = len(differences["questions"][0]["comparison"]["differences"])
    rows = compared(case, other).rows
    start = rows.index(["Difference", "Share", "Alone"]) + 1
    assert all(row[0].endswith(".") and len(row) == 3 for row in rows[start : start + min(count, 20)])


def test_what_cannot_be_compared_is_said():
    stranger = case_of([binary("g", [], 0.5)], questions=[])
    assert "has no node that matches" in compared(chain(), stranger).text
    assert "cannot be shared among several differences" in compared(measured(1, 1), measured(3, 2)).text
    assert "is 0.9 in this model and 0.7 in the other" in compared(chain() | {"questions": []}, chain(seen=0.7)).text


def test_names_stay_text():
    other = chain()
    other["nodes"].append(binary("n", ["x"], 0.5, 0.1, label="<script>#panic()</script>"))
    assert "script" not in compared(chain(), other).tags
    pdf = deciban.report(with_comparison(chain()), format="pdf", audience="review", files={"other": as_file(other)})
    assert pdf.startswith(b"%PDF-")


@pytest.mark.parametrize("false_alarm", [0, 1e-9])
def test_a_deciding_zero_is_given_with_the_ratio_that_a_small_chance_would_leave(false_alarm):
    """P(e | not h) becomes about 0.9 in 10,000, against 0.54."""
    report = page(chain(background=0, false_alarm=false_alarm), "review")
    start = report.rows.index(["Said to be impossible", "Given", "Ratio with that chance"])
    assert "6,000" in [row[2] for row in report.rows[start + 1 : start + 3]]
    assert 10 ** brute.answer(chain(background=1e-4, false_alarm=false_alarm))[0] == pytest.approx(6e3, rel=0.01)


def test_a_harmless_zero_is_not_listed():
    assert "No single zero decides the answer" in page(chain(background=0), "review").text


def test_what_bears_on_nothing_is_named():
    case = witnesses((0.9, 0.1), (0.3, 0.3), (0.5, 0.499))
    case["nodes"].append(binary("constraint", ["h"], 0.5, 0.1))
    case["parameters"] = [brute.parameter("spare", 0.5)]
    section = page(case, "review").text.partition("What bears on nothing")[2]
    assert re.search(r"w1\b.* cannot change the ratio\.\n.* same without .*w2\b", section)
    assert "rests on “constraint”" in section
    assert "Nothing uses “spare”" in section


def test_a_repair_is_listed_once_with_its_line():
    net = b'net {}\nnode h { states = ("a" "b" "c"); }\npotential (h) { data = (0.333 0.333 0.333); }'
    report = page(net, "review")
    [row] = [row for row in report.rows if row[0] == "line 3"]
    assert "rescaled to 1" in row[1]
    assert report.text.count("rescaled") == 1


def test_a_review_varies_every_figure_unasked():
    """Odds of 9 and of 1/9, halved and doubled, give 9/11 over 2/11, and 18/19 over 1/19."""
    text = page(witnesses((0.9, 0.1)), "review").text
    assert "the likelihood ratio is 4.5. With every range set in favour of the proposition, it is 18." in text


def test_a_court_gets_none_of_the_sections_of_a_review():
    assert "What was read" not in page(chain(), "court").text
