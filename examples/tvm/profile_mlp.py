"""Profiles a small network on TVM's Relax VM: python profile_mlp.py PROFILER.so OUT.etdp"""

import sys

import numpy as np
import tvm
import tvm_ffi
from tvm import relax
from tvm.relax.frontend import nn

WARM_UP_RUNS, RUNS = 3, 50


class Mlp(nn.Module):
    def __init__(self) -> None:
        self.hidden, self.output = nn.Linear(256, 512), nn.Linear(512, 10)

    def forward(self, x: nn.Tensor) -> nn.Tensor:
        return nn.softmax(self.output(nn.relu(self.hidden(x))))


def main(library: str, dump: str) -> None:
    module, weights = Mlp().export_tvm({"forward": {"x": nn.spec.Tensor((4, 256), "float32")}})
    fused = relax.get_pipeline("zero")(module)
    vm = relax.VirtualMachine(tvm.compile(fused, target="llvm"), tvm.cpu())
    shapes = [(4, 256), *(weight.shape for _, weight in weights)]
    random = np.random.default_rng(0)
    arguments = [
        tvm.runtime.tensor(random.normal(0, 0.1, shape).astype("float32")) for shape in shapes
    ]
    for _ in range(WARM_UP_RUNS):
        expected = vm["forward"](*arguments).numpy()

    profiler = tvm_ffi.load_module(library)
    profiler["open"]()
    vm.set_instrument(profiler["instrument"])
    for _ in range(RUNS):
        output = profiler["run"](vm["forward"], *arguments)
    profiler["close"](dump)
    np.testing.assert_array_equal(output.numpy(), expected)


if __name__ == "__main__":
    main(*sys.argv[1:])
