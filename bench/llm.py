"""Whether tokens a second agree with those of ExecuTorch's own TextLLMRunner."""

import json
import statistics
import sys

from tests.support.programs import BUILD, ROOT, etfast, etfast_json, run

from .results import WORK, Results

FOLDER = BUILD / "models" / "smollm2"
ROUNDS, NEW_TOKENS = 7, 128
GENERATE = f"""import json, sys
import executorch.extension.llm.custom_ops.custom_ops, executorch.kernels.quantized
from executorch.extension.llm.runner import GenerationConfig, TextLLMRunner
runner, all_stats = TextLLMRunner(*sys.argv[1:]), []
config = GenerationConfig(max_new_tokens={NEW_TOKENS}, temperature=0, echo=False, ignore_eos=True)
def keep(stats):
    decode_ms = stats.inference_end_ms - stats.prompt_eval_end_ms - stats.aggregate_sampling_time_ms
    prefill_ms = stats.prompt_eval_end_ms - stats.inference_start_ms
    all_stats.append({{
        "prompt_tokens": stats.num_prompt_tokens,
        "prefill_tokens_per_s": 1000 * stats.num_prompt_tokens / prefill_ms,
        "decode_tokens_per_s": 1000 * stats.num_generated_tokens / decode_ms,
    }})
prompt = "The quick brown fox jumps over the lazy dog. " * 6
for _ in range(2):
    runner.reset()
    runner.generate(prompt, config, lambda _: None, keep)
print("\\n" + json.dumps(all_stats[-1]))
"""


def tokens(results: Results) -> None:
    if not (FOLDER / "smollm2.pte").exists():
        run(sys.executable, ROOT / "examples/export_smollm2.py", FOLDER)
    model, dump = FOLDER / "smollm2.pte", WORK / "llm.etdp"
    generate = (sys.executable, "-c", GENERATE, model, FOLDER / "tokenizer.json")
    rounds = []
    for _ in range(ROUNDS):
        own = json.loads(run(*generate).stdout.splitlines()[-1])
        sizes = ("--prompt-tokens", own["prompt_tokens"], "--new-tokens", NEW_TOKENS)
        etfast("run", model, *sizes, "--runs", 2, "-o", dump, env={"ETFAST_PYTHON": sys.executable})
        rounds.append((own, etfast_json("report", dump)["llm"][0]))
    rows: list[dict[str, object]] = []
    for phase in ("prefill", "decode"):
        pairs = [[one[f"{phase}_tokens_per_s"] for one in both] for both in rounds]
        theirs, ours = (statistics.median(side) for side in zip(*pairs, strict=True))
        percent = statistics.median(100 * (b / a - 1) for a, b in pairs)
        rows.append(
            {"Phase": phase, "TextLLMRunner": theirs, "etfast run": ours, "Apart, %": percent}
        )
        results.at_most(f"Tokens a second against TextLLMRunner's, {phase}, %", abs(percent), 10)
    results.add_table("Tokens a second on SmolLM2-135M-Instruct", rows)
