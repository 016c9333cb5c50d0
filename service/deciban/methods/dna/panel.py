"""The loci that a DNA finding can use, each with its alleles' frequencies; and why the others cannot be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.working import DnaWorking, LocusLeftOut, LocusWeighed, RaisedFrequency
from deciban.methods.finding import LabFinding, Observation
from deciban.methods.working import Working, ratios

if TYPE_CHECKING:  # reports read a panel, and need not wait for the readers of files to load
    from deciban.methods.dna.profiles import TypedSample


class Reason(Enum):
    """Why a locus is left out."""

    CHOSEN = "The finding leaves it out."
    SEX_MARKER = "It is on a sex chromosome."
    NOT_IN_TABLE = "The frequency table does not have it."
    NOT_TESTED = "No replicate was tested at it."
    NOT_CALLED = "No allele was called at it."
    NOT_SIZED = "It has a peak that was not sized."
    LINKED = "It is linked to another locus, and the family is too large for the two to be weighed together."


class LeftOut(NamedTuple):
    key: str
    name: str
    reason: Reason
    detail: str = ""  # a sentence that says more than the reason's own

    @property
    def sentence(self) -> str:
        return self.detail or self.reason.value

    @property
    def has_unused_alleles(self) -> bool:
        """Whether alleles were called there that the finding did not mean to leave out."""
        return self.reason in (Reason.NOT_IN_TABLE, Reason.NOT_SIZED)


class Marker(Struct):
    """A locus that is weighed."""

    key: str
    name: str
    seen: dict[str, float]  # the alleles that anyone or anything shows, with the frequencies to use
    table: dict[str, float]
    total: float  # of the table

    @property
    def homozygosity(self) -> float:
        """Among the alleles that the table lists."""
        return sum(frequency * frequency for frequency in self.table.values())


@dataclass(slots=True)
class Panel:
    """Its profiles are the ones to weigh, which may differ from those written: see `loci.panel_of`."""

    finding: LabFinding
    people: list["TypedSample"]
    replicates: list["TypedSample"]
    samples: list["TypedSample"] = field(init=False)  # the people, then the replicates
    markers: list[Marker] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    raised: list[RaisedFrequency] = field(default_factory=list)
    weighs_partial: bool = False  # these two are the method's choices, as `loci.panel_of` describes them
    ignores_off_ladder: bool = False

    def __post_init__(self) -> None:
        self.samples = [*self.people, *self.replicates]

    def leave_out(self, marker: Marker, reason: Reason) -> None:
        self.markers = [other for other in self.markers if other is not marker]
        self.raised = [raised for raised in self.raised if raised.locus != marker.name]
        self.left_out.append(LeftOut(marker.key, marker.name, reason))

    def observations(self) -> Iterator[Observation]:
        keys = [marker.key for marker in self.markers]
        for sample in self.samples:
            yield {key: frozenset(sample.alleles[key]) for key in keys if sample.alleles.get(key)}

    def pooled_frequencies(self) -> Floats:
        """A row for each locus: its seen alleles, then all the others as one, then zeros."""
        rows = [[*marker.seen.values(), max(1 - sum(marker.seen.values()), 0.0)] for marker in self.markers]
        return padded(rows, max(len(row) for row in rows))

    def working(self, common: Working, logs: Floats) -> DnaWorking:
        """`logs` are the natural log likelihoods, as loci by states."""
        loci = [
            LocusWeighed(
                locus=marker.name,
                log10_lr=ratio.log10_lr,
                lr=ratio.lr,
                log10_likelihoods=ratio.log10_likelihoods,
                alleles=list(marker.seen),
                frequencies=list(marker.seen.values()),
            )
            for marker, ratio in zip(self.markers, ratios(logs), strict=True)
        ]
        return DnaWorking(
            **common.fields(),
            people=[sample.name for sample in self.samples],
            loci=loci,
            left_out=[LocusLeftOut(locus=locus.name, reason=locus.sentence) for locus in self.left_out],
            minimum_frequencies=self.raised,
        )

    def exclusions(self, logs: Floats) -> list[str]:
        """A sentence for each hypothesis that some loci rule out. `logs` are loci by states."""
        sentences = []
        for state, by_locus in zip(self.finding.states, logs.T, strict=True):
            loci = [marker.name for marker, log in zip(self.markers, by_locus, strict=True) if log == -np.inf]
            if loci:
                sentences.append(f"Under {shown(state)} the alleles at {listed(loci, 30)} cannot occur.")
        return sentences

    def report_exclusions(self, logs: Floats, remedy: str) -> None:
        """Warn of the hypotheses that some loci rule out, or refuse if all are. The `remedy` would let them occur."""
        if logs.min() > -np.inf:
            return
        sentences = self.exclusions(logs)
        problem = " ".join(sentences)
        advice = f"Check the profiles, or allow for {remedy}."
        if len(sentences) == len(self.finding.states):
            raise self.finding.refusal("impossible-findings", (), f"{problem} {advice}")
        self.finding.warning("exclusion", (), f"{problem} That rules it out, whatever the other loci say. {advice}")


def padded(rows: list[list[float]], width: int) -> Floats:
    """Rows by `width`, with zeros after each row's own numbers."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    cells = np.zeros((len(rows), width))
    cells[np.arange(width) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.float64)
    return cells
