"""Replays an ETRecord's graph with PyTorch's own operators, as exported and in float.

The record is data. Only tensors are unpickled, and only operators of known namespaces are called.
"""

from __future__ import annotations

import importlib
import io
import operator
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from ._etrecord import graph_member, load_graph_module, load_member

Values = dict[str, Any]

_DTYPES = {
    **dict(enumerate((torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64), 1)),
    **{6: torch.float16, 7: torch.float32, 8: torch.float64, 12: torch.bool, 13: torch.bfloat16},
}
PRODUCTS = ("convolution", "linear", "addmm", "mm")
_SHORT_FLOATS = (torch.float16, torch.bfloat16)
_LIBRARIES = {
    "aten": "torch",
    "quantized_decomposed": "torch.ao.quantization.fx._decomposed",
    "torchao": "torchao.quantization.quant_primitives",
    "llama": "executorch.extension.llm.custom_ops.custom_ops",
}
_ARITHMETIC = "add sub mul floordiv truediv mod neg eq ne lt le gt ge and_ or_ getitem"
_PLAIN: dict[str, Callable[..., Any]] = {
    **{f"_operator.{name}": getattr(operator, name) for name in _ARITHMETIC.split()},
    **{"torch.sym_max": max, "torch.sym_min": min, "torch.sym_float": float},
}


class UnsupportedError(Exception):
    """The message says why there is no reference."""


def _change_layout(*, self: torch.Tensor, dtype: torch.dtype | None = None, **_: Any) -> Any:
    return self.to(dtype or self.dtype)


def _find_operator(target: str) -> Callable[..., Any]:
    if target in _PLAIN:
        function = _PLAIN[target]
        return lambda **arguments: function(*arguments.values())
    namespace, name, overload = ("", "", *target.split("."))[-3:]
    if name in ("_to_dim_order_copy", "_clone_dim_order"):
        return _change_layout
    if name == "_empty_dim_order":
        return lambda size, dtype=None, **_: torch.zeros(size, dtype=dtype)
    if namespace in _LIBRARIES:
        importlib.import_module(_LIBRARIES[namespace])
        found = getattr(getattr(getattr(torch.ops, namespace), name, None), overload, None)
        # A few of PyTorch's operators read or write files.
        if isinstance(found, torch._ops.OpOverload) and "filename" not in str(found._schema):
            return found
    raise UnsupportedError(f"PyTorch cannot be the reference for the operator {target}")


def _names(argument: Any) -> Iterator[str]:
    """Of the values that a serialized argument refers to."""
    if isinstance(argument, list):
        for item in argument:
            yield from _names(item)
    elif isinstance(argument, dict):
        for key, item in argument.items():
            yield from [item] if key in ("name", "as_name") else _names(item)


def _decode(argument: Any, values: Values) -> Any:
    if isinstance(argument, list):
        return [_decode(item, values) for item in argument]
    if not isinstance(argument, dict):
        return argument
    ((kind, item),) = argument.items()
    if kind in ("name", "as_name"):
        return values[item]
    if kind == "as_scalar_type":
        return torch.float32 if _DTYPES[item] in _SHORT_FLOATS else _DTYPES[item]
    if kind in ("as_none", "as_memory_format", "as_layout", "as_device"):
        return None
    return float(item) if kind == "as_float" else _decode(item, values)


def is_float(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def widened(value: Any) -> Any:
    return value.float() if is_float(value) and value.dtype in _SHORT_FLOATS else value


@dataclass(eq=False)
class Node:
    operator: str
    function: Callable[..., Any]
    arguments: dict[str, Any]
    inputs: list[str]
    outputs: list[str]
    metadata: dict[str, str]
    users: list[Node] = field(default_factory=list)

    @property
    def handle(self) -> int:
        return int(self.metadata.get("debug_handle", -1))

    @property
    def quantizes(self) -> bool:
        return self.operator.startswith("quantize_")

    @property
    def dequantizes(self) -> bool:
        return self.operator.startswith("dequantize_")

    def argument(self, name: str, values: Values) -> Any:
        return _decode(self.arguments.get(name), values)

    def call(self, values: Values, first: Any = None) -> Any:
        """`first` takes the place of its first argument."""
        names = list(self.arguments)
        arguments = {name: self.argument(name, values) for name in names[first is not None :]}
        return self.function(**arguments if first is None else {names[0]: first, **arguments})


def _parse(node: dict[str, Any]) -> Node:
    target = node["target"]
    arguments = {one["name"] or str(i): one["arg"] for i, one in enumerate(node["inputs"])}
    name = target.split(".")[-1 if target in _PLAIN else -2]
    inputs, outputs = list(_names(list(arguments.values()))), list(_names(node["outputs"]))
    return Node(name, _find_operator(target), arguments, inputs, outputs, node["metadata"])


def _load_tensors(archive: zipfile.ZipFile, name: str) -> Values:
    data = archive.read(name) if name in archive.namelist() else b""
    loaded = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True) if data else {}
    return {key: one.detach() for key, one in loaded.items() if isinstance(one, torch.Tensor)}


def _find_original(rounded: torch.Tensor, originals: Values) -> Any:
    """The quantizer leaves the float weights in the record, with no link to their codes."""
    some = rounded.flatten()[:4096]
    alike = [one for one in originals.values() if is_float(one) and one.shape == rounded.shape]
    errors = [float((one.flatten()[:4096] - some).norm()) for one in alike]
    is_found = errors and min(errors) <= 0.5 * float(some.norm())
    return alike[errors.index(min(errors))].float() if is_found else None


class Graph:
    """Every float is at least float32 here, and a quantized value is held as what it stands for."""

    def __init__(self, archive: zipfile.ZipFile, method: str) -> None:
        maps = load_member(archive, "debug_handle_map")
        member = graph_member(archive, method, maps)
        if not member:
            raise UnsupportedError(f"the ETRecord has no graph of the method '{method}'")
        module = load_graph_module(archive, member)
        self.serialized = module["graph"]
        self.handles: dict[str, Any] = maps.get(method, {})
        self.nodes = [_parse(one) for one in self.serialized["nodes"] if [*_names(one["outputs"])]]
        self.makers = {name: node for node in self.nodes for name in node.outputs}
        for node in self.nodes:
            for maker in {self.makers[name] for name in node.inputs if name in self.makers}:
                maker.users.append(node)
        stored = _load_tensors(archive, f"{member}_state_dict")
        self._read_signature(
            module["signature"], stored | _load_tensors(archive, f"{member}_constants")
        )
        self.lacks_float_weights = False
        self._fold_constants(archive)

    def _read_signature(self, signature: dict[str, Any], stored: Values) -> None:
        results = [next(iter(spec.items())) for spec in signature["output_specs"]]
        mutated = {spec["buffer_name"] for kind, spec in results if kind == "buffer_mutation"}
        returned = (spec["arg"] for kind, spec in results if kind != "buffer_mutation")
        self.outputs = [name for name in _names(list(returned)) if self.dtype_of(name)]
        self.inputs: list[str] = []
        self.state: list[str] = []
        self.exported: Values = {}
        for kind, spec in (next(iter(spec.items())) for spec in signature["input_specs"]):
            key = spec.get(f"{kind}_name")
            if kind == "user_input" and "as_tensor" in spec["arg"]:
                self.inputs.append(spec["arg"]["as_tensor"]["name"])
            elif key:
                self.exported[spec["arg"]["name"]] = widened(stored[key])
                if key in mutated:
                    self.state.append(spec["arg"]["name"])

    def dtype_of(self, name: str) -> torch.dtype | None:
        return _DTYPES.get(self.serialized["tensor_values"].get(name, {}).get("dtype"))

    def _fold_constants(self, archive: zipfile.ZipFile) -> None:
        self.floats = dict(self.exported)
        varying, remaining, originals = {*self.inputs, *self.state}, [], None
        for node in self.nodes:
            if varying.intersection(node.inputs) or node.operator == "update_cache":
                varying.update(node.outputs)
                remaining.append(node)
                continue
            self.run(node, self.exported, in_float=False)
            self.run(node, self.floats, in_float=True)
            if node.dequantizes and not is_float(self.floats[node.inputs[0]]):
                if originals is None:
                    originals = _load_tensors(archive, "exported_program_state_dict")
                    originals |= _load_tensors(archive, "exported_program_constants")
                name = node.outputs[0]
                original = _find_original(self.floats[name], originals)
                if original is not None:
                    self.floats[name] = original
                elif any(user.operator in (*PRODUCTS, "permute_copy") for user in node.users):
                    self.lacks_float_weights = True
        self.nodes = remaining

    def round_trip(self, node: Node, value: torch.Tensor, values: Values) -> Any:
        """What a value becomes as that node quantizes it."""
        return self.from_codes(node, node.call(values, value), values)

    def from_codes(self, node: Node, codes: torch.Tensor, values: Values) -> Any:
        if node.operator == "quantize_per_tensor":
            zero_point, scale = node.argument("zero_point", values), node.argument("scale", values)
            return ((codes.float() - zero_point) * scale).float()
        partner = next((user for user in node.users if user.dequantizes), None)
        return partner.call(values, codes) if partner else codes

    def run(self, node: Node, values: Values, in_float: bool) -> None:
        first = values[node.inputs[0]] if node.inputs else None
        if is_float(first) and (node.dequantizes or (node.quantizes and in_float)):
            result = first
        elif node.quantizes:
            result = self.round_trip(node, first, values)  # type: ignore[arg-type]
        else:
            result = node.call(values)
        is_spread = isinstance(result, (tuple, list)) and len(result) >= len(node.outputs)
        results: Any = result if is_spread else [result]
        for name, one in zip(node.outputs, results):  # noqa: B905
            dtype = self.dtype_of(name)
            values[name] = one.to(dtype).float() if dtype in _SHORT_FLOATS and not in_float else one

    def start(self, inputs: list[torch.Tensor], in_float: bool) -> Values:
        values = dict(self.floats if in_float else self.exported)
        values.update((name, values[name].clone()) for name in self.state)
        values.update(zip(self.inputs, map(widened, inputs)))  # noqa: B905
        return values
