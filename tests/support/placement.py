"""Checks where XNNPACK's events were placed, by what the aligner does not look at."""

import math
import re
from collections import Counter

from torch import nn

from .programs import etfast_json

HEAVY = re.compile("Convolution|Fully Connected")
OWN_EVENTS = {
    nn.Sigmoid: "Sigmoid|Invalid Unary Op",
    nn.Hardswish: "HardSwish|Invalid Unary Op",
    nn.Tanh: "TanH|Invalid Unary Op",
    nn.MaxPool2d: "Max Pooling",
    nn.AdaptiveAvgPool2d: "Mean",
    nn.ZeroPad2d: "Constant Pad",
    nn.ReLU: "Clamp",
    nn.ReLU6: "Clamp",
}


def expected_kernel(layer):
    """XNNPACK names its micro-kernel, which follows from the layer's geometry."""
    if isinstance(layer, nn.Linear):
        return "Fully Connected"
    if layer.groups > 1:
        return "DWConv"
    return r"\) GEMM" if layer.kernel_size == layer.stride == (1, 1) else "IGEMM"


def check_placement(network, dump, *flags):
    """Returns the share of the events' time that was placed."""
    report = etfast_json("report", dump, "--by", "instruction", *flags)
    events = [row for row in report["rows"] if row["kind"] == "inner"]
    layers, seen = dict(network.named_modules()), Counter()
    for event in events:
        layer = layers.get(event["module"])
        if HEAVY.match(event["name"]):
            seen[event["module"]] += 1
            assert re.search(expected_kernel(layer), event["name"]), event
            weight = re.findall(r"\[(.*?)\]", event["shapes"])[1]
            assert math.prod(map(int, weight.split(","))) == layer.weight.numel(), event
        elif type(layer) in OWN_EVENTS and event["shapes"]:
            assert re.match(f"{OWN_EVENTS[type(layer)]}|Transpose|Convert|Static", event["name"]), (
                event
            )
    assert seen == {
        name: 1 for name, layer in layers.items() if isinstance(layer, nn.Conv2d | nn.Linear)
    }
    # XNNPACK counts whole microseconds, so a small graph's events may have no time at all.
    unplaced_us = report["summary"]["delegate_unplaced_us"]
    return 1 - unplaced_us / sum(row["per_run_us"] for row in events) if unplaced_us else 1
