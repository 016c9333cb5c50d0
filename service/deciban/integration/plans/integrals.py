"""The integral of a plan over one variable, by quadrature that is cut at each of the plan's landmarks."""

import functools
from collections.abc import Sequence

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.integration.effort import Effort
from deciban.integration.errors import IntegrationError, Obstacle
from deciban.integration.estimates import Estimate, joined
from deciban.integration.landmarks.edges import Edge
from deciban.integration.landmarks.meetings import Unknown, meetings_of
from deciban.integration.landmarks.peaks import FLANKS, Locality, Peak, flanks_of, located, outer_peaks
from deciban.integration.landmarks.places import Places
from deciban.integration.landmarks.spikes import Spike, cuts_around
from deciban.integration.landmarks.zeros import Range, zeros_of
from deciban.integration.plans.plan import Plan, Points
from deciban.integration.quadrature.adaptive import integrate
from deciban.integration.quadrature.axes import Axis, CountAxis, RealAxis
from deciban.integration.quadrature.panels import MANY_TERMS
from deciban.integration.symbolic.solving import solve
from deciban.language.evaluation import evaluate
from deciban.language.terms import Op, Term

_MOST_AT_ONCE = 1000  # integrals
_LEAST_SHARE = 0.7  # of the work of the cheapest block so far, which the later ones are expected to take
_SIZE_OF_CALL = 4  # of a peak's formula that is rewritten in the time of one step
_MOST_PEAKS_SIZE = 2500  # of their formulas together, which can multiply with each integral that passes them on


class Integral(Plan):
    """Over counts, the integral is a sum. Arrays here have a row for each integral: one for each point asked about."""

    def __init__(
        self,
        integrand: Plan,
        unknown: Unknown,
        guess: Locality,
        effort: Effort,
        *,
        is_count: bool = False,
        is_jagged: bool = False,
        spikes: Sequence[Spike] = (),
    ) -> None:
        self.integrand = integrand
        self.variable = unknown.symbol
        self.guess = guess  # where the variable lies, in terms of the other symbols
        self.unknown = unknown  # that guess, at typical values of them
        self.effort = effort
        self.is_count = is_count
        self.is_jagged = is_jagged  # it is a sum in which no term tells the size of the next
        self.spikes = spikes
        self.symbols = integrand.symbols - {self.variable}
        self.depth = integrand.depth + 1
        self.may_be_multimodal = integrand.may_be_multimodal
        # Quadrature finds a single peak by itself, since the integrand rises towards it.
        peaks = integrand.peaks if integrand.may_be_multimodal or is_jagged else []
        if (
            integrand.depth
            and sum(peak.offset.size for peak in peaks if isinstance(peak.offset, Op)) > _MOST_PEAKS_SIZE
        ):
            raise IntegrationError(Obstacle.TOO_LARGE, "they have too many peaks that depend on each other")
        effort.spend(0, calls=sum(term.size for peak in peaks for term in peak if isinstance(term, Op)) / _SIZE_OF_CALL)
        self._located_peaks = located(peaks, self.variable)
        self.flanks = flanks_of(peaks, self.variable)  # of the peaks that have to be searched for

    def __call__(self, points: Points, count: int) -> Estimate:
        if count > _MOST_AT_ONCE:
            return self._block_by_block(points, count)

        def values_at(owners: Ints, x: Floats) -> Estimate:
            self.effort.spend(4 * len(x), calls=25)
            return self.integrand(self.chosen(points, owners) | {self.variable: x}, len(x))

        axis, outlines = self.layout(points, count)
        return integrate(values_at, axis, outlines, self.effort.tolerance).estimate

    def _block_by_block(self, points: Points, count: int) -> Estimate:
        """A trial ends as soon as the cheapest block so far shows that the rest cannot be afforded."""
        estimates = []
        works: list[float] = []
        for block in self.blocks(points, count, _MOST_AT_ONCE):
            if len(works) > 1:  # the first may also have paid for a curve
                blocks_left = count / _MOST_AT_ONCE - len(works)
                self.effort.foresee(_LEAST_SHARE * min(works) * blocks_left)
            earlier_work = self.effort.work
            estimates.append(self(*block))
            works.append(self.effort.work - earlier_work)
        return joined(estimates)

    def layout(self, points: Points, count: int) -> tuple[Axis, Floats]:
        """The axis, and the outlines of the first panels."""
        within = self._range(points, count)

        # Edges part the range into segments.
        searches = [zeros_of(term, self.variable, points, within, self.effort) for term in self.places.unsolved]
        is_complete = all(search.is_complete for search in searches)
        if not is_complete and not self.is_count:
            reason = "the two sides of a condition stay too close together to find everywhere that it holds"
            raise IntegrationError(Obstacle.NOT_CONVERGED, reason)
        meetings = [
            meetings_of(edge.meeting_terms, [self.unknown, *edge.hidden], points, count, self.effort)
            for edge in self.places.meetings
        ]
        solved = _columns(self.places.jumps + self.places.kinks, points, count)
        edges = np.hstack([solved, *[search.places for search in searches], *meetings])

        # Peaks and spikes only cut a segment into panels.
        cuts = self._cuts_around_peaks(points, within)
        cuts += [self._cuts_around_spike(spike, points, within) for spike in self.spikes]

        if not self.is_count:
            real_axis = _real_axis(within, edges)
            return real_axis, real_axis.first_panels(np.hstack(cuts))
        axis = _count_axis(within)
        # A condition can hold at a single count without changing sign there.
        may_hide_a_count = bool(searches) and bool((axis.step < MANY_TERMS).all())
        axis.is_jagged = self.is_jagged or not is_complete or may_hide_a_count
        if axis.is_jagged:
            self.effort.spend(30 * axis.step.sum(), calls=0)  # refuse before the terms fill the memory
        # The count that is nearest to an edge gets a panel to itself.
        return axis, axis.first_panels(np.hstack([*cuts, np.rint(edges), np.rint(edges) - 1]))

    def _range(self, points: Points, count: int) -> Range:
        """The limits and the guess, with something usable in place of any that has no value."""
        terms = [self.places.low, self.places.high, self.guess.centre, self.guess.spread]
        low, high, centre, spread = _columns(terms, points, count).T
        centre = np.where(np.abs(centre) < 1e250, centre, 0.0)
        is_usable = (spread > 1e-280) & (spread < 1e250)
        stand_in = np.where(centre != 0, np.abs(centre), 1.0)
        return Range(np.fmax(low, -np.inf), np.fmin(high, np.inf), centre, np.where(is_usable, spread, stand_in))

    def _cuts_around_peaks(self, points: Points, within: Range) -> list[Floats]:
        count = len(within.low)
        centres = _columns([peak.centre for peak in self._located_peaks], points, count)
        widths = _columns([peak.spread for peak in self._located_peaks], points, count)
        grain = 2.0 ** np.floor(np.log2(4 * widths))  # rounded to this, peaks that overlap share their cuts
        solved = [np.where(widths > 0, np.rint((centres + side * widths) / grain) * grain, centres) for side in FLANKS]
        searched = [zeros_of(term, self.variable, points, within, self.effort).places for term in self.flanks]
        return solved + searched

    def _cuts_around_spike(self, spike: Spike, points: Points, within: Range) -> Floats:
        roots = solve(spike.offset, self.variable, 0.0)
        if roots is None:
            places = zeros_of(spike.offset, self.variable, points, within, self.effort).places
        else:
            places = _columns([root.value for root in roots], points, len(within.low))
        return cuts_around(spike.exponent, self.variable, points, places, within.spread)

    @functools.cached_property
    def places(self) -> Places:
        return Places(self.integrand.edges, self.variable)

    @functools.cached_property
    def edges(self) -> list[Edge]:
        return self.places.outer_edges(self.unknown)

    @functools.cached_property
    def peaks(self) -> list[Peak]:
        return outer_peaks(self.integrand.peaks, self.variable, self.places.limits)


def _real_axis(within: Range, edges: Floats) -> RealAxis:
    low = within.low[:, None]
    high = np.maximum(low, within.high[:, None])
    inside = np.fmin(np.fmax(edges, low), high)
    return RealAxis(np.sort(np.hstack([low, inside, high]), axis=1), within.centre, within.spread)


def _count_axis(within: Range) -> CountAxis:
    """From half below the first count to half above the last. A limit that only rounding keeps out is let in."""
    slack_below, slack_above = 1e-9 + 1e-14 * np.minimum(np.abs([within.low, within.high]), 1e300)
    first = np.ceil(within.low - slack_below)
    last = np.floor(within.high + slack_above)
    return CountAxis(np.column_stack([first - 0.5, last + 0.5]), within.centre, within.spread)


def _columns(terms: Sequence[Term], points: Points, count: int) -> Floats:
    """The values of the terms, of shape (points, terms)."""
    columns = np.empty((count, len(terms)))
    for position, term in enumerate(terms):
        columns[:, position] = evaluate(term, points)
    return columns
