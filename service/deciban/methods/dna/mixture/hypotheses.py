"""Who contributes to a mixture under each hypothesis. It serves every model of a mixture, with heights or without."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from deciban.basics.diagnostics import in_series, listed, shown, suggestion
from deciban.methods.dna import profiles
from deciban.methods.dna.inputs import GivenPeople
from deciban.methods.dna.linked_relatives import LinkedRelatives
from deciban.methods.dna.mixture.inputs import UNKNOWN, MixtureHypothesis
from deciban.methods.dna.profiles import People
from deciban.methods.dna.sharing import Sharing, WrittenSharing, read_sharing
from deciban.methods.finding import LabFinding, Path

_REFERENCES = ("inputs", "references")


class Relative(NamedTuple):
    """One of the unknowns, who is related to a typed person."""

    of: str  # who is among the contributors or the non-contributors
    kind: WrittenSharing
    sharing: Sharing


class Hypothesis(NamedTuple):
    """People go by their names in the hypotheses. A sample from a file may have another name of its own."""

    state: str
    contributors: Sequence[str]  # the known ones
    non_contributors: Sequence[str]
    unknowns: int  # with any relative
    relative: Relative | None

    @property
    def contributor_count(self) -> int:
        return len(self.contributors) + self.unknowns

    @property
    def kind_of_relative(self) -> WrittenSharing | None:
        return self.relative.kind if self.relative else None

    def with_sharing(self, sharing: Sharing) -> "Hypothesis":
        assert self.relative
        return self._replace(relative=self.relative._replace(sharing=sharing))


def relatedness(hypotheses: Iterable[Hypothesis], linked: LinkedRelatives) -> str:
    """What they assume of it, as a working says it."""
    if any(hypothesis.relative for hypothesis in hypotheses):
        return (
            "But for the relative whom a hypothesis names, the unknown contributors are unrelated to each other and to "
            f"the typed people. {linked.assumption()}"
        )
    return "The unknown contributors are unrelated to each other and to the typed people, and the loci are independent."


def named_people(finding: LabFinding, references: GivenPeople, hypotheses: Mapping[str, MixtureHypothesis]) -> People:
    """The profile of everyone whom a hypothesis names. Raises `CaseError` if one is lacking."""
    mentions: dict[Path, str] = {}
    for state, hypothesis in hypotheses.items():
        for index, name in enumerate(hypothesis.known_contributors):
            mentions["hypotheses", state, "known_contributors", index] = name
        for index, name in enumerate(hypothesis.known_non_contributors or ()):
            mentions["hypotheses", state, "known_non_contributors", index] = name
        if hypothesis.relative:
            mentions["hypotheses", state, "relative", "of"] = hypothesis.relative.of
    people = profiles.people(finding, _REFERENCES, references, set(mentions.values()))

    for path, name in mentions.items():
        if name not in people.typed:
            report_unknown_person(finding, path, name, [*people.typed, *people.others])
        elif name == UNKNOWN:
            message = f"{shown(name)} stands for the untyped contributors. Use another name."
            finding.error("duplicate-name", path, message)
    finding.raise_errors()
    if people.others and not isinstance(references, str):
        message = f"No hypothesis names {listed(people.others)}, so they play no part."
        finding.warning("unused-profile", _REFERENCES, message)
    return people


def report_unknown_person(finding: LabFinding, path: Path, name: str, known: Collection[str]) -> None:
    finding.error("unknown-person", path, f"There is no reference profile for {shown(name)}. {suggestion(name, known)}")


def resolve(
    finding: LabFinding, state: str, written: MixtureHypothesis, people: Collection[str], *, has_theta: bool
) -> Hypothesis:
    """The hypothesis with its defaults filled in. `people` are all those whom any hypothesis names."""
    path = ("hypotheses", state)
    contributors = written.known_contributors
    non_contributors = written.known_non_contributors
    if non_contributors is None:
        non_contributors = [name for name in people if name not in contributors]
    both = [name for name in non_contributors if name in contributors]
    if both:
        finding.error("conflicting-fields", path, f"{listed(both)} cannot both contribute and not contribute.")

    relative = None
    if written.relative:
        of = written.relative.of
        relative = Relative(
            of, written.relative.kind, read_sharing(finding, (*path, "relative", "is"), written.relative.kind)
        )
        if not written.n_unknown:
            message = "The relative is one of the unknown contributors, so n_unknown must be 1 or more."
            finding.error("conflicting-fields", (*path, "relative"), message)
        if of not in contributors and of not in non_contributors:
            non_contributors = [*non_contributors, of]

    neither = [name for name in people if name not in contributors and name not in non_contributors]
    if neither and has_theta:
        problem = f"This leaves out {listed(neither)}, whose alleles then count for theta under other hypotheses only."
        finding.warning("unequal-conditioning", path, f"{problem} List them as known_non_contributors.")
    return Hypothesis(state, contributors, non_contributors, written.n_unknown, relative)


def warn_of_unlike(finding: LabFinding, hypotheses: Sequence[Hypothesis]) -> None:
    """Hypotheses that differ in more than one person give a ratio that a reader will take to be about one."""
    if len({hypothesis.contributor_count for hypothesis in hypotheses}) > 1:
        counts = in_series([f"{shown(one.state)} has {one.contributor_count}" for one in hypotheses])
        problem = f"The numbers of contributors differ: {counts}."
        effect = "So the ratio weighs how many people contributed as well as who, and can favour anyone who is added."
        finding.warning("unequal-contributors", ("hypotheses",), f"{problem} {effect}")
    for hypothesis in hypotheses:
        added_to_each = [
            [name for name in hypothesis.contributors if name not in other.contributors]
            for other in hypotheses
            if other is not hypothesis
        ]
        fewest = min(added_to_each, key=len, default=[])
        if len(fewest) > 1:
            problem = f"The ratio is for {listed(fewest)} together, and does not hold for any one of them."
            effect = "A true contributor can carry someone who gave no DNA. Weigh each of them separately too."
            finding.warning("joint-contributors", ("hypotheses", hypothesis.state), f"{problem} {effect}")
