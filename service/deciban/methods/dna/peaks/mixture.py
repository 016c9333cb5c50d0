"""A trace with its hypotheses, each of which is fitted to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deciban.basics import progress
from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import shown
from deciban.basics.limits import limits, past
from deciban.methods.dna.linked_relatives import EACH_SHARING, LinkedRelatives
from deciban.methods.dna.mixture.hypotheses import Hypothesis
from deciban.methods.dna.panel import Panel
from deciban.methods.dna.peaks.contributors import people_by_locus
from deciban.methods.dna.peaks.dealing import LocusPeople
from deciban.methods.dna.peaks.fitting import Maximum, Progress, maximise, maximise_near, planned_climbs
from deciban.methods.dna.peaks.likelihood import Likelihood, Rates, Trace
from deciban.methods.dna.peaks.other_rates import weighted, weights_of

_WORK_PER_EDGE = 6  # to weigh it once, in the engine's multiplications
_BYTES_PER_EDGE = 50  # while its locus is weighed
_WEIGHINGS_PER_CLIMB = 3
_WORK_PER_REFIT = 3e6  # however small the lattice
_EDGES_TO_WAIT_FOR = 2_000_000  # a fit of fewer takes under a second, and shows no progress


class Fitted(NamedTuple):
    hypothesis: Hypothesis
    likelihood: Likelihood
    maximum: Maximum

    @property
    def log_likelihood(self) -> float:
        return self.maximum.sketch.log_likelihood

    @property
    def is_possible(self) -> bool:
        return self.log_likelihood > -np.inf


class Mixture:
    """Raises `CaseError` if it is too large, which is known before any of the work."""

    def __init__(
        self,
        panel: Panel,
        trace: Trace,
        names: Sequence[str],
        hypotheses: Sequence[Hypothesis],
        linked: LinkedRelatives,
    ) -> None:
        """`names` are what the hypotheses call the panel's people."""
        self.panel = panel
        self.trace = trace
        self.hypotheses = hypotheses
        self._names = names
        self._linked = linked
        self._people = [self.people(hypothesis, panel) for hypothesis in hypotheses]
        self._edges = [trace.most_edges_by_locus(people) for people in self._people]
        self._fits: list[Fitted] = []
        self._fitted: dict[Rates, Floats] = {}  # natural log likelihoods, as loci by states
        for hypothesis, edges in zip(hypotheses, self._edges, strict=True):
            self._check_cost(hypothesis, edges)

    def people(self, hypothesis: Hypothesis, panel: Panel) -> list[LocusPeople]:
        return people_by_locus(hypothesis, self._names, panel)

    def fitted(self, rates: Rates) -> list[Fitted]:
        """At the first rates that it was given, which are the case's own. Only those get the whole search."""
        if not self._fits:
            self._fits = self._searched(rates)
            self._fitted[rates] = self._by_locus(self._fits)
        return self._fits

    def log_likelihoods(self, values: Floats) -> Floats:
        """For an `Assessment`, whose scalars are the `Rates`."""
        rows = [Rates(*rates) for rates in values.tolist()]
        fits = self.fitted(rows[0])
        by_row = weights_of(rows, own=fits[0].likelihood.rates)
        needed = {rates for weights in by_row for rates, _ in weights} - self._fitted.keys()
        self._check_refits(len(self._fitted) - 1 + len(needed))
        for rates in needed:
            self._fitted[rates] = self._by_locus([self.refitted(own, rates) for own in fits])
        return np.array([weighted(weights, self._fitted) for weights in by_row])

    def refitted(self, own: Fitted, rates: Rates) -> Fitted:
        """From the summits that the search found at the case's own rates."""
        likelihood = Likelihood(self.trace, own.likelihood.people, rates)
        return Fitted(own.hypothesis, likelihood, maximise_near(likelihood, own.maximum.rivals))

    def _by_locus(self, fits: Sequence[Fitted]) -> Floats:
        """Loci by states. Linkage is allowed for at the fits, which are made without it."""
        unlinked = np.stack([fitted.maximum.sketch.log_likelihoods for fitted in fits], axis=1)
        return unlinked + self._linked.by_locus(lambda state, loci: self._by_sharing(fits[state], loci))

    def _by_sharing(self, fitted: Fitted, loci: Sequence[int]) -> Floats:
        """Those loci, by the number of alleles that the relative shares by descent."""
        likelihood = fitted.likelihood
        logs = np.empty((len(loci), len(EACH_SHARING)))
        for shared, sharing in enumerate(EACH_SHARING):
            people = self.people(fitted.hypothesis.with_sharing(sharing), self.panel)
            for row, locus in enumerate(loci):
                lattice = likelihood.lattice_at(locus, people[locus])
                [logs[row, shared]] = likelihood.weigh(lattice, fitted.maximum.sketch.fit).log_likelihoods
        return logs

    def _check_refits(self, count: int) -> None:
        each = sum(_WORK_PER_REFIT + _WEIGHINGS_PER_CLIMB * _WORK_PER_EDGE * sum(edges) for edges in self._edges)
        if count * each > limits().work:
            problem = f"Fitting the peaks at {count:,} other settings needs about {count * each:.2g} multiplications."
            advice = "Let fewer of theta, drop_in and drop_in_rate vary."
            raise self.panel.finding.refusal("too-large", ("inputs",), f"{problem} {past('work')} {advice}")

    def _searched(self, rates: Rates) -> list[Fitted]:
        fits = []
        for hypothesis, people in zip(self.hypotheses, self._people, strict=True):
            likelihood = Likelihood(self.trace, people, rates)
            fits.append(Fitted(hypothesis, likelihood, maximise(likelihood, _progress(hypothesis, likelihood))))
            progress.tell("")
        return fits

    def _check_cost(self, hypothesis: Hypothesis, edges: list[int]) -> None:
        strangers = hypothesis.unknowns - bool(hypothesis.relative)
        climbs = planned_climbs(hypothesis.contributor_count, alike=strangers)
        work = climbs * _WEIGHINGS_PER_CLIMB * _WORK_PER_EDGE * sum(edges)
        memory = _BYTES_PER_EDGE * max(edges)
        if work > limits().work:
            problem = f"needs about {work:.2g} multiplications. {past('work')}"
        elif memory > limits().memory:
            problem = f"needs about {memory:.2g} bytes. {past('memory')}"
        else:
            return
        advice = 'Name a contributor who is known, or state "stutter": "back", or use fewer replicates.'
        message = f"Fitting {shown(hypothesis.state)} {problem} {advice}"
        raise self.panel.finding.refusal("too-large", ("hypotheses", hypothesis.state), message)


def _progress(hypothesis: Hypothesis, likelihood: Likelihood) -> Progress:
    def tell(climb: int, planned: int) -> None:
        if likelihood.most_edges > _EDGES_TO_WAIT_FOR:
            size = f"up to {likelihood.most_edges / 1e6:.0f} million terms"
            progress.tell(f"Fitting {shown(hypothesis.state)}, of {size}: step {climb} of {planned}")

    return tell
