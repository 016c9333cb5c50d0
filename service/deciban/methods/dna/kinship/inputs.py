"""The inputs and hypotheses of `kinship`. The relationships that have names are in `relationships`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from deciban.case.document import Json
from deciban.methods.dna.inputs import DnaInputs, GivenPeople, read_linkage, read_people
from deciban.methods.dna.kinship.relationships import FATHER, MOTHER, Sex
from deciban.methods.inputs import Input, Setting

_SEXES = {"male": Sex.MALE, "female": Sex.FEMALE}


class Check(StrEnum):
    """The checks of fit that a finding may list as `confirmed`."""

    SEX = "sex"
    RELATIONSHIPS = "relationships"
    DIFFERENT_PEOPLE = "different_people"


class MutationModel(StrEnum):
    NONE = "none"
    EQUAL = "equal"
    PROPORTIONAL = "proportional"
    STEPWISE = "stepwise"


LocusSetting = Setting | dict[str, Setting]  # one for all loci, or by locus


class MutationInputs(Input, kw_only=True):
    model: MutationModel
    settings: Mapping[str, LocusSetting]  # the rates and the range that are stated, in the case's order

    @classmethod
    def read(cls, written: Json) -> "MutationInputs":
        settings = {name: setting for name, setting in written.items() if name != "model"}
        return cls(model=MutationModel(written["model"]), settings=settings)


class KinshipInputs(DnaInputs, kw_only=True):
    genotypes: GivenPeople
    roles: Mapping[str, str] = {}  # who is the alleged relative and the child, and perhaps its mother and father
    identical: Sequence[Sequence[str]] = ()
    mutation: MutationInputs | None = None  # if it is not stated there is none, but a few loci may not then exclude
    silent_allele_frequency: LocusSetting = 0
    drop_out: Setting | dict[str, LocusSetting] = 0  # one for everyone, or by person
    confirmed: Sequence[str] = ()  # names of `Check`s, which `LabFinding.misfit` heeds

    @classmethod
    def read(cls, written: Json) -> "KinshipInputs":
        fields = dict(written)
        fields["genotypes"] = read_people(written["genotypes"])
        if "mutation" in written:
            fields["mutation"] = MutationInputs.read(written["mutation"])
        fields["linkage"] = read_linkage(written)
        return cls(**fields)


class WrittenMember(Input, kw_only=True):
    """One person of a pedigree that the case writes out."""

    id: str
    sex: Sex | None
    father: str | None
    mother: str | None

    @classmethod
    def read(cls, written: Json) -> "WrittenMember":
        sex = _SEXES.get(written.get("sex", "unknown"))
        return cls(id=written["id"], sex=sex, father=written.get(FATHER), mother=written.get(MOTHER))
