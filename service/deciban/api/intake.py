"""Read request bodies into memory: whole or not at all, and within the limits."""

import contextlib
import threading
from collections.abc import Iterator
from typing import IO
from wsgiref.types import WSGIEnvironment

from werkzeug.wsgi import get_content_length, get_input_stream

from deciban.api.exchange import ServiceError, unreadable
from deciban.basics.limits import limits, past

MOST_BODIES = 8  # of the largest size, at one worker
_PIECE = 1 << 20


class Intake:
    def __init__(self, body_bytes: int) -> None:
        self._room = threading.Semaphore(body_bytes // _PIECE + 1)

    @contextlib.contextmanager
    def body(self, environ: WSGIEnvironment) -> Iterator[bytes]:
        """Room is taken as bytes arrive, so a slow sender holds little. A body of one piece needs none."""
        if (environ.get("HTTP_CONTENT_ENCODING") or "identity").lower() != "identity":
            raise ServiceError(415, "bad-encoding", "Send the body without a Content-Encoding.")
        declared = get_content_length(environ) or 0
        _check_size(declared)
        stream = get_input_stream(environ)
        size = 0
        pieces: list[bytes] = []
        room_taken = 0
        try:
            while piece := _read(stream):
                size += len(piece)
                _check_size(size)
                if pieces:
                    if not self._room.acquire(blocking=False):
                        raise ServiceError(503, "overloaded", "The service holds too many large requests. Try again.")
                    room_taken += 1
                pieces.append(piece)
            if size < declared:  # half of a model file may well be a model
                raise _incomplete()
            body = b"".join(pieces)
            pieces.clear()
            yield body
        finally:
            if room_taken:
                self._room.release(room_taken)


def _check_size(size: int) -> None:
    if size > limits().bytes:
        raise unreadable(413)


def _read(stream: IO[bytes]) -> bytes:
    try:
        return stream.read(_PIECE)
    except Exception:  # each web server has its own exceptions for a broken chunk
        raise _incomplete() from None


def _incomplete() -> ServiceError:
    message = f"The body was cut short, or took too many seconds to arrive. {past('client_seconds')}"
    return ServiceError(400, "incomplete-body", message)
