"""What a caller sends, opened: the first step of every operation."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from deciban.basics.diagnostics import Diagnostics
from deciban.basics.json_text import Decoded, decode, encode
from deciban.basics.limits import limits, past
from deciban.case import shape
from deciban.case.attachments import Attachments, Files
from deciban.case.changes.from_options import with_options
from deciban.case.checking import checked
from deciban.case.document import Json, has_network, is_meant_as_case
from deciban.case.figures import fill_in_figures, names_a_figure, used_figures
from deciban.case.fragments import expanded
from deciban.case.interpreted import Case, interpret
from deciban.case.options import Additions, given_options
from deciban.case.outline import Outline, outline_of
from deciban.case.provenance import ChangedFigure
from deciban.model import Model, build_model
from deciban.operations.accounting.unused import note_unused_data, warn_of_idle_settings, warn_of_unused_files
from deciban.operations.other_case import other_case

Source = bytes | str | Mapping[str, Any]  # a file's content, or a document

_JSON_OBJECT = re.compile(rb"\s*\{")


@dataclass(eq=False)
class Submission:
    """One case in each of its forms: as bytes, as a document, as a flat document and as types."""

    data: bytes
    content: Json | Outline  # see `document`
    files: Attachments
    additions: Additions
    changed_figures: Sequence[ChangedFigure]
    diagnostics: Diagnostics
    format: str = "case"  # of the file that it was read from
    network: str | None = None  # the name of the file that its nodes come from, if it is a case over one
    # Each is made when it is first wanted. Before Python 3.12, `cached_property` would make other requests wait.
    _flat_document: Json | None = field(default=None, init=False)
    _case: Case | None = field(default=None, init=False)

    @property
    def document(self) -> Json:
        """With the options in it. It has the right shape, but `diagnostics` may already hold errors."""
        if isinstance(self.content, Outline):
            self.content = self.content.whole()
        return self.content

    @property
    def flat_document(self) -> Json:
        """The document with its instances of fragments written out. Their faults go to `diagnostics`."""
        if self._flat_document is None:
            document = self.document
            self._flat_document = document if _is_flat(document) else expanded(document, self.diagnostics)
        return self._flat_document

    @property
    def case(self) -> Case:
        if self._case is None and isinstance(self.content, Outline):
            self._case = interpret(self.content.document, tables=self.content.tables)
        elif self._case is None:
            self._case = interpret(self.flat_document, self.changed_figures)
        return self._case

    def model(self, *, rows_follow: bool = False, case: Case | None = None) -> Model:
        """The rows of a batch may yet name a file, a data set or a parameter that the case does not.

        `case` takes the place of the one that was sent, if the rows are to complete some of its findings.
        """
        model = build_model(case or self.case, self.files, self.diagnostics)
        model.other_case = other_case(self, open_case)
        if not rows_follow:
            self.warn_of_unused(model, self.diagnostics)
            if self.case.data_sets:
                note_unused_data(self.flat_document, self.diagnostics)
        return model

    def warn_of_unused(self, model: Model, diagnostics: Diagnostics) -> None:
        """Name the options' parameters and the files that nothing has used so far."""
        if self.changed_figures:
            warn_of_idle_settings(model, diagnostics)
        if self.files.names:
            warn_of_unused_files(self.files.unused(self.data), diagnostics)

    def identity(self) -> Json:
        """What a result says of its case: enough to show which bytes and options it came from."""
        identity: Json = {"id": self.case.id, "sha256": hashlib.sha256(self.data).hexdigest()}
        if digests := self.files.digests():
            identity["files"] = digests
        if figures := used_figures(self.files):
            identity["figures"] = figures
        if self.additions:
            identity["additions"] = self.additions
        return identity


def bytes_of(source: Source, diagnostics: Diagnostics) -> bytes:
    """A file's content as it is, or a document as compact JSON. Refuses one that is past the limit on bytes."""
    if isinstance(source, str):
        source = source.encode(errors="surrogatepass")
    try:
        data = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else encode(source)
    except (TypeError, ValueError, RecursionError) as error:
        raise diagnostics.refusal("bad-json", "", f"This cannot be written as JSON: {error}.") from None
    if len(data) > limits().bytes:
        raise diagnostics.refusal("too-many-bytes", "", f"The input has too many bytes. {past('bytes')}")
    return data


def open_case(source: Source, files: Files | None, additions: Additions) -> Submission:
    """From a case, or from another tool's file."""
    diagnostics = Diagnostics()
    data = bytes_of(source, diagnostics)
    attachments = Attachments(files)
    additions = given_options(additions)  # a caller's generator can be read only once
    is_json = _JSON_OBJECT.match(data)
    outline = outline_of(data) if is_json and not additions else None
    if outline and not _needs_rewriting(outline.document):
        return Submission(data, outline, attachments, {}, (), diagnostics)

    decoded = decode(data, diagnostics) if is_json else None
    if decoded and is_meant_as_case(decoded.document):
        return submit(decoded, data, attachments, additions, diagnostics)

    from deciban.formats.opening import opened  # a plain case does not wait for the readers to load

    decoded, format = opened(data, decoded, attachments, diagnostics)
    return replace(submit(decoded, data, attachments, additions, diagnostics), format=format)


def submit(
    decoded: Decoded, data: bytes, files: Attachments, additions: Additions, diagnostics: Diagnostics
) -> Submission:
    """From a case that has been decoded: lay it over any file, apply the options, and then check its shape."""
    options = given_options(additions)
    fill_in_figures(decoded.document, files, diagnostics)
    changed_figures: Sequence[ChangedFigure] = ()
    network = None
    if has_network(decoded.document):
        from deciban.formats.attached import with_network  # a plain case does not wait for the readers to load

        network = decoded.document["network"]
        whole, changed_figures = with_network(decoded, files, diagnostics)
        decoded = Decoded(whole, [])
    if options:
        document = decoded.document
        if _has_sound_instances(decoded):
            document = expanded(document, diagnostics)  # so that options reach what instances define
        document, changed_by_options = with_options(document, options, diagnostics)
        changed_figures = [*changed_figures, *changed_by_options]
        decoded = Decoded(document, decoded.faults)
    return Submission(
        data, checked(decoded, diagnostics), files, options, changed_figures, diagnostics, network=network
    )


def _needs_rewriting(document: Json) -> bool:
    return not _is_flat(document) or has_network(document) or names_a_figure(document)


def _is_flat(document: Json) -> bool:
    return "instances" not in document and "fragments" not in document


def _has_sound_instances(decoded: Decoded) -> bool:
    document = decoded.document
    return isinstance(document, dict) and "instances" in document and not decoded.faults and shape.conforms(document)
