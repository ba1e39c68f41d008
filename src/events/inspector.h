// What ExecuTorch's Inspector cannot load, for `check` to name and `convert` to leave out.
#ifndef ETF_EVENTS_INSPECTOR_H
#define ETF_EVENTS_INSPECTOR_H

#include <etfast/reader.h>

typedef enum etf_obstacle {
  ETF_OBSTACLE_NONE,
  ETF_OBSTACLE_ALLOCATION,
  ETF_OBSTACLE_UNKNOWN_EVENT,
  ETF_OBSTACLE_DTYPE,
  ETF_OBSTACLE_NOT_FINITE,
  ETF_OBSTACLE_INCOMPLETE_VALUE,
  ETF_OBSTACLE_BACKWARDS,
  ETF_OBSTACLE_NOT_UTF8, // This one and the next are mended rather than left out.
  ETF_OBSTACLE_NO_NAME,
  ETF_OBSTACLE_EMPTY_BLOCK,
  ETF_OBSTACLE_COUNT
} etf_obstacle;

typedef struct etf_obstacle_text {
  const char *key, *description;
} etf_obstacle_text;

extern const etf_obstacle_text etf_obstacle_texts[ETF_OBSTACLE_COUNT];

etf_obstacle etf_event_obstacle(const etf_event *event);

// Adds the block's obstacles to `counts`. False if the Inspector could make no row of the block.
bool etf_count_obstacles(const etf_block *block, uint64_t counts[ETF_OBSTACLE_COUNT]);

#endif
