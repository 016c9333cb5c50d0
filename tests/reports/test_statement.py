"""What a report says. Expected figures come from the algebra in each test."""

import hashlib
import json
import math
import random
import re

import pytest

import deciban
from deciban.case.standard import documents
from tests.reports.reading import island, page, row, weighing


def test_a_laboratory_report_holds_what_an_evaluative_report_needs():
    case = island(background="A trace was found.", assumptions=["Nobody else came to the island."])
    case["nodes"][1]["source"] = "A survey of 5,000"
    data = json.dumps(case).encode()
    text = page(data).text
    for expected in [
        "The findings are about 1,000 times more probable if the proposition is true than if the alternative is true.",
        "It is not true that the defendant left the trace",
        "Source: where the material came from",
        "A trace was found.",
        "Nobody else came to the island.",
        "A survey of 5,000",
        "must be evaluated again",
        hashlib.sha256(data).hexdigest(),
        f"Deciban {deciban.__version__}",
    ]:
        assert expected in text
    assert "verbal scale" not in text


@pytest.mark.parametrize("prior", [0.0001, None])
@pytest.mark.parametrize(
    ("log10_lr", "sentence"),
    [
        (-2, "about 100 times more probable if the alternative is true than if the proposition is true"),
        (0, "are as probable if the proposition is true as they are if the alternative is true"),
        (0.01, "are about as probable"),
        (400, "about 10⁴⁰⁰ times more probable if the proposition"),
        (-400, "about 10⁴⁰⁰ times more probable if the alternative"),
        ("Infinity", "possible if the proposition is true, and impossible if the alternative is true"),
        ("-Infinity", "possible if the alternative is true, and impossible if the proposition is true"),
    ],
)
def test_every_size_of_ratio(log10_lr, sentence, prior):
    case = weighing(1, log10_lr, -1, prior=prior)
    for audience in ("laboratory", "court"):
        report = page(case, audience)
        assert sentence in report.text
        assert not any(word in str(value) for _, value in report.attributes for word in ("nan", "inf"))
    assert deciban.report(case, audience="court", format="pdf").startswith(b"%PDF")


def test_a_vast_ratio_is_not_certainty():
    report = page(weighing(400), "court")
    assert "a posterior of over 99.99% for the proposition and under 0.000001% for the alternative" in report.text
    assert not any(cell in ("100%", "0%", "none") for cells in report.rows for cell in cells)


def test_natural_frequencies_and_fallacies_use_the_case_s_figures():
    # 1 source and 9,999 / 1,000 others match, so the posterior is 1 / 10.999.
    report = page(island(), "court")
    assert "Picture 10,000 cases" in report.text
    assert "about 11 would show the findings, and the proposition would be true in about 1 of those" in report.text
    assert ["The alternative is true", "about 9,999", "about 10"] in report.rows
    assert "the probability of the alternative after the findings is 90.9%" in report.text
    assert "goes from 0.01% (1 in 10,000) to 9.1%" in report.text
    assert "prosecutor\u2019s fallacy" in report.text
    assert "defender\u2019s fallacy" in report.text


def test_a_crowd_is_one_that_a_juror_can_picture():
    text = page(documents("examples")["adams"], "court").text  # odds of 1 to 200,000, and then of 55.6 to 1
    assert "true in about 1 of every 200,000 cases like this one. Now picture 1,000 such cases" in text
    assert "it would be true in about 982 of them" in text


@pytest.mark.parametrize("seed", range(30))
def test_natural_frequencies_add_up_and_give_the_posterior(seed):
    rng = random.Random(seed)
    prior, hit, stray = (10 ** rng.uniform(low, -0.1) for low in (-5, -1, -3))
    case = island(prior)
    case["nodes"][1]["table"] = [row(hit), row(stray)]
    report = page(case, "court")
    cells = [cells[-1] for cells in report.rows if cells[0] in ("The proposition is true", "The alternative is true")]
    first, second = (0 if cell == "fewer than 1" else int(re.sub(r"\D", "", cell)) for cell in cells)
    odds = prior * hit / ((1 - prior) * stray)
    if first and second:
        assert first / second == pytest.approx(odds, rel=0.13)
    else:
        assert abs(math.log(odds)) > math.log(199)
    if first + second < 1000 and "Of these" in report.text:
        assert f"Of these, about {first + second} would show" in report.text


def test_whole_cases_keep_the_ratio():
    case = island(prior=None)
    case["nodes"][1]["table"] = [row(0.392), row(0.012)]  # 39 and 1 of 100 would contradict the ratio of 33
    assert "about 392 would show these findings. Of 1,000 in which the alternative is true, about 12" in (
        page(case, "court").text
    )


def test_two_of_three_states_have_frequencies_without_a_prior():
    text = page(documents("examples")["barry-george"], "court").text
    assert "Of 10,000 cases in which the proposition is true, about 100 would show" in text


def test_a_court_is_told_when_the_ratio_rests_on_what_sets_the_prior():
    assert "figures that also set the prior" in page(documents("examples")["sally-clark"], "court").text
    assert "figures that also set the prior" not in page(island(), "court").text


def test_a_likelihood_ratio_from_elsewhere_gives_no_frequency_of_the_findings():
    text = page(weighing(3), "court").text
    assert "would show the findings" not in text
    assert "The probability of the findings if the alternative is true is" not in text


def test_a_court_report_without_a_prior_says_what_it_leaves_out():
    report = page(island(prior=None), "court")
    assert "The case gives none." in report.text
    assert "No probabilities are drawn, since they would need a prior." in report.text
    assert "Cautions" not in report.text
    assert "Of 1,000 in which the alternative is true, about 1 would." in report.text
    assert ["1%", "91%", "9%"] in report.rows  # odds of 1,000 to 99


def test_with_a_third_possibility_the_posterior_is_not_prior_odds_times_the_ratio():
    # The joint probabilities are 0.18, 0.03 and 0.25, so the posterior is 39%. Odds of 1 to 4 times 9 would be 69%.
    nodes = [
        {"id": "who", "states": ["a", "b", "c"], "table": [[0.2, 0.3, 0.5]]},
        {"id": "match", "parents": ["who"], "table": [row(0.9), row(0.1), row(0.5)]},
    ]
    case = island(nodes=nodes, questions=[{"id": "q", "proposition": {"who": "a"}, "alternative": {"who": "b"}}])
    report = page(case, "court")
    assert "a posterior of 39% for the proposition and 6.5% for the alternative" in report.text
    assert "neither is true is then 54%" in report.text
    assert ["50%", "72%", "3%", "25%"] in report.rows  # the rest is shared 3 to 5: 0.45, 0.01875 and 0.15625
    assert ["Neither is true", "about 50", "about 25"] in report.rows
    assert "Both sides could be false" in page(case).text


def test_no_question_no_finding_and_no_node():
    for audience in ("laboratory", "court"):
        assert "no pair of propositions" in page(island(questions=[]), audience).text
        assert "no findings to weigh" in page(island(findings=[]), audience).text
        for format in ("html", "pdf", "svg"):
            assert deciban.report({"schema_version": "1.0", "nodes": []}, audience=audience, format=format)


def test_each_question_has_its_own_sections():
    case = island()
    case["questions"].append({"id": "turned", "proposition": {"source": "false"}})
    text = page(case, "court").text
    assert "more probable if the proposition is true" in text
    assert "more probable if the alternative is true" in text
    assert "What the findings mean for the court (question 2)" in text


def test_words_come_with_the_whole_scale():
    report = page(weighing(-3.2, scale="enfsi-2015"))
    assert "this is “strong support” for the alternative over the proposition" in report.text
    assert ["1,000 to under 10,000", "strong support"] in report.rows
    assert ["1,000,000 and above", "extremely strong support"] in report.rows


def test_a_ratio_that_rounds_up_to_an_edge_explains_its_words():
    text = page(weighing(2.9995, scale="enfsi-2015")).text
    assert "about 1,000. On the case\u2019s verbal scale, this is “moderately strong support”" in text
    assert "before it was rounded" in text
