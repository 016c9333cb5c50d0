"""The Flask application: it reads requests, hands them to the operations and sends their replies."""

import functools
from collections.abc import Callable, Iterable
from http import HTTPStatus
from importlib import resources
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.http import parse_options_header
from werkzeug.utils import get_content_type

import deciban
from deciban.api import dispatch, metrics, openapi
from deciban.api.exchange import Reply, Request, refusal
from deciban.api.intake import MOST_BODIES, Intake
from deciban.api.keys import Keys
from deciban.api.operations import OPERATIONS
from deciban.api.visits import Visit
from deciban.basics import json_text
from deciban.basics.diagnostics import shown, suggestion
from deciban.basics.limits import limits
from deciban.case import standard
from deciban.case.document import SCHEMA_VERSION

HEADERS = {
    "Cache-Control": "no-store",
    # Reports carry their own styles, and the workbench shows them from blobs. No script may be inline.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-src 'self' blob:; object-src blob:; base-uri 'none'; frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


class Service(flask.Flask):
    """As it is made, it works out replies in its own process. `deciban serve` gives it a pool of runners."""

    def __init__(self, workers: int, body_bytes: int) -> None:
        super().__init__(__name__)
        self.perform: Callable[[Request], Reply] = dispatch.perform
        self._keys = Keys()
        self._intake = Intake(body_bytes)
        for path in OPERATIONS:
            self.add_url_rule(path, path, methods=["POST"])  # `wsgi_app` is their view
        for folder in standard.library():
            self.add_url_rule(f"/v1/{folder}", folder, functools.partial(_listing, folder))
            self.add_url_rule(f"/v1/{folder}/<name>", f"{folder} file", functools.partial(_library_file, folder))
        self.add_url_rule("/healthz", view_func=_health)
        self.add_url_rule("/metrics", view_func=self._metrics)
        self.add_url_rule("/openapi.json", "openapi", lambda: _send(Reply(openapi.text())))
        self.add_url_rule("/", "workbench", lambda: self.send_static_file("workbench/index.html"))
        self.add_url_rule("/docs", "docs", lambda: self.send_static_file("docs.html"))
        self.add_url_rule("/docs/<name>", view_func=_swagger_file)
        self.url_map.merge_slashes = False  # its redirect would be a page of HTML
        # A reload runs two sets of workers side by side, and the rest is for workers added by hand.
        self.metrics = metrics.Metrics([rule.rule for rule in self.url_map.iter_rules()], 4 * workers + 8)
        self.before_request(self._begin)
        self.register_error_handler(Exception, _failed)
        self.after_request(_end)

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """A posted operation needs none of Flask's contexts, which take as long to set up as a small case to answer."""
        path = "/" + environ.get("PATH_INFO", "").lstrip("/")  # as Flask reads it
        if environ["REQUEST_METHOD"].upper() != "POST" or path not in OPERATIONS:
            return super().wsgi_app(environ, start_response)

        visit = Visit(environ, path, self.metrics)
        try:
            reply = self._posted(path, environ)
        except Exception as error:
            reply = visit.failed(error)

        headers = [
            ("Content-Type", get_content_type(reply.media_type, "utf-8")),
            *reply.headers.items(),
            *_common_headers(visit),
        ]
        body: Iterable[bytes]
        if isinstance(reply.body, bytes):
            headers.append(("Content-Length", str(len(reply.body))))
            body = [reply.body]
        else:
            body = visit.stream(reply.body, reply.media_type)
        visit.answered(reply.status)
        start_response(_STATUS_LINES[reply.status], headers)
        return body

    def _posted(self, path: str, environ: WSGIEnvironment) -> Reply:
        self._keys.check(environ)
        query = environ.get("QUERY_STRING", "").encode("latin-1")
        media_type, parameters = parse_options_header(environ.get("CONTENT_TYPE"))
        boundary = parameters.get("boundary", "") if media_type.lower() == "multipart/form-data" else None
        with self._intake.body(environ) as body:
            return self.perform(Request(path, query, boundary, body))

    def _begin(self) -> None:
        rule = flask.request.url_rule
        flask.g.visit = Visit(flask.request.environ, rule.rule if rule else metrics.OTHER_ROUTE, self.metrics)

    def _metrics(self) -> flask.Response:
        self._keys.check(flask.request.environ)
        return _send(Reply(self.metrics.text(), metrics.MEDIA_TYPE))


def create_app(workers: int = 1, body_bytes: int | None = None) -> Service:
    return Service(workers, body_bytes or MOST_BODIES * limits().bytes)


def _send(reply: Reply) -> flask.Response:
    return flask.Response(reply.body, reply.status, list(reply.headers.items()), mimetype=reply.media_type)


def _common_headers(visit: Visit) -> list[tuple[str, str]]:
    return [*HEADERS.items(), ("X-Request-ID", visit.id)]


def _end(response: flask.Response) -> flask.Response:
    visit: Visit = flask.g.visit
    response.headers.extend(_common_headers(visit))
    visit.answered(response.status_code)
    return response


def _failed(error: Exception) -> flask.Response:
    if isinstance(error, HTTPException):
        status = error.code or 500
        allowed = {key: value for key, value in error.get_headers() if key == "Allow"}
        code = {404: "not-found", 405: "method-not-allowed"}.get(status, "bad-request")
        return _send(refusal(status, code, f"{error.description} /docs describes the API.")._replace(headers=allowed))
    return _send(flask.g.visit.failed(error))


def _health() -> flask.Response:
    health = {"status": "ok", "version": deciban.__version__, "schema_version": SCHEMA_VERSION}
    return _send(Reply(json_text.compact(health)))


def _listing(folder: str) -> flask.Response:
    files = standard.library()[folder]
    titles = {name: json_text.trusted(path.read_bytes()).get("title") for name, path in files.items()}
    listing = [{"name": name, "title": title} for name, title in titles.items()]
    return _send(Reply(json_text.compact({folder: listing})))


def _library_file(folder: str, name: str) -> flask.Response:
    files = standard.library()[folder]
    if path := files.get(name) or files.get(name.removesuffix(".json")):
        return _send(Reply(standard.standalone_schema(path.name) if folder == "schemas" else path.read_bytes()))
    return _send(refusal(404, "not-found", f"{shown(name)} is not among the {folder}. {suggestion(name, files)}"))


def _swagger_file(name: str) -> flask.Response:
    if name not in ("swagger-ui.css", "swagger-ui-bundle.js"):
        flask.abort(404)
    return flask.send_from_directory(str(resources.files("flask_swagger_ui") / "dist"), name)
