"""Pieces of a sentence."""

import re
from collections.abc import Iterable

from deciban.basics.diagnostics import in_series

MOST_NAMED = 4  # in one line of the box on page one

# Right-to-left letters, and the controls that turn the direction of whatever follows.
_DIRECTED = re.compile("[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufdff\ufe70-\ufefc]")
_ISOLATES = re.compile("[\u2066-\u2069]")


def inline(text: str | None) -> str:
    """An author's text made fit to stand inside a sentence, whose figures it must not reorder. Empty for None."""
    one_line = " ".join((text or "").split())
    if not _DIRECTED.search(one_line):
        return one_line
    return "\N{FIRST STRONG ISOLATE}" + _ISOLATES.sub("", one_line) + "\N{POP DIRECTIONAL ISOLATE}"


def quoted(text: str) -> str:
    return f"“{inline(text)}”"


def joined(items: Iterable[str], last: str = "and", most: int = 12) -> str:
    """Such as "a, b and c". A long list ends in the number of those left out."""
    parts = list(items)
    if len(parts) > most + 1:
        parts[most:] = [f"{len(parts) - most:,} more"]
    return in_series(parts, last)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def key_in_words(key: str) -> str:
    """A key of the standard, such as minimum_frequency, with spaces."""
    return key.replace("_", " ")
