"""The accuracy that an integration aims at, and a count of its work, so that it ends at the same point anywhere."""

import contextlib
import math
from collections.abc import Iterator

from deciban.basics.limits import limits, past
from deciban.integration.errors import IntegrationError, Obstacle

MOST_ERROR = 1e-3  # of the logarithm of a probability, four of which make a likelihood ratio
MOST_SAMPLED_ERROR = 0.05  # likewise, where an integral is sampled
SEED = 1  # of every sampled integral

# In multiplications of the exact engine, which are the unit of the limit on work.
_WORK_OF_DENSITY = 50
_WORK_OF_CALL = 30_000


class Effort:
    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance  # the relative error allowed to each integral
        self.work = 0.0
        self.samplings = 0  # how many times a sampled integral has been used
        self._most_work = math.inf

    @contextlib.contextmanager
    def limited_to(self, work: float) -> Iterator[None]:
        """For a while, refuse anything past so much more work."""
        before = self._most_work
        self._most_work = min(before, self.work + work)
        try:
            yield
        finally:
            self._most_work = before

    def foresee(self, work: float) -> None:
        """End a trial at once if so much more work would end it anyway."""
        if self.work + work > self._most_work:
            raise IntegrationError(Obstacle.TOO_LARGE, "too many of them must be integrated together")

    def spend(self, densities: float, calls: float = 1) -> None:
        """Count work that is about to be done: so many densities, in so many steps of Python. Refuses too much."""
        self.work += densities * _WORK_OF_DENSITY + calls * _WORK_OF_CALL
        if self.work > limits().work or self.work > self._most_work:
            limit = past("work").removesuffix(".")
            raise IntegrationError(Obstacle.TOO_LARGE, f"too many of them must be integrated together. {limit}")
