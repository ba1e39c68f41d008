"""The commands `diff` and `memory`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from . import _command, _native
from ._etrecord import read_table
from ._native import EtfastError, Question, StrPath, encoded
from ._trace import Trace, choice, layout, read

DiffGrouping = Literal["op", "module", "source", "type"]
Side = Trace | StrPath | Iterable[StrPath]


def _is_model(side: Side) -> bool:
    return isinstance(side, str | os.PathLike) and os.fspath(side).endswith((".pte", ".bpte"))


def diff(
    before: Side,
    after: Side,
    *,
    by: DiffGrouping = "op",
    skip: int = 0,
    depth: int = 0,
    fold: bool = False,
    device: str | None = None,
    flags: Sequence[str] = (),
) -> dict[str, Any]:
    """What `etfast diff --format json` prints.

    Each side is a Trace, a dump, or a list of dumps from several processes. Or both are .pte
    files, which it measures in turns; `flags` are then any others, such as ["--seconds=10"].
    """
    choice("by", by, get_args(DiffGrouping))
    if _is_model(before) != _is_model(after):
        raise EtfastError("give two recordings or two models, not one of each")
    if _is_model(before):
        own = _command.flags(
            format="json", by=by, depth=depth or None, fold=fold, skip=skip or None, device=device
        )
        models = (os.path.abspath(str(side)) for side in (before, after))
        result: dict[str, Any] = json.loads(_command.run("diff", *models, *own, *flags))
        return result
    if flags or device:
        raise EtfastError("flags and a device go with two models")
    traces = [side if isinstance(side, Trace) else read(side) for side in (before, after)]
    fields = layout(by, skip=skip, depth=depth)
    return _native.ask_for_json(
        Question.DIFF, *(one._question(folds=fold, **fields) for one in traces)
    )


def memory(
    pte: StrPath, *, etrecord: StrPath | None = None, method: str | None = None
) -> dict[str, Any]:
    """What `etfast memory --format json` prints. The model need not run on this machine."""
    tables = [] if etrecord is None else [(etrecord, read_table(etrecord))]
    query = _native.Query(method=encoded(method), **_native.files([pte], tables))
    return _native.ask_for_json(Question.MEMORY, query)
