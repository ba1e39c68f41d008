// What changed from the first dump to the second: latency, and layers or operators side by side.

function verdictOf(value) {
  return element("span", value === "unknown" ? "too little evidence" : value, value);
}

function latencyChange(change, name) {
  const [before, after] = [change.before_latency_p50_us, change.after_latency_p50_us].map((us) => duration(us) || "none");
  const what = { prefill: "First token", decode: "Each new token" }[change.phase] ?? (change.cluster === null ? "Latency" : `Cluster ${change.cluster + 1}`);
  const rise = (value) => signed(value, percent);
  const [low, high] = [change.latency_change_low_percent, change.latency_change_high_percent];
  const interval = low === null ? "" : ` (${rise(low)} to ${rise(high)})`;
  const line = element("li", `${name}${what} p50 ${before} → ${after} ${rise(change.latency_change_percent)}${interval}, `);
  line.append(verdictOf(change.verdict));
  return line;
}

function showDiff(diffs, described) {
  const { labels, clusters, phases, memory } = diffs.op;
  const named = (change) => (labels.length > 1 ? `${visible(change.title)}: ` : "");
  const table = new Table(byId("diff-table"));
  byId("diff").hidden = false;
  byId("diff-latency").append(...[...phases, ...labels, ...clusters].map((change) => latencyChange(change, named(change))));
  for (const [key, { before_bytes, after_bytes, change_percent }] of Object.entries(memory)) {
    const title = { planned: "Planned memory", weights: "Weights", file: "File" }[key];
    byId("diff-latency").append(element("li", `${title} ${size(before_bytes)} → ${size(after_bytes)} ${signed(change_percent, percent)}`));
  }
  for (const one of diffs.op.outputs.filter((output) => output.comparable)) {
    const verdict = one.identical ? "identical" : one.snr_db === null ? "wrong" : `SNR ${decibels(one.snr_db)}`;
    byId("diff-latency").append(element("li", `Output ${one.output} of ${visible(one.method ?? "")}: ${verdict}`));
  }
  const about = (note) => (note.group === null ? "" : named(labels[note.group]));
  byId("diff-notes").append(...diffs.op.notes.map((note) => itemWithCode(about(note) + note.text)));
  const show = (by) => {
    const rows = diffs[by].rows.map((row) => ({ ...row, sides: Math.max(row.before_us, row.after_us) }));
    const longest = rows.reduce((most, row) => Math.max(most, row.sides), 1e-9);
    const pair = (_, row) => {
      const cell = element("span", "", "track pair");
      cell.append(bar((100 * row.before_us) / longest, "framework"), bar((100 * row.after_us) / longest, "kernel"));
      return cell;
    };
    const columns = columnsOf(described, { operator: (name, row) => named(row) + visible(name), verdict: verdictOf });
    columns[0].title = by === "module" ? "Module" : "Operator";
    columns.splice(3, 0, { key: "sides", title: "Side by side", format: pair, className: "" });
    table.show(columns, rows);
  };
  const titles = diffs.module ? { module: "Module", op: "Operator" } : { op: "Operator" };
  byId("diff-by").hidden = !diffs.module;
  showTabs(byId("diff-by"), titles, show)(Object.keys(titles)[0]);
}
