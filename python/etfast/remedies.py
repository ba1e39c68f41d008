"""Changes to an export that make a model faster. A finding names one as its `remedy`.

Most take what `torch.export.export` returns, and return a new program. `lower_to_xnnpack`,
`xnnpack_passes` and `fold_transposes` come last, and return what `to_executorch()` does.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import executorch.kernels.quantized  # noqa: F401 (It registers the quantized CPU kernels.)
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from executorch.backends.xnnpack.utils.configs import get_transform_passes
from executorch.exir import EdgeCompileConfig, ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.passes.constant_prop_pass import constant_prop_pass
from torch.export import Dim, ExportedProgram
from torch.fx import Node
from torch.utils._pytree import tree_leaves, tree_map_only
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from torchao.quantization.pt2e.quantizer import QuantizationAnnotation

from ._native import EtfastError

__all__ = [
    "channels_last_inputs",
    "dynamic_int8",
    "fold_constants",
    "fold_transposes",
    "lower_to_xnnpack",
    "open_blocks",
    "plain_attention",
    "static_int8",
    "xnnpack_passes",
]

_aten = torch.ops.aten
_ELEMENTWISE = (_aten.add.Tensor, _aten.add_.Tensor, _aten.mul.Tensor, _aten.mul_.Tensor)
_NO_GRAD = torch.ops.higher_order.wrap_with_set_grad_enabled
_AUTOCAST = torch.ops.higher_order.wrap_with_autocast


def _changes_nothing(node: Node) -> bool:
    """A block that turns `autocast` on changes dtypes, and so must stay."""
    return node.target is _NO_GRAD or (node.target is _AUTOCAST and not node.args[2])


def _inline(module: torch.fx.GraphModule, block: Node) -> None:
    body, *operands = block.args[1 if block.target is _NO_GRAD else 4 :]
    assert isinstance(body, Node)
    inner: Any = module.get_submodule(str(body.target)).graph
    copies: Any = dict(zip(inner.find_nodes(op="placeholder"), operands, strict=True))
    with module.graph.inserting_before(block):
        results: Any = module.graph.graph_copy(inner, copies)
    for nested in inner.find_nodes(op="get_attr"):
        copies[nested].target = f"{body.target}.{nested.target}"
    for user in list(block.users):
        user.replace_all_uses_with(results[user.args[1]])
        module.graph.erase_node(user)
    module.graph.erase_node(block)
    module.graph.erase_node(body)


def open_blocks(program: ExportedProgram) -> ExportedProgram:
    """Takes the layers out of `no_grad` blocks, and out of blocks that turn `autocast` off.

    The quantizer and the ETRecord see such a block as one operator. Every other remedy does this.
    """
    opened = copy.deepcopy(program)
    module: Any = opened.graph_module
    with module._set_replace_hook(opened.graph_signature.get_replace_hook()):
        while blocks := [node for node in module.graph.nodes if _changes_nothing(node)]:
            for block in blocks:
                _inline(module, block)
    module.delete_all_unused_submodules()
    module.recompile()
    return opened


def fold_constants(program: ExportedProgram) -> ExportedProgram:
    """Computes once, at export, whatever depends only on weights and other constants."""
    functional = open_blocks(program).run_decompositions({})
    # To fold these would turn quantized weights back into floats.
    kept = {node.target for node in functional.graph.nodes if "quantize" in str(node.target)}
    with torch.no_grad():
        folded: ExportedProgram = constant_prop_pass(functional, custom_skip_targets=kept)
    for stored in (folded.constants, folded.state_dict):
        for name, value in stored.items():
            if isinstance(value, torch.Tensor) and not isinstance(value, torch.nn.Parameter):
                stored[name] = value.detach().contiguous()
    return folded


def _attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    if dropout_p:
        return NotImplemented
    if enable_gqa:
        repeats = query.size(-3) // key.size(-3)
        key, value = key.repeat_interleave(repeats, -3), value.repeat_interleave(repeats, -3)
    scores = (query * (query.size(-1) ** -0.5 if scale is None else scale)) @ key.transpose(-2, -1)
    lowest = torch.finfo(scores.dtype).min
    if is_causal:
        is_hidden = torch.arange(key.size(-2)) > torch.arange(query.size(-2))[:, None]
        scores = scores + is_hidden.to(scores.dtype) * lowest
    if attn_mask is None:
        return scores.softmax(-1) @ value
    # PyTorch gives zeros for a row that is masked whole. The mask tells that, and is far smaller.
    if attn_mask.dtype == torch.bool:
        bias, is_seen = (~attn_mask).to(scores.dtype) * lowest, attn_mask.any(-1, keepdim=True)
    else:
        bias, is_seen = attn_mask.clamp(min=lowest), attn_mask.amax(-1, keepdim=True) > -torch.inf
    return ((scores + bias).softmax(-1) @ value) * is_seen.to(scores.dtype)


def plain_attention(program: ExportedProgram) -> ExportedProgram:
    """Makes two products and a softmax of `scaled_dot_product_attention`, which XNNPACK takes."""
    table: Any = {_aten.scaled_dot_product_attention.default: _attention}
    plain: ExportedProgram = open_blocks(program).run_decompositions(table)
    return plain


def _export_again(
    module: torch.nn.Module, program: ExportedProgram, example: Any
) -> ExportedProgram:
    """With the same dynamic shapes."""
    dims = {}
    shapes: Any = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for symbol, bounds in program.range_constraints.items():
        most = int(bounds.upper) if bounds.upper.is_Integer else None
        if symbol.is_Symbol and bounds.lower.is_Integer:
            dims[symbol] = Dim(str(symbol), min=int(bounds.lower), max=most)
    names = program.graph_signature.user_inputs
    traced = {node.name: node.meta.get("val") for node in program.graph.nodes}
    for tensor, name in zip(tree_leaves(example), names, strict=True):
        sizes = enumerate(getattr(traced.get(name), "shape", ()))
        own = {i: dims.get(n.node.expr, Dim.AUTO) for i, n in sizes if isinstance(n, torch.SymInt)}
        if own:
            shapes[tensor] = own
    return torch.export.export(module, *example, dynamic_shapes=shapes)


def channels_last_inputs(program: ExportedProgram) -> ExportedProgram:
    """Takes images as NHWC, as XNNPACK computes. Your program must then pass them like that."""

    def convert(tensor: torch.Tensor) -> torch.Tensor:
        # With one channel, the model would export and then fail to run.
        is_image = tensor.dim() == 4 and tensor.size(1) > 1 and tensor.is_floating_point()
        return tensor.to(memory_format=torch.channels_last) if is_image else tensor

    example = tree_map_only(torch.Tensor, convert, program.example_inputs)
    return _export_again(open_blocks(program).module(), program, example)


def _layer_of(node: Node) -> str:
    stack = list(node.meta.get("nn_module_stack", {}).values())
    return stack[-1][0] if stack else ""


def _is_within(layer: str, name: str) -> bool:
    return layer == name.removesuffix(":own") or (bool(name) and layer.startswith(f"{name}."))


def _adds_a_mask(node: Node) -> bool:
    users = [
        *node.users,
        *(user for one in node.users for user in one.users if len(one.all_input_nodes) == 1),
    ]
    return any("softmax" in str(user.target) for user in users)


def _suits_int8(node: Node) -> bool:
    """One scale cannot hold both a mask and the scores, and a plain number has no scale."""
    if node.target in _ELEMENTWISE:
        return all(isinstance(one, Node) for one in node.args[:2]) and not _adds_a_mask(node)
    return getattr(node.meta.get("val"), "dtype", torch.float32) == torch.float32


def _quantize(
    program: ExportedProgram, inputs: Iterable[Any], keep_float: Sequence[str], is_dynamic: bool
) -> ExportedProgram:
    module = open_blocks(program).module()
    layers = {_layer_of(node) for node in module.graph.nodes}
    names = [keep_float] if isinstance(keep_float, str) else list(keep_float)
    for name in names:
        if not any(_is_within(layer, name) for layer in layers):
            raise EtfastError(f"keep_float names {name!r}, and the model has no such layer")

    # The quantizer passes over a node that has an annotation already.
    for node in module.graph.nodes:
        is_kept = any(_is_within(_layer_of(node), name) for name in names)
        # Left to itself, the dynamic quantizer would take convolutions too.
        is_kept |= is_dynamic and "conv" in str(node.target)
        if node.op == "call_function" and (is_kept or not _suits_int8(node)):
            node.meta["quantization_annotation"] = QuantizationAnnotation(_annotated=True)
    config = xnnpack_quantizer.get_symmetric_quantization_config(True, is_dynamic=is_dynamic)
    quantizer = xnnpack_quantizer.XNNPACKQuantizer().set_global(config)
    # It would turn integer constants into floats, which breaks an index.
    quantizer.transform_for_annotation = lambda model: model
    # These patterns match only batch norms in training, and each takes several exports to build.
    quantizer.SUPPORTED_PATTERNS = [
        pattern for pattern in quantizer.SUPPORTED_PATTERNS if "_bn" not in pattern.name
    ]
    observed = prepare_pt2e(module, quantizer)
    with torch.no_grad():
        for sample in inputs:
            args, kwargs = (sample, {}) if not is_dynamic else sample
            observed(*copy.deepcopy(args if isinstance(args, tuple) else (args,)), **kwargs)
    quantized = convert_pt2e(observed)
    if not any("quantize" in str(node.target) for node in quantized.graph.nodes):
        raise EtfastError("no layer of this model can be quantized in that way")
    with torch.no_grad():
        # Calibration has run the model, and so changed its state.
        for name in program.graph_signature.buffers:
            buffer = dict(quantized.named_buffers()).get(name)
            if buffer is not None and name in program.state_dict:
                buffer.copy_(program.state_dict[name])
    return _export_again(quantized, program, program.example_inputs)


def static_int8(
    program: ExportedProgram, inputs: Any, keep_float: Sequence[str] = ()
) -> ExportedProgram:
    """Quantizes weights and activations to int8. It suits convolutions and long sequences.

    `inputs` is a list of real inputs to calibrate with, each a tensor or a tuple of arguments.
    `keep_float` names modules to leave alone, with all within them; "name:own" is a module without
    those, and "" is the outermost `forward` itself.
    """
    samples = [inputs] if isinstance(inputs, tuple | torch.Tensor) else list(inputs)
    if not samples:
        raise EtfastError("there is no input to calibrate with")
    return _quantize(program, samples, keep_float, is_dynamic=False)


def dynamic_int8(program: ExportedProgram, keep_float: Sequence[str] = ()) -> ExportedProgram:
    """Quantizes linear layers' weights to int8, and their inputs as the model runs.

    It needs no calibration, and loses less than `static_int8`. `keep_float` is as for that.
    """
    return _quantize(program, [program.example_inputs], keep_float, is_dynamic=True)


def _lower(program: ExportedProgram, **options: Any) -> Any:
    config = EdgeCompileConfig(_check_ir_validity=False)
    return to_edge_transform_and_lower(
        open_blocks(program), compile_config=config, generate_etrecord=True, **options
    )


def _partitioners(program: ExportedProgram) -> list[Any]:
    dtypes = {getattr(node.meta.get("val"), "dtype", None) for node in program.graph.nodes}
    return [XnnpackPartitioner(**{"enable_bf16": True} if torch.bfloat16 in dtypes else {})]


def lower_to_xnnpack(program: ExportedProgram) -> Any:
    """Gives XNNPACK all that it takes, in bfloat16 too."""
    return _lower(program, partitioner=_partitioners(program)).to_executorch()


def xnnpack_passes(program: ExportedProgram) -> Any:
    """The same, after XNNPACK's own passes. They drop copies that would split the delegate."""
    passes = get_transform_passes()
    return _lower(
        program, partitioner=_partitioners(program), transform_passes=passes
    ).to_executorch()


def fold_transposes(program: ExportedProgram, partitioner: list[Any] | None = None) -> Any:
    """Stores weights as CPU kernels read them, so that no run has to transpose them."""
    config = ExecutorchBackendConfig(do_quant_fusion_and_const_prop=True)
    return _lower(program, partitioner=partitioner).to_executorch(config)
