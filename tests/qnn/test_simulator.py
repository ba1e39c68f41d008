"""QNN's layers, on Qualcomm's HTP simulator. `make test-qnn` runs it, and CI does not."""

import importlib.util
import sys
from pathlib import Path

from tests.support.programs import NEWEST, etfast_json, notes, run, sdk

EXPORT = """
import sys, torch
from torch import nn
from executorch.backends.qualcomm.serialization.qc_schema import QcomChipset
from executorch.backends.qualcomm.utils import utils

for name, width, level in (("small", 16, 2), ("large", 512, 2), ("silent", 16, 0)):
    layers = nn.Sequential(nn.Conv2d(3, 16, 3), nn.Sigmoid(), nn.Conv2d(16, width, 3), nn.Tanh())
    specs = utils.generate_qnn_executorch_compiler_spec(
        QcomChipset.SM8650, utils.generate_htp_compiler_spec(use_fp16=True), profile_level=level
    )
    program = utils.to_edge_transform_and_lower_to_qnn(
        layers.eval(), (torch.rand(1, 3, 24, 24),), specs, generate_etrecord=True
    ).to_executorch()
    program.save(f"{name}.pte")
    program.get_etrecord().save(f"{name}.etrecord")
"""


def test_a_layer_that_is_enlarged_gains_the_cycles(tmp_path):
    (libraries,) = importlib.util.find_spec("onnxruntime_qnn").submodule_search_locations
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/x86_64-linux-clang").symlink_to(Path(libraries))
    env = {"QNN_SDK_ROOT": tmp_path}
    # The exporter of 1.5.1 cannot start this simulator.
    paths = {"LD_LIBRARY_PATH": libraries, "PYTHONPATH": sdk(NEWEST).parent}
    run(sys.executable, "-c", EXPORT, cwd=tmp_path, env=env | paths)

    def cycles(name):
        flags = (f"{name}.pte", "--etrecord", f"{name}.etrecord", "--runs", 2, "--warmup", 0)
        rows = etfast_json("run", *flags, cwd=tmp_path, env=env)["foreign_clock"]
        return {row["module"]: row["foreign_per_run"] for row in rows if row["module"]}

    small, large = cycles("small"), cycles("large")
    # The simulator's counts are noisy, and it gives a convolution's cycles to the next layer.
    assert large["3"] / large["1"] > 4 * small["3"] / small["1"]
    assert "no_qnn_events" in notes("run", "silent.pte", "--runs", 2, cwd=tmp_path, env=env)
