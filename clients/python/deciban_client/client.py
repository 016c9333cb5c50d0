"""The operations of the service."""

import codecs
import http.client
import json
import re
import ssl
import urllib.parse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from deciban_client.connection import Connection, Request, Response, failure, multipart, refused, unexpected
from deciban_client.results import BatchLine, Conversion, Diagnostic, Json, Result, Validation, Verdict

T = TypeVar("T")
Source = bytes | str | Mapping[str, Any]  # a file's content, or a document
Files = Mapping[str, bytes] | None  # the files that a case or a model names
Option = str | Sequence[str]  # a query option, such as analyses="weights" or finding=["a=true", "b=false"]

_ZIP = "application/zip"
_GIVEN_UP = re.compile(rb'\nCUT SHORT[,;]+cut-short[,;]+"?([a-z-]+): ([^\n]*?)"?\Z')


class Client:
    """Threads may share one. `timeout` is the longest silence to wait through, in seconds."""

    def __init__(
        self,
        url: str,
        api_key: str | None = None,
        *,
        timeout: float = 150,
        retries: int = 5,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._connection = Connection(url, api_key, timeout, max(0, retries), tls)

    def evaluate(self, case: Source, *, files: Files = None, **options: Option) -> Result:
        def read(response: Response) -> Result:
            content = response.read()
            return Result.of(json.loads(content), content)

        return self._connection.fetch(_request("evaluate", case, files, options), read)

    def validate(self, case: Source, *, files: Files = None, **options: Option) -> Validation:
        request = _request("validate", case, files, options)
        return self._json(request, lambda found: Validation(found["valid"], Diagnostic.all_in(found)))

    def batch(
        self, case: Source, rows: Iterable[Json], *, files: Files = None, **options: Option
    ) -> Iterator[BatchLine]:
        """A line for each row {"id", "findings"}, once and in order, as they arrive. The case must be JSON."""

        def read(response: Response) -> Iterator[BatchLine]:
            expected, count = _row_count(response), 0
            while (line := response.readline()).endswith(b"\n"):
                if "status" in (found := json.loads(line)):  # the service gave up part-way
                    raise refused(found, response)
                count += 1
                yield BatchLine.of(found)
            _check_count(count, expected, response)

        return self._connection.stream(_request("batch", _with_rows(case, rows), files, options), read)

    def sheet(self, case: Source, rows: bytes, *, files: Files = None, **options: Option) -> bytes:
        """A batch as CSV, in and out."""

        def read(response: Response) -> bytes:
            expected = _row_count(response)
            try:
                content = response.read()
            except http.client.IncompleteRead as cut:
                _check_last_row(cut.partial, response)
                raise
            _check_last_row(content, response)
            lines = sum(unquoted.count(b"\n") for unquoted in content.split(b'"')[::2])
            _check_count(lines - 1, expected, response)
            return content

        return self._connection.fetch(_request("batch", case, files, options, rows=rows), read)

    def file_batch(
        self,
        case: Source,
        rows: bytes | Iterable[Json],
        filing: str = "results",
        *,
        files: Files = None,
        **options: Option,
    ) -> bytes:
        """A ZIP file of the answers, and each row's standalone case and result. With html or pdf, its report too.

        `rows` are a spreadsheet's bytes, or rows as for `batch`.
        """

        def read(response: Response) -> bytes:
            if response.headers.get_content_type() != _ZIP:
                raise unexpected(response)
            return response.read()

        options |= {"filing": filing}
        if isinstance(rows, bytes):
            return self._connection.fetch(_request("batch", case, files, options, rows=rows), read)
        return self._connection.fetch(_request("batch", _with_rows(case, rows), files, options), read)

    def convert(self, case: Source, to: str = "case", *, files: Files = None, **options: Option) -> Conversion:
        def read(response: Response) -> Conversion:
            if response.headers.get_content_type() == "text/html":
                raise unexpected(response)
            return Conversion(response.read(), response.headers.get("Deciban-Warnings", "").replace(",", " ").split())

        return self._connection.fetch(_request("convert", case, files, options | {"to": to}), read)

    def report(self, case: Source, format: str = "html", *, files: Files = None, **options: Option) -> bytes:
        """html, pdf or svg. Add audience="court" for a report with priors and posteriors."""

        def read(response: Response) -> bytes:
            content, media_type = response.read(), response.headers.get_content_type()
            if format not in media_type or (format == "html" and b'name="generator" content="deciban' not in content):
                raise unexpected(response)
            return content

        return self._connection.fetch(_request("report", case, files, options | {"format": format}), read)

    def verify(self, case: Source, result: Source, *, files: Files = None) -> Verdict:
        request = _request("verify", case, files, {}, result=_bytes(result))
        return self._json(request, lambda found: Verdict(found["follows"], found["hash_matches"], found))

    def performance(self, trials: Source) -> Json:
        return self._json(_request("performance", trials, None, {}), dict)

    def health(self) -> Json:
        return self._json(Request("/healthz"), dict)

    def library(self, folder: str, name: str | None = None) -> Json:
        """One of the standard's examples, idioms, scales or schemas; without a name, the list of them."""
        path = "/".join(urllib.parse.quote(part, "") for part in (folder, name) if part)
        return self._json(Request(f"/v1/{path}"), dict)

    def _json(self, request: Request, typed: Callable[[Json], T]) -> T:
        return self._connection.fetch(request, lambda response: typed(json.loads(response.read())))


def _request(operation: str, case: Source, files: Files, options: Mapping[str, Option], **parts: bytes) -> Request:
    target = f"/v1/{operation}?{urllib.parse.urlencode(options, doseq=True)}".removesuffix("?")
    if files or parts:
        return multipart(target, {"case": _bytes(case), **parts}, files or {})
    return Request(target, _bytes(case))


def _bytes(source: Source | list[Json]) -> bytes:
    if isinstance(source, bytes | str):
        return source.encode() if isinstance(source, str) else source
    try:
        return json.dumps(source, allow_nan=False).encode()
    except ValueError:  # the standard writes an infinite log10_lr as text
        return json.dumps(json.loads(json.dumps(source), parse_constant=str)).encode()


def _with_rows(case: Source, rows: Iterable[Json]) -> bytes:
    """The case is spliced in unparsed, so that the service sees it as it was written."""
    return b'{"case":%b,"rows":%b}' % (_bytes(case).removeprefix(codecs.BOM_UTF8), _bytes(list(rows)))


def _row_count(response: Response) -> int:
    if response.headers.get_content_type() == _ZIP:
        raise failure("bad-option", 'The option "filing" gives a ZIP file. Call file_batch for that.', response)
    return int(response.headers["Deciban-Rows"])


def _check_last_row(sheet: bytes, response: Response) -> None:
    """A service that gives up part-way says why in a last row, which has no line ending."""
    if reason := _GIVEN_UP.search(sheet):
        raise failure(reason[1].decode(), reason[2].decode(), response)


def _check_count(count: int, expected: int, response: Response) -> None:
    if count != expected:
        raise failure("cut-short", f"The batch ended after {max(count, 0)} of {expected} rows.", response)
