"""Find the data that an input names: in the case, in a file that came with it, or in the laboratory's folder."""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path as FilePath
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from deciban.basics import json_text
from deciban.basics.delimited import FileError, as_utf_8, is_workbook
from deciban.basics.diagnostics import CaseError, Diagnostics, listed, shown, suggestion
from deciban.basics.records import ABSENT
from deciban.case import shape
from deciban.case.attachments import laboratory_files, serves_profiles
from deciban.case.document import Json
from deciban.methods.files import unused
from deciban.methods.files.frequencies import PopulationError
from deciban.methods.files.nomenclature import speaks_of_dna
from deciban.methods.finding import LabFinding, Path
from deciban.methods.inputs import SampleReference
from deciban.methods.working import DataUse, Origin

Content = TypeVar("Content")


class Holds(StrEnum):
    """What a data set holds. It is the name of its one field of data."""

    FREQUENCIES = "frequencies"
    FREQUENCY_TABLES = "frequency_tables"
    PROFILES = "profiles"
    POPULATION = "population"
    SCORES = "scores"
    SETTINGS = "settings"


class Reader(NamedTuple, Generic[Content]):
    """How to read one kind of data. Both functions raise `FileError`, and depend only on the data and `options`."""

    holds: Holds
    from_data_set: Callable[[Json], Content]
    from_file: Callable[[bytes], Content]
    options: Hashable = None
    as_data_set: Callable[[Content], Json] | None = None  # for a standalone file, if all that was read is used


def load(finding: LabFinding, path: Path, given: object, reader: Reader[Content]) -> Content:
    """The data of the input at `path`, which are `given` in place or by name. Their use is recorded, with a hash."""
    input_name = str(path[1])
    content: Content
    try:
        if isinstance(given, str):
            key = (given, reader.holds, reader.options)
            if key not in finding.files.derived:  # the rows of a batch read each file once
                finding.files.derived[key] = _load_named(finding, path, given, reader)
            content, first_use = finding.files.derived[key]
            use = replace(first_use, input=input_name)
        else:
            content = reader.from_data_set({reader.holds.value: given})
            use = DataUse(input=input_name, origin=Origin.FINDING, sha256=_digest(given))
    except FileError as error:
        raise unreadable(finding, path, given, error) from None
    if use not in finding.data_used:
        finding.data_used.append(use)
    if isinstance(given, str) and (as_data_set := reader.as_data_set):
        finding.extract(path, given, lambda: finding.data_sets.get(given) or as_data_set(content), reader.options)
    return content


def name_unused(finding: LabFinding, path: Path, file: str, parts: Collection[unused.Unused]) -> None:
    """Tell of what a reader left of a file, at the input that `path` lies in."""
    if parts:
        unused.name_unused(parts, finding.diagnostics, finding.place(path[:2]), file)


def unreadable(finding: LabFinding, path: Path, given: object, error: FileError) -> CaseError:
    """Record the fault, with its file and line if it lies in a file, and return the exception to raise."""
    if not isinstance(given, str) or given in finding.data_sets:
        return finding.refusal(error.code, path, error.message)
    if error.line:
        return finding.diagnostics.refusal(error.code, finding.place(path), error.message, file=given, line=error.line)
    return finding.diagnostics.refusal(error.code, finding.place(path), error.message, file=given)


def chosen_sample(finding: LabFinding, path: Path, reference: SampleReference, samples: Collection[str]) -> str:
    """The one of `samples` that the reference names, or the only one."""
    if reference.sample is None:
        first = next(iter(samples))
        if len(samples) > 1:
            problem = f"{shown(reference.data)} holds {listed(samples)}."
            form = f'{{"data": {shown(reference.data)}, "sample": {shown(first)}}}'
            raise finding.refusal("missing-field", path, f"{problem} Pick one, as in {form}.")
        return first
    if reference.sample not in samples:
        problem = f"{shown(reference.data)} has no sample {shown(reference.sample)}."
        raise finding.refusal("unknown-sample", (*path, "sample"), f"{problem} {suggestion(reference.sample, samples)}")
    return reference.sample


def _digest(data: object) -> str:
    return hashlib.sha256(json_text.with_sorted_keys(data)).hexdigest()


def _load_named(finding: LabFinding, path: Path, name: str, reader: Reader[Content]) -> tuple[Content, DataUse]:
    """The case's own data sets come first, then the files that came with it, then the laboratory's."""
    input_name = str(path[1])
    if name in finding.data_sets:
        data_set = finding.data_sets[name]
        use = DataUse(input=input_name, name=name, origin=Origin.CASE, sha256=_digest(data_set[_held_by(data_set)]))
        return _read_data_set(data_set, use, reader)

    origin = Origin.FILE
    data = finding.files.get(name)
    if data is None:
        origin = Origin.LABORATORY
        try:
            data = _laboratory_file(finding, path, name).read_bytes()
        except OSError as error:
            raise FileError("bad-file", f"The laboratory's file cannot be opened: {error.strerror}.") from None
    use = DataUse(input=input_name, name=name, origin=origin, sha256=hashlib.sha256(data).hexdigest())
    if origin is Origin.LABORATORY and not serves_profiles():
        with _without_profiles(finding, path, name, reader.holds, data):
            return _read_file(data, use, reader)
    return _read_file(data, use, reader)


def _read_file(data: bytes, use: DataUse, reader: Reader[Content]) -> tuple[Content, DataUse]:
    if is_workbook(data) and reader.holds in (Holds.PROFILES, Holds.FREQUENCIES):  # these can pick among its sheets
        return reader.from_file(data), use
    text = as_utf_8(data)
    if is_json(text):
        return _read_data_set(checked_data_set(text), use, reader)
    return reader.from_file(text), use


def _read_data_set(data_set: Json, use: DataUse, reader: Reader[Content]) -> tuple[Content, DataUse]:
    """Its content, and the use with the data set's source added."""
    has_tables = reader.holds is Holds.FREQUENCIES and Holds.FREQUENCY_TABLES in data_set
    if reader.holds not in data_set and not has_tables:
        raise FileError("wrong-data", f"This data set holds {_held_by(data_set)}, where {reader.holds} belong.")
    return reader.from_data_set(data_set), replace(use, source=data_set.get("source", ABSENT))


def _held_by(data_set: Json) -> Holds:
    return next(holds for holds in Holds if holds in data_set)


def is_json(text: bytes) -> bool:
    return text.lstrip().startswith(b"{")


def checked_data_set(text: bytes) -> Json:
    """A JSON file in the form of one of a case's data sets. Its first fault is raised as a `FileError`."""
    diagnostics = Diagnostics()
    try:
        data_set, faults = json_text.decode(text, diagnostics)
    except CaseError as refusal:
        data_set = None
        faults = refusal.diagnostics
    if isinstance(data_set, dict) and not data_set.keys().isdisjoint({"theta", "mutation", "calibration", "between"}):
        raise FileError("wrong-data", 'Settings stand in a field of that name, as in {"settings": {"theta": 0.01}}.')
    for fault in faults or shape.faults({"": data_set}, f"{shape.CASE}#/properties/data"):
        pointer = fault["pointer"].lstrip("/")
        message = f"At /{pointer}: {fault['message']}" if pointer else fault["message"]
        raise FileError(fault["code"], message, fault.get("line"))
    checked: Json = data_set
    return checked


def _laboratory_file(finding: LabFinding, path: Path, name: str) -> FilePath:
    """The ending of a name may be left off where just one file fits."""
    files = laboratory_files()
    if name in files:
        return files[name]
    fitting = [file for file in files.values() if file.stem == name]
    if len(fitting) != 1:
        raise _not_found(finding, path, name)
    return fitting[0]


@contextmanager
def _without_profiles(finding: LabFinding, path: Path, name: str, wanted: Holds, data: bytes) -> Iterator[None]:
    """Guard the reading of a laboratory's file, so that one with profiles looks like one that is not there.

    The readers of numbers would take alleles for measurements, and any reader's faults quote cells. So a file that
    speaks of DNA is served only once it has proved to be a table of frequencies, or a data set of another kind.
    """
    if wanted is Holds.PROFILES:
        raise _not_found(finding, path, name)
    text = b""
    try:
        text = as_utf_8(data)
        if wanted is not Holds.FREQUENCIES and not is_json(text) and speaks_of_dna(text):
            raise _not_found(finding, path, name)
        yield
    except PopulationError:
        raise  # it has proved to be a table of frequencies
    except FileError:
        if not text or wanted is Holds.FREQUENCIES or speaks_of_dna(text):
            raise _not_found(finding, path, name) from None
        raise


def _not_found(finding: LabFinding, path: Path, name: str) -> CaseError:
    """The names of the laboratory's files may be people's, so they are suggested only where its profiles are served."""
    known = [*finding.data_sets, *finding.files.names]
    places = "in the case's data, beside the case, in a multipart part of that name, or in the laboratory's folder"
    sentences = [f"There is no data set or file {shown(name)}. It belongs {places}."]
    if serves_profiles():
        known += laboratory_files()
    elif laboratory_files():
        sentences.append(
            "That folder's DNA profiles, and files that cannot be told from them, such as a faulty table of "
            "frequencies, are withheld unless its operator sets DECIBAN_DATA_PROFILES=1."
        )
    if known:
        sentences.append(suggestion(name, known))
    return finding.refusal("unknown-data", path, " ".join(sentences))
