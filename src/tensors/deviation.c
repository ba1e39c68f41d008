// One outlier can hold most of a tensor's signal, and then only the channels show the damage.
#include "tensors/deviation.h"

#include "format/bytes.h"

#include <math.h>

enum { LEAST_CHANNEL_ELEMENTS = 8 };

typedef struct top {
  double value[2];
  size_t channel[2];
} top;

// The same NaN or infinity on both sides, as in a mask, is no error.
static void add_not_finite(etf_deviation *sums, etf_energy *channel, double a, double b) {
  sums->nans += isnan(b) != 0;
  if (a == b || (isnan(a) && isnan(b)))
    return;
  sums->new_nans += isfinite(a) && isnan(b);
  sums->new_infs += isfinite(a) && isinf(b);
  sums->max_error = sums->all.noise = channel->noise = INFINITY;
}

static void add_element(etf_deviation *sums, etf_energy *channel, double a, double b) {
  if (!isfinite(a) || !isfinite(b)) {
    add_not_finite(sums, channel, a, b);
    return;
  }
  const double error = fabs(a - b);
  sums->max_error = error > sums->max_error ? error : sums->max_error;
  sums->all.signal += a * a;
  sums->all.noise += error * error;
  channel->signal += a * a;
  channel->noise += error * error;
  sums->found_energy += b * b;
  sums->product += a * b;
}

static void follow_top(etf_deviation *sums, top *best, size_t channel, const double values[2]) {
  for (size_t side = 0; side < 2; side++)
    if (!channel || values[side] > best->value[side]) {
      best->value[side] = values[side];
      best->channel[side] = channel;
    }
  if (channel + 1 < sums->channels.count)
    return;
  sums->tops++;
  sums->agreeing_tops += best->channel[0] == best->channel[1] && !isnan(best->value[1]);
}

static bool prepare_channels(etf_deviation *sums, size_t count) {
  sums->has_other_channels |= sums->count && count != sums->channels.count;
  if (!ETF_RESERVE(sums->channels, count))
    return false;
  while (sums->channels.count < count)
    sums->channels.items[sums->channels.count++] = (etf_energy){0};
  sums->channels.count = count;
  return true;
}

bool etf_deviation_add(etf_deviation *sums, etf_tensor_pair pair) {
  const etf_stored_tensor *shape = &pair.reference->shape;
  if (!pair.reference->data || !pair.found->data || !etf_element_count(shape))
    return true;
  const size_t channels =
      pair.channel_axis < shape->rank ? (size_t)shape->sizes[pair.channel_axis] : 1;
  size_t within = 1, at = 0, channel = 0;
  for (uint32_t dim = pair.channel_axis + 1; dim < shape->rank; dim++)
    within *= (size_t)shape->sizes[dim];
  const bool compares_tops = pair.compares_tops && channels > 1;
  top *tops = calloc(compares_tops ? within : 1, sizeof *tops);
  const bool ok = tops && prepare_channels(sums, channels);
  etf_elements sides[2];
  etf_elements_begin(&sides[0], shape, pair.reference->data);
  etf_elements_begin(&sides[1], &pair.found->shape, pair.found->data);
  double a[ETF_ELEMENT_BATCH], b[ETF_ELEMENT_BATCH];
  for (size_t length; ok && (length = etf_elements_next(&sides[0], a)) &&
                      etf_elements_next(&sides[1], b) == length;)
    for (size_t i = 0; i < length; i++) {
      add_element(sums, &sums->channels.items[channel], a[i], b[i]);
      sums->clipped += pair.low < pair.high && (a[i] < pair.low || a[i] > pair.high);
      if (compares_tops)
        follow_top(sums, &tops[at], channel, (double[]){a[i], b[i]});
      if (++at == within) {
        at = 0;
        channel = channel + 1 == channels ? 0 : channel + 1;
      }
    }
  sums->count += sides[0].done;
  free(tops);
  return ok;
}

void etf_deviation_free(etf_deviation *sums) {
  free(sums->channels.items);
  *sums = (etf_deviation){0};
}

static double decibels(etf_energy energy) {
  return energy.noise == 0 ? INFINITY : 10 * log10(energy.signal / energy.noise);
}

static int compare_channels(const void *left, const void *right) {
  const double a = decibels(*(const etf_energy *)left), b = decibels(*(const etf_energy *)right);
  return (a > b) - (a < b);
}

// A channel that is all zeros in the reference has no SNR.
etf_snr etf_snr_of(etf_deviation *sums) {
  etf_snr snr = {sums->count ? decibels(sums->all) : NAN, NAN, NAN, -1};
  etf_energy *channels = sums->channels.items;
  if (sums->has_other_channels || sums->channels.count < 2 ||
      sums->count / sums->channels.count < LEAST_CHANNEL_ELEMENTS)
    return snr;
  size_t count = 0;
  for (size_t i = 0; i < sums->channels.count; i++) {
    if (channels[i].signal == 0)
      continue;
    if (!count || decibels(channels[i]) < snr.worst_channel_db) {
      snr.worst_channel_db = decibels(channels[i]);
      snr.worst_channel = (int64_t)i;
    }
    channels[count++] = channels[i];
  }
  qsort(channels, count, sizeof *channels, compare_channels);
  snr.median_channel_db = count ? decibels(channels[(count - 1) / 2]) : NAN;
  return snr;
}
