"""Allele frequencies as a case's data set holds them: one table, or one for each of several populations."""

from deciban.basics.delimited import FileError
from deciban.basics.diagnostics import listed, shown, suggestion
from deciban.case.document import Json
from deciban.methods.files.frequencies import Frequencies, PopulationError, frequencies_of
from deciban.methods.files.nomenclature import locus_key

TABLES = "frequency_tables"


def from_data_set(data_set: Json, population: str | None) -> Frequencies:
    """Raises `FileError`, above all if it has several tables and `population` picks none."""
    if TABLES in data_set:
        names = list(data_set[TABLES])
        if population is None and len(names) > 1:
            problem = f"The data set holds {listed(names)}."
            raise PopulationError("missing-field", f'{problem} Pick one with "population": NAME.')
        picked = names[0] if population is None else population
        if picked not in names:
            problem = f"The data set holds no population {shown(picked)}."
            raise PopulationError("unknown-data", f"{problem} {suggestion(picked, names)}")
        return from_data_set(data_set[TABLES][picked], None)._replace(description=picked, populations=names)

    frequencies = frequencies_of(data_set)
    for name, alleles_counted in data_set.get("alleles_counted", {}).items():
        key = locus_key(name)
        if key not in frequencies.table:
            raise FileError("unknown-locus", f"alleles_counted has {shown(name)}, which the frequencies lack.")
        frequencies.table[key] = frequencies.table[key]._replace(alleles_counted=alleles_counted)
    return frequencies


def as_data_set(frequencies: Frequencies) -> Json:
    """The whole table of the one population, since each locus's sum is judged beside the others'."""
    loci = frequencies.table.values()
    data_set: Json = {"frequencies": {locus.name: locus.frequencies for locus in loci}}
    if counts := {locus.name: locus.alleles_counted for locus in loci if locus.alleles_counted}:
        data_set["alleles_counted"] = counts
    if label := frequencies.description.strip():
        data_set["label"] = label
    return data_set
