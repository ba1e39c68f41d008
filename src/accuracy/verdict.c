// A layer is blamed only if the real outputs are damaged, and its own error alone would do harm.
#include "accuracy/accuracy.h"

enum { OF_OUTPUT, OF_INPUT, OF_WEIGHTS };
static const double HARMFUL_DB = 25, DEAD_CHANNEL_DB = 3, CLEAR_LEAD_DB = 3,
                    MUCH_CLIPPED_PERCENT = 1;

typedef enum cause {
  ACTIVATION_OUTLIER,
  WEIGHT_OUTLIER,
  SHARED_SCALE,
  CLIPPING,
  ROUNDING,
  AN_OVERFLOW,
  NOT_A_NUMBER,
  LOST_STATE,
  BACKEND,
  SHORT_FLOATS
} cause;

#define KEEP                                                                                       \
  "Keep the layers in float: `etfast.remedies.static_int8(program, inputs, keep_float=%s)`."

static const struct {
  const char *name, *evidence, *advice;
} causes[] = {
    {"activation_outlier",
     "A few large activations take the whole int8 range, so most channels round to nothing.", KEEP},
    {"weight_outlier",
     "A few large weights take the whole int8 range, so the others round to nothing.", KEEP},
    {"shared_scale",
     "Tensors of very different sizes are concatenated, and so get one scale. The small ones round "
     "to nothing.",
     KEEP},
    {"clipping", "Many values lie outside the range that calibration saw, and are clipped.",
     "Calibrate with inputs like these: pass them to `etfast.remedies.static_int8`."},
    {"sensitive", "The output is very sensitive to this layer's rounding.", KEEP},
    {"overflow", "Its results are too large for their dtype, and become Inf.",
     "Export the model in float32, as with `model.float()`."},
    {"not_a_number", "It makes NaN in PyTorch too, so the export is not at fault.",
     "Check its weights, and that its inputs are in the range that it is defined for."},
    {"lost_state",
     "It reads a buffer that starts with values in PyTorch. The file does not hold those, because "
     "the model changes that buffer.",
     "Store them: `ExecutorchBackendConfig(passes=[InitializedMutableBufferPass(%s)])`."},
    {"backend", "The runtime's result is not what the exported graph gives for the same inputs.",
     "Check that the ETRecord is of this very export, with the same weights. If it is, this is a "
     "fault in the kernel or backend to report."},
    {"precision", "Its 16-bit floats are not precise enough for it.",
     "Export the model in float32, as with `model.float()`."}};

static size_t worst_rounding(const etf_accuracy_row *row) {
  size_t worst = OF_OUTPUT;
  for (size_t i = OF_INPUT; i <= OF_WEIGHTS; i++)
    worst =
        row->rounding_db[i] < row->rounding_db[worst] || isnan(row->rounding_db[worst]) ? i : worst;
  return worst;
}

static cause cause_of(const etf_accuracy_row *row) {
  const size_t worst = worst_rounding(row);
  if (row->is_not_finite && !row->overflows)
    return NOT_A_NUMBER;
  // Where the scales are far too coarse, one step of rounding is a large error too.
  const bool disagrees =
      row->backend_snr_db < ETF_POOR_DB && !(row->rounding_db[worst] < ETF_POOR_DB);
  if (disagrees && (!row->overflows || row->state.size_bytes))
    return row->state.size_bytes ? LOST_STATE : BACKEND;
  if (row->overflows)
    return AN_OVERFLOW;
  if (isnan(row->rounding_db[worst]))
    return SHORT_FLOATS;
  if (row->clipped_percent >= MUCH_CLIPPED_PERCENT)
    return CLIPPING;
  if (row->rounding_db[worst] >= ETF_POOR_DB)
    return ROUNDING;
  if (worst == OF_WEIGHTS)
    return WEIGHT_OUTLIER;
  return row->shares_scale ? SHARED_SCALE : ACTIVATION_OUTLIER;
}

static double own_db(const etf_accuracy_row *row) {
  return fmin(fmin(row->snr_db, row->channel_snr_db), row->rounding_db[worst_rounding(row)]);
}

static bool kills_a_channel(const etf_accuracy_row *row) {
  return cause_of(row) == SHARED_SCALE && row->impact_channel_db < DEAD_CHANNEL_DB;
}

static bool does_harm(const etf_accuracy_row *row) {
  return row->impact_db < ETF_POOR_CHANNEL_DB ||
         (row->impact_db < HARMFUL_DB && own_db(row) < ETF_POOR_DB) || kills_a_channel(row);
}

// A layer behind the culprit gets strange inputs, and may then look as bad. So of those that do
// about the most harm, the earliest is blamed.
static const etf_accuracy_row *find_culprit(const etf_accuracy *accuracy, bool is_not_finite) {
  const etf_accuracy_row *first = accuracy->rows.items, *end = ETF_END_OF(accuracy->rows);
  double worst_db = INFINITY;
  for (const etf_accuracy_row *row = first; row != end; row++) {
    if (is_not_finite && row->is_not_finite)
      return row;
    worst_db = does_harm(row) ? fmin(worst_db, row->impact_db) : worst_db;
  }
  for (const etf_accuracy_row *row = first; row != end; row++)
    if (does_harm(row) && row->impact_db <= fmax(worst_db, 0) + CLEAR_LEAD_DB)
      return row;
  return NULL;
}

static int compare_rows(const void *left, const void *right) {
  const etf_accuracy_row *a = left, *b = right;
  const double keys[2][2] = {{fmin(a->impact_db, INFINITY), fmin(b->impact_db, INFINITY)},
                             {fmin(a->snr_db, INFINITY), fmin(b->snr_db, INFINITY)}};
  for (size_t i = 0; i < 2; i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void blame(etf_accuracy *accuracy, const etf_accuracy_row *row) {
  etf_accuracy_summary *summary = &accuracy->summary;
  const cause found = cause_of(row);
  summary->is_damaged = true;
  summary->culprit = row->layer;
  summary->culprit_title = row->title;
  summary->cause = causes[found].name;
  summary->evidence = causes[found].evidence;
  summary->keep_float = row->keep_float;
  etf_printer advice = {0};
  etf_printf(&advice, causes[found].advice,
             found == LOST_STATE ? row->state.data : row->keep_float.data);
  summary->advice = etf_note_words(&accuracy->notes, &advice);
}

void etf_accuracy_judge(etf_accuracy *accuracy) {
  etf_accuracy_summary *summary = &accuracy->summary;
  bool is_not_finite = false, has_dead_channel = false;
  summary->output_snr_db = NAN;
  for (const etf_accuracy_output *one = accuracy->outputs.items;
       one != ETF_END_OF(accuracy->outputs); one++) {
    summary->output_snr_db = fmin(summary->output_snr_db, one->snr_db);
    summary->is_damaged |= etf_is_poor((etf_snr){one->snr_db, one->channel_snr_db});
    is_not_finite |= one->nan_count || one->inf_count;
    has_dead_channel |= one->worst_channel_snr_db < DEAD_CHANNEL_DB;
  }
  summary->is_exact = summary->output_snr_db == INFINITY;
  for (etf_accuracy_row *row = accuracy->rows.items; row != ETF_END_OF(accuracy->rows); row++) {
    const size_t worst = worst_rounding(row);
    const bool is_of_output = worst == OF_OUTPUT && row->rounding_db[OF_OUTPUT] < ETF_POOR_DB;
    row->keep_float = is_of_output ? row->keep_with_users : row->keep_alone;
    summary->is_damaged |= has_dead_channel && kills_a_channel(row);
  }
  for (etf_accuracy_row *row = accuracy->rows.items;
       summary->is_damaged && row != ETF_END_OF(accuracy->rows); row++)
    row->cause = does_harm(row) ? causes[cause_of(row)].name : NULL;
  const etf_accuracy_row *culprit =
      summary->is_damaged ? find_culprit(accuracy, is_not_finite) : NULL;
  if (culprit)
    blame(accuracy, culprit);
  ETF_NOTE(
      &accuracy->notes, summary->is_damaged && !culprit, "spread_error",
      "The outputs are damaged, but no one layer is to blame. The first rows do the most harm.");
  ETF_NOTE(&accuracy->notes, summary->has_made_up_inputs, "made_up_inputs",
           "The inputs were made up, and may be unlike those that the model was calibrated for. "
           "Pass real ones with `--input`.");
  ETF_SORT(accuracy->rows, compare_rows);
}
