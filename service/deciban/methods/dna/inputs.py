"""The inputs that every DNA method has, and the ways of giving a profile."""

from collections.abc import Mapping, Sequence

from deciban.case.document import Json
from deciban.methods.files.nomenclature import locus_key
from deciban.methods.inputs import Input, SampleReference, Setting

WrittenProfile = Mapping[str, Sequence[str | float]]  # the alleles at each locus
GivenProfile = WrittenProfile | SampleReference
GivenPeople = dict[str, GivenProfile] | str  # by name, or a data set or a file whose samples have their names


class WrittenPair(Input, kw_only=True):
    loci: Sequence[str]
    recombination: float


class DnaInputs(Input, kw_only=True):
    frequencies: dict[str, dict[str, float]] | str  # by locus and allele, or the name of a data set or a file
    population: str | None = None
    theta: Setting = 0
    minimum_frequency: float | None = None
    database_size: int | None = None  # in people
    loci: Sequence[str] | None = None
    exclude_loci: Sequence[str] = ()
    linkage: str | list[WrittenPair] | None = None  # "none", or the pairs. By default, the known ones.

    def excluded_keys(self) -> set[str]:
        return {locus_key(name) for name in self.exclude_loci}


def read_linkage(inputs: Json) -> str | list[WrittenPair] | None:
    written: str | list[Json] | None = inputs.get("linkage")
    return [WrittenPair(**pair) for pair in written] if isinstance(written, list) else written


def read_profile(written: Json | str) -> GivenProfile:
    if isinstance(written, dict) and "data" not in written:
        return written
    return SampleReference.read(written)


def read_people(written: Json | str) -> GivenPeople:
    if isinstance(written, str):
        return written
    return {name: read_profile(profile) for name, profile in written.items()}
