"""etfast kernels, against ExecuTorch's own selective build."""

import pytest
import yaml
from executorch.codegen.tools.gen_oplist import gen_oplist
from executorch.codegen.tools.gen_selected_op_variants import write_selected_op_variants
from torchgen.selective_build.selector import SelectiveBuilder

from tests.support.models import model
from tests.support.programs import etfast, etfast_json


@pytest.mark.parametrize(
    "name", ["cnn", "cnn_xnnpack", "transformer", "transformer_xnnpack", "mlp_fp16", "branching"]
)
def test_the_yaml_equals_gen_oplists_and_the_code_generator_accepts_it(name, tmp_path, monkeypatch):
    monkeypatch.chdir(model(name).parent)
    ours, theirs = tmp_path / "ours.yaml", tmp_path / "theirs.yaml"
    etfast("kernels", model(name), "--format", "yaml", "-o", ours)
    gen_oplist(theirs, model_file_path=model(name).name)
    found, expected = (yaml.safe_load(path.read_text()) for path in (ours, theirs))
    for content in (found, expected):
        content["et_kernel_metadata"] = {
            name: set(keys) for name, keys in content["et_kernel_metadata"].items()
        }
    assert found == expected
    assert set(SelectiveBuilder.from_yaml_path(str(ours)).operators) == set(expected["operators"])
    write_selected_op_variants(str(ours), str(tmp_path))
    header = (tmp_path / "selected_op_variants.h").read_text()
    assert all(name.partition("::")[2] in header for name in expected["et_kernel_metadata"])


def test_a_kernel_that_no_trace_reached_is_marked_and_dropped_only_on_request(tmp_path):
    etfast("run", model("branching"), "--runs", 6, "-o", tmp_path / "run.etdp")
    command = ("kernels", model("branching"), tmp_path / "run.etdp")
    rows = {row["name"]: row for row in etfast_json(*command)["rows"]}
    assert [
        (rows[name]["reached"], rows[name]["calls"]) for name in ("aten::sin.out", "aten::cos.out")
    ] == [("yes", 3), ("no", 0)]
    report = {
        row["operator"]: row["total_us"]
        for row in etfast_json("report", tmp_path / "run.etdp")["rows"]
    }
    assert rows["aten::sin.out"]["total_us"] == pytest.approx(report["sin.out"])
    assert "aten::cos.out" in etfast(*command, "--format", "yaml").stdout
    dropped = etfast(*command, "--format", "yaml", "--drop-unreached")
    assert "aten::cos.out" not in dropped.stdout
    assert "aten::cos.out" in dropped.stderr
