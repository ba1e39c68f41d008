"""The C library, through ctypes. The structs mirror python/bridge.c."""

import ctypes
import enum
import functools
import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]

_ERROR_BYTES = 768


class EtfastError(ValueError):
    """A file or an argument is bad. The message names the cause."""


class File(ctypes.Structure):
    _fields_ = (
        ("path", ctypes.c_char_p),
        ("table", ctypes.c_char_p),
        ("table_bytes", ctypes.c_size_t),
    )


class Query(ctypes.Structure):
    _fields_ = (
        ("block", ctypes.c_char_p),
        ("method", ctypes.c_char_p),
        ("tick_hz", ctypes.c_double),
        ("skip", ctypes.c_uint64),
        ("top", ctypes.c_uint64),
        ("by", ctypes.c_int32),
        ("order", ctypes.c_int32),
        ("files", ctypes.POINTER(File)),
        ("file_count", ctypes.c_size_t),
        ("depth", ctypes.c_uint64),
        ("folds", ctypes.c_bool),
        ("peak_gflop_per_s", ctypes.c_double),
        ("peak_gb_per_s", ctypes.c_double),
        ("trace", ctypes.c_void_p),
        ("title", ctypes.c_char_p),
    )


class Question(enum.IntEnum):
    REPORT = 0
    DIFF = 1
    PAGE = 2
    MEMORY = 3


def encoded(text: StrPath | None) -> bytes | None:
    result = None if text is None else os.fsencode(text)
    if result and b"\0" in result:
        raise EtfastError(f"{text!r} has a null character")
    return result


def files(ptes: Iterable[StrPath], etrecords: Iterable[tuple[StrPath, bytes]]) -> dict[str, object]:
    """The fields of a query that give it models. Each ETRecord comes with its table."""
    items = [File(encoded(path)) for path in ptes]
    items += [File(encoded(path), table, len(table)) for path, table in etrecords]
    return {"files": (File * len(items))(*items), "file_count": len(items)}


def install_prefix() -> Path:
    """The folder with etfast's include/ and lib/, for CMAKE_PREFIX_PATH."""
    return Path(__file__).resolve().parent


def installed_file(folder: str, name: str) -> Path:
    installed = install_prefix() / folder / name
    in_checkout = install_prefix().parents[1] / "build" / name
    return in_checkout if not installed.exists() and in_checkout.exists() else installed


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(installed_file("lib", "libetfast_python.so")))
    loaded.etf_python_event_count.restype = ctypes.c_uint64
    return loaded


def call(function: str, *arguments: object) -> None:
    """Calls a function whose last argument is an etf_error."""
    error = ctypes.create_string_buffer(_ERROR_BYTES)
    if getattr(library(), function)(*arguments, error):
        raise EtfastError(error.value.decode(errors="backslashreplace"))


def call_for_text(function: str, *arguments: object) -> bytes:
    text = ctypes.c_char_p()
    try:
        call(function, *arguments, ctypes.byref(text))
        return text.value or b""
    finally:
        library().etf_python_free(text)


def call_for_json(function: str, *arguments: object) -> Any:
    return json.loads(call_for_text(function, *arguments) or b"null")


def ask(question: Question, *queries: Query) -> bytes:
    array = (Query * len(queries))(*queries)
    return call_for_text("etf_python_ask", int(question), array, ctypes.c_size_t(len(queries)))


def ask_for_json(question: Question, *queries: Query) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(ask(question, *queries))
    # Some callers hand on only the rows, and this note makes all of them doubtful.
    for note in answer["notes"]:
        if note["id"] == "other_model":
            warnings.warn(note["text"], stacklevel=3)
    return answer
