"""A trace, as the C reader has it."""

from __future__ import annotations

import ctypes
import html
import math
import os
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _columns, _native
from ._etrecord import read_table
from ._native import EtfastError, Question, StrPath, encoded

if TYPE_CHECKING:
    import pandas
    import pyarrow

# In the order of etf_grouping and etf_order.
Grouping = Literal["op", "instruction", "run", "module", "source", "type"]
Order = Literal["time", "calls", "mean", "name", "order"]
Paths = StrPath | Iterable[StrPath]


def _listed(paths: Paths | None) -> list[StrPath]:
    if paths is None:
        return []
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def choice(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise EtfastError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def layout(
    by: Grouping = "op", sort: Order | None = None, top: int = 0, skip: int = 0, depth: int = 0
) -> dict[str, int]:
    """The fields of a query that choose and arrange rows."""
    if min(top, skip, depth) < 0:
        raise EtfastError("top, skip and depth cannot be negative")
    order = 0 if sort is None else 1 + choice("sort", sort, get_args(Order))
    return {
        "by": choice("by", by, get_args(Grouping)),
        "order": order,
        "top": top,
        "skip": skip,
        "depth": depth,
    }


def _peaks(gflops: float | None, bandwidth: float | None) -> dict[str, float]:
    if not all(peak is None or 0 < peak < math.inf for peak in (gflops, bandwidth)):
        raise EtfastError("peak_gflops and peak_bandwidth are numbers above 0")
    return {"peak_gflop_per_s": gflops or 0, "peak_gb_per_s": bandwidth or 0}


class Trace:
    """One or more dumps, read as one recording. `etfast.read` and `etfast.profile` make it.

    As the last expression of a notebook's cell, it shows the HTML report.
    """

    def __init__(
        self,
        paths: list[StrPath],
        etrecord: Paths | None,
        method: str | None,
        tick_hz: float | None,
        pte: Paths | None = None,
    ) -> None:
        if tick_hz is not None and not tick_hz >= 1:
            raise EtfastError(f"tick_hz is a rate from 1 up, not {tick_hz}")
        self._method, self._tick_hz = method, tick_hz or 0.0
        self._title = os.path.basename(paths[0]) if paths else ""
        if len(paths) > 1:
            self._title += f" and {len(paths) - 1} more"
        self._ptes = [os.path.abspath(path) for path in _listed(pte)]
        self._etrecords = [(path, read_table(path)) for path in _listed(etrecord)]
        _native.call("etf_python_check_etrecord", ctypes.byref(self._query([])))
        self._handle = ctypes.c_void_p()
        names = (ctypes.c_char_p * len(paths))(*map(encoded, paths))
        _native.call(
            "etf_python_open", names, ctypes.c_size_t(len(paths)), ctypes.byref(self._handle)
        )
        self._release = weakref.finalize(self, _native.library().etf_trace_close, self._handle)

    def _query(self, ptes: Iterable[StrPath], **fields: object) -> _native.Query:
        return _native.Query(
            method=encoded(self._method),
            tick_hz=self._tick_hz,
            title=encoded(self._title),
            **_native.files(ptes, self._etrecords),
            **fields,
        )

    def _question(self, **fields: object) -> _native.Query:
        return self._query(self._ptes, trace=self._open_handle(), **fields)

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
        pte: Paths | None = None,
        depth: int = 0,
        fold: bool = False,
        peak_gflops: float | None = None,
        peak_bandwidth: float | None = None,
    ) -> dict[str, Any]:
        """What `etfast report --format json` prints for the same options."""
        query = self._query(
            self._ptes if pte is None else _listed(pte),
            trace=self._open_handle(),
            block=encoded(block),
            folds=fold,
            **layout(by, sort, top, skip, depth),
            **_peaks(peak_gflops, peak_bandwidth),
        )
        return _native.ask_for_json(Question.REPORT, query)

    def findings(self) -> list[dict[str, Any]]:
        """What is slow and what to try, the largest gain first. Most rules need the model."""
        findings: list[dict[str, Any]] = self.report(top=1)["findings"]
        return findings

    def notes(self) -> list[dict[str, Any]]:
        """The report's caveats, each with its `id`, its `text` and its `group`."""
        notes: list[dict[str, Any]] = self.report(top=1)["notes"]
        return notes

    def layers(self) -> list[dict[str, Any]]:
        """The rows of the modules that take time of their own, with the most of it first."""
        report = self.report(by="module")
        runs = [group["runs"] for group in report["labels"]]
        layers = [
            row for row in report["rows"] if row["module"] is not None and row["self_per_run_us"]
        ]
        return sorted(layers, key=lambda row: -row["self_per_run_us"] * runs[row["group"]])

    def memory(self) -> dict[str, Any]:
        """What `etfast memory --format json` prints for the model and this dump."""
        if not self._ptes:
            raise EtfastError("the memory report needs the model: pass pte= to etfast.read")
        if len(self._ptes) > 1:
            raise EtfastError("the memory report is of one model: call etfast.memory for each")
        return _native.ask_for_json(Question.MEMORY, self._question())

    def to_html(
        self,
        path: StrPath | None = None,
        *,
        before: Trace | None = None,
        skip: int = 0,
        peak_gflops: float | None = None,
        peak_bandwidth: float | None = None,
    ) -> str:
        """The page of `etfast html`, also saved to `path` if given. `before` makes it a diff."""
        fields = {**layout(skip=skip), **_peaks(peak_gflops, peak_bandwidth)}
        traces = [self] if before is None else [before, self]
        page = _native.ask(Question.PAGE, *(trace._question(**fields) for trace in traces))
        if path is not None:
            _native.call("etf_python_check_output", encoded(path))
            Path(path).write_bytes(page)
        return page.decode()

    def _repr_html_(self) -> str | None:
        if not self._release.alive:
            return None
        # In a frame with an origin of its own, neither page can touch the other's style or keys.
        page = html.escape(self.to_html())
        return (
            f'<iframe title="etfast report" sandbox="allow-scripts" srcdoc="{page}" '
            'style="width: 100%; height: 760px; border: 0; resize: vertical"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<etfast.Trace of {self._title!r}{'' if self._release.alive else ', closed'}>"

    def _events(self) -> dict[str, _columns.Column]:
        return _columns.read_columns(self._open_handle(), self._query(self._ptes))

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
    path: Paths,
    *,
    etrecord: Paths | None = None,
    method: str | None = None,
    tick_hz: float | None = None,
    pte: Paths | None = None,
) -> Trace:
    """Opens a dump in any form that the `etfast` command takes, or several as one.

    With `etrecord`, rows gain their `module`, `module_type` and `source`; XNNPACK's need the model
    too, as `pte`. Both may be lists, if the program ran several models. `method` selects the runs
    of a report, and names those that do not say which they are. `tick_hz` overrides the clock rate
    in the dump.
    """
    return Trace(_listed(path), etrecord, method, tick_hz, pte)
