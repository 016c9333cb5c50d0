"""A question's masses, averaged over the case's uncertain numbers.

The integrated ratio divides the two sides' mean likelihoods (Ommen and Saunders 2021). It is neither the ratio at
the stated values nor the mean of the ratios. Every integrated figure of a result comes from here.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import CaseError, Diagnostics
from deciban.basics.figures import LOG_10
from deciban.basics.limits import limits
from deciban.engine import Overrides
from deciban.inference.draws import DrawSettings, at_normal_scores, distribution
from deciban.inference.likelihood_ratio import LikelihoodRatio, most_rows_of_values, rerun_work, work_of_a_row
from deciban.inference.masses import Masses, log_odds
from deciban.inference.quotients import as_likelihoods
from deciban.inference.soft_findings import Split, split
from deciban.inference.structure import may_be_a_mixture, nodes_in_ratio
from deciban.inference.uncertain_numbers import (
    UncertainNumbers,
    Uses,
    constant_rows,
    has_uncertain_numbers,
    rows_of,
    valid_rows,
)
from deciban.model.model import Model
from deciban.model.parts import BOTH, Evidence, Outcome, Question, Values
from deciban.model.query import Query
from deciban.model.settings import row_count

if TYPE_CHECKING:
    from deciban.integration.sampling.means import Means, Problem  # it imports scipy, which is slow

TOLERANCE = 0.003 * LOG_10  # that the error of a log ratio is brought within, if the work allows
MOST_POINTS = 300_000
SHARE_OF_WORK = 0.5  # of the limit, which sampling stays within unless its fewest points need more

_MOST_VALUES = 20_000_000  # of the functions, at all the points
_MOST_REMEMBERED = 4096
_NOTHING_FIXED: Mapping[str, float] = MappingProxyType({})

Findings = Sequence[Evidence]


class Average(NamedTuple):
    masses: Masses  # by trial prior, with one row
    standard_error: float = 0.0  # of the log ratio
    standard_error_of_odds: float = 0.0  # of the posterior's log odds
    error: float = 0.0  # of the log ratio, which it is expected to lie within
    invalid_share: float = 0.0  # of the distributions: where they give no valid case, and so were cut off


class NoAverage(NamedTuple):
    reason: str  # the end of a sentence


_UNSOUND = NoAverage("at other values the sides overlap, or the ratio is undefined or needs a prior that is not given")


class MeanLogs(NamedTuple):
    logs: Floats
    error: float  # the largest of any of their shares of the first, as a part of that share. Zero if none was sampled.


class Plan(NamedTuple):
    numbers: UncertainNumbers
    bears_on_ratio: bool


class _Functions(NamedTuple):
    """What is to be averaged."""

    logs: Callable[[Values], Floats]  # by row of values and function
    size: int  # how many there are
    steering: int  # so many of them, from the first, decide where the points go
    figures: Callable[[Floats], Floats]  # from the logarithms of their means, to what must be within the tolerance
    work: float  # of one row


class _Components(NamedTuple):
    """The mean masses that all the rows share which differ only in their soft findings."""

    ratio: LikelihoodRatio
    # Of all the replicates and then without each; by trial prior; of the background and then of each combination of
    # the soft findings' states; and by outcome.
    logs: Floats
    invalid_share: float


class Averager:
    """One for each request, so that its questions, analyses and rows share their draws and their averages."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.settings = DrawSettings.of(model)
        self.uses = Uses(model, self.settings.prior_count)
        self._plans: dict[Hashable, Plan] = {}
        self._averages: dict[Hashable, Average | NoAverage] = {}
        self._components: dict[Hashable, _Components | NoAverage] = {}
        self._as_likelihoods: dict[Hashable, Evidence] = {}
        self._values_at = lru_cache(maxsize=64)(self._values_of)

    @classmethod
    def of_answers(cls, model: Model) -> "Averager | None":
        """None unless an uncertain number bears on some question's ratio."""
        averager = cls.of(model)
        if averager and any(averager.plan(question, model.findings).bears_on_ratio for question in model.questions):
            return averager
        return None

    @classmethod
    def of(cls, model: Model) -> "Averager | None":
        """None for a case with no uncertain number."""
        if not has_uncertain_numbers(model):
            return None
        derived = model.scope.files.derived
        key = ("averager", id(model.scope))  # two models may share their files
        if key not in derived:
            derived[key] = cls(model)
        averager: Averager = derived[key]
        return averager

    def plan(self, question: Question, findings: Findings, fixed: Mapping[str, float] = _NOTHING_FIXED) -> Plan:
        """`fixed` holds the parameters that were set, and so have lost their distributions."""
        findings = self._to_average(findings)
        shape = [evidence if evidence.formula else (evidence.variable, evidence.background) for evidence in findings]
        key = (question.id, *shape, *fixed)
        if key not in self._plans:
            _make_room(self._plans)
            numbers = self.uses.numbers(question.written.nodes, findings, fixed)
            nodes = nodes_in_ratio(self._model, question, findings)
            in_ratio = [evidence for evidence in findings if not evidence.background or evidence.variable.id in nodes]
            self._plans[key] = Plan(numbers, bears_on_ratio=self.uses.any_in(nodes, in_ratio, fixed))
        return self._plans[key]

    def averages(
        self, question: Question, rows: Sequence[Findings], fixed: Mapping[str, float] = _NOTHING_FIXED
    ) -> list[Average | NoAverage]:
        """For each row of findings. What a row gets does not depend on the others."""
        _make_room(self._averages)
        rows = [self._to_average(row) for row in rows]
        keys = [(question.id, *map(_key_of, row), *fixed.items()) for row in rows]
        new_rows = {key: row for key, row in zip(keys, rows, strict=True) if key not in self._averages}
        by_plan: dict[int, dict[Hashable, Findings]] = defaultdict(dict)
        plans = {}
        for key, row in new_rows.items():
            plan = self.plan(question, row, fixed)
            plans[id(plan)] = plan
            by_plan[id(plan)][key] = row
        for number, alike in by_plan.items():
            numbers = plans[number].numbers
            if numbers.sampled:
                averages = [self._sampled(question, row, numbers, fixed) for row in alike.values()]
            else:
                averages = self._exact(question, list(alike.values()), numbers, fixed)
            self._averages.update(zip(alike, averages, strict=True))
        return [self._averages[key] for key in keys]

    def mean_logs(
        self, model: Model, nodes: Iterable[str], log_functions: Callable[[Query, Values], Floats], steering: int
    ) -> MeanLogs | NoAverage:
        """The logarithms of the means of some joint probabilities of these nodes and the model's findings.

        `log_functions` is given the findings under rows of values. The first `steering` of its columns are held to
        the tolerance.
        """
        findings = self._to_average(model.findings)
        numbers = self.uses.numbers(nodes, findings, ())
        quiet = self._model.given(list(findings), Diagnostics())
        question = model.questions[0] if model.questions else None

        def logs(sampled: Values) -> Floats:
            blocks = []
            for values, cells in _blocks(quiet, numbers, _NOTHING_FIXED, sampled):
                query = quiet.query_at(findings, values) if values else model.query([findings])
                blocks.append(log_functions(query.with_cells(cells), values))
            return np.concatenate(blocks)

        try:
            unsampled: Floats = logs({})[0]
            if not numbers.sampled:
                return MeanLogs(unsampled, error=0.0)
            work = work_of_a_row(quiet, [question.variable] if question else []) + rerun_work(findings) + len(unsampled)
            functions = _Functions(logs, len(unsampled), steering, lambda means: means[..., :steering], work)
            means = self._means(functions, numbers.sampled, question, findings)
        except CaseError as error:
            return _refused(error)
        return means if isinstance(means, NoAverage) else MeanLogs(means.logs[:-2], _error_of_shares(means))

    def _to_average(self, findings: Findings) -> Findings:
        """With each ratio that divides by an uncertain number as two likelihoods."""
        _make_room(self._as_likelihoods)
        uncertain = self._model.uncertainties.parameters
        for evidence in findings:
            if evidence.formula and evidence not in self._as_likelihoods:
                self._as_likelihoods[evidence] = as_likelihoods(self._model.scope, evidence, uncertain)
        return [self._as_likelihoods.get(evidence, evidence) for evidence in findings]

    def _means(
        self, functions: _Functions, sampled: Sequence[str], question: Question | None, findings: Findings
    ) -> "Means | NoAverage":
        """The functions are taken as zero where the parameters give no valid case.

        Two more means come last: the probability that the parameters give a valid case, and that they do not.
        """
        from deciban.integration.sampling.means import FEWEST_POINTS, Problem, means_of

        count = functions.size
        if FEWEST_POINTS * functions.work > limits().work:
            return NoAverage("that would take more work than the limit allows (DECIBAN_MAX_WORK)")
        if FEWEST_POINTS * count > _MOST_VALUES:
            return NoAverage("there are too many probabilities to average")

        def at_points(points: Floats) -> Floats:
            values = self._values(sampled, points)
            try:
                is_valid = np.ones(len(points), bool)
                valid_logs = functions.logs(values)
            except CaseError:
                is_valid = valid_rows(self._model, findings, values)
                valid_logs = functions.logs(rows_of(values, is_valid)) if is_valid.any() else np.empty((0, count))
            logs = np.full((len(points), count + 2), -np.inf)
            logs[is_valid, :count] = valid_logs
            logs[is_valid, -2] = 0.0
            logs[~is_valid, -1] = 0.0
            return logs

        affordable = int(SHARE_OF_WORK * limits().work / functions.work)
        problem = Problem(
            log_functions=at_points,
            dimension=len(sampled),
            steering=functions.steering,
            figures=lambda logs: functions.figures(logs[..., :count]),
            tolerance=TOLERANCE,
            most_points=min(MOST_POINTS, _MOST_VALUES // count, affordable),
        )
        means = None
        if self._model.traits.is_costly and not may_be_a_mixture(self._model, question, findings, sampled):
            means = _on_a_lattice(problem, functions)
        means = means or means_of(problem, self.settings.seed)
        if not means.is_trusted or _rests_on_limits(
            means, functions.steering, self._values(sampled, means.sample.points)
        ):
            return NoAverage("the average rests on a few extreme values of them, and may not be finite")
        return means

    def _values(self, sampled: Sequence[str], points: Floats) -> Values:
        """The parameters' values at standard normal points, of shape (points, parameters)."""
        return {name: self._values_at(name, points[:, axis].tobytes()) for axis, name in enumerate(sampled)}

    def _values_of(self, name: str, scores: bytes) -> Floats:
        law = distribution(self._model.uncertainties.parameters[name], self.settings.prior_count)
        return at_normal_scores(law, np.frombuffer(scores))

    def _quiet_ratio(self, question: Question, findings: Findings) -> LikelihoodRatio:
        """What goes wrong at other values than the stated ones is no fault of the case."""
        return LikelihoodRatio(self._model.given(list(findings), Diagnostics()), question, "uncertainty")

    def _exact(
        self, question: Question, rows: list[Findings], numbers: UncertainNumbers, fixed: Mapping[str, float]
    ) -> list[Average | NoAverage]:
        """For rows that share their plan, and so every finding that has a formula."""
        ratio = self._quiet_ratio(question, rows[0])
        model = ratio.model
        values = constant_rows({**numbers.means, **fixed}, 1)
        try:
            cells = numbers.mean_cells
            moved = {}
            shared = model.query([[]])
            if values:
                model.check_values(rows[0], values)
                shared = model.query_at([], values)
                moved = {
                    evidence: replace(evidence, log_likelihood=model.compute(evidence.formula, values)[0].tolist())
                    for evidence in rows[0]
                    if evidence.formula
                }
            shared = shared.with_cells(cells).repeated(len(rows))
            at_means = [[moved.get(evidence, evidence) for evidence in row] for row in rows]
            backgrounds = [[evidence for evidence in row if evidence.background] for row in at_means]
            after = ratio.masses(shared.with_findings_of(model.query(at_means)))
            before = ratio.masses(shared.with_findings_of(model.query(backgrounds)))
        except CaseError as error:
            if len(rows) == 1:
                return [_refused(error)]
            return [average for row in rows for average in self._exact(question, [row], numbers, fixed)]
        are_sound = _are_sound(ratio, Masses(after, before))
        return [
            Average(Masses(after[:, row : row + 1], before[:, row : row + 1])) if is_sound else _UNSOUND
            for row, is_sound in enumerate(are_sound)
        ]

    def _sampled(
        self, question: Question, findings: Findings, numbers: UncertainNumbers, fixed: Mapping[str, float]
    ) -> Average | NoAverage:
        from deciban.integration.sampling.means import COVERAGE, standard_errors

        parts = split(findings)
        key = (question.id, parts.variables, *map(_key_of, parts.others), *fixed.items())
        if key not in self._components:
            _make_room(self._components)
            self._components[key] = self._sampled_components(question, parts, numbers, fixed)
        components = self._components[key]
        if isinstance(components, NoAverage):
            return components

        # Of all the replicates, and then without each, by trial prior and outcome.
        after = np.logaddexp.reduce(components.logs[:, :, 1:] + parts.log_likelihoods[:, None], axis=2)
        before = components.logs[:, :, 0]
        masses = Masses(after[0, :, None], before[0, :, None])
        ratio = components.ratio
        if not _are_sound(ratio, masses)[0]:
            return _UNSOUND
        is_certain = math.isinf(masses.log_lr()[0, 0])
        if is_certain and math.isfinite(ratio.at(constant_rows(fixed, 1), findings).log_lr()[0, 0]):
            return NoAverage("a side explains the findings only at values that their distributions all but rule out")
        figures = np.column_stack([Masses(after[:, 0], before[:, 0]).log_lr(), log_odds(after[:, 0])])
        of_ratio, of_posterior = standard_errors(figures[0], figures[1:]).tolist()
        return Average(
            masses,
            standard_error=of_ratio,
            standard_error_of_odds=of_posterior,
            error=COVERAGE * of_ratio + ratio.noise,
            invalid_share=components.invalid_share,
        )

    def _sampled_components(
        self, question: Question, parts: Split, numbers: UncertainNumbers, fixed: Mapping[str, float]
    ) -> _Components | NoAverage:
        ratio = self._quiet_ratio(question, parts.others)
        model = ratio.model
        masks = parts.masks(model)
        shape = (ratio.trial_count, 1 + len(masks), len(Outcome))

        def log_masses(sampled: Values) -> Floats:
            blocks = []
            for values, cells in _blocks(model, numbers, fixed, sampled):
                after, before = ratio.queries_at(values, cells=cells)
                blocks.append(np.stack([ratio.masses(before), *(ratio.masses(after.plus(mask)) for mask in masks)], 2))
            return np.concatenate(blocks, axis=1).swapaxes(0, 1).reshape(-1, math.prod(shape))

        def figures(logs: Floats) -> Floats:
            """Under the first trial prior: each component's log probability, and the ratio without soft findings."""
            first = logs[..., : math.prod(shape[1:])].reshape(*logs.shape[:-1], *shape[1:])
            before = first[..., 0, :]
            after = first[..., 1:, :]
            log_lr = Masses(np.logaddexp.reduce(after, axis=-2), before).log_lr()
            parts = (before, after.reshape(*logs.shape[:-1], -1))
            shares = [part - np.logaddexp.reduce(part, axis=-1, keepdims=True) for part in parts]
            return np.concatenate([*shares, log_lr[..., None]], axis=-1)

        try:
            work = (1 + len(masks)) * ratio.row_work(parameters_move=True)
            functions = _Functions(log_masses, math.prod(shape), math.prod(shape[1:]), figures, work)
            means = self._means(functions, numbers.sampled, question, parts.others)
        except CaseError as error:
            return _refused(error)
        if isinstance(means, NoAverage):
            return means
        log_valid, log_invalid = means.logs[-2:]
        logs = np.vstack([means.logs, means.left_out_logs])[:, :-2].reshape(-1, *shape) - log_valid
        return _Components(ratio, logs, math.exp(log_invalid - np.logaddexp(log_valid, log_invalid)))


def integrated_masses(
    ratio: LikelihoodRatio, findings: Findings, fixed: Mapping[str, float] = _NOTHING_FIXED
) -> Masses | None:
    """None wherever an answer would have no `integrated`. `fixed` holds the parameters that were set."""
    averager = Averager.of(ratio.model)
    if averager is None or not averager.plan(ratio.question, findings, fixed).bears_on_ratio:
        return None
    [average] = averager.averages(ratio.question, [findings], fixed)
    return average.masses if isinstance(average, Average) else None


def reported_masses(ratio: LikelihoodRatio) -> Masses:
    """The masses behind the ratio that people are given."""
    return integrated_masses(ratio, ratio.model.findings) or ratio.as_stated()


def averaged_masses(ratio: LikelihoodRatio) -> Masses | NoAverage:
    """With every uncertain number averaged out, even one that only sets the prior and so leaves the ratio alone."""
    averager = Averager.of(ratio.model)
    if averager is None:
        return ratio.as_stated()
    [average] = averager.averages(ratio.question, [ratio.model.findings])
    return average.masses if isinstance(average, Average) else average


def _blocks(
    model: Model, numbers: UncertainNumbers, fixed: Mapping[str, float], sampled: Values
) -> Iterator[tuple[Values, Overrides | None]]:
    """The sampled values, in blocks that fit one query, with the other numbers beside them. With none, one row."""
    cells = numbers.mean_cells
    block_size = most_rows_of_values(model, 0 if cells is None else len(cells.cells))
    total = row_count(sampled) if sampled else 1
    for start in range(0, total, block_size):
        count = min(block_size, total - start)
        values = {**constant_rows({**numbers.means, **fixed}, count), **rows_of(sampled, slice(start, start + count))}
        yield values, None if cells is None else Overrides(cells.cells, cells.values.repeat(count, axis=0))


def _error_of_shares(means: "Means") -> float:
    from deciban.integration.sampling.means import COVERAGE, standard_errors

    logs = np.vstack([means.logs, means.left_out_logs])[:, :-2]
    with np.errstate(invalid="ignore"):
        log_shares = logs - logs[:, :1]
    return min(COVERAGE * float(standard_errors(log_shares[0], log_shares[1:]).max()), 1.0)


def _on_a_lattice(problem: "Problem", functions: _Functions) -> "Means | None":
    """None unless the numbers are few, and the functions are smooth and valid wherever they may lie."""
    from deciban.inference.lattice import lattice_means

    means = lattice_means(problem)
    if means is None:
        return None
    is_missed = (means.logs[:-2] == -np.inf) & (functions.logs({})[0] > -np.inf)
    return None if is_missed.any() else means


def _rests_on_limits(means: "Means", steering: int, values: Values) -> bool:
    """Whether a mean comes from values near the end of what a double holds, which is how an infinite one shows."""
    sizes = np.abs(np.column_stack(list(values.values())))
    is_at_limit = (((sizes > 0) & (sizes < 1e-100)) | (sizes > 1e100) | ((sizes < 1) & (sizes > 1 - 1e-13))).any(axis=1)
    if not is_at_limit.any():
        return False
    logs = np.column_stack([means.sample.log_weights, means.log_terms[:, :steering]])
    logs = logs[:, logs.max(axis=0) > -np.inf]
    weights = np.exp(logs - logs.max(axis=0))
    of_distributions, *of_means = weights[is_at_limit].sum(axis=0) / weights.sum(axis=0)
    return bool(max(of_means, default=0.0) > 0.001 + 1000 * of_distributions)


def _are_sound(ratio: LikelihoodRatio, masses: Masses) -> list[bool]:
    """For each row, whether it has a ratio."""
    has_ratio = ~np.isnan(ratio.where_prior_free(masses.log_lr()))
    are_sound: list[bool] = (has_ratio & (masses.before[0, :, BOTH] == -np.inf)).tolist()
    return are_sound


def _key_of(evidence: Evidence) -> Hashable:
    """Equal for findings that say the same under any values of the parameters."""
    if evidence.formula or evidence.variable.is_numeric:
        return evidence
    return evidence.variable, evidence.background, *evidence.log_likelihood


def _refused(error: CaseError) -> NoAverage:
    reason = next(fault["message"] for fault in reversed(error.diagnostics) if fault["severity"] == "error")
    return NoAverage(f"the case has no answer at some of their values. {reason.removesuffix('.')}")


def _make_room(remembered: dict[Hashable, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        remembered.clear()
