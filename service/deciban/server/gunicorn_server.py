"""Serve with gunicorn: a worker per core holds the connections, and its runners do the work."""

import contextlib
import logging
import math
import resource
import select
import socket
import struct
import time
from http import HTTPStatus
from typing import Any, cast

from gunicorn import glogging
from gunicorn.app.base import BaseApplication
from gunicorn.http import errors
from gunicorn.workers.gthread import ThreadWorker

from deciban.api import dispatch, logs
from deciban.api.app import create_app
from deciban.api.exchange import unreadable
from deciban.api.visits import new_id
from deciban.basics.limits import limits
from deciban.server.capacity import Capacity, forked_capacity
from deciban.server.container import Container
from deciban.server.launchers import ForkServer
from deciban.server.pool import Pool
from deciban.server.turns import LargeTurns
from deciban.server.warming import warm_up_for_forking

_THREADS = 1000  # made as they are needed. A slow client holds one, and nothing else.
_LINGER_SECONDS = 5
_BUSY_MILLISECONDS = 50
_BODY_MAY_BE_UNREAD = {"401", "404", "405", "413", "415", "503"}
_STATUSES = {
    errors.LimitRequestLine: 414,
    errors.ExpectationFailed: 417,
    errors.LimitRequestHeaders: 431,
    errors.UnsupportedTransferCoding: 501,
}


def serve(host: str, port: int, container: Container, workers: int | None) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put cases on disk
    open_files, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(open_files, 4 * _THREADS), ceiling))
    warm_up_for_forking()
    capacity = forked_capacity(container, workers)
    capacity.log()
    _Server(f"[{host}]:{port}" if ":" in host else f"{host}:{port}", capacity).run()


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, address: str, capacity: Capacity) -> None:
        self.address = address
        self.capacity = capacity
        self.service = create_app(capacity.workers, capacity.body_bytes)
        self.large_turns = LargeTurns(capacity.large_runners)
        super().__init__()

    def load(self) -> Any:
        return self._respond

    def _respond(self, environ: Any, start_response: Any) -> Any:
        """gunicorn hangs up on a body that is left unread, so the reply has to say that it will."""

        def start(status: str, *rest: Any) -> Any:
            if status[:3] in _BODY_MAY_BE_UNREAD:
                start_response.__self__.force_close()
            return start_response(status, *rest)

        return self.service(environ, start)

    def load_config(self) -> None:
        settings = {
            "bind": self.address,
            "workers": self.capacity.workers,
            "worker_class": _Worker,
            "threads": _THREADS,
            "worker_connections": 2 * _THREADS,
            "keepalive": 75,  # longer than a proxy's usual minute, so that the proxy is the one to close
            "graceful_timeout": math.ceil(limits().waiting_seconds + limits().seconds) + _LINGER_SECONDS,
            "limit_request_line": 8190,
            "control_socket_disable": True,
            "logger_class": _Logger,
            "pre_fork": self._before_fork,
            "post_fork": self._after_fork,
            "child_exit": lambda _arbiter, worker: self.service.metrics.vacate(worker.row),
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def _before_fork(self, arbiter: Any, worker: "_Worker") -> None:
        """Give the new worker the first row of the metrics that no other has."""
        taken = {other.row for other in arbiter.WORKERS.values()}
        worker.row = min(set(range(self.service.metrics.rows)) - taken, default=0)

    def _after_fork(self, _arbiter: Any, worker: "_Worker") -> None:
        self.service.metrics.row = worker.row
        self.service.perform = Pool(ForkServer().launch, self.capacity, self.large_turns, ready=1).perform


class _Logger(glogging.Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        self.error_log.setLevel(logging.INFO)
        self.error_log.handlers = [logs.Handler()]


class _Worker(ThreadWorker):  # type: ignore[misc]
    """gunicorn's threaded worker, with time limits on clients, and its own refusals as problem documents."""

    row: int  # of the metrics

    def run(self) -> None:
        self._deadlines: dict[socket.socket, float] = {}  # by when each request must have arrived
        self._next_sweep = 0.0
        seconds, microseconds = divmod(math.ceil(limits().client_seconds * 1e6), 10**6)
        timeout = struct.pack("ll", seconds, microseconds)  # C's struct timeval
        for listener in self.sockets:  # accepted sockets inherit it
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
        super().run()

    def murder_pending(self) -> None:
        """Runs at least once a second. A late client's request ends here; its reply can still be sent."""
        super().murder_pending()
        now = time.monotonic()
        if now > self._next_sweep:
            self._next_sweep = now + 0.5
            for client, deadline in self._deadlines.copy().items():
                if deadline < now:
                    with contextlib.suppress(OSError):
                        client.shutdown(socket.SHUT_RD)

    def handle(self, conn: Any) -> Any:
        """A busy connection stays in its thread: the way round through the main loop costs a third of a request."""
        next_request = select.poll()
        next_request.register(conn.sock, select.POLLIN)
        while True:
            self._deadlines[conn.sock] = time.monotonic() + limits().client_seconds
            is_kept = super().handle(conn)
            del self._deadlines[conn.sock]
            if not is_kept:
                _linger(conn.sock)
            are_threads_scarce = len(self._deadlines) > _THREADS / 2
            if is_kept is not True or are_threads_scarce or not next_request.poll(_BUSY_MILLISECONDS):
                return is_kept

    def handle_error(self, _request: Any, client: socket.socket, _address: Any, error: BaseException) -> None:
        """gunicorn would answer in HTML, and log the part of the request that it could not read."""
        is_ours = not isinstance(error, errors.ParseException | errors.InvalidChunkSize | errors.ChunkMissingTerminator)
        failure = dispatch.unexpected(error) if is_ours else unreadable(_STATUSES.get(type(error), 400))
        request_id = new_id()
        reply = failure.reply()
        logs.write("warning", "request", request_id=request_id, status=reply.status, trace=logs.trace(error))
        body = cast(bytes, reply.body)
        head = (
            f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}\r\nConnection: close\r\n"
            f"Content-Type: {reply.media_type}\r\nContent-Length: {len(body)}\r\nX-Request-ID: {request_id}\r\n\r\n"
        )
        with contextlib.suppress(OSError):
            client.sendall(head.encode() + body)


def _linger(client: socket.socket) -> None:
    """Take what a client is still sending, or it would see a reset in place of its refusal.

    gunicorn does a little of this, but in the loop that all of the worker's connections wait on.
    """
    end = time.monotonic() + _LINGER_SECONDS
    with contextlib.suppress(OSError):
        client.shutdown(socket.SHUT_WR)
        while (left := end - time.monotonic()) > 0:
            client.settimeout(left)
            if not client.recv(1 << 16):
                break
    with contextlib.suppress(OSError):
        client.shutdown(socket.SHUT_RD)
