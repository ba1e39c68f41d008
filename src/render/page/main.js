// Puts the embedded report on the page.

const data = JSON.parse(byId("data").textContent);
const currentDump = () => data.dumps[byId("dump").selectedIndex];

function shareCell(value, row) {
  const bar = element("span", "", `bar ${row.inDelegate ? "delegate" : "kernel"}`);
  bar.style.width = `${clamp(value ?? 0, 0, 100)}%`;
  const cell = element("span", percent(value));
  cell.appendChild(element("span", "", "track")).append(bar);
  return cell;
}

const formats = {
  text: visible,
  count,
  duration,
  percent,
  durationChange: (us) => signed(us, duration),
  percentChange: (value) => signed(value, percent),
  bar: shareCell,
};

// The columns come with the data. `special` has formats by key. A heading such as "p50" stays small.
function tableOf(id, sortKey, special = {}) {
  const columns = data.tables[id].map(({ key, heading, format }) => ({
    key,
    title: heading.replace(/^[a-z](?!\d)/, (letter) => letter.toUpperCase()),
    format: special[key] ?? formats[format],
  }));
  return new Table(byId(id), columns, sortKey);
}

const operators = tableOf("operators", "typical_us");
const modules = tableOf("modules", undefined, {
  operator: (name, row) => "\u2003".repeat(row.depth - 1) + visible(name),
  module_type: (type) => visible(type?.split(".").pop() ?? ""),
});
const foreign = tableOf("foreign", undefined, {
  operator: (name, row) => visible(name) + (row.is_total ? " (a total)" : "") + (row.is_estimate ? " (estimated)" : ""),
  instruction: (index) => String(index ?? ""),
  foreign_per_run: (amount, row) => (row.typical_us === null ? count(amount) : duration(row.typical_us)),
  unit: (unit, row) => (row.typical_us === null ? (unit ?? "not known") : "time"),
});
const allocators = tableOf("allocators");
const flame = new FlameChart(byId("flame"), byId("flame-detail"), byId("flame-range"));
const plot = new LatencyPlot(byId("latency"), showRun);

function showRun(run) {
  let remark = "";
  if (!run.detailed) remark = " (recorded without operator detail)";
  else if (!run.spans) remark = " (its spans were left out of this page)";
  else if (run.thinned) remark = " (its shortest spans were left out of this page)";
  byId("flame-title").textContent = `Run ${run.run}: ${duration(run.us)}${remark}`;
  flame.show(run, currentDump().names);
}

function showFigures(summary) {
  const source = summary.latency_runs < summary.runs ? `runs ${summary.latency_untraced ? "with no tracer" : "without detail"}` : "";
  const [low, high] = [summary.framework_tax_estimate_low_percent, summary.framework_tax_estimate_high_percent];
  const measured = summary.tracer_cost_significant;
  const figures = [
    ["Latency p50", duration(summary.latency_p50_us), source],
    ["p90", duration(summary.latency_p90_us), ""],
    ["p99", duration(summary.latency_p99_us), ""],
    ["Without XNNPACK's profiling", duration(summary.latency_estimate_us), "an estimate"],
    ["First run", duration(summary.first_run_us), summary.after_warm_up ? "after warm-up" : ""],
    ["Loading", duration(currentDump().report.summary.load_us), ""],
    ["Framework tax", percent(summary.typical_framework_tax_percent), measured ? `est. ${percent(low)}–${percent(high)} untraced` : ""],
    ["Tracer cost", measured ? percent(summary.tracer_cost_percent) : "", `${summary.tracer_cost_ns_per_span?.toFixed(0)} ns a span`],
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
    ["kernel", "kernels", summary.typical_kernels_percent],
    ["delegate", "delegates", summary.typical_delegates_percent],
    ["framework", "framework", summary.typical_framework_tax_percent],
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

function notesOnGroup(summary, rows) {
  const notes = [];
  if (summary.clusters) {
    const clusters = summary.clusters.map((cluster) => `${counted(cluster.runs, "run")} around ${duration(cluster.latency_p50_us)}`);
    notes.push(`The runs fall into clusters, which the figures mix: ${clusters.join(", ")}.`);
  }
  if (summary.stalled_runs) {
    const worst = rows.reduce((a, b) => (b.stall_us > a.stall_us ? b : a), { stall_us: summary.typical_us / 2 });
    const where = worst.operator ? `, losing ${duration(worst.stall_us)} in ${visible(worst.operator)}` : "";
    notes.push(`${counted(summary.stalled_runs, "run")} stalled${where}. The split and the table show a typical run.`);
  }
  if (summary.has_unplaced_runs) notes.push("Nothing tells which method these runs are of, so they count for none.");
  if (summary.method_candidates) notes.push(`Several methods fit these runs: ${visible(summary.method_candidates)}.`);
  if (summary.latency_max_us === 0) notes.push("The clock never moved, so no time is known.");
  return notes;
}

function showNotes(report, ofGroup) {
  const { losses, unfinished } = report;
  const notes = [
    [losses.dropped_runs, "run", "did not fit in the recorder's memory"],
    [losses.dropped_events, "event", "did not fit, or came outside any run"],
    [losses.lost_values, "value", "could not be stored"],
    [losses.lost_names, "name", "did not fit"],
    [losses.bad_calls, "bad call", "to the recorder"],
    [losses.evicted_runs, "older run", "made way for newer ones"],
    [losses.fast_runs, "run", "under the latency threshold, not kept, so the figures are not those of a usual run"],
    [report.damaged_dumps, "damaged dump", "elsewhere in the file"],
    [report.missing_files, "file", "missing between the others of this recording"],
    [report.unclosed_drains, "drain", "not closed, so the last runs may be missing"],
    [report.torn_ends, "torn end", "of a file, half written and left out"],
    [report.unsaved_tracers, "tracer", "whose later runs reached no file"],
  ].filter(([number]) => number).map(([number, noun, what]) => `${counted(number, noun)} ${what}.`);
  if (unfinished.length) notes.unshift(`The recording stopped in ${visible(unfinished.at(-1).name)}.`);
  if (report.tick_hz === null) notes.push("The clock's rate is not known, so ticks are shown as nanoseconds.");
  byId("notes").replaceChildren(...[...notes, ...ofGroup].map((note) => element("li", note)));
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

function showLabel() {
  const { report, runs } = currentDump();
  const index = byId("label").selectedIndex;
  const summary = report.labels[index] ?? report.summary;
  const own = (rows) => rows.filter((row) => row.group === index);
  const ownRuns = runs.filter((run) => run.label === index);
  byId("subtitle").textContent = `${counted(summary.runs, "run")}, ${count(summary.detailed_runs)} with operator detail`;
  showNotes(report, notesOnGroup(summary, own(report.rows)));
  showFigures(summary);
  showSplit(summary);
  showLeftOut(summary, ownRuns);
  byId("latency-section").hidden = byId("flame-section").hidden = !ownRuns.length;
  plot.show(ownRuns);
  for (const [table, rows] of [[modules, own(currentDump().modules)], [operators, nested(own(report.rows))], [foreign, own(report.foreign_clock)], [allocators, report.allocators]]) {
    table.table.closest("section").hidden = !rows.length;
    table.show(rows);
  }
}

function showDump() {
  const { report } = currentDump();
  byId("label").replaceChildren(...report.labels.map((summary) => element("option", visible(summary.title))));
  byId("label-choice").hidden = report.labels.length < 2;
  const context = Object.entries(report.context).map(([key, value]) => ` · ${visible(key)} ${visible(value)}`);
  byId("footer").textContent = `etfast ${data.version}${context.length ? `. Recorded with${context.join("").slice(2)}` : ""}`;
  showLabel();
}

function showDiff(diff) {
  const named = (change) => (diff.labels.length > 1 ? `${visible(change.title)}: ` : "");
  const verdicts = { unchanged: "within the noise", unknown: "too few runs to tell" };
  const verdict = (value) => element("span", verdicts[value] ?? value, value);
  byId("diff").hidden = false;
  for (const change of [...diff.labels, ...diff.clusters]) {
    const [before, after] = [change.before_latency_p50_us, change.after_latency_p50_us].map(duration);
    const line = element("li", `${named(change)}${change.cluster === null ? "Latency" : `Cluster ${change.cluster + 1}`} p50 ${before} → ${after} ${signed(change.latency_change_percent, percent)}, `);
    byId("diff-latency").appendChild(line).append(verdict(change.verdict));
  }
  tableOf("diff-table", undefined, { operator: (name, row) => named(row) + visible(name), verdict }).show(diff.rows);
}

function redraw() {
  plot.draw();
  if (plot.runs.length) flame.draw();
}

byId("title").textContent = data.dumps.map((dump) => visible(dump.title)).join(" → ");
document.title = `${byId("title").textContent} · etfast`;
for (const dump of data.dumps) {
  dump.names = dump.names.map(visible);
  byId("dump").append(element("option", visible(dump.title)));
}
byId("dump").selectedIndex = data.dumps.length - 1;
byId("dump-choice").hidden = !data.diff;
byId("dump").addEventListener("change", showDump);
byId("label").addEventListener("change", showLabel);
byId("slowest").addEventListener("click", () => plot.pickSlowest());
byId("zoom-in").addEventListener("click", () => flame.zoom(0.5));
byId("zoom-out").addEventListener("click", () => flame.zoom(2));
byId("zoom-reset").addEventListener("click", () => flame.view(0, flame.length));
byId("search").addEventListener("input", (event) => {
  operators.search = flame.search = event.target.value.trim().toLowerCase();
  operators.draw();
  redraw();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
if (data.diff) showDiff(data.diff);
showDump();
