// The answer: what was run and where, what is slow, and the main figures.

function showContext(context) {
  const counts = { threads: "thread", cpus: "CPU" };
  const names = { executorch: "ExecuTorch ", cpu: "", system: "", date: "" };
  const facts = Object.entries(context).filter(([key, value]) => !["model", "model_hash", "etfast"].includes(key) && value !== "not known");
  const worded = facts.map(([key, value]) => {
    if (key === "executorch_from") return value === "etfast" ? "etfast's copy of the runtime" : "the environment's runtime";
    if (Object.hasOwn(counts, key)) return `${value} ${counts[key]}${value === "1" ? "" : "s"}`;
    return (Object.hasOwn(names, key) ? names[key] : `${key.replace(/^note\./, "")}: `) + value;
  });
  byId("context").replaceChildren(...worded.map((fact) => element("li", visible(fact))));
}

// Without a layer that is sure to be the slowest, it names an operator. XNNPACK's unattributed time is neither.
function showSlowest(summary, modules, instructions) {
  const layer = modules.find((row) => row.operator === summary.slowest_layer);
  const operators = instructions.flatMap((row) => (row.children.length ? row.children : [row])).filter((row) => row.kind !== "unattributed");
  const slowest = layer ?? operators.reduce((a, b) => (b.per_run_us > a.per_run_us ? b : a), { per_run_us: 0 });
  byId("slowest-layer").replaceChildren();
  if (!slowest.operator) return;
  const remark = layer ? layer.module_type && visible(layer.module_type.split(".").pop()) : placeOf({ ...slowest, operator: null });
  const [us, share] = layer ? [summary.slowest_layer_us, summary.slowest_layer_percent] : [slowest.per_run_us, slowest.share_percent];
  byId("slowest-layer").append(
    `The slowest ${layer ? "layer" : "operator"} is `,
    picking.attach(element("button", visible(slowest.operator), "link"), slowest),
    `${remark ? ` (${remark})` : ""}: ${duration(us)}${layer ? " of its own" : ""}, ${percent(share)} of a run.`,
  );
}

function findingItem(finding) {
  const [item, title, facts] = [element("li"), element("h3"), element("dl")];
  const inTime = `${finding.max_gain_percent.toFixed(0)}% to gain (${duration(finding.max_gain_us)} per run)`;
  const gain = `up to ${finding.max_gain_bytes === null ? inTime : `${size(finding.max_gain_bytes)} to gain`}`;
  title.append(element("code", finding.rule), ` ${gain}`);
  const add = (name, ...parts) => {
    facts.append(element("dt", name));
    facts.appendChild(element("dd")).append(...parts);
  };
  add("Because", ...withCode(finding.evidence));
  if (placeOf(finding)) add("Most in", picking.attach(element("button", placeOf(finding), "link"), finding));
  add("Try", ...withCode(finding.advice));
  item.append(title, facts);
  return item;
}

function showFindings(findings, wereSought) {
  byId("findings").replaceChildren(...findings.map(findingItem));
  if (!findings.length && wereSought && byId("slowest-layer").textContent) {
    byId("findings").append(element("li", "None of etfast's rules finds 2% or more to gain in these runs.", "quiet"));
  }
  byId("answer").hidden = !findings.length && !byId("slowest-layer").textContent;
}

// A language model's figures hold for both of its phases.
function figuresOfLlm(llm) {
  if (!llm) return [];
  const tracer = (isIncluded) => (isIncluded ? "with the tracer's cost" : "");
  return [
    ["First token", duration(llm.time_to_first_token_us), `for a prompt of ${rate(llm.prompt_tokens)}`],
    ["Prefill, tokens/s", rate(llm.prefill_tokens_per_s), tracer(llm.prefill_includes_tracer)],
    ["Decode, tokens/s", rate(llm.decode_tokens_per_s), tracer(llm.decode_includes_tracer)],
  ];
}

function showFigures(report, summary) {
  const withTracer = "with the tracer's cost";
  const source = summary.latency_includes_tracer ? withTracer : `runs ${summary.latency_untraced ? "with no tracer" : "without detail"}`;
  const measured = summary.tracer_cost_significant;
  const llm = report.llm.find((one) => one.label === summary.label && one.model === summary.model && one.method === summary.method);
  const figures = [
    ...figuresOfLlm(llm),
    ["Latency p50", duration(summary.latency_p50_us), source],
    ["p90", duration(summary.latency_p90_us), ""],
    ["p99", duration(summary.latency_p99_us), ""],
    ["Without XNNPACK's profiling", duration(summary.latency_estimate_us), "an estimate"],
    ["First run", duration(summary.first_run_us), summary.after_warm_up ? "after warm-up" : ""],
    ["Loading", duration(report.summary.load_us), ""],
    ["Framework tax", percent(summary.framework_tax_percent), summary.split_includes_tracer ? withTracer : "without the tracer's cost"],
    ["Tracer cost", measured ? percent(summary.tracer_cost_percent) : "", `${summary.tracer_cost_ns_per_span?.toFixed(0)} ns per span`],
  ];
  byId("figures").replaceChildren(
    ...figures.filter(([, value]) => value).map(([name, value, remark]) => {
      const card = element("div");
      card.append(element("dt", name), element("dd", value), element("dd", remark, "quiet"));
      return card;
    }),
  );
}

function showSplit(summary) {
  const parts = [
    ["kernel", "kernels", summary.kernels_percent],
    ["delegate", "delegates", summary.delegates_percent],
    ["framework", "framework", summary.framework_tax_percent],
  ];
  byId("split-section").hidden = summary.framework_tax_percent === null;
  byId("split").replaceChildren(
    ...parts.filter(([, , share]) => share > 0).map(([kind, , share]) => {
      const part = element("div", "", kind);
      part.style.flex = share;
      return part;
    }),
  );
  byId("split-legend").replaceChildren(...parts.map(([kind, name, share]) => element("span", `${name} ${percent(share)}`, kind)));
}

// Those on the whole result, and on one group of it.
function showNotes(id, notes, group) {
  const own = notes.filter((note) => note.group === null || note.group === group);
  byId(id).replaceChildren(...own.map((note) => itemWithCode(note.text)));
}
