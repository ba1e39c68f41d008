"""The C library, through ctypes. The struct mirrors python/bridge.c."""

import ctypes
import functools
import json
import os
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]

_ERROR_BYTES = 768


class EtfastError(ValueError):
    """A file or an argument is bad. The message names the cause."""


class Query(ctypes.Structure):
    _fields_ = (
        ("block", ctypes.c_char_p),
        ("model_path", ctypes.c_char_p),
        ("method", ctypes.c_char_p),
        ("tick_hz", ctypes.c_double),
        ("skip", ctypes.c_uint64),
        ("top", ctypes.c_uint64),
        ("by", ctypes.c_int32),
        ("order", ctypes.c_int32),
        ("etrecord_table", ctypes.c_char_p),
        ("etrecord_bytes", ctypes.c_size_t),
        ("depth", ctypes.c_uint64),
        ("folds", ctypes.c_bool),
    )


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


def call_for_json(function: str, *arguments: object) -> Any:
    text = ctypes.c_char_p()
    try:
        call(function, *arguments, ctypes.byref(text))
        return json.loads(text.value or b"null")
    finally:
        library().etf_python_free(text)
