"""The inputs of `dna_match`."""

from collections.abc import Sequence

from deciban.case.document import Json
from deciban.methods.dna.inputs import DnaInputs, GivenProfile, read_linkage, read_profile

PERSON = "person"  # the input, and the place that a search fills
TWO_P = "2p"  # what `confirmed` may list


class MatchInputs(DnaInputs, kw_only=True):
    profile: GivenProfile | None = None  # that both show, in place of the next two
    trace: GivenProfile | None = None
    person: GivenProfile | None = None
    partial: bool | None = None  # whether any lone allele of the trace may have lost its partner
    confirmed: Sequence[str] = ()

    @classmethod
    def read(cls, written: Json) -> "MatchInputs":
        fields = dict(written)
        for name in written.keys() & {"profile", "trace", PERSON}:
            fields[name] = read_profile(written[name])
        fields["linkage"] = read_linkage(written)
        return cls(**fields)
