"""Exports SmolLM2-135M-Instruct for XNNPACK, with 4-bit weights and a KV cache.

python examples/export_smollm2.py FOLDER
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# ExecuTorch's own converter needs torchtune, and its wheel lacks the model's sizes.
RENAMED = {
    "model.": "",
    "embed_tokens": "tok_embeddings",
    "input_layernorm": "attention_norm",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "feed_forward.w1",
    "mlp.down_proj": "feed_forward.w2",
    "mlp.up_proj": "feed_forward.w3",
    **{f"self_attn.{letter}_proj": f"attention.w{letter}" for letter in "qkvo"},
}
SIZES = {
    "dim": "hidden_size",
    "hidden_dim": "intermediate_size",
    "n_heads": "num_attention_heads",
    "n_kv_heads": "num_key_value_heads",
    "n_layers": "num_hidden_layers",
    "norm_eps": "rms_norm_eps",
    "rope_theta": "rope_theta",
    "vocab_size": "vocab_size",
}
SETTINGS = """base.model_class=smollm2 base.params=params.json base.checkpoint=weights.pth
model.use_kv_cache=true model.use_sdpa_with_kv_cache=true model.enable_dynamic_shape=true
quantization.qmode=8da4w quantization.group_size=32 backend.xnnpack.enabled=true
export.max_seq_length=512 export.max_context_length=512 export.output_name=smollm2.pte"""


def rename(name: str) -> str:
    for theirs, ours in RENAMED.items():
        name = name.replace(theirs, ours)
    return name


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    config = json.loads(Path(hf_hub_download(REPOSITORY, "config.json")).read_text())
    sizes = {ours: config[theirs] for ours, theirs in SIZES.items()}
    (folder / "params.json").write_text(json.dumps({**sizes, "use_hf_rope": True}))
    original = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    weights = {rename(name): tensor.float() for name, tensor in original.items()}
    torch.save(
        {**weights, "output.weight": weights["tok_embeddings.weight"]}, folder / "weights.pth"
    )
    shutil.copyfile(hf_hub_download(REPOSITORY, "tokenizer.json"), folder / "tokenizer.json")
    exporter = (sys.executable, "-m", "executorch.extension.llm.export.export_llm")
    subprocess.run([*exporter, *SETTINGS.split()], cwd=folder, check=True)
    (folder / "weights.pth").unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
