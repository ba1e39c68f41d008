// Each layer's error beside its time, and the layer that spoils the outputs.

function showAccuracy({ summary, notes, rows }, described) {
  const layerName = (module) => visible(module || "(the model's own code)");
  const snr = summary.identical ? "is exact" : summary.output_snr_db === null ? "holds NaN or Inf" : `has an SNR of ${decibels(summary.output_snr_db)} against float`;
  byId("accuracy").hidden = false;
  byId("accuracy-verdict").append(`The output ${snr}. `);
  if (summary.culprit === null) byId("accuracy-verdict").append("No layer is to blame.");
  else byId("accuracy-verdict").append(summary.culprit ? "The culprit is the layer " : "The culprit is ", element("strong", layerName(summary.culprit)), ". ", ...withCode(`${summary.evidence} ${summary.advice}`));
  showNotes("accuracy-notes", notes, null);
  // The bar is full where the error is as large as the signal, and empty from 60 dB up.
  const impact = (value) => {
    const cell = element("span", decibels(value));
    cell.appendChild(element("span", "", "track")).append(bar(100 - value / 0.6, "framework"));
    return cell;
  };
  const columns = columnsOf(described, { module: layerName, impact_db: impact, module_time_percent: shareCell });
  new Table(byId("accuracy-table"), { picks: false }).show(columns, rows);
}
