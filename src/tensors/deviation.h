// How far tensors lie from their references, summed over any number of pairs.
#ifndef ETF_TENSORS_DEVIATION_H
#define ETF_TENSORS_DEVIATION_H

#include "base/array.h"
#include "tensors/elements.h"

// Sums of squares.
typedef struct etf_energy {
  double signal, noise;
} etf_energy;

// A zeroed one is empty.
typedef struct etf_deviation {
  etf_energy all;
  ETF_ARRAY(etf_energy) channels;
  bool has_other_channels; // Their number has changed from one pair to the next.
  double max_error, found_energy, product;
  uint64_t count, clipped;
  uint64_t new_nans, new_infs;  // Where the reference is finite.
  uint64_t nans;                // Wherever they are.
  uint64_t tops, agreeing_tops; // Places along the channels at which the largest element lies.
} etf_deviation;

typedef struct etf_tensor_pair {
  const etf_tensor_view *reference, *found; // They have the same sizes.
  uint32_t channel_axis;
  double low, high; // A reference outside these is clipped, unless they are equal.
  bool compares_tops;
} etf_tensor_pair;

// The second of an image, and otherwise the last.
static inline uint32_t etf_usual_channel_axis(const etf_stored_tensor *tensor) {
  return tensor->rank >= 4 ? 1 : tensor->rank - (tensor->rank > 0);
}

// False when memory runs out.
bool etf_deviation_add(etf_deviation *sums, etf_tensor_pair pair);
void etf_deviation_free(etf_deviation *sums);

// Signal-to-noise ratios, in dB: infinite without an error, and NaN if they are not known. Those of
// the channels need 8 elements in each.
typedef struct etf_snr {
  double all_db, median_channel_db, worst_channel_db;
  int64_t worst_channel; // -1 if it is not known.
} etf_snr;

// It reorders the channels.
etf_snr etf_snr_of(etf_deviation *sums);

// Below these, values are of little use. Healthy int8 layers stay above 30 dB.
#define ETF_POOR_DB 20.0
#define ETF_POOR_CHANNEL_DB 15.0

static inline bool etf_is_poor(etf_snr snr) {
  return snr.all_db < ETF_POOR_DB || snr.median_channel_db < ETF_POOR_CHANNEL_DB;
}

#endif
