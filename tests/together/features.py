"""A small case for each method and analysis that needs more than a table, with its files and its answer from algebra.

Each asks about the root `h`, and has a `witness` with a ratio of 8 whom the rows of a batch call. The tests of the
operations and of the clients run them all, and so does the soak.
"""

import json
import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from deciban.case import conformance
from tests.operations.batches import week

WITNESS = 0.8 / 0.1
ROW = {"id": "r1", "findings": [{"node": "witness", "state": "true"}]}
SHEET = b"id,witness\nr1,true\n"


class Feature(NamedTuple):
    case: dict
    files: dict
    lr: float | None  # the one to report; None where only a fit can give it
    part: dict  # of the result, as a conformance entry expects it
    tolerance: float = 1e-6

    @property
    def body(self):
        return json.dumps(self.case).encode()

    def failures(self, result):
        """How a result departs from the algebra."""
        failures = conformance.failures({"expect": self.part, "tolerance": self.tolerance}, result)
        if failures or self.lr is None:
            return failures
        log10_lr = reported(result["questions"][0])
        if abs(log10_lr - math.log10(self.lr)) > self.tolerance:
            return [f"the ratio is {10**log10_lr}, and should be {self.lr}"]
        return []


def reported(answer):
    """The log10 ratio that a reader is to take from an answer."""
    return answer.get("integrated", answer)["log10_lr"]


def case_of(findings, nodes=(), **fields):
    witness = {"id": "witness", "parents": ["h"], "table": [[0.8, 0.2], [0.1, 0.9]]}
    return {
        "schema_version": "1.1",
        "nodes": [{"id": "h", "table": [[0.2, 0.8]]}, witness, *nodes],
        "questions": [{"id": "q", "proposition": {"h": "true"}}],
        "findings": findings,
        **fields,
    }


def answering(**parts):
    return {"questions": [parts]}


def matching(chance, **fields):
    """A match that is certain if h, and otherwise has this chance."""
    match = {"id": "match", "parents": ["h"], "table": [[1, 0], [chance, f"1 - {chance}"]]}
    return case_of([{"node": "match", "state": "true"}], [match], **fields)


def net(chance):
    return f"""net {{}}
node h {{ states = ("true" "false"); }}
node witness {{ states = ("true" "false"); }}
node match {{ states = ("true" "false"); }}
potential (h) {{ data = (0.2 0.8); }}
potential (witness | h) {{ data = ((0.8 0.2) (0.1 0.9)); }}
potential (match | h) {{ data = ((0.9 0.1) ({chance} {1 - chance})); }}
""".encode()


def over_a_file(**fields):
    case = case_of([{"node": "match", "state": "true"}], network="crown.net", **fields)
    del case["nodes"]
    return case


def laboratory(method, first, second, analyses=None, **inputs):
    finding = {"id": "lab", "node": "h", "method": method, "hypotheses": {"true": first, "false": second}}
    return case_of([finding | {"inputs": inputs}], **({"analyses": analyses} if analyses else {}))


def working(**parts):
    return {"workings": {"lab": parts}}


def number(name, expression, *parents):
    return {"id": name, "type": "number", "parents": list(parents), "expression": expression}


CROWN = {"crown.net": net(0.01)}
CELL = "P(match=true|h=false)"
DNA = {
    "table.csv": b"Allele,vWA,D12S391\n16,0.1,\n17,0.2,\n18,0.7,\n19,,0.1\n20,,0.2\n21,,0.7\n",
    "people.csv": b"Sample Name,vWA,D12S391\nAnn,16/18,19/21\nBob,16/17,19/20\nTwin,16/17,19/20\nCyd,17/18,20/21\n",
}
TABLE = {"frequencies": "table.csv"}
PAIR = TABLE | {"genotypes": "people.csv", "roles": {"alleged": "Ann", "child": "Bob"}}
UNLINKED = PAIR | {"linkage": "none"}
AS_PARENT = 1 / (4 * 0.1)  # at each locus, Ann and Bob share one allele, whose frequency is 0.1
TRIO = {"alleged": "Adam", "child": "Cleo", "mother": "Mina"}
FAMILY = {"genotypes": "week.csv", "settings": "lab.json"}


def linked_grandparent(recombination):
    """The child has both loci from this grandparent, one of them, or neither. Her own phase is unknown."""
    both = (1 - recombination) / 2
    return both * AS_PARENT**2 + recombination * AS_PARENT + both


def mutating_father(rate):
    """Bob has alleles with the frequencies 0.1 and 0.2, and Ann has the first. A mutation goes to either other one."""

    def passed_on(share):
        return share * (1 - rate) + (1 - share) * rate / 2

    return (passed_on(0.5) * 0.2 + passed_on(0) * 0.1) / (passed_on(0.1) * 0.2 + passed_on(0.2) * 0.1)


def peaks():
    files = DNA | {
        "trace.csv": b"Sample Name,Marker,Allele 1,Allele 2,Allele 3,Height 1,Height 2,Height 3\n"
        b"Sleeve,vWA,16,17,18,310,1290,1020\nSleeve,D12S391,19,20,21,280,1350,960\n"
    }
    first = {"known_contributors": ["Cyd", "Bob"], "n_unknown": 0}
    second = {"known_contributors": ["Cyd"], "n_unknown": 1, "relative": {"of": "Bob", "is": "cousin"}}
    inputs = {"replicates": ["trace.csv"], "references": "people.csv", "threshold": 50}
    case = laboratory("dna_peaks", first, second, **TABLE, **inputs, stutter="none", degradation=False)
    return Feature(case, files, None, working(fits={"true": {"contributors": ["Cyd", "Bob"]}}))


def measurements():
    """Three items of two rows each. The variance is 2 within an item, and (200 - 2) / 2 between items."""
    within, between = 2, 99
    background = b"Item,index\nA,-11\nA,-9\nB,-1\nB,1\nC,9\nC,11\n"
    inputs = {"control": [[3]], "recovered": [[4]], "population": "glass.csv", "bounds": "none"}
    one_source = stats.multivariate_normal(cov=between + within * np.eye(2))
    two_sources = stats.multivariate_normal(cov=(between + within) * np.eye(2))
    lr = one_source.pdf([3, 4]) / two_sources.pdf([3, 4])
    return Feature(laboratory("measurements", "same", "different", **inputs), {"glass.csv": background}, lr, {})


def score():
    """With only two scores to fit, the logistic curve passes through the ratio of their shares."""
    files = {"scores.csv": b"Score,Label\n" + b"1,same\n0,different\n" * 9 + b"0,same\n1,different\n"}
    inputs = {"score": 1, "same_scores": "scores.csv", "different_scores": "scores.csv", "bounds": "none"}
    return Feature(laboratory("score", "same", "different", **inputs), files, 0.9 / 0.1, {})


def sampled(unknowns=6):
    """Three readings each mix the logarithms of all the unknowns. They are jointly normal, which Deciban cannot see."""
    names = [f"x{at}" for at in range(unknowns)]
    nodes = [number(name, "log_normal(if(h, 0.2, 0), 0.3)", "h") for name in names]
    weights = np.random.default_rng(1).uniform(0, 2 / math.sqrt(unknowns), (3, unknowns))
    for at, row in enumerate(weights):
        mix = " + ".join(f"{weight} * log({name})" for weight, name in zip(row, names, strict=True))
        nodes.append(number(f"y{at}", f"normal({mix}, 0.5)", *names))
    means = 0.2 * weights.sum(axis=1)
    seen = means + 0.4
    noise = stats.multivariate_normal(cov=0.3**2 * weights @ weights.T + 0.5**2 * np.eye(3))
    case = case_of([{"node": f"y{at}", "value": value} for at, value in enumerate(seen.tolist())], nodes)
    return Feature(case, {}, noise.pdf(seen - means) / noise.pdf(seen), answering(sampled={}), tolerance=0.01)


FEATURES = {
    "integrated": Feature(
        matching("p", parameters=[{"id": "p", "value": 0.01, "distribution": "beta(2, 48)"}]),
        {},
        lr=50 / 2,
        part=answering(log10_lr=2, integrated={"posterior": 25 / 29}),
        tolerance=1e-3,
    ),
    "figure": Feature(
        matching("p", parameters=[{"id": "p", "figure": "fingerprint-false-identification-2011"}]), {}, 1000, {}
    ),
    "network": Feature(over_a_file(), CROWN, 90, {}),
    "cell": Feature(
        over_a_file(parameters=[{"id": CELL, "value": 0.02, "distribution": "uniform(0.01, 0.05)"}]),
        CROWN,
        lr=0.9 / 0.03,
        part=answering(log10_lr=math.log10(45)),
        tolerance=1e-3,
    ),
    "factor": Feature(
        over_a_file(analyses={"bounds": {"factor": 2}, "sensitivity": {"factor": 2}}),
        CROWN,
        lr=90,
        part=answering(bounds={"log10_lr": [math.log10(9 / 11 * 101 / 2), math.log10(18 / 19 * 199)]}),
    ),
    "comparison": Feature(
        over_a_file(analyses={"comparison": {"with": "defence.net"}}),
        CROWN | {"defence.net": net(0.25)},
        lr=90,
        part=answering(comparison={"log10_lr": math.log10(3.6), "differences": [{"node": "match"}]}),
    ),
    "search": Feature(
        laboratory(
            "dna_match",
            "same",
            "unrelated",
            {"search": {"among": "offenders.csv", "top": 1}},
            profile={"vWA": ["16", "17"]},
            **TABLE,
        ),
        {"table.csv": DNA["table.csv"], "offenders.csv": b"Sample Name,vWA\nA17,16/18\nB02,16/17\n"},
        lr=1 / (2 * 0.1 * 0.2),
        part={"search": {"count": 2, "excluded": 1, "top": [{"id": "B02", "log10_lr": math.log10(25)}]}},
    ),
    "side of the family": Feature(
        laboratory("kinship", "maternal_half_sibling", "unrelated", **UNLINKED), DNA, ((1 + AS_PARENT) / 2) ** 2, {}
    ),
    "linkage": Feature(
        laboratory(
            "kinship",
            "paternal_grandmother",
            "unrelated",
            **PAIR,
            linkage=[{"loci": ["vWA", "D12S391"], "recombination": 0.12}],
        ),
        DNA,
        lr=linked_grandparent(0.12),
        part=working(linkage=[{"recombination": 0.12}]),
    ),
    "identical": Feature(
        laboratory("kinship", "father", "unrelated", **UNLINKED, identical=[["Bob", "Twin"]]), DNA, AS_PARENT**2, {}
    ),
    "mutation by locus": Feature(
        laboratory(
            "kinship",
            "father",
            "unrelated",
            **UNLINKED,
            mutation={"model": "equal", "rate_male": {"vWA": 0.01, "D12S391": 0.02}, "rate_female": 0},
        ),
        DNA,
        lr=mutating_father(0.01) * mutating_father(0.02),
        part={},
    ),
    "settings": Feature(laboratory("kinship", "father", "unrelated", **FAMILY, roles=TRIO), week.FILES, week.FIRST, {}),
    "relative": Feature(
        laboratory(
            "dna_mixture",
            {"known_contributors": ["Bob"], "n_unknown": 0},
            {"n_unknown": 1, "relative": {"of": "Bob", "is": "sibling"}},
            replicates=[{"vWA": ["16", "17"]}],
            references="people.csv",
            **TABLE,
        ),
        DNA,
        lr=4 / (1 + 0.1 + 0.2 + 2 * 0.1 * 0.2),
        part={},
    ),
    "dna_peaks": peaks(),
    "measurements": measurements(),
    "score": score(),
    "numeric": Feature(
        case_of(
            [{"node": "y", "value": 2.5}],
            [number("x", "normal(if(h, 2, 0), 0.6)", "h"), number("y", "normal(x, 0.8)", "x")],
        ),
        {},
        lr=math.exp((2.5**2 - 0.5**2) / 2),
        part={},
        tolerance=1e-4,
    ),
    "sampled": sampled(),
}
