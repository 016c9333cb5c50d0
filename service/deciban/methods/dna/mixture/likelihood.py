"""Lay a mixture's profiles and hypotheses out as arrays, for the sum over the unknowns' genotypes."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.limits import limits, past
from deciban.methods.dna.linked_relatives import EACH_SHARING
from deciban.methods.dna.mixture import genotype_sum
from deciban.methods.dna.mixture.drop_outs import Columns
from deciban.methods.dna.mixture.genotype_sum import Contributors, Trace
from deciban.methods.dna.mixture.hypotheses import Hypothesis
from deciban.methods.dna.panel import Panel
from deciban.methods.finding import LogLikelihoods

_WORK_PER_TERM = 20  # multiplications, for the exponential in each term of the sum


class Mixture(NamedTuple):
    names: list[str]  # in the hypotheses, of the panel's people in turn
    hypotheses: list[Hypothesis]
    theta_column: int  # among the scalars' values
    drop_in_column: int
    drop_outs: list[Columns]  # by hypothesis


class _Branch(NamedTuple):
    """One way in which a relative may share alleles by descent. A hypothesis with no relative has one branch."""

    chance: float
    typed: list[tuple[int, int]]  # these two are as `genotype_sum.contributors_of` takes them
    groups: Counter[tuple[int, ...]]


class _Sum(NamedTuple):
    """One hypothesis, at some loci where the same people are typed."""

    loci: list[int]
    state: int
    trace: Trace
    branches: list[tuple[float, Contributors]]  # each with its log chance


def likelihood_function(mixture: Mixture, panel: Panel, times: int = 1) -> LogLikelihoods:
    """Its parts are the panel's loci. Raises `CaseError` if so many `times` one row of settings is too much work."""
    sums = _sums(mixture, panel, times)

    def log_likelihoods(values: Floats) -> Floats:
        thetas = values[:, mixture.theta_column].copy()  # the kernel is compiled for contiguous arrays
        drop_ins = values[:, mixture.drop_in_column].copy()
        logs = np.empty((len(values), len(panel.markers), len(mixture.hypotheses)))
        for loci, state, trace, branches in sums:
            terms = [
                log_chance + genotype_sum.log_likelihoods(trace, contributors, values, thetas, drop_ins)
                for log_chance, contributors in branches
            ]
            logs[:, loci, state] = functools.reduce(np.logaddexp, terms)
        return logs

    return log_likelihoods


def by_sharing(mixture: Mixture, panel: Panel, state: int, loci: Sequence[int]) -> LogLikelihoods:
    """Of one hypothesis at those loci. In place of the states, its relative shares 0, 1 and 2 alleles by descent."""
    hypotheses = [mixture.hypotheses[state].with_sharing(sharing) for sharing in EACH_SHARING]
    apart = mixture._replace(hypotheses=hypotheses, drop_outs=[mixture.drop_outs[state]] * len(hypotheses))
    return likelihood_function(apart, replace(panel, markers=[panel.markers[locus] for locus in loci]))


def _sums(mixture: Mixture, panel: Panel, times: int) -> list[_Sum]:
    whole_trace = _trace(panel)
    if any(hypothesis.relative for hypothesis in mixture.hypotheses):
        whole_trace = _with_single_alleles(whole_trace)
    sums = []
    work = 0
    for positions, loci in _loci_by_people_typed(panel).items():
        trace = whole_trace.at(loci)
        typed = {mixture.names[position]: position for position in positions}
        for state, hypothesis in enumerate(mixture.hypotheses):
            counted = [
                typed[name] for name in (*hypothesis.contributors, *hypothesis.non_contributors) if name in typed
            ]
            branches = []
            for chance, known, groups in _branches(hypothesis, mixture.drop_outs[state], typed, len(mixture.names)):
                terms = genotype_sum.deal_count(groups) ** 2 * trace.frequencies.size * 2 ** len(panel.replicates)
                work += _WORK_PER_TERM * terms * times
                if work > limits().work:
                    message = f"This needs at least {work:.2g} multiplications. {past('work')}"
                    raise panel.finding.refusal("too-large", ("inputs",), message)
                branches.append((math.log(chance), genotype_sum.contributors_of(known, counted, groups)))
            sums.append(_Sum(loci, state, trace, branches))
    return sums


def _loci_by_people_typed(panel: Panel) -> dict[tuple[int, ...], list[int]]:
    """Both are given by their positions in the panel."""
    keys = [marker.key for marker in panel.markers]
    if all(person.alleles.get(key) for person in panel.people for key in keys):  # as is usual
        return {tuple(range(len(panel.people))): list(range(len(keys)))}
    loci: dict[tuple[int, ...], list[int]] = {}
    for locus, key in enumerate(keys):
        typed = [position for position, person in enumerate(panel.people) if person.alleles.get(key)]
        loci.setdefault(tuple(typed), []).append(locus)
    return loci


def _branches(hypothesis: Hypothesis, columns: Columns, typed: Mapping[str, int], people: int) -> Iterator[_Branch]:
    """Those that are possible. `typed` has the positions, among all the `people`, of those typed at these loci."""
    known = [(typed[name], column) for name, column in columns.known.items() if name in typed]
    groups: Counter[tuple[int, ...]] = Counter()
    for name, column in columns.known.items():
        if name not in typed:  # then an unknown, with their own drop-out
            groups[column,] += 2
    unknown = columns.unknown
    if unknown is not None and hypothesis.unknowns:
        groups[unknown,] += 2 * hypothesis.unknowns

    relative = hypothesis.relative
    if relative is None or unknown is None or (relative.of not in typed and relative.of not in columns.known):
        yield _Branch(1.0, known, groups)
        return
    for shared, chance in enumerate(relative.sharing):
        if not chance:
            continue
        undrawn = groups - Counter({(unknown,): shared})
        if relative.of in typed:
            first = people + 2 * typed[relative.of]  # where `_with_single_alleles` puts that person's
            choices = list(itertools.combinations((first, first + 1), shared))
            for inherited in choices:
                yield _Branch(chance / len(choices), known + [(allele, unknown) for allele in inherited], undrawn)
        else:  # both contribute and neither is typed, so a shared allele is drawn once and carried twice
            own = columns.known[relative.of]
            yield _Branch(chance, known, undrawn - Counter({(own,): shared}) + Counter({(own, unknown): shared}))


def _with_single_alleles(trace: Trace) -> Trace:
    """After the people's copies come each person's first allele and second allele, as one copy each."""
    so_far = trace.copies.cumsum(axis=1)
    first = (so_far >= 1) & (so_far == trace.copies)
    singles = np.stack([first, trace.copies - first], axis=-1).reshape(*trace.frequencies.shape, -1)
    return trace._replace(copies=np.concatenate([trace.copies, singles], axis=-1))


def _trace(panel: Panel) -> Trace:
    frequencies = panel.pooled_frequencies()
    loci, width = frequencies.shape
    seen_in = []
    tested_in = []
    copies = np.zeros((loci, width, len(panel.people)), np.int64)
    for locus, marker in enumerate(panel.markers):
        alleles = list(marker.seen)
        seen_bits = [0] * width
        tested_bits = 0
        for index, replicate in enumerate(panel.replicates):
            if marker.key in replicate.alleles:
                bit = 1 << index
                tested_bits |= bit
                for allele in replicate.alleles[marker.key]:
                    seen_bits[alleles.index(allele)] |= bit
        seen_in.append(seen_bits)
        tested_in.append(tested_bits)
        for index, person in enumerate(panel.people):
            genotype = person.alleles.get(marker.key, ())
            for allele in genotype:
                copies[locus, alleles.index(allele), index] = 2 if genotype[0] == genotype[-1] else 1
    return Trace(frequencies, np.array(seen_in, np.int64), np.array(tested_in, np.int64), copies)
