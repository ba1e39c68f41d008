// The columns that a table gains from an ETRecord. Its rows have an etf_layer named `layer`.
#ifndef ETF_RUNS_LAYER_COLUMNS_H
#define ETF_RUNS_LAYER_COLUMNS_H

#define ETF_LAYER_COLUMNS(row_type)                                                                \
  ETF_COLUMN(row_type, layer.module, "module", "module", ETF_TEXT),                                \
      ETF_COLUMN(row_type, layer.type, "module_type", NULL, ETF_TEXT),                             \
      ETF_COLUMN(row_type, layer.source, "source", NULL, ETF_TEXT)

#endif
