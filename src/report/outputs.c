// What the runner has found wrong with each group's outputs.
#include "report/steps.h"

#include "read/trace.h"

static void add_faults(etf_outputs_tag *all, etf_text payload) {
  etf_outputs_tag more;
  if (payload.size_bytes < sizeof more)
    return;
  memcpy(&more, payload.data, sizeof more);
  if (!all->outputs[ETF_UNEXPECTED_OUTPUT])
    all->expected_snr_db = more.expected_snr_db;
  for (size_t i = 0; i < ETF_OUTPUT_FAULTS; i++)
    all->outputs[i] = all->outputs[i] ? all->outputs[i] : more.outputs[i];
  all->has_made_up_inputs |= more.has_made_up_inputs;
}

void etf_add_output_faults(etf_summary *group, const etf_runs *runs) {
  for (const etf_block_section *one = runs->sections.next; one != runs->sections.end; one++)
    if (one->tag == ETF_TAG_OUTPUTS)
      add_faults(&group->output_faults, one->payload);
}

void etf_note_outputs(etf_notes *notes, const etf_summary *group) {
  const etf_outputs_tag *faults = &group->output_faults;
  const int64_t number = group->group.number;
  const uint32_t nan = faults->outputs[ETF_NAN_OUTPUT], inf = faults->outputs[ETF_INF_OUTPUT];
  etf_note_on(notes, number, nan || inf, "non_finite_output",
              "Output %u holds %s%s. `etfast accuracy` finds the layer that made it.",
              (unsigned)(nan ? nan : inf) - 1, nan ? "NaN" : "Inf",
              faults->has_made_up_inputs ? " for the made-up inputs, so try real ones too" : "");
  etf_note_on(notes, number, faults->outputs[ETF_VARYING_OUTPUT], "varying_output",
              "Output %u differs from run to run, although the inputs are the same and the model "
              "has no state. Unless it draws random numbers, a kernel has a race or reads memory "
              "that was never set.",
              (unsigned)faults->outputs[ETF_VARYING_OUTPUT] - 1);
  etf_note_on(notes, number, faults->outputs[ETF_UNEXPECTED_OUTPUT], "unexpected_output",
              "Output %u is not what the bundled test case expects (SNR: %s).",
              (unsigned)faults->outputs[ETF_UNEXPECTED_OUTPUT] - 1,
              ETF_IN_DECIBELS(faults->expected_snr_db));
}
