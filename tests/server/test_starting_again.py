import os

import numba
import pytest

from deciban.server import warming


@pytest.mark.parametrize(("compiles", "restarts"), [(False, 0), (True, 1)])
def test_the_service_starts_again_once_if_it_had_to_compile(monkeypatch, compiles, restarts):
    environments = []

    def start_again(_program, _arguments, environment):
        environments.append(environment)
        monkeypatch.setattr(os, "environ", environment)
        warming.warm_up_for_forking()

    monkeypatch.setattr(warming, "warm_up", lambda: numba.njit(lambda: 1)() if compiles else None)
    monkeypatch.setattr(os, "execve", start_again)
    warming.warm_up_for_forking()
    assert len(environments) == restarts
