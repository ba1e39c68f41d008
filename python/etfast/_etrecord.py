"""Where each instruction came from, by an ETRecord: a zip of JSON. Nothing is unpickled."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ._native import EtfastError, StrPath

MAX_MEMBER_BYTES = 1 << 30
_GRAPH = "edge_dialect_exported_program"
_FRAME = re.compile(r'File "([^"\n]*)", line (\d+)')


class Origin(NamedTuple):
    module: str | None  # Such as "blocks.0.mlp"; "" for the model itself.
    module_type: str | None
    source: str | None  # "model.py:42"


def _load(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
        raise EtfastError(f"{archive.filename}: its {name} is over the limit of 1 GiB")
    return json.loads(archive.read(name))


def _node_metadata(graph: dict[str, Any]) -> Iterator[dict[str, str]]:
    for node in graph["nodes"]:
        yield node["metadata"]
        for argument in node["inputs"]:
            if branch := argument["arg"].get("as_graph"):
                yield from _node_metadata(branch["graph"])


def _modules(metadata: dict[str, str]) -> list[tuple[str, str]]:
    """From the outermost in. An entry is "key,path,type"."""
    entries = (entry.split(",") for entry in metadata.get("nn_module_stack", "").split(";"))
    return [(entry[-2], entry[-1]) for entry in entries if len(entry) >= 3]


def _source(metadata: dict[str, str]) -> str | None:
    """The innermost line that is not PyTorch's own."""
    frames = _FRAME.findall(metadata.get("stack_trace", ""))
    own = [frame for frame in frames if "/torch/" not in frame[0].replace("\\", "/")] or frames
    return ":".join(own[-1]) if own else None


def _origin(nodes: list[dict[str, str]]) -> Origin:
    """A delegate stands for several nodes, and gets the module that holds them all."""
    stacks = [stack for node in nodes if (stack := _modules(node))]
    shared: tuple[str | None, str | None] = (None, None)
    for level in zip(*stacks, strict=False):
        if len(set(level)) > 1:
            break
        shared = level[0]
    return Origin(*shared, next(filter(None, map(_source, nodes)), None))


def _read(archive: zipfile.ZipFile, method: str) -> dict[int, Origin]:
    methods = _load(archive, "debug_handle_map")
    if method not in methods:
        raise EtfastError(
            f"{archive.filename} has no method '{method}', only: {', '.join(methods)}"
        )
    name = f"{_GRAPH}/{method}" if f"{_GRAPH}/{method}" in archive.namelist() else _GRAPH
    nodes: dict[int, dict[str, str]] = {}
    for metadata in _node_metadata(_load(archive, name)["graph_module"]["graph"]):
        if "debug_handle" in metadata:
            nodes.setdefault(int(metadata["debug_handle"]), metadata)
    return {
        int(instruction): _origin(
            [
                nodes[handle]
                for handle in (handles if isinstance(handles, list) else [handles])
                if handle in nodes
            ]
        )
        for instruction, handles in methods[method].items()
    }


def read_origins(path: StrPath, method: str) -> dict[int, Origin]:
    """By instruction."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, method)
    except EtfastError:
        raise
    except OSError as error:
        raise EtfastError(f"{os.fspath(path)}: cannot open it: {error.strerror}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
    ) as error:
        raise EtfastError(f"{os.fspath(path)}: is not a whole ETRecord: {error}") from error
