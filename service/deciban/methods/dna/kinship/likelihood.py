"""The likelihood of each pedigree at each locus, for any number of settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban import engine
from deciban.basics.arrays import Floats, Ints
from deciban.basics.diagnostics import CaseError
from deciban.basics.limits import limits, past
from deciban.methods.dna.kinship import mutation
from deciban.methods.dna.kinship.batch import Links, LocusBatch
from deciban.methods.dna.kinship.by_locus import ZERO, ByLocus
from deciban.methods.dna.kinship.family import UNTYPED, Family
from deciban.methods.dna.kinship.inputs import MutationModel
from deciban.methods.dna.kinship.lineages import shape_of
from deciban.methods.dna.kinship.linkage import Pair
from deciban.methods.dna.kinship.mutation import Mutation, ladder_of
from deciban.methods.dna.kinship.pedigrees import Hypothesis
from deciban.methods.dna.kinship.routes import Logs, PedigreeSum, TooMuchWorkError
from deciban.methods.dna.kinship.sibship_sum import TooManyCouplesError
from deciban.methods.dna.panel import Marker, Panel
from deciban.methods.finding import LabFinding

BATCH_CELLS = 1_000_000  # of one sex's mutation matrices, in one batch
_FEW_CHOICES = 16  # in the sum over lineages. Up to so many, linkage adds little to its work.
_SHARE_FOR_LINKAGE = 0.1  # of the limit on work: the most that pairs may add which the finding did not ask for
_NOT_ZERO = 1e-6

# The settings of one locus, in order. The mutation model's come next, and each person's drop-out last.
_THETA = 0
_SILENT = 1
_FIRST_OF_MUTATION = 2


@dataclass(frozen=True, slots=True)
class Kinship:
    """All that a finding says of its people, but their profiles."""

    finding: LabFinding
    names: list[str]  # of the typed people in the pedigrees, in the order of the panel's
    hypotheses: list[Hypothesis]
    theta_column: int
    silent: ByLocus
    mutation: Mutation
    drop_outs: Mapping[str, ByLocus]  # of those who have one
    pairs: Sequence[Pair]  # that are modelled if both their loci are used

    def settings(self) -> list[ByLocus]:
        drop_outs = [self.drop_outs.get(name, ZERO) for name in self.names]
        return [ByLocus(self.theta_column), self.silent, *self.mutation.settings, *drop_outs]

    def may_feel_linkage(self) -> bool:
        """It cannot if every parent is a founder with one child who matters, as in a trio."""
        return any(shape_of(one.pedigree, self.names).transmission_choices for one in self.hypotheses)

    def summed(self, hypotheses: list[Hypothesis], batch: LocusBatch, links: Links, times: float = 1) -> list[Logs]:
        """For each of those. If one would pass so many `times` the limit on work, it is refused before any starts."""
        most_work = limits().work * times
        sums = [PedigreeSum(hypothesis.pedigree, self.names, batch, links, most_work) for hypothesis in hypotheses]
        for hypothesis, pedigree_sum in zip(hypotheses, sums, strict=True):
            if pedigree_sum.work > most_work:
                raise self._too_large(hypothesis, batch, pedigree_sum.work_if_unlinked <= most_work)
        logs = []
        for hypothesis, pedigree_sum in zip(hypotheses, sums, strict=True):
            try:
                logs.append(pedigree_sum.logs())
            except TooManyCouplesError:
                raise self._too_large(hypothesis, batch, is_for_linkage=True) from None
            except (TooMuchWorkError, engine.OverBudgetError):
                raise self._too_large(hypothesis, batch, is_for_linkage=False) from None
        return logs

    def _too_large(self, hypothesis: Hypothesis, batch: LocusBatch, is_for_linkage: bool) -> CaseError:
        problem = f"An exact answer for this pedigree needs too much work or memory. {past('work')}"
        if is_for_linkage:
            advice = 'The linked loci cost the most. Leave out one of each pair with exclude_loci, or state "linkage": '
            advice += '"none" to weigh them as if they were unlinked.'
        elif batch.theta.any():
            advice = "Theta ties the founders together. Leave out people who tell little, or leave theta at 0."
        else:
            advice = "Loops through untyped people cost the most, and so do silent alleles and the stepwise model."
        return self.finding.refusal("too-large", hypothesis.path, f"{problem} {advice}")


class Loci:
    """Some markers, ready to be put in a batch."""

    def __init__(self, kinship: Kinship, markers: list[Marker], keys: Sequence[str], genotypes: Ints) -> None:
        """`keys` are those of their loci, and `genotypes` as from `genotypes_of`."""
        self._kinship = kinship
        self.genotypes = genotypes
        self.ladder = ladder_of(markers, kinship.mutation.model)
        self.cells = self.ladder.frequencies.shape[1] ** 2  # of one mutation matrix
        settings = kinship.settings()
        self._columns = np.empty((len(markers), len(settings)), np.int64)
        for place, setting in enumerate(settings):
            self._columns[:, place] = setting.columns_at(kinship.finding, keys, markers)

    def batch(self, values: Floats, loci: Ints) -> LocusBatch:
        """Each of the `loci` in turn at the first row of the scalars' values, then at the second, and so on."""
        finding = self._kinship.finding
        if 2 * len(loci) * self.cells > limits().cells:
            problem = f"{len(loci):,} loci with up to {self.ladder.sizes.max():,} alleles need too many cells."
            raise finding.refusal("too-large", ("inputs",), f"{problem} {past('cells')}")
        with_zero = np.zeros((len(values), values.shape[1] + 1))
        with_zero[:, :-1] = values
        settings = with_zero.take(self._columns.take(loci, axis=0), axis=1).reshape(-1, self._columns.shape[1])
        rows = np.tile(loci, len(values)) if len(values) > 1 else loci
        sizes = self.ladder.sizes.take(rows)
        frequencies = self.ladder.frequencies.take(rows, axis=0)
        silent = settings[:, _SILENT]
        has_silent = bool(np.count_nonzero(silent))
        if has_silent:
            frequencies *= 1 - silent[:, None]
            frequencies[np.arange(len(rows)), sizes] = silent
            sizes += 1

        first_drop_out = settings.shape[1] - len(self._kinship.names)
        of_mutation = settings[:, _FIRST_OF_MUTATION:first_drop_out]
        # Rows of values that differ only in theta or drop-out share their matrices.
        is_shared = len(values) > 1 and (of_mutation[len(loci) :] == of_mutation[: -len(loci)]).all()
        count = len(loci) if is_shared else len(rows)
        model = self._kinship.mutation.model
        matrices = mutation.matrices(model, self.ladder, rows[:count], of_mutation[:count].copy())
        if matrices is None:
            message = "These rates are too high for the model: an allele would mutate with a chance above 1."
            raise finding.refusal("bad-value", ("inputs", "mutation"), message)
        return LocusBatch(
            sizes=sizes,
            frequencies=frequencies,
            mutation=matrices,
            matrix_of=np.arange(len(rows)) % count,
            genotypes=self.genotypes.take(rows, axis=0),
            drop_out=settings[:, first_drop_out:].copy(),
            theta=settings[:, _THETA].copy(),
            has_silent=has_silent,
        )

    def mean_rates(self, values: Floats) -> tuple[float, float]:
        """Over the loci: of mutation in the sex that has more, and of the silent allele."""
        means = values.take(self._columns[:, _SILENT : _FIRST_OF_MUTATION + 2]).sum(axis=0) / len(self._columns)
        silent, *rates = means.tolist()
        return 0.0 if self._kinship.mutation.model is MutationModel.NONE else max(rates), silent


class Weighing(NamedTuple):
    """Natural log likelihoods, for rows of the scalars' values."""

    alone: Floats  # rows by loci by hypotheses: each locus as if it were unlinked
    together: Floats  # rows by linked pairs by hypotheses


class PedigreeLikelihood:
    """Of the finding's own panel."""

    def __init__(self, kinship: Kinship, panel: Panel, pairs: list[Pair]) -> None:
        self._kinship = kinship
        self._markers = panel.markers
        self._pairs = pairs
        keys = [marker.key for marker in panel.markers]
        self._loci = Loci(kinship, panel.markers, keys, genotypes_of(panel))
        self.first = np.array([keys.index(pair.first) for pair in pairs], np.int64)  # of each linked pair
        self.second = np.array([keys.index(pair.second) for pair in pairs], np.int64)
        self._recombination = np.array([pair.recombination for pair in pairs])
        self._latest: tuple[bytes, Weighing] | None = None  # the working asks again for the case's own values

        members = max(len(hypothesis.pedigree) for hypothesis in kinship.hypotheses)
        alleles = self._loci.ladder.frequencies.shape[1]
        # The largest table has an axis for each allele of a parent, and a third where the child is not typed.
        if 2 * members * alleles**3 > limits().cells:
            typed = set(kinship.names) - kinship.drop_outs.keys()
            axes = 3 if any(hypothesis.has_untyped_child(typed) for hypothesis in kinship.hypotheses) else 2
            if 2 * members * alleles**axes > limits().cells:
                problem = f"{members:,} people with {alleles - 1:,} alleles at a locus need too many cells."
                raise kinship.finding.refusal("too-large", ("hypotheses",), f"{problem} {past('cells')}")

    def affordable_pairs(self) -> list[Pair]:
        """As many of its pairs as their share of the limit on work allows, the closest first.

        The choice holds for all values of the parameters, so a setting that rests on one is priced as if above 0.
        """
        kinship = self._kinship
        if all(shape_of(one.pedigree, kinship.names).choices <= _FEW_CHOICES for one in kinship.hypotheses):
            return self._pairs
        values = [_NOT_ZERO if isinstance(scalar.cell, str) else scalar.cell for scalar in kinship.finding.scalars]
        usable = np.clip(np.array([values], float), 0, _NOT_ZERO)  # only whether each is 0 bears on the price
        batch = self._loci.batch(usable, np.arange(len(self._markers)))

        def work(hypothesis: Hypothesis, places: list[int], most: float) -> float:
            links = Links(self.first[places], self.second[places], self._recombination[places])
            return PedigreeSum(hypothesis.pedigree, kinship.names, batch, links, most).work

        limit = limits().work
        budgets = [min(work(one, [], limit) + _SHARE_FOR_LINKAGE * limit, limit) for one in kinship.hypotheses]

        def are_affordable(places: list[int]) -> bool:
            return all(work(one, places, most) <= most for one, most in zip(kinship.hypotheses, budgets, strict=True))

        places = list(range(len(self._pairs)))
        if are_affordable(places):
            return self._pairs
        chosen: list[int] = []
        for place in places:
            if are_affordable([*chosen, place]):
                chosen.append(place)
        return [self._pairs[place] for place in chosen]

    def log_likelihoods(self, values: Floats) -> Floats:
        """Rows by loci by hypotheses. The second locus of a linked pair is weighed given the first."""
        alone, together = self.weighing(values)
        if not len(self.first):
            return alone
        of_first = alone.take(self.first, axis=1)
        logs = alone.copy()
        logs[:, self.second] = np.where(of_first > -np.inf, together - of_first, alone.take(self.second, axis=1))
        return logs

    def weighing(self, values: Floats) -> Weighing:
        if self._latest and self._latest[0] == values.tobytes():
            return self._latest[1]
        hypotheses = self._kinship.hypotheses
        loci = np.arange(len(self._markers))
        weighing = Weighing(
            alone=np.empty((len(values), len(loci), len(hypotheses))),
            together=np.empty((len(values), len(self.first), len(hypotheses))),
        )
        step = max(1, BATCH_CELLS // (len(loci) * self._loci.cells))
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            count = len(values[rows])
            batch = self._loci.batch(values[rows], loci)
            for state, logs in enumerate(self._kinship.summed(hypotheses, batch, self._links(count), times=count)):
                weighing.alone[rows, :, state] = logs.alone.reshape(count, -1)
                weighing.together[rows, :, state] = logs.together.reshape(count, -1)
        if len(values) == 1:
            self._latest = (values.tobytes(), weighing)
        return weighing

    def _links(self, rows_of_values: int) -> Links:
        if rows_of_values == 1:
            return Links(self.first, self.second, self._recombination)
        starts = np.arange(rows_of_values)[:, None] * len(self._markers)
        recombination = np.tile(self._recombination, rows_of_values)
        return Links((starts + self.first).ravel(), (starts + self.second).ravel(), recombination)

    def family(self, values: Floats) -> Family:
        """For the checks of fit, at one row of the scalars' values. They leave out what may be half a genotype."""
        kinship = self._kinship
        genotypes = self._loci.genotypes
        if kinship.drop_outs:
            may_drop_out = np.array([name in kinship.drop_outs for name in kinship.names])
            may_be_half = may_drop_out & (genotypes[:, :, 0] == genotypes[:, :, 1])
            genotypes = np.where(may_be_half[:, :, None], UNTYPED, genotypes)
        frequencies = self._loci.ladder.frequencies[np.arange(len(genotypes))[:, None, None], genotypes]
        # The chance of drawing each allele again, after one copy of it among three alleles.
        theta = float(values[kinship.theta_column])
        chances = frequencies * ((1 - theta) / (1 + 2 * theta)) + theta / (1 + 2 * theta)
        chances[genotypes == UNTYPED] = 1.0
        mutation_rate, silent_frequency = self._loci.mean_rates(values)
        return Family(
            names=kinship.names,
            loci=[marker.name for marker in self._markers],
            genotypes=genotypes,
            frequencies=chances,
            is_biallelic=[len(marker.table) <= 2 for marker in self._markers],
            mutation_rate=mutation_rate,
            silent_frequency=silent_frequency,
        )


def genotypes_of(panel: Panel, markers: list[Marker] | None = None) -> Ints:
    """Loci by people by two positions among the alleles seen, or `UNTYPED` twice. By default, at the panel's own."""
    markers = markers or panel.markers
    profiles = [person.alleles for person in panel.people]
    positions: list[int] = []
    for marker in markers:
        seen = list(marker.seen)
        for profile in profiles:
            alleles = profile.get(marker.key)
            positions += (seen.index(alleles[0]), seen.index(alleles[-1])) if alleles else (UNTYPED, UNTYPED)
    return np.array(positions).reshape(len(markers), -1, 2)
