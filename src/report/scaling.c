// Groups whose labels differ only in their last word, such as "threads=2", did the same work.
#include "report/steps.h"

#include "base/numbers.h"

#include <stdlib.h>

typedef struct place {
  uint32_t first_group, column; // The first is ETF_NONE for a group that is not compared.
} place;

typedef struct scaler {
  etf_report *report;
  etf_dictionary texts, keys; // A key's number is that of its scaling row.
  place *of_group;
} scaler;

// Leaves what stands before the word.
static int64_t take_thread_count(etf_text *label) {
  size_t word = label->size_bytes;
  while (word && label->data[word - 1] != ' ')
    word--;
  const size_t first_digit = word + strlen(ETF_THREADS_LABEL);
  char digits[8] = "";
  uint64_t count = 0;
  if (!etf_text_has_at(*label, word, ETF_THREADS_LABEL) ||
      label->size_bytes - first_digit >= sizeof digits)
    return ETF_ABSENT;
  memcpy(digits, label->data + first_digit, label->size_bytes - first_digit);
  label->size_bytes = word;
  return etf_parse_count(digits, &count) && count ? (int64_t)count : ETF_ABSENT;
}

// Null when memory runs out.
static etf_scaling_row *row_for(scaler *s, const etf_text texts[3], uint32_t first_group,
                                etf_scaling_row fresh) {
  uint32_t key[6] = {first_group, (uint32_t)fresh.instruction,
                     s->report->labels.items[fresh.group].identity.model_number};
  for (size_t i = 0; i < 3; i++)
    if ((key[3 + i] = etf_dictionary_add(&s->texts, texts[i])) == ETF_NONE)
      return NULL;
  for (size_t i = 0; i < ETF_MAX_THREAD_COUNTS; i++)
    fresh.us[i] = fresh.speedup[i] = NAN;
  const uint32_t number = etf_dictionary_add(&s->keys, ETF_KEY(key));
  if (number == ETF_NONE ||
      (number == s->report->scaling.count && !ETF_APPEND(s->report->scaling, fresh)))
    return NULL;
  return &s->report->scaling.items[number];
}

static double enter(etf_scaling_row *row, size_t column, double us) {
  row->us[column] = us;
  return row->speedup[column] = us > 0 ? row->us[0] / us : NAN;
}

static bool add_latency(scaler *s, uint32_t number) {
  etf_summary *group = &s->report->labels.items[number];
  etf_text label = group->group.label;
  s->of_group[number].first_group = ETF_NONE;
  group->scaling.threads = take_thread_count(&label);
  if (group->scaling.threads == ETF_ABSENT)
    return true;
  etf_scaling_row *row =
      row_for(s, (etf_text[]){label, group->group.method, group->group.shapes}, ETF_NONE,
              (etf_scaling_row){etf_text_of("latency p50"), number, ETF_ABSENT});
  for (uint32_t column = 0; row && column < ETF_MAX_THREAD_COUNTS; column++)
    if (!row->threads[column]) {
      row->threads[column] = group->scaling.threads;
      group->scaling.speedup = enter(row, column, group->latency.us.p50);
      s->of_group[number] = (place){row->group, column};
      break;
    }
  return row != NULL;
}

static bool add_row(scaler *s, etf_row *row) {
  const place at = s->of_group[row->label_index];
  if (at.first_group == ETF_NONE || row->kind == ETF_ROW_FOREIGN ||
      row->kind == ETF_ROW_UNATTRIBUTED)
    return true;
  const etf_text parent =
      row->parent == ETF_NONE ? (etf_text){0} : s->report->rows.items[row->parent].title;
  const etf_text title = row->kind == ETF_ROW_MODULE ? row->name : row->title;
  etf_scaling_row *scaled = row_for(s, (etf_text[]){parent, row->name, title}, at.first_group,
                                    (etf_scaling_row){title, at.first_group, row->instruction});
  if (!scaled)
    return false;
  const bool is_coarse = row->kind == ETF_ROW_INNER && row->per_run_us < 5 * row->calls_per_run;
  scaled->is_coarse |= is_coarse && !at.column;
  row->speedup = enter(scaled, at.column, row->per_run_us);
  if (is_coarse || scaled->is_coarse)
    row->speedup = scaled->speedup[at.column] = NAN;
  return true;
}

typedef struct rounds {
  etf_samples latencies; // Of the open one.
  double least_us, most_us;
  size_t count;
} rounds;

static void end_round(rounds *own) {
  if (!own->latencies.count)
    return;
  const double median_us = etf_distribution_of(&own->latencies).p50;
  own->least_us = own->count ? fmin(own->least_us, median_us) : median_us;
  own->most_us = fmax(own->most_us, median_us);
  own->latencies.count = 0;
  own->count++;
}

// A round lasts until the count of threads changes.
static bool find_spreads(etf_report *report) {
  etf_summary *groups = report->labels.items;
  rounds *by_group = calloc(report->labels.count + 1, sizeof *by_group);
  size_t *last_round = calloc(report->labels.count + 1, sizeof *last_round);
  bool ok = by_group && last_round;
  const etf_run_row *runs = report->runs.items;
  for (size_t i = 0, round = 0; ok && i < report->runs.count; i++) {
    const uint32_t number = runs[i].label_index;
    const etf_summary *group = &groups[number];
    round += i && group->scaling.threads != groups[runs[i - 1].label_index].scaling.threads;
    if (group->scaling.threads == ETF_ABSENT ||
        (runs[i].has_detail && group->detailed_runs < group->runs))
      continue;
    if (last_round[number] != round)
      end_round(&by_group[number]);
    last_round[number] = round;
    ok = ETF_APPEND(by_group[number].latencies, runs[i].latency_us);
  }
  for (size_t i = 0; by_group && i < report->labels.count; i++) {
    rounds *own = &by_group[i];
    end_round(own);
    groups[i].scaling.round_spread_percent =
        own->count > 1 && own->least_us > 0 ? 100 * (own->most_us / own->least_us - 1) : NAN;
    free(own->latencies.items);
  }
  free(by_group);
  free(last_round);
  return ok;
}

static int compare_by_time(const void *left, const void *right) {
  const etf_scaling_row *a = left, *b = right;
  if (a->group != b->group)
    return a->group < b->group ? -1 : 1;
  if (a->threads[0] != b->threads[0])
    return a->threads[0] ? -1 : 1;
  const double a_us = fmax(a->us[0], 0), b_us = fmax(b->us[0], 0);
  return a_us != b_us ? (a_us < b_us) - (a_us > b_us) : etf_text_compare(a->title, b->title);
}

bool etf_report_find_scaling(etf_report *report) {
  scaler s = {report, .of_group = calloc(report->labels.count + 1, sizeof(place))};
  bool ok = s.of_group != NULL;
  for (uint32_t i = 0; ok && i < report->labels.count; i++)
    ok = add_latency(&s, i);
  ok = ok && find_spreads(report);
  // The rows of the first count must be in before the others can be set against them.
  for (size_t pass = 0; pass < 2; pass++)
    for (size_t i = 0; ok && i < report->rows.count; i++)
      if ((s.of_group[report->rows.items[i].label_index].column > 0) == pass)
        ok = add_row(&s, &report->rows.items[i]);
  ETF_SORT(report->scaling, compare_by_time);
  etf_dictionary_free(&s.texts);
  etf_dictionary_free(&s.keys);
  free(s.of_group);
  return ok;
}
