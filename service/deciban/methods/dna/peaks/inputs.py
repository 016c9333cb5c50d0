"""The inputs of `dna_peaks`. Its hypotheses are those of `dna_mixture`."""

from collections.abc import Sequence
from enum import StrEnum

from deciban.case.document import Json
from deciban.methods.dna.inputs import DnaInputs, GivenPeople, GivenProfile, read_linkage, read_people, read_profile
from deciban.methods.inputs import Setting

MOST_CONTRIBUTORS = 5


class Stutter(StrEnum):
    """Which of an allele's neighbours, a whole repeat away, get part of its height."""

    NONE = "none"
    BACK = "back"
    BOTH = "both"

    @property
    def reach_down(self) -> int:
        return 0 if self is Stutter.NONE else 1

    @property
    def reach_up(self) -> int:
        return 1 if self is Stutter.BOTH else 0


class Check(StrEnum):
    """What the input `confirmed` may list, so that it warns and does not refuse."""

    FIT = "fit"
    KIT = "kit"


class PeaksInputs(DnaInputs, kw_only=True):
    replicates: list[GivenProfile] | str  # or a data set or a file, all of whose samples are replicates
    references: GivenPeople
    threshold: float | dict[str, float]  # one for all loci, or by locus
    drop_in: Setting = 0.05
    drop_in_rate: Setting = 0.01
    stutter: Stutter = Stutter.BOTH
    degradation: bool = True
    kit: str | None = None
    sizes: dict[str, dict[str, float]] | None = None  # in bases, by locus and allele
    ignore_off_ladder: bool = False
    confirmed: Sequence[str] = ()

    @classmethod
    def read(cls, written: Json) -> "PeaksInputs":
        fields = dict(written)
        if isinstance(written["replicates"], list):
            fields["replicates"] = [read_profile(replicate) for replicate in written["replicates"]]
        fields["references"] = read_people(written.get("references", {}))
        fields["linkage"] = read_linkage(written)
        fields["stutter"] = Stutter(written.get("stutter", Stutter.BOTH))
        return cls(**fields)
