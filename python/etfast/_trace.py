"""A trace, as the C reader has it."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _columns, _native
from ._etrecord import read_table
from ._native import EtfastError, StrPath

if TYPE_CHECKING:
    import pandas
    import pyarrow

# In the order of etf_grouping and etf_order.
Grouping = Literal["op", "instruction", "run", "module", "source", "type"]
Order = Literal["time", "calls", "mean", "name", "order"]


def _choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise EtfastError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def _encoded(text: StrPath | None) -> bytes | None:
    encoded = None if text is None else os.fsencode(text)
    if encoded and b"\0" in encoded:
        raise EtfastError(f"{text!r} has a null character")
    return encoded


class Trace:
    """One or more dumps, read as one recording. `etfast.read` makes it."""

    def __init__(
        self,
        paths: list[StrPath],
        etrecord: StrPath | None,
        method: str | None,
        tick_hz: float | None,
        pte: StrPath | None = None,
    ) -> None:
        if tick_hz is not None and not tick_hz >= 1:
            raise EtfastError(f"tick_hz is a rate from 1 up, not {tick_hz}")
        self._method, self._tick_hz = method, tick_hz or 0.0
        self._pte = None if pte is None else os.path.abspath(pte)
        self._etrecord = None if etrecord is None else read_table(etrecord)
        try:
            _native.call("etf_python_check_etrecord", ctypes.byref(self._query(None)))
        except EtfastError as error:
            raise EtfastError(f"{etrecord}: {error}") from None
        self._handle = ctypes.c_void_p()
        names = (ctypes.c_char_p * len(paths))(*map(_encoded, paths))
        _native.call(
            "etf_python_open", names, ctypes.c_size_t(len(paths)), ctypes.byref(self._handle)
        )
        self._release = weakref.finalize(self, _native.library().etf_trace_close, self._handle)

    def _query(self, pte: StrPath | None, **fields: object) -> _native.Query:
        return _native.Query(
            model_path=_encoded(pte),
            method=_encoded(self._method),
            tick_hz=self._tick_hz,
            etrecord_table=self._etrecord,
            etrecord_bytes=len(self._etrecord or b""),
            **fields,
        )

    def close(self) -> None:
        """Releases its memory now. What was returned from the trace stays valid."""
        self._release()

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_handle(self) -> ctypes.c_void_p:
        if not self._release.alive:
            raise EtfastError("the trace is closed")
        return self._handle

    def report(
        self,
        *,
        by: Grouping = "op",
        sort: Order | None = None,
        top: int = 0,
        skip: int = 0,
        block: str | None = None,
        pte: StrPath | None = None,
        depth: int = 0,
        fold: bool = False,
    ) -> dict[str, Any]:
        """What `etfast report --format json` prints for the same options."""
        if min(top, skip, depth) < 0:
            raise EtfastError("top, skip and depth cannot be negative")
        query = self._query(
            self._pte if pte is None else pte,
            block=_encoded(block),
            depth=depth,
            folds=fold,
            skip=skip,
            top=top,
            by=_choice("by", by, get_args(Grouping)),
            order=0 if sort is None else 1 + _choice("sort", sort, get_args(Order)),
        )
        report: dict[str, Any] = _native.call_for_json(
            "etf_python_report", self._open_handle(), ctypes.byref(query)
        )
        return report

    def _events(self) -> dict[str, _columns.Column]:
        return _columns.read_columns(self._open_handle(), self._query(self._pte))

    def to_pandas(self) -> pandas.DataFrame:
        """One row an event. Sum `self_us`: `duration_us` counts nested spans again."""
        _columns.require("pandas", "pandas")
        return _columns.to_pandas(self._events())

    def to_arrow(self) -> pyarrow.Table:
        """The same rows as `to_pandas`."""
        _columns.require("pyarrow", "arrow")
        _columns.require("numpy", "arrow")
        return _columns.to_arrow(self._events())


def read(
    path: StrPath | Iterable[StrPath],
    *,
    etrecord: StrPath | None = None,
    method: str | None = None,
    tick_hz: float | None = None,
    pte: StrPath | None = None,
) -> Trace:
    """Opens a dump in any form that the `etfast` command takes, or several as one.

    With `etrecord`, rows gain their `module`, `module_type` and `source`; XNNPACK's need the model
    too, as `pte`. `method` selects the runs of a report, and names those that do not say which they
    are. `tick_hz` overrides the clock rate in the dump.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    return Trace(paths, etrecord, method, tick_hz, pte)
