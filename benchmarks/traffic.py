"""The errands of the soak. Each takes a `post` and a source of chance, and says whether the replies were right."""

import io
import json
import math
import zipfile
from functools import partial

from deciban.case import conformance
from tests.operations.batches import week
from tests.server import rig
from tests.together.features import FEATURES, SHEET, WITNESS, reported

ENTRIES = list(conformance.entries().values())


def chain(rng):
    """A case not seen before, and its log10 LR, worked out here link by link."""
    links = [(rng.uniform(0.6, 0.99), rng.uniform(0.01, 0.4)) for _ in range(rng.randint(1, 40))]
    name, given_true, given_false = f"n{rng.getrandbits(40)}-", 1.0, 0.0
    nodes = [{"id": f"{name}0", "table": [[0.5, 0.5]]}]
    for at, (kept, gained) in enumerate(links):
        table = [[kept, 1 - kept], [gained, 1 - gained]]
        nodes.append({"id": f"{name}{at + 1}", "parents": [f"{name}{at}"], "table": table})
    seen = rng.randint(1, min(len(links), 6))
    for kept, gained in links[:seen]:
        given_true, given_false = (p * kept + (1 - p) * gained for p in (given_true, given_false))
    case = {
        "schema_version": "1.0",
        "nodes": nodes,
        "questions": [{"id": "q", "proposition": {f"{name}0": "true"}}],
        "findings": [{"node": f"{name}{seen}", "state": "true"}],
    }
    return case, math.log10(given_true / given_false)


def has(outcome, log10_lr):
    return abs(outcome["questions"][0]["log10_lr"] - log10_lr) < 1e-9


def encoded(document):
    return json.dumps(document).encode()


def new_case(post, rng, query=""):
    case, log10_lr = chain(rng)
    return has(json.loads(post(f"evaluate{query}", encoded(case))), log10_lr)


def conformance_entry(post, rng):
    entry = rng.choice(ENTRIES)
    reply = post("evaluate", (entry.get("text") or json.dumps(entry["case"])).encode())
    return not conformance.failures(entry, json.loads(reply))


def case_cut_short(post, rng):
    body = encoded(chain(rng)[0])
    return json.loads(post("evaluate", body[: rng.randrange(1, len(body))]))["status"] in (400, 422)


def validation(post, rng):
    return json.loads(post("validate", encoded(chain(rng)[0])))["valid"]


def conversion(post, rng):
    case, log10_lr = chain(rng)
    over_the_file = {name: part for name, part in case.items() if name != "nodes"}
    over_the_file |= {"schema_version": "1.1", "network": "model.net"}
    files = {"model.net": post("convert?to=net", encoded(case))}
    return has(json.loads(post("evaluate", encoded(over_the_file), files)), log10_lr)


def batch(post, rng):
    case, log10_lr = chain(rng)
    lines = [json.loads(line) for line in post("batch", rig.batch(20, case)).splitlines()]
    return [line["id"] for line in lines if has(line, log10_lr)] == list(map(str, range(20)))


def one_of(*names):
    def errand(post, rng):
        feature = FEATURES[rng.choice(names)]
        return not feature.failures(json.loads(post("evaluate", feature.body, feature.files)))

    return errand


def any_feature(rng):
    return rng.choice([feature for feature in FEATURES.values() if feature.lr])


def sheet(post, rng):
    feature = any_feature(rng)
    (row,) = week.table(post("batch", feature.body, feature.files, rows=SHEET))
    log10_lr = float(row.get("q:integrated_log10_lr", row["q:log10_lr"]))
    return abs(log10_lr - math.log10(WITNESS * feature.lr)) <= feature.tolerance


def filed_queue(post, rng):
    reply = post("batch?filing=results", encoded(week.case()), week.FILES, rows=week.SHEET.encode())
    with zipfile.ZipFile(io.BytesIO(reply)) as archive:
        first, second = (json.loads(archive.read(f"{family}.result.json")) for family in ("F1", "F2"))
    return has(first, math.log10(week.FIRST)) and has(second, math.log10(week.SECOND))


def disclosure(post, rng):
    feature = any_feature(rng)
    alone = post("convert?to=standalone", feature.body, feature.files)
    result = post("evaluate", alone)
    is_right = abs(reported(json.loads(result)["questions"][0]) - math.log10(feature.lr)) <= feature.tolerance
    return is_right and json.loads(post("verify", alone, result=result))["follows"]


def report(post, rng):
    feature = rng.choice(list(FEATURES.values()))
    audience = rng.choice(["laboratory", "court", "review"])
    format, start = rng.choice([("html", b"<!doctype"), ("pdf", b"%pdf")])
    return post(f"report?format={format}&audience={audience}", feature.body, feature.files).lower().startswith(start)


KINSHIP = ("side of the family", "linkage", "identical", "mutation by locus", "settings")

# By kind: how many of a hundred errands are such, and the errand.
MIX = {
    "A new case": (30, new_case),
    "A new case, with analyses": (8, partial(new_case, query="?analyses=marginals,weights,sensitivity,explanation")),
    "An entry of the conformance suite": (12, conformance_entry),
    "A case that is cut short": (5, case_cut_short),
    "Validation": (3, validation),
    "Kinship": (9, one_of(*KINSHIP)),
    "A mixture, or a search": (5, one_of("relative", "search")),
    "Peak heights": (2, one_of("dna_peaks")),
    "Measurements, or a score": (4, one_of("measurements", "score")),
    "An uncertain figure, or a review of a model file": (
        7,
        one_of("integrated", "figure", "cell", "factor", "comparison"),
    ),
    "Numeric nodes": (2, one_of("numeric", "sampled")),
    "A batch of 20 rows": (3, batch),
    "A spreadsheet": (3, sheet),
    "A queue of families, filed": (2, filed_queue),
    "A standalone case, evaluated and verified": (2, disclosure),
    "A NET file, written and evaluated": (2, conversion),
    "A report": (1, report),
}
