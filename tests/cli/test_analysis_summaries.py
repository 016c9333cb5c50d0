"""How each analysis reads at the terminal."""

import json
import re

import pytest
from click.testing import CliRunner

from deciban.case import standard
from deciban.cli import main
from deciban.reports.blocks import Paragraph
from deciban.reports.render import terminal
from tests.analyses.brute import binary, case_of, parameter


def summary(case, *options):
    done = CliRunner().invoke(main, ["evaluate", "-", *options], input=json.dumps(case), catch_exceptions=False)
    assert done.exit_code == 0
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def ranged():
    case = case_of([binary("h", [], 0.5), binary("e", ["h"], 1, "p")], ["e"], [parameter("p", 0.01, 0.001, 0.1)])
    return case | {"scale": "enfsi-2015", "scenarios": [{"id": "defence", "parameters": {"p": 0.1}}]}


@pytest.mark.parametrize(
    ("analysis", "text"),
    [
        ("bounds", "With every range set in favour of the alternative, the likelihood ratio is 10."),
        ("scenarios", "p 0.01 0.1 1 / 10"),
        ("weights", "e: true 100 100 1 99%"),
        ("priors", "10% 91.7% 8.3%"),  # odds of 100 to 9
        ("decision", "no verdict is suggested"),
    ],
)
def test_an_analysis_reads_as_it_does_in_a_report(analysis, text):
    assert text in " ".join(summary(ranged(), "--analyses", analysis))


def test_the_box_is_the_reports_though_no_analysis_is_asked_for():
    text = " ".join(summary(ranged()))
    assert "the ratio runs from 10 to 1,000." in text
    assert 'In the scenario "defence" the ratio is 10.' in text
    assert "Robustness" not in text


@pytest.mark.parametrize("name", ["robbery", "score", "glass", "source-and-offence"])
def test_no_key_of_a_result_is_shown(name):
    analyses = "weights,sensitivity,bounds,uncertainty,priors,scenarios,decision"
    text = " ".join(summary(standard.documents("examples")[name], "--analyses", analyses))
    assert not re.search(r"log10_|_posterior|tippett|\bnull\b", text)


def test_a_quantity_has_its_mean_and_its_spread():
    case = {"schema_version": "1.0", "nodes": [{"id": "x", "type": "number", "expression": "uniform(0, 2)"}]}
    assert "x 1 0.57735" in summary(case, "--analyses", "marginals")


def test_a_control_character_is_spelt_out():
    assert terminal.render([Paragraph("He did\x1b[2J it")]).strip() == r"He did\x1b[2J it"
