"""A job for each operation, analysis and method, at a multiple of its usual size. All the data are illustrative."""

import json
import math
import random
from typing import NamedTuple

import numpy as np

import deciban
from benchmarks import searches, trios
from deciban.analyses.registry import ANALYSES
from tests.formats import test_familias as familias
from tests.integration import many_unknowns
from tests.methods.files.test_tables_and_workbooks import workbook
from tests.methods.reference import lab_case

LABORATORY = {"frequencies": searches.TABLE, "database_size": 1000, "theta": 0.01}
TRIO = {"alleged": "1-AF", "child": "1-C", "mother": "1-M"}


class Job(NamedTuple):
    name: str
    size: str
    operation: str
    case: dict | bytes  # for `performance`, the ratios
    files: dict | None = None
    second: list | bytes | None = None  # the rows of a batch, or the result to verify
    options: dict | None = None


def jobs(scale):
    for group in (of_networks, of_batches, of_families, of_traces, of_measurements):
        yield from group(scale)


def network(size):
    """Three states to a node, two near parents, a finding on every tenth node and ten uncertain parameters."""
    rng = random.Random(size)
    nodes = [{"id": "n0", "table": [[0.1, 0.9]]}]
    for at in range(1, size):
        parents = rng.sample(nodes[-4:], min(2, at))
        rows = math.prod(len(parent.get("states", "tf")) for parent in parents)
        table = [[a / 100, b / 100, (100 - a - b) / 100] for a, b in (rng.sample(range(1, 50), 2) for _ in range(rows))]
        nodes.append({"id": f"n{at}", "states": ["a", "b", "c"], "parents": [p["id"] for p in parents], "table": table})
    for at in range(1, 11):
        nodes[at]["table"][0] = [f"p{at}", 0.5, f"0.5 - p{at}"]
    uncertain = {"value": 0.2, "range": [0.1, 0.4], "distribution": "uniform(0.1, 0.4)"}
    return {
        "schema_version": "1.0",
        "parameters": [{"id": f"p{at}", **uncertain} for at in range(1, 11)],
        "nodes": nodes,
        "questions": [{"id": "q", "proposition": {"n0": "true"}}],
        "findings": [{"node": f"n{at}", "state": rng.choice("abc")} for at in range(5, size, 10)],
        "scenarios": [{"id": "defence", "parameters": {"p1": 0.3, "p2": 0.1}}],
    }


def of_networks(scale):
    case = network(100 * scale)
    size = f"{100 * scale:,} nodes"
    yield Job("validate", size, "validate", case)
    yield Job("evaluate, with the integrated ratio", size, "evaluate", case)
    for name in ANALYSES:
        if name not in ("comparison", "search"):
            yield Job(f"`{name}`", size, "evaluate", case | {"analyses": {name: {}}})
    for name in ("sensitivity", "bounds"):
        yield Job(f"`{name}`, by a factor", size, "evaluate", case | {"analyses": {name: {"factor": 2}}})

    changed = [f"p{at}=0.3" for at in range(1, 11)]
    other = {"other.net": deciban.convert(case, to="net", parameters=changed)}
    yield Job("`comparison`", size, "evaluate", case | {"analyses": {"comparison": {"with": "other.net"}}}, other)
    over_a_file = {"schema_version": "1.1", "network": "other.net", "questions": case["questions"]}
    yield Job("a case over a NET file", size, "evaluate", over_a_file, other)
    yield Job("convert to NET", size, "convert", case, options={"to": "net"})
    for audience, format in (("laboratory", "html"), ("court", "pdf"), ("review", "pdf")):
        options = {"audience": audience, "format": format}
        yield Job(f"report for a {audience}, as {format.upper()}", size, "report", case, options=options)
    yield Job("verify", size, "verify", case, second=result_of(case))


def of_batches(scale):
    rng = random.Random(scale)
    count = 1000 * scale
    rows = [{"id": at, "findings": [{"node": f"n{1 + at % 4}", "state": "abc"[at % 3]}]} for at in range(count)]
    yield Job("batch, with the integrated ratio", f"{count:,} rows", "batch", network(20), second=rows)
    analysed = network(20) | {"analyses": {"uncertainty": {}}}
    yield Job("first row of a batch with `uncertainty`", f"{count:,} rows", "first_row", analysed, second=rows)

    ratios = [f"S{at},{10 ** rng.gauss(0, 1):.4f}" for at in range(10 * count)]
    yield Job("sheet of ratios", f"{10 * count:,} rows", "sheet", witnessed([]), second=table("id,h:lr", ratios))
    witnesses = [f"e{at}" for at in range(500 * scale)]
    states = [",".join(rng.choices(["true", "false"], k=len(witnesses))) for _ in range(20)]
    sheet = table(",".join(witnesses), states)
    yield Job("sheet of 20 rows", f"{len(witnesses):,} columns", "sheet", witnessed(witnesses), second=sheet)


def of_families(scale):
    export, sheet = trios.week(searches.TABLE, 100 * scale)
    files = {"week": export}
    size = f"{300 * scale:,} samples"
    trio = kinship("father", roles=TRIO)
    yield Job("`kinship`, a trio from an export", size, "evaluate", trio, files)
    cells = [line.split(",") for line in export.decode().splitlines()]
    yield Job("the same, from a workbook", size, "evaluate", trio, {"week": workbook(samples=cells)})
    siblings = kinship("sibling", roles={"alleged": "1-AF", "child": "1-C"}, confirmed=["relationships"])
    yield Job("`kinship`, siblings with linkage", size, "evaluate", siblings, files)
    uncertain = kinship("father", roles=TRIO, theta="theta")
    uncertain["parameters"] = [{"id": "theta", "value": 0.01, "distribution": "beta(2, 200)"}]
    yield Job("`kinship`, with an uncertain theta", size, "evaluate", uncertain, files)
    yield Job("a trio's standalone file", size, "convert", trio, files, options={"to": "standalone"})
    yield Job("a trio's report, as PDF", size, "report", trio, files, options={"format": "pdf"})
    yield Job("verify a trio", size, "verify", trio, files, result_of(trio, files))
    yield Job("queue of trios", f"{100 * scale:,} families", "sheet", kinship("father"), files, sheet)

    export, sheet = trios.week(searches.TABLE, 5 * scale)
    for filing in ("results", "pdf"):
        job = Job(f"queue, filed with {filing}", f"{5 * scale} families", "file_batch", kinship("father"))
        yield job._replace(files={"week": export}, second=sheet, options={"filing": filing})

    loci = [familias.locus(f"L{at}") for at in range(20 * scale)]
    project = familias.project(familias.trio(count=len(loci)), loci)
    yield Job("a Familias project", f"{len(loci)} loci", "evaluate", project)


def of_traces(scale):
    rng = random.Random(1)
    victim, suspect = (person(rng) for _ in range(2))
    people = {"references": {"V": victim, "S": suspect}}
    hypotheses = {"known_contributors": ["V", "S"], "n_unknown": 0}, {"known_contributors": ["V"], "n_unknown": 1}
    runs = [peak_heights(rng, [(victim, 900), (suspect, 250)]) for _ in range(scale)]
    size = f"replicates: {scale}"

    alleles = [{locus: list(heights) for locus, heights in run.items()} for run in runs]
    mixture = lab_case(
        "dna_mixture", *hypotheses, replicates=alleles, drop_out=0.1, drop_in=0.05, **people, **LABORATORY
    )
    yield Job("`dna_mixture` of two", size, "evaluate", mixture)
    settings = {"threshold": 50, "degradation": False}
    peaks = lab_case("dna_peaks", *hypotheses, replicates=runs, **settings, **people, **LABORATORY)
    yield Job("`dna_peaks` of two", size, "evaluate", peaks)
    yield Job("its report, as PDF", size, "report", peaks, options={"format": "pdf"})

    count = 1000 * scale
    match = lab_case("dna_match", "sibling", "unrelated", trace=suspect, person=victim, **LABORATORY)
    files = {"people.csv": searches.database(10 * count)}
    search = {"search": {"person": "person", "among": "people.csv"}}
    yield Job("`search` for a sibling", f"{10 * count:,} people", "evaluate", match | {"analyses": search}, files)
    once = lab_case("dna_peaks", *hypotheses, replicates=runs[:1], **settings, **people, **LABORATORY)
    for method, case in (("dna_mixture", mixture), ("dna_peaks", once)):
        search = {"search": {"person": "S", "among": {"random": count}}}
        yield Job(f"non-contributors, by `{method}`", f"{count:,} people", "evaluate", case | {"analyses": search})


def of_measurements(scale):
    rng = random.Random(scale)
    means = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(200 * scale)]
    items = [[[rng.gauss(mean, 0.1) for mean in item] for _ in range(6)] for item in means]
    rows = [f"G{at}," + ",".join(f"{value:.4f}" for value in row) for at, item in enumerate(items[1:]) for row in item]
    glass = lab_case("measurements", "same", "different", control=items[0][:3], recovered=items[0][3:], population="bg")
    yield Job("`measurements`", f"{len(items):,} items", "evaluate", glass, {"bg": table("Item,a,b,c", rows)})

    labels = [at % 2 for at in range(2000 * scale)]
    scores = [f"{rng.gauss(2 * label - 1, 1):.4f},{label}" for label in labels]
    score = lab_case("score", "same", "different", score=1, same_scores="known", different_scores="known")
    yield Job("`score`", f"{len(scores):,} scores", "evaluate", score, {"known": table("Score,Label", scores)})
    yield Job("performance", f"{len(scores):,} ratios", "performance", table("log10_lr,label", scores))

    case, _ = many_unknowns.noisy_product(np.random.default_rng(1), 4 * scale)
    yield Job("a numeric model", f"{4 * scale} unknowns", "evaluate", case)


def table(header, rows):
    return "\n".join([header, *rows]).encode()


def result_of(case, files=None):
    return json.dumps(deciban.evaluate(json.dumps(case).encode(), files=files)).encode()


def witnessed(witnesses):
    nodes = [{"id": name, "parents": ["h"], "table": [[0.6, 0.4], [0.5, 0.5]]} for name in witnesses]
    questions = [{"id": "q", "proposition": {"h": "true"}}]
    return {"schema_version": "1.0", "nodes": [{"id": "h"}, *nodes], "questions": questions}


def kinship(relationship, **inputs):
    inputs = LABORATORY | {"genotypes": "week", "mutation": searches.STEPWISE} | inputs
    return lab_case("kinship", relationship, "unrelated", **inputs)


def person(rng):
    return {locus: rng.choices(list(shares), list(shares.values()), k=2) for locus, shares in searches.TABLE.items()}


def peak_heights(rng, contributors):
    """One run of a trace, with no stutter. Each contributor is a profile, and the mean height of one of its alleles."""
    run = {locus: {} for locus in searches.TABLE}
    for locus, heights in run.items():
        for profile, mean in contributors:
            for allele in profile[locus]:
                heights[allele] = heights.get(allele, 0) + round(rng.gammavariate(mean / 20, 20))
    return run
