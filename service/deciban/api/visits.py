"""Follow each request from its arrival to the last byte of its reply, then log it and count it."""

import errno
import os
import re
import time
from collections.abc import Generator, Iterator
from typing import cast
from wsgiref.types import WSGIEnvironment

from werkzeug.wsgi import get_content_length

from deciban.api import dispatch, logs
from deciban.api.exchange import JSON_LINES, Reply, ServiceError
from deciban.api.metrics import Metrics

_PLAIN_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_METHODS = {"DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"}


def new_id() -> str:
    return os.urandom(16).hex()


class Visit:
    def __init__(self, environ: WSGIEnvironment, route: str, metrics: Metrics) -> None:
        """`route` is a pattern, and the method is logged only if it is known: a client could write anything there."""
        self._began = time.perf_counter()
        self._metrics = metrics
        given = environ.get("HTTP_X_REQUEST_ID", "")
        self.id = given if _PLAIN_ID.fullmatch(given) else new_id()
        self._route = route
        method = environ["REQUEST_METHOD"].upper()
        self._facts = {
            "request_id": self.id,
            "client": environ.get("REMOTE_ADDR"),
            "method": method if method in _METHODS else "other",
            "route": route,
            "bytes": get_content_length(environ),
        }
        self._status = 500
        self._is_streaming = False
        self._failure: ServiceError | None = None
        metrics.began()

    def failed(self, error: Exception) -> Reply:
        """The problem document that tells the client of it."""
        self._failure = error if isinstance(error, ServiceError) else dispatch.unexpected(error)
        return self._failure.reply()

    def answered(self, status: int) -> None:
        self._status = status
        if not self._is_streaming:
            self._record()

    def stream(self, pieces: Iterator[bytes], media_type: str) -> Iterator[bytes]:
        self._is_streaming = True
        followed = self._followed(pieces, media_type)
        next(followed)  # a generator that is closed before it has started would not clean up
        return followed

    def _followed(self, pieces: Iterator[bytes], media_type: str) -> Generator[bytes, None, None]:
        is_complete = False
        try:
            yield b""
            yield from pieces
            is_complete = True
        except Exception as error:
            problem = self.failed(error)
            if media_type == JSON_LINES:  # a spreadsheet has had its last row from the pool
                yield cast(bytes, problem.body) + b"\n"
            # The status has been sent. On this error the web server hangs up without ending the transfer.
            raise ConnectionResetError(errno.ECONNRESET, "the reply is cut short") from None
        finally:
            if isinstance(pieces, Generator):
                pieces.close()
            self._record(complete=is_complete)

    def _record(self, **facts: object) -> None:
        seconds = time.perf_counter() - self._began
        failure = self._failure
        self._metrics.ended(self._route, self._status, seconds, failure.code if failure else None)
        level = "info"
        if failure:
            level = "warning"
            facts["code"] = failure.code
        if failure and failure.trace:
            level = "error"
            facts["trace"] = failure.trace
        logs.write(level, "request", **self._facts, status=self._status, seconds=round(seconds, 6), **facts)
        self._failure = None  # its traceback holds the request's body
