// The columns of a report's findings.
#include "findings/findings.h"

#define FINDING(field, key, ...) ETF_COLUMN(etf_finding, field, key, NULL, __VA_ARGS__)
static const etf_column findings[] = {
    FINDING(rule, "rule", ETF_WORD,
            .meaning = "The rule that made the finding. Scripts should go by this, since the "
                       "wording may change."),
    FINDING(gain_percent, "max_gain_percent", ETF_PERCENT,
            .meaning = "The most that a cure could save, as a share of a run."),
    FINDING(gain_us, "max_gain_us", ETF_DURATION, .meaning = "The same as a time."),
    FINDING(evidence, "evidence", ETF_WORD, .meaning = "What etfast saw."),
    FINDING(advice, "advice", ETF_WORD, .meaning = "What to try."),
    FINDING(title, "operator", ETF_TEXT),
    FINDING(instruction, "instruction", ETF_INDEX),
    FINDING(layer.module, "module", ETF_TEXT),
    FINDING(layer.type, "module_type", ETF_TEXT),
    FINDING(layer.source, "source", ETF_TEXT),
    FINDING(group.label, "label", ETF_TEXT),
    FINDING(group.number, "group", ETF_INDEX),
    FINDING(group.model, "model", ETF_TEXT),
    FINDING(group.method, "method", ETF_TEXT),
    FINDING(group.shapes, "input_shapes", ETF_LITERAL),
    FINDING(remedy, "remedy", ETF_WORD,
            .meaning = "The function in `etfast.remedies` that does it, or null if you must change "
                       "the model."),
    FINDING(layer.origin, "origin", ETF_TEXT),
    FINDING(gain_bytes, "max_gain_bytes", ETF_SIZE,
            .meaning = "The memory that a cure could save.")};
const etf_columns etf_finding_columns = ETF_COLUMNS(findings);
