// The columns of a report's findings.
#include "findings/findings.h"

#define FINDING(field, key, type) ETF_COLUMN(etf_finding, field, key, NULL, type)
static const etf_column findings[] = {FINDING(rule, "rule", ETF_WORD),
                                      FINDING(gain_percent, "max_gain_percent", ETF_PERCENT),
                                      FINDING(gain_us, "max_gain_us", ETF_DURATION),
                                      FINDING(evidence, "evidence", ETF_WORD),
                                      FINDING(advice, "advice", ETF_WORD),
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
                                      FINDING(remedy, "remedy", ETF_WORD),
                                      FINDING(layer.origin, "origin", ETF_TEXT),
                                      FINDING(gain_bytes, "max_gain_bytes", ETF_SIZE)};
const etf_columns etf_finding_columns = ETF_COLUMNS(findings);
