// Puts the embedded report on the page.

const data = JSON.parse(byId("data").textContent);
const currentDump = () => data.dumps[byId("dump").selectedIndex];

const times = new Table(byId("operators"));
const foreign = new Table(byId("foreign"), { picks: false });
const allocators = new Table(byId("allocators"), { picks: false });
const map = new ModuleMap(byId("map"), byId("map-path"));
const roofline = new Roofline(byId("roofline"), byId("roofline-detail"), byId("roofline-remark"));
const memory = new MemoryPlot(byId("memory"), byId("memory-detail"), byId("memory-remark"));
const flame = new FlameChart(byId("flame"), byId("flame-detail"), byId("flame-range"));
const plot = new LatencyPlot(byId("latency"), showRun);
let chosenBy;

function withTitle(text, title) {
  return Object.assign(element("span", text), { title: visible(title) });
}

const columns = {
  op: columnsOf(data.tables.op),
  instruction: columnsOf(data.tables.instruction, {
    operator: (name, row) => {
      const cell = element("span", visible(name));
      if (row.shapes) cell.append(element("small", visible(row.shapes)));
      return cell;
    },
    instruction: String,
  }),
  module: columnsOf(data.tables.module, {
    operator: (name, row) => {
      const cell = element("span", visible(name), "indented");
      cell.style.setProperty("--depth", Math.min(row.depth - 1, 12));
      return cell;
    },
    module_type: (type) => withTitle(visible(type.split(".").pop()), type),
  }),
  source: columnsOf(data.tables.source, { operator: (name, row) => (row.source ? withTitle(fileName(name), name) : visible(name)) }),
  foreign: columnsOf(data.tables.foreign, {
    operator: (name, row) => visible(name) + (row.is_total ? " (a total)" : "") + (row.is_estimate ? " (estimated)" : ""),
    instruction: String,
    foreign_per_run: (amount, row) => (row.per_run_us === null ? count(amount) : duration(row.per_run_us)),
  }),
  allocators: columnsOf(data.tables.allocators),
};

function showRun(run) {
  let remark = "";
  if (!run.detailed) remark = " (recorded without operator detail)";
  else if (!run.spans) remark = " (its spans were left out of this page)";
  else if (run.thinned) remark = " (its shortest spans were left out of this page)";
  byId("flame-title").textContent = `Run ${run.run}: ${duration(run.us)}${remark}`;
  flame.show(run, currentDump().names);
}

// The report lists each row's children right after it.
function nested(rows) {
  const top = [];
  for (const row of rows) {
    if (row.parent === null) top.push({ ...row, children: [], inDelegate: row.kind === "delegate" });
    else top.at(-1).children.push({ ...row, inDelegate: top.at(-1).inDelegate });
  }
  return top;
}

function showLeftOut(summary, runs) {
  const charted = runs.filter((run) => run.spans).length;
  const remarks = [];
  if (runs.length < summary.runs) remarks.push(`${count(runs.length)} of ${count(summary.runs)} runs are plotted`);
  if (charted < summary.detailed_runs) remarks.push(`${count(charted)} of ${count(summary.detailed_runs)} runs with detail have a flame chart`);
  byId("left-out").textContent = remarks.length
    ? `To keep this page quick, ${remarks.join(" and ")}; the slowest are among them. The figures cover all runs.`
    : "";
}

// Layers say most. Without them, a delegate's operators say more one by one than by their kind.
function firstBy(rows) {
  if (rows.module.some((row) => row.module)) return "module";
  return rows.op[0]?.children.length && rows.op[0].share_percent > 80 ? "instruction" : "op";
}

function showTimes(dump, group, rows) {
  const titles = { op: "Operator", instruction: "Instruction", module: "Module", source: "Source line" };
  const offered = Object.fromEntries(Object.entries(titles).filter(([by]) => rows[by].length));
  byId("operators-section").hidden = !rows.op.length;
  const choose = showTabs(byId("by"), offered, (by) => {
    const hidden = dump[by]?.hidden[group];
    byId("hidden-rows").textContent = hidden ? `To keep this page quick, it leaves out the ${count(hidden)} fastest rows.` : "";
    times.show(columns[by], rows[by], by === "module" ? undefined : "per_run_us");
    times.revealMarked();
  });
  choose(chosenBy in offered ? chosenBy : firstBy(rows));
  Object.keys(offered).forEach((by, i) => byId("by").children[i].addEventListener("click", () => (chosenBy = by)));
}

// It shows a section that has data. For one that has none, it gives the line that says how to get it.
function offer(id, hasData, line) {
  byId(`${id}-section`).hidden = !hasData;
  return hasData ? "" : line;
}

// The memory plan of the group's model, if that was given.
const plansOf = (dump, summary) => dump.plans[dump.plan_of_group[summary.group] ?? 0];

function showViews(dump, summary, rows) {
  const plans = plansOf(dump, summary);
  const dots = Roofline.dotsOf(rows.instruction);
  const plan = plans?.methods.find((one) => one.method === summary.method);
  const steps = plan ? plans.instructions.filter((step) => step.method === plan.method && step.live_bytes !== null) : [];
  const isOpaque = rows.op.some((row) => row.inDelegate && !row.children.length);
  const hasModel = Boolean(plans);
  const withoutLayers = dump.module ? "the ETRecord has no layer for these runs; XNNPACK's need `--pte` too" : "pass `--etrecord FILE`";
  const withoutPlan = plans?.failed ? "the model's plan cannot be followed; `etfast memory` says why" : "it is not known which method ran; pass `--method`";
  const lines = [
    summary.runs && !summary.detailed_runs && "Operators: no run has them. Record with `--profile-every 2`.",
    !hasModel && "Findings, shapes, the roofline and memory: pass `--pte MODEL.pte`.",
    offer("map", rows.module.some((row) => row.module), `Time by module: ${withoutLayers}.`),
    offer("roofline", dots.length, hasModel && "The roofline: no operator's flops are known. Dynamic shapes have only bounds."),
    offer("memory", steps.length, hasModel && `Memory: ${withoutPlan}.`),
    offer("foreign", rows.foreign.length, isOpaque && "GPU and NPU events: the delegate logged none. Turn its own profiling on."),
  ].filter(Boolean);
  offer("absent", lines.length);
  byId("absent").replaceChildren(...lines.map(itemWithCode));
  map.show(rows.module);
  roofline.show(dots, summary);
  memory.show(plan, steps);
  showNotes("memory-notes", plans?.notes ?? [], plans?.methods.indexOf(plan));
  foreign.show(columns.foreign, rows.foreign.map((row) => ({ ...row, inDelegate: true, unit: row.per_run_us === null ? (row.unit ?? "not known") : "time" })));
  offer("allocators", dump.report.allocators.length);
  allocators.show(columns.allocators, dump.report.allocators);
}

function showGroup() {
  const dump = currentDump();
  const { report } = dump;
  const group = byId("label").selectedIndex;
  const summary = report.labels[group] ?? report.summary;
  const own = (all = []) => all.filter((row) => row.group === group);
  const rows = {
    op: nested(own(report.rows)),
    instruction: nested(own(dump.instruction.rows)),
    module: own(dump.module?.rows),
    source: own(dump.source?.rows),
    foreign: own(report.foreign_clock),
  };
  const runs = dump.runs.filter((run) => run.label === group);
  const of = report.labels.length === 1 && summary.method ? ` of ${visible(summary.title)}` : "";
  const file = report.context.model && report.context.model !== dump.title ? `, in ${visible(dump.title)}` : "";
  byId("subtitle").textContent = `${counted(summary.runs, "run")}${of}, ${count(summary.detailed_runs)} with operator detail${file}`;
  showNotes("notes", report.notes, group);
  showSlowest(summary, rows.module, rows.instruction);
  showFindings(own(report.findings), plansOf(dump, summary) && !summary.runs_with_tensors);
  showFigures(report, summary);
  showSplit(summary);
  showTimes(dump, group, rows);
  showViews(dump, summary, rows);
  showLeftOut(summary, runs);
  byId("latency-section").hidden = byId("flame-section").hidden = !runs.length;
  plot.show(runs);
}

// It starts on the group that takes the most time, which for a language model is decoding.
function showDump() {
  const { labels, context } = currentDump().report;
  const phaseOf = (summary) => (currentDump().report.llm.some((llm) => llm.group === summary.group) ? " (decode)" : "");
  const totals = labels.map((summary) => summary.runs * summary.latency_p50_us);
  byId("label").replaceChildren(...labels.map((summary) => element("option", visible(summary.title) + phaseOf(summary))));
  byId("label").selectedIndex = totals.reduce((best, total, i) => (total > totals[best] ? i : best), 0);
  byId("label-choice").hidden = labels.length < 2;
  byId("footer").textContent = `etfast ${data.version}${context.model_hash ? `. The model's hash is ${visible(context.model_hash)}.` : ""}`;
  showContext(context);
  showGroup();
}

function drawMarks() {
  memory.draw();
  if (plot.runs.length) flame.draw();
}

function redraw() {
  for (const view of [map, roofline, plot]) view.draw();
  drawMarks();
}

// Two dumps of one model go by their own names.
const models = data.dumps.map((dump) => dump.report.context.model);
const namesModels = models.every((model) => model && model !== "not known") && models[0] !== models[1];
byId("title").textContent = visible((namesModels ? models : data.dumps.map((dump) => dump.title)).join(" → "));
document.title = `${byId("title").textContent} · etfast`;
for (const dump of data.dumps) byId("dump").append(element("option", visible(dump.title)));
byId("dump").selectedIndex = data.dumps.length - 1;
byId("dump-choice").hidden = !data.diff.op;
byId("dump").addEventListener("change", showDump);
byId("label").addEventListener("change", showGroup);
byId("slowest").addEventListener("click", () => plot.pickSlowest());
byId("zoom-in").addEventListener("click", () => flame.zoom(0.5));
byId("zoom-out").addEventListener("click", () => flame.zoom(2));
byId("zoom-reset").addEventListener("click", () => flame.view(0, flame.length));
byId("unpick").addEventListener("click", () => picking.pick(null));
byId("search").addEventListener("input", (event) => {
  times.search = flame.search = event.target.value.trim().toLowerCase();
  times.draw();
  drawMarks();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") picking.pick(null);
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
picking.onChange = () => {
  times.revealMarked();
  roofline.revealMarked();
  drawMarks();
};
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
if (data.accuracy) showAccuracy(data.accuracy, data.tables.accuracy);
if (data.diff.op) showDiff(data.diff, data.tables.diff);
showDump();
