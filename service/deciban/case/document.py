"""A document of the standard as JSON, and the versions that it may be written in."""

from typing import Any

Json = dict[str, Any]

SCHEMA_VERSIONS = ("1.0", "1.1")  # each only adds to the one before, so one code path reads them all
SCHEMA_VERSION = SCHEMA_VERSIONS[-1]


def is_meant_as_case(document: object) -> bool:
    """False for what may be another tool's JSON: an object with neither of the members that every case needs."""
    return not isinstance(document, dict) or "schema_version" in document or "nodes" in document


def is_a_result(document: object) -> bool:
    """Whether it is what an evaluation gave, which is easily mistaken for its case."""
    return isinstance(document, dict) and {"case", "software"} <= document.keys() and "nodes" not in document


def has_network(document: object) -> bool:
    """Whether it is meant as a case over a file."""
    return isinstance(document, dict) and "network" in document
