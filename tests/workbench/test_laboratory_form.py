"""The form that asks who is who repeats parts of the service in JavaScript. These tests hold it to them."""

import ast
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import deciban
from deciban.cli import main

pytestmark = pytest.mark.system

METHODS = Path(deciban.__file__).parent / "methods"
SAMPLES = [{"name": name, "hasHeights": True, "reference": {"data": "run.csv", "sample": name}} for name in "ABCD"]
FAMILY = {"alleged": "A", "child": "C", "relationship": "father", "versus": "unrelated"}
TRACE = {"trace": ["D"], "suspect": "A", "threshold": 50}
MIXTURE = "mixture run.csv run.csv table.csv --replicate D --suspect A --threshold 50"
FILE_INPUTS = {"genotypes", "references", "frequencies"}  # the command names a whole file, and the form its samples


def from_module(bench, module, expression, given=None):
    script = f"async (given) => {{ const module = await import('./static/workbench/laboratory/{module}.js');"
    return bench.page.evaluate(f"{script} return {expression}; }}", given)


def meaning(node, question, finding):
    """All but the labels of the node and the finding, and how the files are named."""
    return {
        "node": (node["id"], node["states"], node.get("table")),
        "question": question,
        "method": finding["method"],
        "hypotheses": finding["hypotheses"],
        "inputs": {name: value for name, value in finding["inputs"].items() if name not in FILE_INPUTS},
    }


ALIKE = {
    "kinship run.csv table.csv --alleged A --child C": FAMILY,
    "kinship run.csv table.csv --alleged A --child C --mother B --relationship paternal_uncle --versus father"
    " --prior 0.3 --mutation stepwise --rate 0.002 --range 0.1 --rate2 1e-6 --silent-allele-frequency 0.01": FAMILY
    | {"mother": "B", "relationship": "paternal_uncle", "versus": "father", "prior": 0.3}
    | {"model": "stepwise", "rate": 0.002, "range": 0.1, "rate2": 1e-6, "silent_allele_frequency": 0.01},
    f"{MIXTURE} --contributors 1": TRACE | {"contributors": "1"},
    f"{MIXTURE} --contributors 4 --known B --kit NGM --stutter back --drop-in 0": TRACE
    | {"contributors": "4", "known": ["B"], "kit": "NGM", "stutter": "back", "drop_in": 0},
    f"{MIXTURE} --contributors 3 --known B --relative half_sibling --no-degradation --ignore-off-ladder": TRACE
    | {"contributors": "3", "known": ["B"], "relative": "half_sibling", "degradation": "none", "off_ladder": "ignore"},
}


def test_the_form_writes_the_case_that_the_command_writes(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("run.csv", "table.csv"):
        Path(name).touch()
    for line, values in ALIKE.items():
        words = line.split()
        case = json.loads(CliRunner().invoke(main, [*words, "--case"]).stdout)
        parts = from_module(bench, words[0], "module.partsOfCase(...given)", [values, SAMPLES])
        assert meaning(**parts) == meaning(*case["nodes"], *case["questions"], *case["findings"]), line


def test_the_methods_still_give_the_advice_that_the_form_rewords(bench):
    texts = [
        node.value
        for path in METHODS.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    written = "".join(texts)
    phrases = dict(from_module(bench, "advice", "module.PHRASES"))
    assert [phrase for phrase in phrases if phrase not in written] == []
