"""Load all that a request could need, so that none waits for it."""

import contextlib
import gc
import importlib
import os
import pkgutil
import sys

from numba.core import event

import deciban
from deciban import analyses, engine, formats, inference, integration, language, model, operations
from deciban.basics.collector import collector_paused
from deciban.case import fragments, standard
from deciban.methods import registry
from deciban.server.container import this_container

_LOADED_ON_FIRST_USE = (analyses, formats, fragments, inference, integration, language, model, operations)
_STARTED_AGAIN = "DECIBAN_STARTED_AGAIN"


@collector_paused()
def warm_up() -> None:
    """Compile the kernels or load them, import every module, and build the validators."""
    with engine.compiling_on_two_cores() if this_container().cores > 1 else contextlib.nullcontext():
        registry.warm_up()
        for package in _LOADED_ON_FIRST_USE:
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                importlib.import_module(module.name)
    engine.warm_up()
    for example in ("island", "paternity"):  # the second runs the kernels that check a family's samples
        with contextlib.suppress(deciban.CaseError):  # the limits may be set below even this case
            deciban.evaluate(standard.documents("examples")[example])
    deciban.validate({})
    gc.freeze()  # the collector would write to, and so copy, the pages that forked processes share


def warm_up_for_forking() -> None:
    """If anything had to be compiled, the program starts again, once, and loads it from disk.

    The compiler keeps some 400 MB. Every runner would inherit them, and they would count against its cap.
    """
    with event.install_recorder("numba:compile") as compilations:
        warm_up()
    if compilations.buffer and _STARTED_AGAIN not in os.environ:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_STARTED_AGAIN: "1"})
