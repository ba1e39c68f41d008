"""Whether tokens a second agree with those of ExecuTorch's own TextLLMRunner."""

import json
import random
import statistics
import sys

from tests.support.programs import BUILD, ROOT, SITE_PACKAGES, etfast, etfast_json, run

from .results import WORK, Results

FOLDER = BUILD / "models" / "smollm2"
MODEL = FOLDER / "smollm2.pte"
OWN_BLAS = SITE_PACKAGES / "executorch/lib/libexecutorch_kernels_optimized.so"
ROUNDS, NEW_TOKENS = 5, 128
GENERATE = f"""import json, sys
import executorch.extension.llm.custom_ops.custom_ops, executorch.kernels.quantized
from executorch.extension.llm.runner import GenerationConfig, TextLLMRunner
runner, all_stats = TextLLMRunner(*sys.argv[1:]), []
config = GenerationConfig(max_new_tokens={NEW_TOKENS}, temperature=0, echo=False)
def keep(stats):
    decode_ms = stats.inference_end_ms - stats.prompt_eval_end_ms - stats.aggregate_sampling_time_ms
    prefill_ms = stats.prompt_eval_end_ms - stats.inference_start_ms
    all_stats.append({{
        "steps": stats.num_generated_tokens,
        "prompt_tokens": stats.num_prompt_tokens,
        "prefill_tokens_per_s": 1000 * stats.num_prompt_tokens / prefill_ms,
        "decode_tokens_per_s": 1000 * stats.num_generated_tokens / decode_ms,
    }})
prompt = "The quick brown fox jumps over the lazy dog. " * 6
for _ in range(4):
    runner.reset()
    runner.generate(prompt, config, lambda _: None, keep)
print("\\n" + json.dumps(all_stats[1:]))
"""


def own_figures(**env: str) -> dict[str, float]:
    command = (sys.executable, "-c", GENERATE, MODEL, FOLDER / "tokenizer.json")
    all_stats = json.loads(run(*command, env=env).stdout.splitlines()[-1])
    assert all(stats["steps"] == NEW_TOKENS - 1 for stats in all_stats), "it ended early"
    medians = {key: statistics.median_low(one[key] for one in all_stats) for key in all_stats[0]}
    # Over all steps, as etfast's is.
    decode = statistics.harmonic_mean([one["decode_tokens_per_s"] for one in all_stats])
    return medians | {"decode_tokens_per_s": decode}


def etfast_figures(prompt_tokens: float) -> dict[str, float]:
    dump, sizes = WORK / "llm.etdp", ("--prompt-tokens", prompt_tokens, "--new-tokens", NEW_TOKENS)
    etfast("run", MODEL, *sizes, "--runs", 6, "-o", dump, env={"ETFAST_PYTHON": sys.executable})
    return etfast_json("report", dump)["llm"][0]


def tokens(results: Results) -> None:
    if not MODEL.exists():
        run(sys.executable, ROOT / "examples/export_smollm2.py", FOLDER)
    prompt_tokens = own_figures()["prompt_tokens"]
    ways = [
        # Python otherwise multiplies with PyTorch's BLAS, and has OpenMP's threads beside the pool.
        lambda: own_figures(OMP_NUM_THREADS="1", LD_PRELOAD=str(OWN_BLAS)),
        lambda: etfast_figures(prompt_tokens),
        own_figures,
    ]
    rounds = []
    for _ in range(ROUNDS):
        found = {way: way() for way in random.sample(ways, len(ways))}
        rounds.append([found[way] for way in ways])
    rows: list[dict[str, object]] = []
    for phase in ("prefill", "decode"):
        rates = [[one[f"{phase}_tokens_per_s"] for one in three] for three in rounds]
        theirs, ours, in_python = (statistics.median(side) for side in zip(*rates, strict=True))
        percents = [100 * (b / a - 1) for a, b, _ in rates]
        percent = statistics.median(percents)
        rows.append(
            {
                "Phase": phase,
                "TextLLMRunner": theirs,
                "etfast run": ours,
                "Apart, %": percent,
                "Range, %": f"{min(percents):+.0f} to {max(percents):+.0f}",
                "TextLLMRunner as Python loads it": in_python,
            }
        )
        results.at_most(f"Tokens a second against TextLLMRunner's, {phase}, %", abs(percent), 10)
    results.add_table("Tokens a second on SmolLM2-135M-Instruct", rows)
