"""Bytes to JSON and back, strictly: nothing that JSON parsers disagree on gets through.

No other module knows a JSON library.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
import orjson

from deciban.basics.diagnostics import MOST_ERRORS, Diagnostic, Diagnostics, pointer_to, shown
from deciban.basics.limits import limits, past
from deciban.basics.numerals import DOUBLE_RANGE, OutOfRangeError, nearest_double

UNREADABLE = frozenset({"bad-encoding", "bad-json", "bad-number", "bad-syntax", "duplicate-key", "too-deep"})

_ORJSON_NESTING = 254  # the deepest object or list that orjson will write
_TINY_EXPONENT = re.compile(rb"-(?<=\d[eE]-)\d{3}")  # as in 1e-300; it starts at the minus, which is rare
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_NUMERALS_AND_SPACES = b"0123456789.eE+- \t\r\n"
_STAND_IN = msgspec.Raw(b"[[1]]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Decoded(NamedTuple):
    document: Any
    faults: list[Diagnostic]  # each at a value that was replaced by null, or at a repeated key


def compact(document: object) -> bytes:
    """One of our own documents, with no spaces."""
    return orjson.dumps(document, option=orjson.OPT_UTC_Z)


def line(document: object) -> bytes:
    """The same, as a line of JSON Lines."""
    return orjson.dumps(document, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)


def indented(document: object) -> bytes:
    return orjson.dumps(document, option=orjson.OPT_INDENT_2)


def laid_out(value: Any, indent: bytes = b"\n") -> bytes:
    """Indented JSON, with a row of a table or a list of states on one line."""
    inner = indent + b"  "
    if isinstance(value, dict) and value:
        members = [compact(key) + b": " + laid_out(member, inner) for key, member in value.items()]
        return b"{" + inner + (b"," + inner).join(members) + indent + b"}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return b"[" + inner + (b"," + inner).join(laid_out(item, inner) for item in value) + indent + b"]"
    if isinstance(value, list):
        return b"[" + b", ".join(compact(item) for item in value) + b"]"
    return compact(value)


def with_sorted_keys(document: object) -> bytes:
    """The same bytes for equal documents, to take a hash of."""
    try:
        return orjson.dumps(document, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # an integer of more than 64 bits
        return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def trusted(text: str | bytes) -> Any:
    """JSON that we wrote, or that holds only checked numbers. Raises `ValueError` if it is not JSON."""
    return orjson.loads(text)


class _Rows(msgspec.Struct):
    rows: msgspec.Raw


def unparsed_rows(data: bytes, longer_than: int) -> tuple[bytes, list[msgspec.Raw]] | None:
    """A document with its list `rows` emptied, and each of those rows as a view of the bytes.

    None if the list has no more bytes than `longer_than`, or if `decode` would have something to say.
    """
    try:
        rows = msgspec.json.decode(data, type=_Rows).rows
        if len(rows) > longer_than:
            return data.replace(rows, b"[]", 1), msgspec.json.decode(rows, type=list[msgspec.Raw])
    except (ValueError, RecursionError):
        pass
    return None


class Grid(NamedTuple):
    """Equal rows of numbers."""

    height: int
    width: int
    numbers: list[float]  # row after row


def without_tables(data: bytes) -> tuple[Any, dict[int, Grid]] | None:
    """A case in which each node's `table` that is a grid has a stand-in, and those grids by the node's position.

    None if it has no list of nodes, or if `decode` would have something to say.
    """
    if _may_round_to_zero(data):
        return None
    grids = {}
    try:
        members = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        nodes = msgspec.json.decode(members["nodes"], type=list[dict[str, msgspec.Raw]])
        for position, node in enumerate(nodes):
            if grid := _grid(bytes(node.get("table", b""))):
                grids[position] = grid
                node["table"] = _STAND_IN
    except (KeyError, RecursionError, ValueError):
        return None
    rest = msgspec.json.encode({**members, "nodes": nodes})
    document = _flawless(rest)
    return (document, grids) if document and _has_every_key(rest, data) else None


def _grid(text: bytes) -> Grid | None:
    """`text` is valid JSON. It is parsed as one flat list, since a list for each row costs more than its numbers."""
    punctuation = text.translate(None, _NUMERALS_AND_SPACES)
    height = punctuation.count(b"]") - 1
    width = punctuation.find(b"]") - 1
    row = b"[%b]" % (b"," * (width - 1))
    if height < 1 or punctuation != b"[%b]" % b",".join([row] * height):
        return None
    numbers = orjson.loads(b"[%b]" % text.translate(None, b"[]"))
    return Grid(height, width, numbers) if numbers else None


def encode(document: object) -> bytes:
    """A caller's document as compact JSON. What JSON forbids is written too, for `decode` to report."""
    try:
        data = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
        if b"null" not in data:  # orjson would have written NaN so
            return data
    except TypeError:
        pass
    return json.dumps(document, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} is not a JSON value")
    return value.tolist()


def decode(data: bytes, diagnostics: Diagnostics) -> Decoded:
    """Parse UTF-8, -16 or -32, with or without a byte-order mark. Raises if it is not JSON at all."""
    if (document := _flawless(data)) is not None:
        return Decoded(document, [])
    faults: list[Diagnostic] = []
    try:
        document = json.loads(
            data, object_pairs_hook=_object, parse_float=_float, parse_int=_integer, parse_constant=_constant
        )
        return Decoded(_cleaned(document, (), faults), faults)
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        message = f"Byte {error.start + 1} is not valid {error.encoding.upper()}. Save the file as UTF-8."
        raise diagnostics.refusal("bad-encoding", "", message, line=number) from None
    except json.JSONDecodeError as error:
        near = error.doc[error.pos : error.pos + 20]
        there = f"found {shown(near)}" if near else "the text ends"
        message = f"This is not JSON. {error.msg.removesuffix(' at')} at column {error.colno}, where {there}."
        raise diagnostics.refusal("bad-json", "", message, line=error.lineno) from None
    except RecursionError:
        raise diagnostics.refusal("too-deep", "", f"The JSON is nested too deeply. {past('nesting')}") from None


def _flawless(data: bytes) -> Any:
    """The quick way, which names no fault.

    None unless it is plain UTF-8 JSON, with no key twice, no vast or tiny number and no deep nesting.
    """
    if _may_round_to_zero(data):
        return None
    try:
        document = msgspec.json.decode(data)
        # orjson writes only so many levels, so lists around the document use up those that our limit does not allow.
        wrapped = document
        if len(data) >= 4096 or data.count(b"[") + data.count(b"{") > limits().nesting:
            for _ in range(_ORJSON_NESTING - limits().nesting):
                wrapped = [wrapped]
        written_again = orjson.dumps(wrapped)
    except (RecursionError, TypeError, ValueError):
        return None
    return document if _has_every_key(written_again, data) else None


def _has_every_key(written_again: bytes, data: bytes) -> bool:
    """Of a key that is given twice, only one is kept, and so a colon is lost. An escaped colon could hide that."""
    has_escaped_colon = b"\\" in data and _ESCAPED_COLON.search(data)
    return not has_escaped_colon and written_again.count(b":") == data.count(b":")


def _may_round_to_zero(data: bytes) -> bool:
    """The quick way would let that pass. A number so small has a three-digit exponent, or starts with 200 zeros."""
    return _TINY_EXPONENT.search(data) is not None or b"0" * 200 in data


class _Fault(NamedTuple):
    code: str
    message: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                message = f"{shown(key)} is given {count} times in one object. Keep the one that is meant."
                members[key] = _Fault("duplicate-key", message)
    return members


def _float(text: str) -> float | _Fault:
    try:
        return nearest_double(text)
    except OutOfRangeError as error:
        return _Fault(
            "bad-number",
            f"{text[:40]} would be rounded to {error.rounds_to}. Numbers run from {DOUBLE_RANGE}; "
            "give a likelihood ratio beyond that as log10_lr.",
        )


def _integer(text: str) -> float | _Fault:
    return int(text) if len(text) < 20 else _float(text)


def _constant(text: str) -> _Fault:
    return _Fault("bad-number", f'{text} is not a JSON number. An infinite log10_lr is the text "Infinity".')


def _cleaned(value: Any, path: tuple[str | int, ...], faults: list[Diagnostic]) -> Any:
    """The value with each fault in it listed, and replaced by null."""
    if isinstance(value, dict | list) and len(path) >= limits().nesting:
        value = _Fault("too-deep", f"The JSON is nested too deeply. {past('nesting')}")
    elif isinstance(value, str | dict) and _SURROGATE.search("".join(value)):
        value = _Fault("bad-encoding", "The text holds half of a surrogate pair, which is no character.")
    if isinstance(value, dict):
        return {key: _cleaned(member, (*path, key), faults) for key, member in value.items()}
    if isinstance(value, list):
        # Most items are the numbers of a table, which need no call each.
        return [item if type(item) is float else _cleaned(item, (*path, at), faults) for at, item in enumerate(value)]
    if not isinstance(value, _Fault):
        return value
    if len(faults) < MOST_ERRORS * 100:  # past that, the null is still refused by the schema
        pointer = pointer_to(*path)
        faults.append({"severity": "error", "code": value.code, "pointer": pointer, "message": value.message})
    return None
