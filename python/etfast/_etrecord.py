"""An ETRecord as the flat table that src/model/etrecord.c reads. Nothing is unpickled.

The `etfast` command holds a copy of this file and runs it with the user's Python, so it imports
only the standard library.
"""

from __future__ import annotations

import functools
import gc
import json
import math
import os
import re
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

MAX_MEMBER_BYTES = 1 << 30
# ExecuTorch does not compress a record, and zip makes a real graph about 40 times smaller.
MAX_EXPANSION, FREE_BYTES = 150, 4 << 20
_GRAPH, _FIRST = "edge_dialect_exported_program", "exported_program"
_OWN_METADATA = ("nn_module_stack", "stack_trace", "torch_fn")
_LOWERED = "executorch_call_delegate"
_BATCH_NORM = "_native_batch_norm_legit_no_training"
_WEIGHTS = {"convolution": "weight", "linear": "weight", "addmm": "mat2", "mm": "mat2", "bmm": None}
_WEIGHTS[_BATCH_NORM] = "running_mean"
_BLOCKS = {"wrap_with_set_grad_enabled": "no_grad", "wrap_with_autocast": "autocast"}
_FRAME = re.compile(r'File "([^"\n]*)", line (\d+)')
_GENERATED_LINE = re.compile(r'File "<eval_with_key>.*\n +(\w+) = ')
_ENTRY = re.compile(r"(.*?,.*?),([\w.<>]+\.\w+|[A-Z]\w*)(?:;|$)", re.S)
_PYTORCH = re.compile(
    r"^<|-packages/torch(ao)?/|/torch/(_\w+|nn|fx|export|utils|functional|overrides)(/|\.py)"
)


class _Node(NamedTuple):
    operator: str
    modules: list[tuple[str, str]]  # Paths and types, from the outermost in.
    calls: list[str]  # Of those modules: another call of one has another key.
    source: str
    origin: str
    weights: int
    is_heavy: bool  # XNNPACK makes a convolution or a matrix product of it.
    block: str  # The kind of `with` block that it is in, if any.


def load_member(archive: zipfile.ZipFile, name: str) -> Any:
    size = archive.getinfo(name).file_size
    if size > MAX_MEMBER_BYTES:
        raise ValueError(f"its {name} is over the limit of 1 GiB")
    if size > MAX_EXPANSION * os.path.getsize(str(archive.filename)) + FREE_BYTES:
        raise ValueError(f"its {name} unpacks to over {MAX_EXPANSION} times the file's size")
    return json.loads(archive.read(name))


def _subgraphs(node: dict[str, Any]) -> list[dict[str, Any]]:
    return [one["arg"]["as_graph"]["graph"] for one in node["inputs"] if "as_graph" in one["arg"]]


def _metadata_by_path(graph: dict[str, Any], outer: tuple[str, ...] = ()) -> dict[Any, Any]:
    """A path has the names of the blocks around a node, and then the node's own."""
    found = {}
    for node in graph["nodes"]:
        path = (*outer, node.get("name", ""))
        found[path] = node["metadata"]
        for inner in _subgraphs(node):
            found.update(_metadata_by_path(inner, path))
    return found


def _first_path(metadata: dict[str, str]) -> tuple[str, ...]:
    """Lowering runs a block's generated code, in which each line assigns to a node's name."""
    sources = json.loads(metadata.get("from_node", "[]"))
    while sources and sources[0]["target"] not in _BLOCKS:
        sources = sources[0]["from_node"]
    inner = _GENERATED_LINE.findall(metadata.get("stack_trace", ""))
    return (sources[0]["name"], *inner) if sources else ()


def load_graph_module(archive: zipfile.ZipFile, member: str) -> Any:
    """Lowering gives all nodes of a `no_grad` or `autocast` block the block's module and call.

    They get their own back from the graph that was first exported. A record has that for `forward`.
    """
    module = load_member(archive, member)["graph_module"]
    every = (node["metadata"] for node in module["graph"]["nodes"])
    in_blocks = [one for one in every if _origin(one.get("torch_fn", "")) in _BLOCKS]
    first = {}
    if in_blocks and member.endswith("/forward") and _FIRST in archive.namelist():
        first = _metadata_by_path(load_member(archive, _FIRST)["graph_module"]["graph"])
    for metadata in in_blocks:
        metadata["block"] = _BLOCKS[_origin(metadata["torch_fn"])]
        own = first.get(_first_path(metadata), {})
        metadata.update({key: own[key] for key in _OWN_METADATA if key in own})
    return module


@functools.lru_cache(maxsize=256)
def module_stack(stack: str) -> tuple[list[tuple[str, str]], list[str]]:
    """An entry is "key,path,type". The key repeats the path, which may hold any separator."""
    modules, keys = [], []
    for names, kind in _ENTRY.findall(stack):
        parts = names.split(",")
        modules.append((",".join(parts[len(parts) // 2 :]), kind))
        keys.append(names)
    return modules, keys


def packages_of(graph: dict[str, Any]) -> frozenset[str]:
    stacks = {node["metadata"].get("nn_module_stack", "") for node in graph["nodes"]}
    return frozenset(kind.partition(".")[0] for one in stacks for _, kind in module_stack(one)[0])


def _relative(path: str, packages: frozenset[str]) -> str:
    """From its package on, or else the name alone: folders above that may name the user."""
    *folders, name = path.split("/")
    for start in reversed(range(len(folders))):
        if folders[start].endswith(("site-packages", "dist-packages")):
            return "/".join([*folders[start + 1 :], name])
    starts = [i for i, folder in enumerate(folders) if folder in packages]
    return "/".join([*folders[starts[-1] :], name]) if starts else name


@functools.lru_cache(maxsize=256)
def source_line(trace: str, packages: frozenset[str]) -> str:
    """The innermost line that is not PyTorch's own."""
    for path, line in reversed(_FRAME.findall(trace.replace("\\", "/"))):
        if not _PYTORCH.search(path):
            return f"{_relative(path, packages)}:{line}"
    return ""


def _origin(function: str) -> str:
    """From "conv2d_1;builtin_function_or_method.conv2d", or "add_1;OpOverload.add.Tensor"."""
    return ("", *function.partition(";")[2].split(".")[1:2])[-1].strip("_")


def _weights(node: dict[str, Any], name: str | None, graph: dict[str, Any]) -> int:
    """The number of elements in the argument of that name; otherwise 0."""
    for argument in node["inputs"]:
        if argument["name"] == name and "as_tensor" in argument["arg"]:
            tensor = graph["tensor_values"].get(argument["arg"]["as_tensor"]["name"], {})
            return int(math.prod(size.get("as_int", 0) for size in tensor.get("sizes", [{}])))
    return 0


def _tensors(arguments: Iterable[dict[str, Any]]) -> list[str]:
    lists = (one.get("as_tensors", [one.get("as_tensor")]) for one in arguments)
    return [tensor["name"] for tensors in lists for tensor in tensors if tensor]


def _absorbs_batch_norm(graph: dict[str, Any]) -> set[str]:
    """The outputs of convolutions and linear layers that nothing else uses."""
    nodes = graph["nodes"]
    if not any(_BATCH_NORM in node["target"] for node in nodes):
        return set()
    uses = Counter(_tensors(one["arg"] for node in nodes for one in node["inputs"]))
    makers = (
        node for node in nodes if re.search(r"\.(convolution|linear|addmm)\.", node["target"])
    )
    return {name for node in makers for name in _tensors(node["outputs"]) if uses[name] == 1}


def _nodes(graph: dict[str, Any], packages: frozenset[str]) -> Iterator[tuple[int, _Node]]:
    absorbing = _absorbs_batch_norm(graph)
    for node in graph["nodes"]:
        metadata = node["metadata"]
        if "debug_handle" in metadata:
            operator = node["target"].rsplit(".", 2)[-2:][0]
            operator = _LOWERED if node["target"].endswith(_LOWERED) else operator
            is_heavy = operator in _WEIGHTS and not (
                operator == _BATCH_NORM
                and absorbing.intersection(_tensors([node["inputs"][0]["arg"]]))
            )
            weights = _weights(node, _WEIGHTS[operator], graph) if is_heavy else 0
            modules, calls = module_stack(metadata.get("nn_module_stack", ""))
            # Quantization adds nodes between the layers, and calls them the whole model's.
            if ("quantize" in operator or "qparams" in operator) and len(modules) < 2:
                modules = []
            yield (
                int(metadata["debug_handle"]),
                _Node(
                    operator,
                    modules,
                    calls,
                    source_line(metadata.get("stack_trace", ""), packages),
                    _origin(metadata.get("torch_fn", "")),
                    weights,
                    is_heavy,
                    metadata.get("block", ""),
                ),
            )
        for branch in _subgraphs(node):
            yield from _nodes(branch, packages)


def _hide_layers(nodes: list[_Node]) -> list[_Node]:
    """A block's nodes share one debug handle, so nothing says which of its layers is running."""
    layers = {tuple(node.modules) for node in nodes}
    if len(layers) == 1 and nodes[0].origin not in _BLOCKS:
        return nodes
    return [node._replace(origin=node.block) if node.block else node for node in nodes]


def _describe(nodes: list[_Node]) -> tuple[object, ...]:
    """What is true of them all: the module that holds them, and their line if they share one."""
    placed = [node for node in nodes if node.modules]
    shared = ("", "")
    for level in zip(*(node.modules for node in placed)):  # noqa: B905 (Python 3.9 runs this too.)
        if len(set(level)) > 1:
            break
        shared = level[0]
    sources = {node.source for node in placed}
    origins = {node.origin for node in placed or nodes}
    if not shared[0] and origins.intersection(_BLOCKS.values()):
        shared = ("", "")  # It is not the model's own code.
    weights = [node.weights for node in nodes if node.weights]
    return (
        " ".join(dict.fromkeys(node.operator for node in nodes)),
        weights[0] if len(weights) == 1 else 0,
        *shared,
        sources.pop() if len(sources) == 1 else "",
        origins.pop() if len(origins) == 1 else "",
    )


def graph_member(archive: zipfile.ZipFile, method: str, maps: dict[str, Any]) -> str | None:
    # Passes of the user's change the graph.
    names = [f"edge_after_transform/{method}", f"{_GRAPH}/{method}"]
    # A lone method is saved as "forward" whatever its name, and before 1.2 under no name.
    if method == "forward" or [name for name in maps if maps[name]] == [method]:
        names += ["edge_after_transform/forward", f"{_GRAPH}/forward", _GRAPH]
    return next((name for name in names if name in archive.namelist()), None)


def _method_rows(
    by_handle: dict[int, list[_Node]], instructions: dict[str, Any], delegates: dict[str, Any]
) -> Iterator[tuple[object, ...]]:
    calls: dict[tuple[str, str], set[str]] = {}
    for node in (node for nodes in by_handle.values() for node in nodes):
        for module, call in zip(node.modules, node.calls):  # noqa: B905
            calls.setdefault(module, set()).add(call)
    for module in sorted(calls):
        yield ("module", len(calls[module]), "", 0, *module)
    # A part that was lowered beforehand counts its handles anew, and nothing says which call it is.
    lowered = [node for nodes in by_handle.values() for node in nodes if node.operator == _LOWERED]
    of_call = dict(zip(delegates, lowered)) if len(delegates) == len(lowered) else {}  # noqa: B905
    if lowered:
        yield ("lowered",)
    for handle, nodes in by_handle.items():
        yield ("handle", handle, *_describe(nodes))
    for instruction, handles in instructions.items() if by_handle else ():
        listed = handles if isinstance(handles, list) else [handles]
        nodes = [node for handle in dict.fromkeys(listed) for node in by_handle.get(handle, ())]
        if instruction not in delegates:
            yield ("kernel", int(instruction), *_describe(nodes))
            continue
        if lowered:
            nodes = [of_call[instruction]] if of_call else []
        # A handle first appears with its weight's transpose, and last with the product.
        in_order = reversed(dict.fromkeys(reversed(listed)))
        heavy = (str(one) for one in in_order for node in by_handle.get(one, ()) if node.is_heavy)
        yield ("delegate", int(instruction), " ".join(heavy), *_describe(nodes)[1:])


def _rows(archive: zipfile.ZipFile) -> Iterator[tuple[object, ...]]:
    delegates = load_member(archive, "delegate_map") if "delegate_map" in archive.namelist() else {}
    maps = load_member(archive, "debug_handle_map")
    for method, instructions in maps.items():
        yield ("method", 0, method)
        by_handle: dict[int, list[_Node]] = {}
        member = graph_member(archive, method, maps)
        graph = load_graph_module(archive, member)["graph"] if member else {"nodes": []}
        for handle, node in _nodes(graph, packages_of(graph)):
            by_handle.setdefault(handle, []).append(node)
        by_handle = {handle: _hide_layers(nodes) for handle, nodes in by_handle.items()}
        calls = delegates.get(method) or {}
        yield from _method_rows(by_handle, instructions, calls)
        # QNN's events have the names of nodes, where others have handles.
        if any(call.get("name") == "QnnBackend" for call in calls.values()):
            for node in (node for node in graph["nodes"] if "debug_handle" in node["metadata"]):
                for name in {node.get("name"), *_tensors(node["outputs"])[:1]} - {None}:
                    yield ("node", node["metadata"]["debug_handle"], name)


def _encode(rows: Iterator[tuple[object, ...]] | list[tuple[object, ...]]) -> bytes:
    fields = (str(field).replace("\0", "") for row in rows for field in (*row, *[""] * 8)[:8])
    return "".join(f"{field}\0" for field in fields).encode(errors="replace")


def read_table(path: str | os.PathLike[str]) -> bytes:
    """Rows of eight fields, each ended by a zero. A failure is one row, of the kind "error"."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _encode([*_rows(archive), ("end",)])
    except OSError as error:
        cause = f"cannot open it: {error.strerror}"
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
        EOFError,
    ) as error:
        cause = f"is not a whole ETRecord: {error}"
    return _encode([("error", 0, cause)])


if __name__ == "__main__":
    gc.disable()  # Nothing here is a cycle, and to look for one takes a tenth of the time.
    sys.stdout.buffer.write(read_table(os.environ["ETFAST_ETRECORD_PATH"]))
