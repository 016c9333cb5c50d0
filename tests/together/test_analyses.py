"""Every analysis and operation with every kind of node and finding: right by algebra, or refused by name.

Each kind makes one finding `f` on the root `h`, whose ratio is a known, falling function of the parameter `p`.
Beside it stand an independent finding with a ratio of 3, and a test that is not yet done.
"""

import json
import math

import pytest
from scipy import integrate

import deciban
from deciban.analyses import registry
from deciban.case import conformance
from deciban.formats.registry import WRITERS
from tests.support import codes, errors, evaluate

P, LOW, HIGH, PRIOR = 0.02, 0.01, 0.05, 0.2
SEEN = {"node": "e", "state": "true"}
NEVER = [{"id": f"c{at}", "table": [[0, 1]]} for at in range(20)]
SPREAD = {"id": "x", "type": "number", "parents": ["h"], "expression": "uniform(0, if(h, 1, 1 / p))"}


def child(**fields):
    return {"id": "e", "parents": ["h"], **fields}


def named(state, chance):
    return {"given": {"h": state}, "probabilities": {"true": chance, "false": f"1 - {chance}"}}


def heterozygote(theta):  # NRC II, formula 4.10b
    return (1 + theta) * (1 + 2 * theta) / (2 * (theta + (1 - theta) * 0.1) * (theta + (1 - theta) * 0.2))


# kind: (the case's further fields, the finding)
KINDS = {
    "table": ({"nodes": [child(table=[[1, 0], ["p", "1 - p"]])]}, SEEN),
    "named rows": ({"nodes": [child(table=[named("false", "p"), named("true", 1)])]}, SEEN),
    "states": (
        {"nodes": [child(states=list("abc"), table=[[0.5, 0.5, 0], ["p", 0, "1 - p"]])]},
        {"node": "e", "states": ["a", "b"]},
    ),
    "likelihood": ({}, {"node": "h", "likelihood": {"true": 1, "false": "p"}}),
    "lr": ({}, {"node": "h", "lr": "1 / p"}),
    "expression": ({"nodes": [child(expression="h or bernoulli(p)")]}, SEEN),
    "wide gate": (
        {
            "nodes": [
                *NEVER,
                child(
                    parents=["h", *(c["id"] for c in NEVER)],
                    expression=f"noisy_or(h, 1, {''.join(c['id'] + ', 0.5, ' for c in NEVER)}p)",
                ),
            ]
        },
        SEEN,
    ),
    "numbered states": (
        {"nodes": [child(values=[0, 7], expression="if(h or bernoulli(p), 7, 0)")]},
        {"node": "e", "value": 7},
    ),
    "idiom": (
        {
            "instances": [
                {
                    "id": "i",
                    "idiom": "false-positive",
                    "inputs": {"source": "h"},
                    "parameters": {"match_probability": "p", "false_positive_rate": 0},
                }
            ]
        },
        {"node": "i.reported", "state": "true"},
    ),
    "value": ({"nodes": [SPREAD]}, {"node": "x", "value": 0.5}),
    "interval": ({"nodes": [SPREAD]}, {"node": "x", "value": {"below": 0.7}}),
    "hidden number": (
        {"nodes": [SPREAD, child(parents=["x"], type="number", expression="normal(x, 0.02)")]},
        {"node": "e", "value": 0.5},
    ),
    "lab method": (
        {},
        {
            "node": "h",
            "method": "dna_match",
            "hypotheses": {"true": "same", "false": "unrelated"},
            "inputs": {
                "profile": {"TH01": ["6", "7"]},
                "frequencies": {"TH01": {"6": 0.1, "7": 0.2, "8": 0.7}},
                "theta": "p",
            },
        },
    ),
}
NUMERIC = {"value", "interval", "hidden number"}
SETTINGS = ("plain", "no prior", "infinite", "zero")
# Those whose figures `expected` works out.
ANALYSES = ("marginals", "weights", "priors", "sensitivity", "bounds", "uncertainty", "scenarios", "decision")
ANALYSES += ("preassessment", "explanation", "cross_check")


def case_of(kind, setting):
    fields, finding = KINDS[kind]
    other = {
        "id": "other",
        "node": "h",
        "log10_lr": {"infinite": "Infinity", "zero": "-Infinity"}.get(setting, math.log10(3)),
    }
    root = {"id": "h"} | ({} if setting == "no prior" else {"table": [[PRIOR, 1 - PRIOR]]})
    test = {"id": "test", "parents": ["h"], "table": [[0.8, 0.2], [0.4, 0.6]]}
    return {
        "schema_version": "1.0",
        "parameters": [{"id": "p", "value": P, "range": [LOW, HIGH], "distribution": f"uniform({LOW}, {HIGH})"}],
        **fields,
        "nodes": [root, test, *fields.get("nodes", [])],
        "questions": [{"id": "q", "proposition": {"h": "true"}}],
        "findings": [{"id": "f", **finding}, other],
        "scenarios": [{"id": "defence", "parameters": {"p": HIGH}}],
    }


def own(kind, p=P):
    return math.log10(heterozygote(p) if kind == "lab method" else 1 / p)


def total(kind, setting, p=P):
    return {"infinite": "Infinity", "zero": "-Infinity"}.get(setting, own(kind, p) + math.log10(3))


def integrated(kind, setting):
    """With p uniform. It is in the alternative's likelihood, so that is what is averaged."""
    if setting in ("infinite", "zero"):
        return total(kind, setting)
    area, _ = integrate.quad(lambda p: 10 ** -total(kind, setting, p), LOW, HIGH)
    return -math.log10(area / (HIGH - LOW))


def posterior(log10_lr, prior=PRIOR):
    return 1 / (1 + (1 - prior) / prior * 10 ** -float(log10_lr))


def expected(kind, setting, analysis):
    """Part of the answer, and of the rest of the result."""
    lr, is_finite = total(kind, setting), setting in ("plain", "no prior")
    ends = [total(kind, setting, p) for p in (LOW, HIGH)]
    match analysis:
        case "marginals":
            return {}, {"marginals": {"h": {"true": posterior(lr)}, "test": {"true": 0.4 + 0.4 * posterior(lr)}}}
        case "weights":
            return {"weights": [{"finding": "f", "log10_lr_alone": own(kind)}, {"log10_lr_cumulative": lr}]}, {}
        case "sensitivity":
            slope = {"derivative": (own(kind, P + 1e-7) - own(kind, P - 1e-7)) / 2e-7} if is_finite else {}
            return {"sensitivity": {"parameters": {"p": {"log10_lr_at_range": ends, **slope}}}}, {}
        case "bounds":
            return {"bounds": {"log10_lr": ends[::-1]}}, {}
        case "uncertainty":
            return {"uncertainty": {"log10_lr_quantiles": {"0.5": total(kind, setting, (LOW + HIGH) / 2)}}}, {}
        case "priors":
            averaged = integrated(kind, setting)
            curve = [{"prior": 0.001, "posterior": posterior(averaged, 0.001)}]
            return {"integrated": {"log10_lr": averaged}, "priors": {"curve": curve}}, {}
        case "scenarios":
            return {"scenarios": {"answers": [{"id": "defence", "log10_lr": ends[1]}]}}, {}
        case "decision":
            best = None if setting == "no prior" else "for" if posterior(integrated(kind, setting)) > 0.9 else "against"
            return {}, {"decision": {"verdicts": [{"threshold": 0.9, "best": best}]}}
        case "preassessment":
            outcomes = [{"log10_lr": math.log10(0.8 / 0.4)}, {"log10_lr": math.log10(0.2 / 0.6)}]
            return {"preassessment": {"tests": [{"outcomes": outcomes}]}} if is_finite else {}, {}
        case "explanation":
            side, state, chance = ("alternative", "false", 0.6) if setting == "zero" else ("proposition", "true", 0.8)
            share = 0.5 if kind == "states" and setting != "zero" else 1
            return {"explanation": {side: {"account": {"test": state}, "probability": chance * share}}}, {}
    return {}, {"cross_check": {"status": "could_not" if kind in NUMERIC else "agrees"}}


OPTIONS = {
    "uncertainty": {"draws": 400},
    "priors": {"priors": [0.001]},
    "decision": {"costs": {"wrongly_for": 9, "wrongly_against": 1}},
    "preassessment": {"tests": ["test"]},
}


@pytest.mark.parametrize("analysis", ANALYSES)
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_analysis(kind, setting, analysis):
    case = case_of(kind, setting) | {"analyses": {analysis: OPTIONS.get(analysis, {})}}
    if (setting, analysis) == ("no prior", "marginals"):
        assert codes(errors(case)) == ["prior-needed"]
    elif kind in NUMERIC and analysis == "explanation":
        assert codes(errors(case)) == ["unsupported"]
    else:
        answer, rest = expected(kind, setting, analysis)
        expect = {"questions": [{"log10_lr": total(kind, setting), **answer}], **rest}
        tolerance = 0.05 if analysis == "uncertainty" else 1e-3 if kind in NUMERIC or analysis == "priors" else 1e-6
        assert conformance.failures({"expect": expect, "tolerance": tolerance}, evaluate(case)) == []


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_batches_reports_and_verification(kind, setting):
    case = case_of(kind, setting)
    expect = {"expect": {"questions": [{"log10_lr": total(kind, setting)}]}, "tolerance": 1e-4}
    for line in deciban.evaluate_batch(case | {"findings": []}, [{"id": 1, "findings": case["findings"]}] * 2):
        assert conformance.failures(expect, line) == []
    assert deciban.verify(case, json.dumps(evaluate(case)).encode())["follows"]
    for audience in ("laboratory", "court"):
        assert b"ikelihood ratio" in deciban.report(case, audience=audience)


@pytest.mark.parametrize("analysis", [name for name in registry.ANALYSES if name not in ("comparison", "search")])
@pytest.mark.parametrize("to", WRITERS)
@pytest.mark.parametrize("kind", ["named rows", "expression", "wide gate", "idiom"])
def test_analysis_of_a_model_file(kind, to, analysis):
    """The file keeps the network, with its parameters as plain numbers, and options ask the question."""
    case = case_of(kind, "plain")
    node = case["findings"][0]["node"]
    written = deciban.convert(case | {"findings": [], "scenarios": []}, to=to)
    (there,) = [n["id"] for n in deciban.convert(written)["nodes"] if n["id"] in (node, node.replace(".", "_"))]
    options = {"proposition": ["h=true"], "findings": [f"{there}=true"], "analyses": [analysis]}
    result = evaluate(written, **options)
    assert result["questions"][0]["log10_lr"] == pytest.approx(own(kind), abs=1e-9)
    assert analysis in result or analysis in result["questions"][0]
