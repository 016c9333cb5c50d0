"""The laboratory reference set in DECIBAN_CORPUS, as cases. The benchmark uses it too."""

import csv
import functools
import json


def lab_case(method, first, second, **inputs):
    """One laboratory finding, whose ratio is the answer."""
    finding = {"id": "lab", "node": "h", "method": method, "hypotheses": {"true": first, "false": second}}
    return {
        "schema_version": "1.0",
        "nodes": [{"id": "h"}],
        "questions": [{"id": "h", "proposition": {"h": "true"}}],
        "findings": [{**finding, "inputs": inputs}],
    }


@functools.cache
def read(corpus, name):
    with (corpus / "reference" / name).open() as file:
        return json.load(file) if name.endswith(".json") else list(csv.DictReader(file))


def frequencies(corpus, population, loci):
    table = {locus: {} for locus in loci}
    for row in read(corpus, "nist1036_frequencies.csv"):
        if row["population"] == population and row["locus"] in table:
            table[row["locus"]][row["allele"]] = float(row["frequency"])
    return table


def dna_cases(corpus, name):
    """Pairs of an entry of the file and its case."""
    document = read(corpus, f"{name}.json")
    for entry in document["cases"]:
        table = document.get("frequencies") or frequencies(
            corpus, entry["population"], entry.get("loci") or entry.get("profile") or entry["genotypes"]["A"]
        )
        if name == "single_source":
            method, hypotheses = "dna_match", ("same", entry["alternative_source"])
        elif name.startswith("kinship"):
            method, hypotheses = "kinship", (entry["pedigree_h1"], entry["pedigree_h2"])
        else:
            method, hypotheses = "dna_mixture", (entry["h1"], entry["h2"])
        fields = "profile theta genotypes mutation silent_allele_frequency replicates references drop_out drop_in"
        inputs = {field: entry[field] for field in fields.split() if field in entry}
        if name in ("kinship", "single_source"):  # the peers have none
            inputs["linkage"] = "none"
        yield entry, lab_case(method, *hypotheses, frequencies=table, minimum_frequency=0, **inputs)


def classes(values, labels):
    return [[value for value, label in zip(values, labels, strict=True) if label == truth] for truth in (1, 0)]


def peak_cases(corpus):
    """Pairs of an entry of EuroForMix's answers and its case."""
    document = read(corpus, "peak_heights.json")
    for entry in document["cases"]:
        data = {name: value for name, value in document["data"][entry["data"]].items() if name != "kit"}
        yield entry, lab_case("dna_peaks", *entry["hypotheses"].values(), **data, **entry["settings"], linkage="none")
