"""Events as NumPy columns, and those as pandas or Arrow. No step makes an object per event."""

from __future__ import annotations

import ctypes
import importlib
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import pandas
    import pyarrow
    from numpy.typing import NDArray


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        message = f"this needs {package}: pip install {package} (etfast's '{extra}' extra)"
        raise ImportError(message) from error


@dataclass
class Column:
    values: NDArray[Any]
    absent: NDArray[Any] | None = None
    texts: list[str] | None = None  # What the values are codes of.


def _coded(codes: NDArray[Any], texts: list[str | None]) -> Column:
    """Merges equal texts, which different invalid bytes can decode to, and drops None."""
    import numpy

    distinct = {text: None for text in texts if text is not None}
    number: dict[str | None, int] = {text: index for index, text in enumerate(distinct)}
    if len(distinct) < len(texts):
        codes = numpy.array([*(number.get(text, -1) for text in texts), -1], "int32")[codes]
    return Column(codes, codes < 0, list(distinct))


def read_columns(handle: ctypes.c_void_p, query: _native.Query) -> dict[str, Column]:
    import numpy

    count = _native.library().etf_python_event_count(handle)
    kinds = _native.call_for_json("etf_python_event_columns")
    arrays = [(numpy.empty(count, kind["dtype"]), numpy.zeros(count, "bool")) for kind in kinds]
    addresses = [array.ctypes.data for pair in arrays for array in pair]
    pointers = (ctypes.c_void_p * len(addresses))(*addresses)
    texts = _native.call_for_json("etf_python_events", handle, ctypes.byref(query), pointers)
    return {
        kind["key"]: _coded(values, texts[kind["key"]])
        if kind["key"] in texts
        else Column(values, absent if kind["nullable"] else None)
        for kind, (values, absent) in zip(kinds, arrays, strict=True)
    }


def to_pandas(columns: dict[str, Column]) -> pandas.DataFrame:
    import pandas

    def convert(column: Column) -> Any:
        if column.texts is not None:
            return pandas.Categorical.from_codes(column.values, pandas.Index(column.texts))
        if column.absent is None or column.values.dtype.kind == "f":
            return column.values
        return pandas.arrays.IntegerArray(column.values, column.absent)

    return pandas.DataFrame({name: convert(column) for name, column in columns.items()}, copy=False)


def to_arrow(columns: dict[str, Column]) -> pyarrow.Table:
    import pyarrow

    def convert(column: Column) -> pyarrow.Array:
        values = pyarrow.array(column.values, mask=column.absent)
        if column.texts is None:
            return values
        return pyarrow.DictionaryArray.from_arrays(
            values, pyarrow.array(column.texts, pyarrow.string())
        )

    return pyarrow.table({name: convert(column) for name, column in columns.items()})
