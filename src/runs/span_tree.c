// Builds the tree in one pass over the spans in the order of their ends, which is a dump's own.
#include "runs/span_tree.h"

#include "base/error.h"
#include "format/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

etf_role etf_role_of(etf_text name) {
  static const struct {
    const char *name;
    etf_role role;
  } known[] = {{ETF_RUN_SPAN_NAME, ETF_ROLE_EXECUTE},
               {"Method::step", ETF_ROLE_STEP},
               {"Method::init", ETF_ROLE_LOAD},
               {"Program::load_method", ETF_ROLE_LOAD},
               {"OPERATOR_CALL", ETF_ROLE_OPERATOR_CALL},
               {"DELEGATE_CALL", ETF_ROLE_DELEGATE_CALL},
               {"JF_CALL", ETF_ROLE_CONTROL},
               {"MOVE_CALL", ETF_ROLE_CONTROL},
               {"FREE_CALL", ETF_ROLE_CONTROL}};
  for (size_t i = 0; i < ETF_COUNT_OF(known); i++)
    if (etf_text_is(name, known[i].name))
      return known[i].role;
  return etf_text_starts_with(name, ETF_KERNEL_PREFIX) ? ETF_ROLE_KERNEL : ETF_ROLE_PLAIN;
}

etf_text etf_short_name(etf_text name) {
  return etf_text_starts_with(name, ETF_KERNEL_PREFIX)
             ? etf_text_from(name, strlen(ETF_KERNEL_PREFIX))
             : name;
}

etf_text etf_without_number(etf_text name) {
  size_t end = name.size_bytes;
  while (end && name.data[end - 1] >= '0' && name.data[end - 1] <= '9')
    end--;
  bool numbered =
      end > 2 && end < name.size_bytes && name.data[end - 1] == '#' && name.data[end - 2] == ' ';
  return (etf_text){name.data, numbered ? end - 2 : name.size_bytes};
}

etf_text etf_event_title(const etf_event *event, char digits[ETF_ID_DIGITS]) {
  if (event->delegate_name.size_bytes)
    return event->delegate_name;
  if (event->delegate_id != ETF_NO_ID)
    return (etf_text){digits,
                      (size_t)snprintf(digits, ETF_ID_DIGITS, "%d", (int)event->delegate_id)};
  return event->name.data ? event->name : (etf_text){"", 0};
}

// Our dumps share their strings, so an address that was just seen needs no hashing.
static uint32_t number_name(etf_span_tree *tree, const etf_event *event) {
  char digits[ETF_ID_DIGITS];
  etf_text title = event->kind == ETF_EVENT_SPAN && event->name.data
                       ? event->name
                       : etf_event_title(event, digits);
  size_t slot = (uintptr_t)title.data / 16 % ETF_COUNT_OF(tree->recent);
  if (tree->recent[slot].text == title.data)
    return tree->recent[slot].name;
  uint32_t name = etf_dictionary_add(&tree->names, title);
  if (name == ETF_NONE ||
      (name == tree->roles.count && !ETF_APPEND(tree->roles, (uint8_t)etf_role_of(title))))
    return ETF_NONE;
  tree->recent[slot].text = title.data == digits ? NULL : title.data;
  return tree->recent[slot].name = name;
}

static bool collect(etf_span_tree *tree, const etf_block *block) {
  if (!ETF_RESERVE(tree->nodes, block->event_count))
    return false;
  etf_event event;
  for (size_t i = 0; etf_block_event(block, i, &event); i++) {
    if (event.kind != ETF_EVENT_SPAN && event.kind != ETF_EVENT_DELEGATE) {
      tree->allocation_count += event.kind == ETF_EVENT_ALLOCATION;
      tree->value_count += event.kind == ETF_EVENT_VALUE;
      tree->has_inner_values |= event.kind == ETF_EVENT_VALUE && !event.value.is_output;
      continue;
    }
    uint32_t name = number_name(tree, &event);
    if (name == ETF_NONE)
      return false;
    uint8_t role = event.kind == ETF_EVENT_SPAN ? tree->roles.items[name] : ETF_ROLE_DELEGATE_EVENT;
    tree->role_mask |= ETF_ROLE_BIT(role);
    tree->wrapped |= event.kind == ETF_EVENT_SPAN && event.end_ticks < event.start_ticks &&
                     event.start_ticks <= UINT32_MAX &&
                     event.start_ticks - event.end_ticks > UINT32_MAX / 256;
    tree->nodes.items[tree->nodes.count++] = (etf_node){.start = event.start_ticks,
                                                        .end = event.end_ticks,
                                                        .event = (uint32_t)i,
                                                        .name = name,
                                                        .parent = ETF_NONE,
                                                        .chain = event.chain,
                                                        .instruction = event.instruction,
                                                        .role = role};
  }
  return true;
}

// Spans end in order, so each end is the first moment after the last one with those low 32 bits.
static void unwrap(etf_span_tree *tree) {
  uint64_t now = 0;
  for (etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++) {
    if (node->role == ETF_ROLE_DELEGATE_EVENT)
      continue;
    uint32_t ticks = (uint32_t)(node->end - node->start);
    now = now ? now + (uint32_t)(node->end - now) : (UINT64_C(1) << 32) + (uint32_t)node->end;
    node->end = now;
    node->start = now - ticks;
  }
}

// A delegate's times are on our clock if they lie within the span that logged them. Some delegates
// log amounts, as (0, value); `zero_is_no_time` says that a start of 0 can only be that.
static void place_delegate_event(etf_node *node, const etf_node *around, uint64_t mask,
                                 bool zero_is_no_time) {
  uint64_t ticks = node->end - node->start;
  if (node->end < node->start)
    ticks = node->start <= UINT32_MAX ? (uint32_t)ticks : 0;
  uint64_t offset = (node->start - around->start) & mask;
  node->foreign = offset > etf_node_ticks(around) || ticks > etf_node_ticks(around) - offset ||
                  (node->start == 0 && (zero_is_no_time || offset != 0));
  if (!node->foreign)
    node->start = around->start + offset;
  node->end = node->start + ETF_MIN(ticks, UINT64_MAX - node->start);
}

static void place_delegate_events(etf_span_tree *tree, uint32_t clock_bits) {
  etf_node *nodes = tree->nodes.items, whole = {.start = UINT64_MAX};
  size_t starting_at_zero = 0;
  for (size_t i = 0; i < tree->nodes.count; i++)
    if (nodes[i].role == ETF_ROLE_DELEGATE_EVENT) {
      starting_at_zero += nodes[i].start == 0 && nodes[i].end > 0;
    } else {
      whole.start = ETF_MIN(whole.start, nodes[i].start);
      whole.end = ETF_MAX(whole.end, nodes[i].end);
    }
  if (whole.start > whole.end)
    whole = (etf_node){.end = UINT64_MAX};
  if (tree->wrapped)
    clock_bits = 32;
  uint64_t mask = clock_bits && clock_bits < 64 ? (UINT64_C(1) << clock_bits) - 1 : UINT64_MAX;
  const etf_node *call = NULL;
  for (etf_node *node = nodes + tree->nodes.count; node-- != nodes;) {
    if (node->role == ETF_ROLE_DELEGATE_CALL)
      call = node;
    if (node->role != ETF_ROLE_DELEGATE_EVENT)
      continue;
    bool in_call = call && call->chain == node->chain && call->instruction == node->instruction;
    place_delegate_event(node, in_call ? call : &whole, mask, starting_at_zero > 1);
    if (node->foreign && in_call)
      node->parent = call->event; // Made an index once the order is final.
  }
}

static bool is_inner_role(uint8_t role, uint8_t outer) {
  return role > outer;
}

static bool can_hold(const etf_node *parent, const etf_node *child) {
  if (child->start < parent->start)
    return false;
  bool parent_is_call = etf_role_in(parent->role, ETF_INSTRUCTION_ROLES);
  if (parent_is_call && child->chain >= 0 &&
      (child->chain != parent->chain || child->instruction != parent->instruction))
    return false;
  // With a coarse clock, what ended just before a span began looks like an empty child of it.
  bool on_the_edge = child->end == parent->start;
  if (child->role == parent->role)
    return !on_the_edge;
  if (is_inner_role(child->role, parent->role))
    return true;
  // Users' and delegates' spans can hold anything that is shorter.
  return etf_role_in(parent->role, ETF_OTHER_ROLES) && !on_the_edge &&
         etf_node_ticks(child) < etf_node_ticks(parent);
}

static int compare_by_end(const void *left, const void *right) {
  const etf_node *a = left, *b = right;
  if (a->foreign != b->foreign)
    return a->foreign ? -1 : 1;
  if (!a->foreign && a->end != b->end)
    return a->end < b->end ? -1 : 1;
  if (!a->foreign && a->start != b->start)
    return a->start > b->start ? -1 : 1;
  if (!a->foreign && a->role != b->role)
    return is_inner_role(a->role, b->role) ? -1 : 1;
  return a->event < b->event ? -1 : 1;
}

// Delegates may log in any order, and so may other writers.
static bool is_in_end_order(const etf_span_tree *tree) {
  const etf_node *last = NULL;
  for (const etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++) {
    if (node->foreign)
      continue;
    if (last && (node->end < last->end ||
                 (node->end == last->end && node->start > last->start && node->start != node->end)))
      return false;
    last = node;
  }
  return true;
}

// A foreign event has named its parent by the event.
static bool index_events(etf_span_tree *tree, size_t event_count) {
  if (!ETF_RESERVE(tree->node_of_event, event_count))
    return false;
  tree->node_of_event.count = event_count;
  memset(tree->node_of_event.items, 0xff, event_count * sizeof(uint32_t));
  for (size_t i = 0; i < tree->nodes.count; i++)
    tree->node_of_event.items[tree->nodes.items[i].event] = (uint32_t)i;
  for (etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++)
    if (node->parent != ETF_NONE)
      node->parent = tree->node_of_event.items[node->parent];
  return true;
}

static bool nest(etf_span_tree *tree) {
  etf_node *nodes = tree->nodes.items;
  tree->stack.count = 0;
  for (uint32_t i = 0; i < tree->nodes.count; i++) {
    etf_node *node = &nodes[i];
    node->self_ticks = etf_node_ticks(node);
    if (node->foreign)
      continue;
    while (tree->stack.count && can_hold(node, &nodes[tree->stack.items[tree->stack.count - 1]])) {
      etf_node *child = &nodes[tree->stack.items[--tree->stack.count]];
      child->parent = i;
      node->self_ticks -= ETF_MIN(node->self_ticks, etf_node_ticks(child));
      node->has_span_child |= child->role != ETF_ROLE_DELEGATE_EVENT;
    }
    if (!ETF_APPEND(tree->stack, i))
      return false;
  }
  return true;
}

static bool build(etf_span_tree *tree, const etf_block *block) {
  tree->nodes.count = tree->allocation_count = tree->value_count = tree->backwards_count = 0;
  tree->role_mask = 0;
  tree->wrapped = tree->has_inner_values = false;
  if (!collect(tree, block))
    return false;
  if (!tree->nodes.count)
    return true;
  if (tree->wrapped)
    unwrap(tree);
  for (etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++)
    if (node->end < node->start && node->role != ETF_ROLE_DELEGATE_EVENT) {
      tree->backwards_count++;
      node->start = node->end;
    }
  if (etf_role_in(ETF_ROLE_DELEGATE_EVENT, tree->role_mask))
    place_delegate_events(tree, block->clock_bits);
  if (!is_in_end_order(tree))
    qsort(tree->nodes.items, tree->nodes.count, sizeof *tree->nodes.items, compare_by_end);
  return index_events(tree, block->event_count) && nest(tree);
}

etf_status etf_span_tree_build(etf_span_tree *tree, const etf_block *block, etf_error *error) {
  return build(tree, block) ? ETF_OK : ETF_NO_MEMORY(error);
}

void etf_span_tree_free(etf_span_tree *tree) {
  free(tree->nodes.items);
  free(tree->node_of_event.items);
  free(tree->roles.items);
  free(tree->stack.items);
  etf_dictionary_free(&tree->names);
}
