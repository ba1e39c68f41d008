// The rules behind the findings. Each has a file, and looks at one group of runs at a time.
#ifndef ETF_FINDINGS_RULES_H
#define ETF_FINDINGS_RULES_H

#include "findings/findings.h"

// Its sites are those of a typical run, in the order of their instructions.
typedef struct etf_case {
  etf_report *report;
  etf_findings *findings;
  const etf_summary *group;
  etf_site *sites;
  size_t site_count;
  const etf_run_row **runs; // In the order in which they ran.
  size_t run_count;
  double whole_us;    // A typical run, without what profiling it is known to cost.
  double dispatch_us; // The framework's part of that, for each instruction.
  bool is_on_a_board, uses_xnnpack;
  const char *rule;
  bool out_of_memory;
} etf_case;

typedef bool etf_site_filter(const etf_site *site);

typedef struct etf_tally {
  double us, calls; // The time includes the framework's for those calls.
  const etf_site *slowest;
} etf_tally;

// Of the sites that no finding has claimed.
etf_tally etf_tally_of(const etf_case *c, etf_site_filter *selects);

typedef struct etf_advice {
  const char *text, *remedy; // The second may be null.
} etf_advice;

// The text is built around the remedy's name, so that the two cannot part.
#define ETF_REMEDY(before, name, arguments, after)                                                 \
  ((etf_advice){before " `etfast.remedies." name "(" arguments ")`." after, name})
#define ETF_BY_HAND(text) ((etf_advice){text})

typedef struct etf_suspicion {
  double gain_us;
  const etf_site *place;   // Or null.
  etf_site_filter *claims; // The sites whose time it is; or null.
  etf_advice advice;
  int64_t gain_bytes; // For a finding that is about memory.
  bool is_warning;    // For one that changes the meaning of the figures.
} etf_suspicion;

// Whether that much time is worth a finding.
bool etf_matters(const etf_case *c, double us);

// Makes it a finding if it matters. The evidence holds none of the user's text.
__attribute__((format(printf, 3, 4))) void etf_add_finding(etf_case *c, etf_suspicion suspicion,
                                                           const char *evidence, ...);

// A finding whose gain is all the time of those sites. Its evidence is `what`, and their number.
void etf_blame_operators(etf_case *c, etf_site_filter *selects, const char *what,
                         etf_advice advice);

// Whether some site's name, that of its kernel, backend or event, starts like that.
bool etf_has_site(const etf_case *c, const char *name);

// Marks just the kernels with which PyTorch's attention guards against rows that are masked whole.
// False if there are none.
bool etf_mark_attention_guards(etf_case *c);

// Null unless the group's method is known.
const etf_method *etf_method_of(const etf_case *c);

// How much of its bound the fullest dynamic input of a group has; 1 if that is not known.
double etf_share_of_bounds(const etf_summary *group);

static inline double etf_percent_of_run(const etf_case *c, double us) {
  return fmin(100 * us / c->whole_us, 100);
}

static inline bool etf_is_kernel_site(const etf_site *site) {
  return !site->is_event && site->instruction->kind == ETF_INSTRUCTION_KERNEL;
}

static inline bool etf_is_call_site(const etf_site *site) {
  return !site->is_event && site->instruction->kind == ETF_INSTRUCTION_DELEGATE;
}

static inline bool etf_is_marked(const etf_site *site) {
  return site->is_marked;
}

// For "%.0f operator%s".
#define ETF_SO_MANY(count) ceil(count), ceil(count) == 1 ? "" : "s"

void etf_find_constant_work(etf_case *c);
void etf_find_split_delegate(etf_case *c);
void etf_find_conversions(etf_case *c);
void etf_find_framework_bound(etf_case *c);
void etf_find_not_delegated(etf_case *c);
void etf_find_weight_bound(etf_case *c);
void etf_find_compute_bound(etf_case *c);
void etf_find_whole_cache(etf_case *c);
void etf_find_all_logits(etf_case *c);
void etf_find_oversized_bound(etf_case *c);
void etf_find_unstable(etf_case *c);

#endif
