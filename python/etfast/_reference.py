"""The reference for `etfast accuracy`, which starts this in the user's Python.

It reads one run's values at a time, and answers with pairs of tensors for the command to compare.
src/accuracy/messages.h describes the messages.
"""

from __future__ import annotations

import json
import math
import struct
import sys
import zipfile
from collections.abc import Iterable
from typing import Any, BinaryIO

import torch

from ._etrecord import module_stack, packages_of, source_line
from ._graph import PRODUCTS, Graph, Node, UnsupportedError, Values, is_float, widened
from ._layers import INPUT, OUTPUT, Layer, Logged, Replay, agree, noise_share

END, FAILURE, ROW, NO_FLOAT_WEIGHTS = range(4)
MODEL_OUTPUT, OWN, BACKEND, OUTPUT_ROUNDING, INPUT_ROUNDING, WEIGHT_ROUNDING, IMPACT = range(4, 11)
_LOGGED, _ANSWER = struct.Struct("<8i"), struct.Struct("<5i4x2d")
_DTYPES = {
    **dict(enumerate((torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64))),
    **{5: torch.float16, 6: torch.float32, 7: torch.float64, 11: torch.bool, 15: torch.bfloat16},
}
# An impact takes a pass through the rest of the model.
MOST_IMPACTS, RUNS_WITH_IMPACTS, LEAST_NOISE_SHARE = 300, 4, 1e-4


def _read_run(source: BinaryIO) -> list[Logged]:
    logged = []
    while (head := source.read(_LOGGED.size)) and (fields := _LOGGED.unpack(head))[0] != END:
        kind, instruction, handle, has_range, is_quantized, dtype, rank, name_bytes = fields
        sizes = struct.unpack(f"<{rank}q", source.read(8 * rank))
        name = source.read(name_bytes).decode(errors="replace")
        tensor = torch.empty(sizes, dtype=_DTYPES[dtype])
        if tensor.numel():
            data = bytearray(source.read(math.prod(sizes) * tensor.element_size()))
            tensor = torch.frombuffer(data, dtype=tensor.dtype).reshape(sizes)
        logged.append(Logged(kind, instruction, handle, has_range, is_quantized, name, tensor))
    return logged


class Answers:
    def __init__(self, target: BinaryIO) -> None:
        self.target = target

    def text(self, kind: int, *fields: str) -> None:
        data = "".join(field.replace("\0", "") + "\0" for field in fields).encode(errors="replace")
        self.target.write(_ANSWER.pack(kind, 0, 0, 0, len(data), 0, 0) + data)
        self.target.flush()

    def pair(
        self,
        kind: int,
        place: tuple[int, int],
        axis: int,
        tensors: Iterable[torch.Tensor],
        limits: tuple[float, float] = (0, 0),
    ) -> None:
        reference, found = (tensor.float().contiguous() for tensor in tensors)
        self.target.write(_ANSWER.pack(kind, *place, axis, reference.dim(), *limits))
        self.target.write(struct.pack(f"<{reference.dim()}q", *reference.shape))
        self.target.write(reference.numpy().tobytes())
        self.target.write(found.numpy().tobytes())


def _usual_axis(tensor: torch.Tensor) -> int:
    return 1 if tensor.dim() >= 4 else max(tensor.dim() - 1, 0)


def _channel_axis(node: Node, tensor: torch.Tensor) -> int:
    return 1 if node.operator == "convolution" else _usual_axis(tensor)


def _limits(node: Node, values: Values) -> tuple[float, float]:
    """The values beyond which a quantizer with a fixed scale clips."""
    scale, zero = node.argument("scale", values), node.argument("zero_point", values)
    if node.operator != "quantize_per_tensor" or not isinstance(scale, float):
        return (0, 0)
    low, high = node.argument("quant_min", values) - 1, node.argument("quant_max", values) + 1
    return ((low - zero) * scale, (high - zero) * scale)


def _stack(node: Node) -> list[tuple[str, str]]:
    return module_stack(node.metadata.get("nn_module_stack", ""))[0] or [("", "")]


def _literal(names: Iterable[str]) -> str:
    """JSON that is safe in a page and in a terminal."""
    return json.dumps(list(dict.fromkeys(names))).replace("<", "\\u003c").replace("`", "\\u0060")


class Reference:
    def __init__(self, graph: Graph, answers: Answers) -> None:
        self.graph, self.answers = graph, answers
        self.packages = packages_of(graph.serialized)
        self.containers = {path for node in graph.nodes for path, _ in _stack(node)[:-1] if path}
        self.rows: dict[Node, int] = {}
        self.runs = 0

    def _behind(self, layer: Layer, ends: dict[str, Layer]) -> tuple[list[Node], set[str]]:
        """The layer's own nodes, and the names of all that they read."""
        nodes, names, waiting = [], set(), [layer.end]
        while waiting:
            nodes.append(node := waiting.pop())
            for name in (name for name in node.inputs if name not in names):
                names.add(name)
                if name not in ends and name in self.graph.makers:
                    waiting.append(self.graph.makers[name])
        return nodes, names

    def _name_to_keep(self, node: Node) -> str:
        path = _stack(node)[-1][0]
        return f"{path}:own" if path in self.containers else path

    def _describe(
        self, layer: Layer, nodes: list[Node], names: set[str], users: list[Layer]
    ) -> None:
        node, stack = layer.node, _stack(layer.node)
        source = source_line(node.metadata.get("stack_trace", ""), self.packages)
        if layer.is_edge:
            stacks = [_stack(one) for one in nodes if not (one.quantizes or one.dequantizes)]
            stack = [("", "")] + [one[0] for one in zip(*stacks) if len(set(one)) == 1]  # noqa: B905
        state = [one for one in self.graph.state if one in names and self.graph.exported[one].any()]
        self.rows[node] = len(self.rows)
        self.answers.text(
            ROW,
            "(a delegate)" if layer.is_edge else node.operator,
            *stack[-1],
            "" if layer.is_edge else source,
            _literal([self._name_to_keep(node)]),
            _literal(self._name_to_keep(one.node) for one in [layer, *users]),
            _literal(state) if state else "",
            "shared" * any(one.node.operator == "cat" for one in [layer, *users]),
        )

    def _send_layer(self, layer: Layer, nodes: list[Node], replay: Replay) -> None:
        row, axis, values = (
            self.rows[layer.node],
            _channel_axis(layer.node, layer.found),
            replay.exported,
        )
        limits = _limits(layer.end, values) if layer.end.quantizes else (0, 0)
        self.answers.pair(OWN, (row, 0), axis, (layer.in_float, layer.found), limits)
        if layer.agrees or replay.trusts_all:
            self.answers.pair(BACKEND, (row, 0), axis, (layer.as_exported, layer.logged))
        if layer.end.quantizes:
            rounded = self.graph.round_trip(layer.end, layer.in_float, values)
            self.answers.pair(OUTPUT_ROUNDING, (row, 0), axis, (layer.in_float, rounded))
        for slot, node in enumerate(nodes[1:]):
            pair = (replay.floats[node.outputs[0]], values[node.outputs[0]])
            if node.quantizes and is_float(pair[1]):
                axis = _channel_axis(layer.node, pair[0])
                self.answers.pair(INPUT_ROUNDING, (row, slot), axis, pair, _limits(node, values))
            elif node.dequantizes and node.inputs[0] not in self.graph.makers and not self.runs:
                kind = WEIGHT_ROUNDING if layer.node.operator in PRODUCTS else INPUT_ROUNDING
                self.answers.pair(kind, (row, slot), 1, pair)

    def _send_impact(self, layer: Layer, clean: Values) -> None:
        """The float model's outputs, if only this layer had its error."""
        values, changed = dict(clean), {layer.end_name}
        shifted = clean[layer.end_name] + (layer.found - layer.in_float)
        values[layer.end_name] = torch.where(layer.in_float.isfinite(), shifted, layer.found)
        for node in self.graph.nodes:
            if changed.intersection(node.inputs):
                self.graph.run(node, values, in_float=True)
                changed.update(node.outputs)
        for slot, name in enumerate(self.graph.outputs):
            pair = (clean[name], values[name])
            self.answers.pair(IMPACT, (self.rows[layer.node], slot), _usual_axis(pair[0]), pair)

    def _outputs(self, logged: list[Logged], replay: Replay) -> list[torch.Tensor]:
        outputs = [widened(one.tensor) for one in logged if one.kind == OUTPUT]
        if [one.shape for one in outputs] != [
            replay.exported[name].shape for name in self.graph.outputs
        ]:
            raise UnsupportedError("the ETRecord's outputs are not the model's; pass its own")
        for i, node in enumerate(map(self.graph.makers.get, self.graph.outputs)):
            if node and node.quantizes:
                outputs[i] = self.graph.from_codes(node, outputs[i], replay.exported)
        return outputs

    def _replay(self, logged: list[Logged]) -> Replay:
        """If the outputs agree without some logged values, those were tied to the wrong nodes."""
        replay = Replay(self.graph, logged, trusts_all=False)
        pairs = zip(self.graph.outputs, self._outputs(logged, replay))  # noqa: B905
        ends_alike = all(agree(replay.exported[name].float(), one.float()) for name, one in pairs)
        if ends_alike or all(layer.agrees for layer in replay.layers):
            return replay
        return Replay(self.graph, logged, trusts_all=True)

    def answer(self, logged: list[Logged]) -> None:
        replay = self._replay(logged)
        layers = replay.layers
        clean = self.graph.start([one.tensor for one in logged if one.kind == INPUT], True)
        for node in self.graph.nodes:
            self.graph.run(node, clean, in_float=True)
        for slot, found in enumerate(self._outputs(logged, replay)):
            pair = (clean[self.graph.outputs[slot]], found)
            self.answers.pair(MODEL_OUTPUT, (0, slot), _usual_axis(found), pair)
        ends = {layer.end_name: layer for layer in replay.layers}
        behind = {layer: self._behind(layer, ends) for layer in layers}
        for layer, (nodes, names) in behind.items():
            if layer.node not in self.rows:
                users = [one for one in layers if layer.end_name in behind[one][1]]
                self._describe(layer, nodes, names, users)
            self._send_layer(layer, nodes, replay)
        shares = {layer: noise_share(layer.in_float, layer.found) for layer in layers}
        # A mask can hold nearly all of the signal, and so hide a quantizer's noise.
        noisy = [one for one in layers if shares[one] > LEAST_NOISE_SHARE or one.end.quantizes]
        noisy.sort(key=lambda layer: -shares[layer])
        for layer in noisy[: MOST_IMPACTS if self.runs < RUNS_WITH_IMPACTS else 0]:
            self._send_impact(layer, clean)
        self.runs += 1


def _serve(answers: Answers, path: str, method: str) -> None:
    with zipfile.ZipFile(path) as archive:
        reference = Reference(Graph(archive, method), answers)
    if reference.graph.lacks_float_weights:
        answers.text(NO_FLOAT_WEIGHTS)
    answers.text(END)
    while logged := _read_run(sys.stdin.buffer):
        reference.answer(logged)
        answers.text(END)


def main(target: Any) -> None:
    answers = Answers(target)
    try:
        with torch.no_grad():
            _serve(answers, *sys.argv[1:3])
    except UnsupportedError as error:
        answers.text(FAILURE, str(error))
    except Exception as error:
        answers.text(FAILURE, f"PyTorch cannot run the ETRecord's graph: {error!r}")
