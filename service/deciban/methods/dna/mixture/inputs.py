"""The inputs and hypotheses of `dna_mixture`."""

from collections.abc import Sequence

import msgspec

from deciban.case.document import Json
from deciban.methods.dna.inputs import DnaInputs, GivenPeople, GivenProfile, read_linkage, read_people, read_profile
from deciban.methods.dna.sharing import WrittenSharing
from deciban.methods.inputs import Input, Setting

UNKNOWN = "unknown"  # among the drop-outs by name, it stands for all the untyped contributors
ESTIMATED = "maximum likelihood"  # in place of a drop-out. It cannot be mistaken for an expression.


class MixtureInputs(DnaInputs, kw_only=True):
    replicates: list[GivenProfile] | str  # or a data set or a file, all of whose samples are replicates
    references: GivenPeople
    # Each of these two counts as 0 if it is not stated, but then may not rule a hypothesis out.
    drop_out: Setting | dict[str, Setting] | None = None  # one for all, or by name
    drop_in: Setting | None = None
    ignore_off_ladder: bool = False

    @classmethod
    def read(cls, written: Json) -> "MixtureInputs":
        fields = dict(written)
        if isinstance(written["replicates"], list):
            fields["replicates"] = [read_profile(replicate) for replicate in written["replicates"]]
        fields["references"] = read_people(written.get("references", {}))
        fields["linkage"] = read_linkage(written)
        return cls(**fields)


class WrittenRelative(Input, kw_only=True):
    of: str
    kind: WrittenSharing = msgspec.field(name="is")


class MixtureHypothesis(Input, kw_only=True):
    known_contributors: Sequence[str] = ()
    n_unknown: int = 0
    known_non_contributors: Sequence[str] | None = None  # by default, all the others whom any hypothesis names
    unknown_drop_out: Setting | None = None
    relative: WrittenRelative | None = None  # one of the unknowns

    @classmethod
    def read(cls, written: Json) -> "MixtureHypothesis":
        fields = dict(written)
        fields["n_unknown"] = int(written.get("n_unknown", 0))  # JSON may write 2 as 2.0
        if relative := written.get("relative"):
            fields["relative"] = WrittenRelative(of=relative["of"], kind=relative["is"])
        return cls(**fields)

    def named(self) -> list[str]:
        """The typed people whom it names."""
        relatives = [self.relative.of] if self.relative else []
        return [*self.known_contributors, *(self.known_non_contributors or ()), *relatives]
