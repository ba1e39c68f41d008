"""The flops of each convolution and matrix product, by PyTorch's count and by etfast's."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from .programs import etfast, etfast_json


class EachOperator(TorchDispatchMode):
    """FlopCounterMode's formulas, without its sums."""

    def __init__(self):
        super().__init__()
        self.flops = []

    def __torch_dispatch__(self, operator, _types, arguments=(), options=None):
        result = operator(*arguments, **options or {})
        if formula := flop_registry.get(operator.overloadpacket):
            self.flops.append(formula(*arguments, **options or {}, out_val=result))
        return result


def pytorchs_flops(module, example):
    with torch.no_grad(), EachOperator() as counter:
        module(example)
    return sorted(counter.flops)


def etfasts_flops(path, dump, *options):
    etfast("run", path, "--runs", 1, "--warmup", 0, "-o", dump, *options)
    rows = etfast_json("report", dump, "--pte", path, "--by", "instruction")["rows"]
    return sorted(row["flops"] for row in rows if row["flops"] and row["kind"] != "delegate")
