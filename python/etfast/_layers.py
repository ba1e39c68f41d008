"""Ties the values that the runtime has logged to an ETRecord's graph, layer by layer."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ._graph import PRODUCTS, Graph, Node, is_float, widened

INPUT, KERNEL, INNER, EDGE, OUTPUT = range(1, 6)
BATCH_NORM = "_native_batch_norm_legit_no_training"
_ACTIVATIONS = ("relu", "hardtanh", "clamp")
_QUANTIZABLE = (*PRODUCTS, "add", "mul", "cat", "mean")
_MADE_OF = {
    "Convolution": ("convolution", BATCH_NORM),
    "Deconvolution": ("convolution",),
    "Fully Connected": ("linear", "addmm", "mm"),
    "Batch Matrix Multiply": ("bmm", "mm"),
    "Clamp": _ACTIVATIONS,
    "Add": ("add",),
    "Subtract": ("sub",),
    "Multiply": ("mul",),
    "Divide": ("div",),
    "Softmax": ("_softmax", "softmax"),
    "Concatenate": ("cat",),
    **dict.fromkeys(("Convert", "Transpose", "Static Reshape", "Slice", "Copy"), ()),
}
_NAMED = {name for names in _MADE_OF.values() for name in names}
# These only move values, so an error before them belongs to the next layer.
_MOVES: tuple[str, ...] = (
    "view",
    "permute",
    "expand",
    "slice",
    "select",
    "squeeze",
    "unsqueeze",
    "clone",
    "split",
)
_MOVES += ("alias", "t_copy", "transpose", "_clone", "getitem", "quantize", "dequantize", "choose")


class Logged(NamedTuple):
    kind: int
    instruction: int
    handle: int
    has_range: bool
    is_quantized: bool
    name: str
    tensor: torch.Tensor


@dataclass(eq=False)
class Layer:
    """From the values of earlier layers to one that the runtime has logged."""

    node: Node
    logged: torch.Tensor
    logged_as: str
    end: Node
    end_name: str
    is_edge: bool = False
    in_float: Any = None
    as_exported: Any = None
    found: Any = None
    agrees: bool = True


def noise_share(reference: torch.Tensor, found: torch.Tensor) -> float:
    same = (reference == found) | (reference.isnan() & found.isnan())
    noise = torch.where(same, 0, found - reference).double().norm()
    share = noise / reference.nan_to_num(0, 0, 0).double().norm()
    return float(share.nan_to_num(torch.inf)) if noise else 0.0


def agree(reference: torch.Tensor, found: torch.Tensor) -> bool:
    return noise_share(reference, found) < 0.1


def _only_user(node: Node) -> Node | None:
    users = [user for user in node.users if not user.operator.startswith("sym_")]
    return users[0] if len(users) == 1 else None


class Replay:
    """One run. Each layer is worked out twice from the runtime's own inputs to it."""

    def __init__(self, graph: Graph, logged: list[Logged], trusts_all: bool) -> None:
        self.graph, self.trusts_all = graph, trusts_all
        inputs = [one.tensor for one in logged if one.kind == INPUT]
        self.exported, self.floats = graph.start(inputs, False), graph.start(inputs, True)
        self.layers: list[Layer] = []
        self._waiting: dict[int, list[Logged]] = defaultdict(list)
        self._index([one for one in logged if one.kind in (KERNEL, INNER, EDGE)])
        self._open: list[Layer] = []
        self._taken: set[int] = set()
        self._within: set[Node] = set()
        for node in graph.nodes:
            self._step(node)

    def _index(self, logged: list[Logged]) -> None:
        self._inside: dict[int, set[int]] = {}
        for one in logged:
            handles = self.graph.handles.get(str(one.instruction), [])
            listed = handles if isinstance(handles, list) else [handles]
            self._inside.setdefault(one.instruction, set(listed))
            for handle in [one.handle] if one.kind == INNER else set(listed):
                self._waiting[handle].append(one)

    def _fits(self, node: Node, one: Logged, value: torch.Tensor) -> bool:
        if id(one) in self._taken or one.tensor.numel() != value.numel():
            return False
        if one.kind == EDGE:
            inside = self._inside[one.instruction]
            leaves = node.outputs[0] in self.graph.outputs
            leaves |= any(user.handle not in inside for user in node.users)
            return leaves and (is_float(one.tensor) or node.quantizes)
        if not is_float(one.tensor) or node in self._within or node.operator.startswith(_MOVES):
            return False
        if one.kind == KERNEL:
            return one.name.rpartition("::")[2].partition(".")[0].startswith(node.operator)
        kind = one.name.partition(" @")[0]
        return node.operator in _MADE_OF[kind] if kind in _MADE_OF else node.operator not in _NAMED

    def _fused_end(self, node: Node, with_norm: bool, with_range: bool, with_codes: bool) -> Node:
        """The last of the nodes that a backend has made one of."""
        while user := _only_user(node):
            if user.operator == BATCH_NORM:
                apart = any(one.name.startswith("Conv") for one in self._waiting[user.handle])
                goes_on = with_norm and not apart
            else:
                goes_on = user.operator == "getitem" or (user.quantizes and with_codes)
                goes_on |= with_range and user.operator in _ACTIVATIONS
            if not goes_on or node.quantizes:
                break
            with_range &= user.operator not in _ACTIVATIONS
            self._within.add(node := user)
        return node

    def _open_layer(self, node: Node) -> None:
        value = self.exported[node.outputs[0]]
        fitting = [one for one in self._waiting[node.handle] if self._fits(node, one, value)]
        if not fitting:
            return
        one, tensor, logged_at, end = fitting[0], widened(fitting[0].tensor), node, node
        if one.kind == EDGE:
            floats = [self._as_floats(node, one.tensor, value) for one in fitting]
            best = min(range(len(floats)), key=lambda i: noise_share(value, floats[i]))
            one, tensor = fitting[best], floats[best]
        elif one.kind == INNER:
            is_product = node.operator in PRODUCTS
            if is_product and one.is_quantized:
                self._round_bias(node)
            logged_at = end = self._fused_end(node, is_product, one.has_range, one.is_quantized)
        elif node.operator in _QUANTIZABLE and self._reads_codes(node):
            last = self._fused_end(node, False, True, True)
            end = last if last.quantizes else node
            self._within -= set() if last.quantizes else {last}
        self._taken.add(id(one))
        layer = Layer(node, tensor, logged_at.outputs[0], end, end.outputs[0], one.kind == EDGE)
        self._open.append(layer)

    def _round_bias(self, node: Node) -> None:
        """XNNPACK keeps a bias in steps of the two scales' product, unlike the graph."""
        makers = [self.graph.makers.get(name) for name in node.inputs]
        if node.operator not in ("convolution", "linear") or len(makers) != 3:
            return
        if not (makers[0] and makers[0].dequantizes and makers[1] and makers[1].dequantizes):
            return
        step = makers[0].argument("scale", self.exported)
        step = step * makers[1].argument(
            "scales" if "scales" in makers[1].arguments else "scale", self.exported
        )
        bias = self.exported[node.inputs[2]]
        if torch.as_tensor(step).numel() in (1, bias.numel()):
            rounded = ((bias / step).round() * step).float()
            self.exported[node.outputs[0]] = node.call({**self.exported, node.inputs[2]: rounded})

    def _as_floats(self, node: Node, logged: torch.Tensor, like: torch.Tensor) -> Any:
        logged = logged.reshape(like.shape)
        if is_float(logged):
            return widened(logged)
        return self.graph.from_codes(node, logged, self.exported)

    def _reads_codes(self, node: Node) -> bool:
        return any(maker.dequantizes for maker in map(self.graph.makers.get, node.inputs) if maker)

    def _step(self, node: Node) -> None:
        self.graph.run(node, self.exported, in_float=False)
        self.graph.run(node, self.floats, in_float=True)
        if is_float(self.exported[node.outputs[0]]):
            self._open_layer(node)
        for layer in list(self._open):
            if layer.logged_as == node.outputs[0]:
                self._take_logged(layer)
            if layer.end is node:
                self._close(layer)

    def _take_logged(self, layer: Layer) -> None:
        layer.as_exported = self.exported[layer.logged_as]
        layer.logged = layer.logged.reshape(layer.as_exported.shape)
        layer.agrees = agree(layer.as_exported, layer.logged)
        if layer.agrees or self.trusts_all:
            self.exported[layer.logged_as] = layer.logged

    def _close(self, layer: Layer) -> None:
        self._open.remove(layer)
        layer.in_float, layer.found = self.floats[layer.end_name], self.exported[layer.end_name]
        self.floats[layer.end_name] = layer.found
        self.layers.append(layer)
