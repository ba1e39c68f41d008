// One block's spans as a tree. A dump holds no nesting: it follows from the times.
#ifndef ETF_RUNS_SPAN_TREE_H
#define ETF_RUNS_SPAN_TREE_H

#include "base/dictionary.h"

// What a span is, by its name. A role can only nest in itself or one that stands before it.
typedef enum etf_role {
  ETF_ROLE_EXECUTE,
  ETF_ROLE_STEP,
  ETF_ROLE_LOAD,
  ETF_ROLE_OPERATOR_CALL,
  ETF_ROLE_DELEGATE_CALL,
  ETF_ROLE_CONTROL, // Jumps, moves and frees.
  ETF_ROLE_KERNEL,
  ETF_ROLE_PLAIN,
  ETF_ROLE_DELEGATE_EVENT
} etf_role;

etf_role etf_role_of(etf_text name);

// Sets of roles.
#define ETF_ROLE_BIT(role) (1U << (role))
enum {
  ETF_METHOD_ROLES = ETF_ROLE_BIT(ETF_ROLE_EXECUTE) | ETF_ROLE_BIT(ETF_ROLE_STEP) |
      ETF_ROLE_BIT(ETF_ROLE_LOAD),
  // The runtime's spans for one instruction.
  ETF_INSTRUCTION_ROLES = ETF_ROLE_BIT(ETF_ROLE_OPERATOR_CALL) |
      ETF_ROLE_BIT(ETF_ROLE_DELEGATE_CALL) | ETF_ROLE_BIT(ETF_ROLE_CONTROL) |
      ETF_ROLE_BIT(ETF_ROLE_KERNEL),
  // Those that ExecuTorch did not name.
  ETF_OTHER_ROLES = ETF_ROLE_BIT(ETF_ROLE_PLAIN) | ETF_ROLE_BIT(ETF_ROLE_DELEGATE_EVENT)
};

static inline bool etf_role_in(unsigned role, unsigned roles) {
  return (ETF_ROLE_BIT(role) & roles) != 0;
}

// A kernel's name without "native_call_".
etf_text etf_short_name(etf_text name);

// XNNPACK numbers the operators of one kind: "Add (ND) #3" gives "Add (ND)".
etf_text etf_without_number(etf_text name);

// Its string id, its integer id in `digits`, or its name.
#define ETF_ID_DIGITS 12
etf_text etf_event_title(const etf_event *event, char digits[ETF_ID_DIGITS]);

typedef struct etf_node {
  uint64_t start, end; // Unwrapped, and end >= start; but as recorded in a foreign clock.
  uint64_t self_ticks;
  uint32_t event, name, parent; // A foreign event's parent is the call that logged it.
  int32_t chain, instruction;
  uint8_t role;
  bool foreign, has_span_child;
} etf_node;

static inline uint64_t etf_node_ticks(const etf_node *node) {
  return node->end - node->start;
}

// Zero it once, and build it for block after block: names keep their numbers.
typedef struct etf_span_tree {
  ETF_ARRAY(etf_node) nodes;         // Children stand before their parents.
  ETF_ARRAY(uint32_t) node_of_event; // ETF_NONE for an event that is no span.
  etf_dictionary names;
  ETF_ARRAY(uint8_t) roles; // By name.
  ETF_ARRAY(uint32_t) stack;
  struct {
    const char *text;
    uint32_t name;
  } recent[64];
  uint32_t role_mask; // A bit for each role in the block.
  size_t allocation_count, value_count, backwards_count;
  bool has_inner_values; // Not the program's outputs, which are logged after the run's span.
  bool wrapped;
} etf_span_tree;

static inline etf_text etf_node_name(const etf_span_tree *tree, const etf_node *node) {
  return tree->names.keys.items[node->name];
}

etf_status etf_span_tree_build(etf_span_tree *tree, const etf_block *block, etf_error *error);
void etf_span_tree_free(etf_span_tree *tree);

// Whether only a method's spans lie around it, as with a kernel's at --detail kernels.
static inline bool etf_node_is_outermost(const etf_span_tree *tree, const etf_node *node) {
  return node->parent == ETF_NONE ||
         etf_role_in(tree->nodes.items[node->parent].role, ETF_METHOD_ROLES);
}

#endif
