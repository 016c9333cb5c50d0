"""The lowest and highest ratio and posterior that the parameters' ranges, and any factor, allow together.

The numbers fall into groups that can be set apart from one another. Where `monotone` proves that the answer
never turns, the extremes lie at corners of a group's ranges, and every corner is tried. Elsewhere they are
searched for, and the result says that they are not proven.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from deciban.analyses.bounds.extremes import reached_extremes
from deciban.analyses.bounds.search import SEED, Goal, goals_at
from deciban.analyses.bounds.space import Space
from deciban.basics.arrays import Floats
from deciban.basics.audience import Audience
from deciban.basics.diagnostics import listed, shown
from deciban.basics.figures import log10_figure, log10_or_null, probability_of_odds
from deciban.basics.records import ABSENT, Absent, Figure, IfSearched, Log10, Probability, Record
from deciban.case.cell_names import cell_id
from deciban.inference.analysis import QuestionAnalysis, has_findings_to_weigh
from deciban.inference.cell_swings import MOST_NAMED, widest_cells
from deciban.inference.likelihood_ratio import LikelihoodRatio
from deciban.inference.masses import NEUTRAL, change
from deciban.inference.odds_factor import Leeway, under_factor
from deciban.inference.ranges import Ranges, stated_ranges
from deciban.inference.slopes import Slopes
from deciban.inference.structure import cell_name
from deciban.model.model import Model
from deciban.model.parts import Question

Setting = dict[str, Figure]  # a value for each parameter, and for each cell that moves


class BoundsOptions(Record):
    parameters: Sequence[str] | None = None  # by default, all that have a range
    factor: float | None = None  # by which every written probability may move in its odds


class Swing(Record):
    id: str  # of a parameter or a cell
    swing: Log10  # of log10 LR, as it alone goes from one end to the other


class BoundSettings(Record):
    """Where the lowest and the highest figures are reached."""

    log10_lr: list[Setting]
    posterior: list[Setting] | None


class Bounds(Record):
    """Each list holds the lowest and then the highest."""

    log10_lr: Annotated[list[Log10 | None], IfSearched(1e-6)]
    posterior: Annotated[list[Probability | None] | None, IfSearched(1e-6)]
    exact: bool  # proven, and not found by a search
    settings: Annotated[BoundSettings, IfSearched(1e-3)]
    seed: int | Absent = ABSENT  # of the search
    # The rest is for a factor.
    factor: Figure | Absent = ABSENT
    varied: int | Absent = ABSENT  # how many numbers could move
    held: list[str] | Absent = ABSENT  # the parameters, nodes and findings with numbers that could not
    widest: list[Swing] | Absent = ABSENT

    @property
    def was_searched(self) -> bool:
        return not self.exact


def bounds(model: Model, question: Question, options: BoundsOptions) -> Bounds:
    ratio = LikelihoodRatio(model, question, "bounds")
    leeway = under_factor(ratio, _ranges(model, options), options.factor)
    if not leeway.size:
        advice = "Give a parameter or a cell a range, or ask for a factor, as in bounds:factor=2."
        message = f"There is nothing to vary, so the bounds only repeat the answer, and test nothing. {advice}"
        model.diagnostics.warning("nothing-to-vary", ratio.pointer, message)
    as_stated = goals_at(ratio, {})[0]
    space, points, is_exact = reached_extremes(ratio, leeway, is_finite=math.isfinite(as_stated[Goal.HIGH_RATIO]))

    # The figures given are the whole case's answers, for each goal at its own point.
    reached = space.goals_at(points).diagonal() if points.size else as_stated
    log_lrs = [-reached[Goal.LOW_RATIO], reached[Goal.HIGH_RATIO]]
    log_odds = [-reached[Goal.LOW_ODDS], reached[Goal.HIGH_ODDS]]
    has_posterior = not np.isnan([as_stated[Goal.HIGH_ODDS], *log_odds]).any()
    settings = _settings(space, points)

    if not is_exact:
        message = "The bounds were found by a search and are not proven. The true ones may be wider."
        model.diagnostics.note("bounds-searched", question.pointer, message)
    limits = Bounds(
        log10_lr=[log10_or_null(log_lr) for log_lr in log_lrs],
        posterior=[probability_of_odds(odds) for odds in log_odds] if has_posterior else None,
        exact=is_exact,
        settings=BoundSettings(
            log10_lr=[settings[Goal.LOW_RATIO], settings[Goal.HIGH_RATIO]],
            posterior=[settings[Goal.LOW_ODDS], settings[Goal.HIGH_ODDS]] if has_posterior else None,
        ),
        seed=ABSENT if is_exact else SEED,
    )
    if options.factor is not None:
        limits.factor = options.factor
        limits.varied = leeway.size
        limits.held = list(leeway.held)
        limits.widest = _widest(ratio, leeway)
    return limits


def _settings(space: Space, points: Floats) -> list[Setting]:
    """Every parameter, and each row that moves. A row's largest cell is left out, as it takes what remains."""
    model = space.ratio.model
    names = list(space.ranges)
    columns = list(range(len(names)))
    for block in space.blocks:
        rows = block.rows
        is_named = (rows.most_rise > 0) & (block.of(points) != rows.cells).any(axis=(0, 2))[:, None]
        is_named[np.arange(len(is_named)), rows.cells.argmax(axis=1)] = False
        named = np.flatnonzero(is_named)
        columns += (block.columns.start + named).tolist()
        for variable, position in rows.places()[named].tolist():
            cell = cell_name(model, model.variables[variable], position)
            names.append(cell_id(cell.node, cell.state, cell.given))
    return [dict(zip(names, values, strict=True)) for values in points[:, columns].tolist()]


def _widest(ratio: LikelihoodRatio, leeway: Leeway) -> list[Swing]:
    slopes = Slopes(ratio)
    at_ends = {name: slopes.masses_at(name, np.array(ends)) for name, ends in leeway.ranges.items()}
    at_ends |= {cell.id: cell.masses_at(np.array(cell.ends)) for cell in widest_cells(slopes, leeway.rows)}
    sizes = {name: abs(float(change(*ratio.log_lr(masses)))) for name, masses in at_ends.items()}
    names = sorted((name for name in sizes if sizes[name] > NEUTRAL), key=lambda name: -round(sizes[name], 9))
    return [Swing(id=name, swing=log10_figure(sizes[name])) for name in names[:MOST_NAMED]]


def _ranges(model: Model, options: BoundsOptions) -> Ranges:
    """Of the parameters that the options name, or of all. Refuses a name that has no range."""
    ranges = stated_ranges(model)
    names = list(ranges) if options.parameters is None else options.parameters
    for index, name in enumerate(names):
        if name not in ranges:
            pointer = f"/analyses/bounds/parameters/{index}"
            problem = f"There is no parameter {shown(name)} with a range."
            model.diagnostics.unknown("unknown-parameter", pointer, problem, name, ranges)
    model.diagnostics.raise_errors()
    if unused := [name for name in names if name not in model.scope.parameters.used]:
        message = f"Nothing in the model uses {listed(unused)}, so the range given there tests nothing."
        model.diagnostics.warning("unused-parameter", "/parameters", message)
    return {name: ranges[name] for name in names}


def _for_report(model: Model, audience: Audience) -> BoundsOptions | None:
    factor = model.case.analyses.get("sensitivity", {}).get("factor")  # so that the first page knows what that shows
    return BoundsOptions(factor=factor) if has_findings_to_weigh(model) and (factor or stated_ranges(model)) else None


BOUNDS = QuestionAnalysis(
    name="bounds",
    title="The limits over all the ranges",
    options=BoundsOptions,
    part=Bounds,
    run=bounds,
    for_report=_for_report,
)
