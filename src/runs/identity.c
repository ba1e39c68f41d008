// A recording has few distinct tags and many runs, so each tag is decoded once.
#include "runs/identity.h"

#include "base/flatbuffer.h"
#include "base/printer.h"
#include "record/hash.h"

#include <stdlib.h>

// A method with more shapes than that has its rare ones pooled.
enum { FEW_SHAPES = 4, RARE_BELOW_RUNS = 3, RARE_BELOW_PERCENT = 5 };

static bool is_run_tag(const etf_block_section *section) {
  etf_run_tag tag;
  if (section->tag != ETF_TAG_RUN || section->payload.size_bytes < sizeof tag)
    return false;
  memcpy(&tag, section->payload.data, sizeof tag);
  const size_t model_bytes =
      tag.flags & ETF_RUN_HAS_MODEL ? sizeof(uint64_t) + tag.model_name_bytes : 0;
  return section->payload.size_bytes >=
         sizeof tag + 4 * (size_t)tag.word_count + tag.name_bytes + model_bytes;
}

static void print_shapes(etf_printer *out, etf_run_tag tag, const uint8_t *words) {
  etf_print(out, "[");
  for (size_t at = 0; at < tag.word_count;) {
    etf_print(out, at ? ",[" : "[");
    const uint32_t rank = etf_load32(words + 4 * at++);
    for (uint32_t i = 0; i < rank && at < tag.word_count; i++)
      etf_printf(out, "%s%d", i ? "," : "", (int)(int32_t)etf_load32(words + 4 * at++));
    etf_print(out, "]");
  }
  if (tag.flags & ETF_RUN_HAS_MORE_SHAPES)
    etf_printf(out, "%s\"more, hashed as %08x\"", tag.word_count ? "," : "",
               (unsigned)tag.shapes_hash);
  etf_print(out, "]");
}

// `stored` is the model's id and its name.
static bool take_model(etf_identities *all, etf_text stored, etf_identity *identity) {
  const etf_text name = etf_text_from(stored, sizeof(uint64_t));
  if (name.size_bytes && !(identity->model = etf_dictionary_keep(&all->texts, name)).data)
    return false;
  const uint32_t number = etf_dictionary_add(&all->model_keys, stored);
  identity->model_number = number + 1;
  if (number != all->models.count)
    return number != ETF_NONE;
  etf_recorded_model model = {identity->model,
                              etf_load((const uint8_t *)stored.data, sizeof model.id)};
  const uint32_t name_number = etf_dictionary_add(&all->model_names, name);
  model.has_namesake = name_number < all->first_with_name.count;
  if (model.has_namesake)
    all->models.items[all->first_with_name.items[name_number]].has_namesake = true;
  return name_number != ETF_NONE &&
         (model.has_namesake || ETF_APPEND(all->first_with_name, number)) &&
         ETF_APPEND(all->models, model);
}

static bool add_tag(etf_identities *all, etf_text payload) {
  etf_run_tag tag;
  memcpy(&tag, payload.data, sizeof tag);
  const char *words = payload.data + sizeof tag;
  const etf_text name = {words + 4 * (size_t)tag.word_count, tag.name_bytes};
  etf_identity identity = {.method = etf_dictionary_keep(&all->texts, name),
                           .flags = tag.flags & (ETF_RUN_UNTRACED | ETF_RUN_AFTER_WARM_UP),
                           .is_recorded = true};
  const etf_text model = {name.data + name.size_bytes, sizeof(uint64_t) + tag.model_name_bytes};
  if ((tag.flags & ETF_RUN_HAS_MODEL) && !take_model(all, model, &identity))
    return false;
  if (tag.flags & ETF_RUN_HAS_SHAPES) {
    identity.shape_words = (etf_text){words, 4 * (size_t)tag.word_count};
    etf_printer out = {0};
    print_shapes(&out, tag, (const uint8_t *)words);
    if (!out.error)
      identity.shapes = etf_dictionary_keep(&all->texts, etf_printed(&out));
    free(out.bytes.items);
    if (!identity.shapes.data)
      return false;
  }
  return identity.method.data && ETF_APPEND(all->by_tag, identity);
}

// Of one method, or of one method's shapes.
typedef struct tally {
  uint64_t runs;
  uint32_t shapes, rare_shapes;
  uint32_t method; // For shapes, its tally; ETF_NONE for a method.
} tally;

typedef struct census {
  etf_dictionary keys;
  ETF_ARRAY(tally) tallies;
  ETF_ARRAY(uint32_t) of_tag;
  size_t recording;
  uint32_t model_number; // Of the last run in that recording that named one.
} census;

// Kept texts are equal if their addresses are.
static uint32_t tally_for(census *count, const etf_identity *of, const void *shapes,
                          uint32_t parent) {
  const uintptr_t key[] = {of->model_number, (uintptr_t)of->method.data, (uintptr_t)shapes, parent};
  const uint32_t number = etf_dictionary_add(&count->keys, ETF_KEY(key));
  if (number == count->tallies.count && !ETF_APPEND(count->tallies, (tally){.method = parent}))
    return ETF_NONE;
  return number;
}

static void follow_recording(census *count, const etf_trace *trace, size_t block) {
  for (; count->recording < trace->recording_ends.count &&
         block >= trace->recording_ends.items[count->recording];
       count->recording++)
    count->model_number = 0;
}

static void follow_model(etf_identities *all, census *count, uint32_t number) {
  all->mixes_models |= number && count->model_number && number != count->model_number;
  count->model_number = number ? number : count->model_number;
}

static bool count_run(etf_identities *all, census *count, etf_text payload) {
  const uint32_t tag = etf_dictionary_add(&all->tags, payload);
  if (tag == ETF_NONE)
    return false;
  if (tag == count->of_tag.count) {
    if (!add_tag(all, payload))
      return false;
    const etf_identity *added = &all->by_tag.items[tag];
    const uint32_t method = tally_for(count, added, NULL, ETF_NONE);
    const uint32_t shapes = tally_for(count, added, added->shapes.data, method);
    if (method == ETF_NONE || shapes == ETF_NONE || !ETF_APPEND(count->of_tag, shapes))
      return false;
  }
  follow_model(all, count, all->by_tag.items[tag].model_number);
  // A new tag has just been added. NOLINTNEXTLINE(clang-analyzer-core.NullDereference)
  tally *own = &count->tallies.items[count->of_tag.items[tag]];
  count->tallies.items[own->method].shapes += !own->runs++;
  count->tallies.items[own->method].runs++;
  return true;
}

static bool is_rare(const census *count, const tally *shapes) {
  const tally *method = &count->tallies.items[shapes->method];
  return method->shapes > FEW_SHAPES &&
         (shapes->runs < RARE_BELOW_RUNS || 100 * shapes->runs < RARE_BELOW_PERCENT * method->runs);
}

static void mark_rare_shapes(etf_identities *all, census *count) {
  tally *tallies = count->tallies.items;
  for (size_t i = 0; i < count->tallies.count; i++)
    if (tallies[i].method != ETF_NONE)
      tallies[tallies[i].method].rare_shapes += is_rare(count, &tallies[i]);
  for (size_t i = 0; i < count->of_tag.count; i++) {
    // Every tag has its tally and its identity. NOLINTBEGIN(clang-analyzer-core.NullDereference)
    const tally *own = &tallies[count->of_tag.items[i]];
    if (is_rare(count, own) && tallies[own->method].rare_shapes > 1)
      all->by_tag.items[i].rare_shapes = tallies[own->method].rare_shapes;
    // NOLINTEND(clang-analyzer-core.NullDereference)
  }
}

bool etf_identities_survey(etf_identities *all, const etf_trace *trace) {
  census count = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < trace->block_sections.count; i++) {
    const etf_block_section *section = &trace->block_sections.items[i];
    follow_recording(&count, trace, section->block);
    ok = !is_run_tag(section) || count_run(all, &count, section->payload);
  }
  if (ok)
    mark_rare_shapes(all, &count);
  etf_dictionary_free(&count.keys);
  free(count.tallies.items);
  free(count.of_tag.items);
  return ok;
}

bool etf_trace_mixes_models(const etf_trace *trace) {
  etf_identities all = {0};
  const bool mixes = etf_identities_survey(&all, trace) && all.mixes_models;
  etf_identities_free(&all);
  return mixes;
}

const etf_identity *etf_recorded_identity(const etf_identities *all, etf_block_sections sections) {
  for (; sections.next != sections.end; sections.next++) {
    const uint32_t tag = is_run_tag(sections.next)
                             ? etf_dictionary_find(&all->tags, sections.next->payload)
                             : ETF_NONE;
    if (tag != ETF_NONE)
      return &all->by_tag.items[tag];
  }
  return NULL;
}

// Every run of a method is the same up to its first jump, whatever its loops and branches then do.
// Names' numbers are quick, and their text is the same in another trace.
static uint64_t hash_instructions(const etf_span_tree *tree, bool by_text) {
  uint64_t hash = 0;
  const etf_node *nodes = tree->nodes.items;
  for (const etf_node *node = nodes; node != ETF_END_OF(tree->nodes); node++) {
    // The same at either level of detail.
    if (!etf_role_in(node->role, ETF_INSTRUCTION_ROLES) ||
        (node->role == ETF_ROLE_OPERATOR_CALL && node != nodes &&
         node[-1].role == ETF_ROLE_KERNEL && node[-1].instruction == node->instruction))
      continue;
    const etf_text name = etf_node_name(tree, node);
    const uint64_t word = by_text ? etf_hash(name.data, name.size_bytes, 0) : node->name;
    hash = (hash + (word << 32 | (uint32_t)node->instruction) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
    if (node->role == ETF_ROLE_CONTROL && etf_text_is(name, "JF_CALL"))
      break;
  }
  return hash;
}

etf_identity *etf_inferred_identity(etf_identities *all, const etf_span_tree *tree, bool *is_new) {
  const uint64_t hash = hash_instructions(tree, false);
  const uint32_t number = etf_dictionary_add(&all->programs, ETF_KEY(hash));
  *is_new = number == all->by_program.count;
  if (number == ETF_NONE)
    return NULL;
  if (*is_new) {
    const etf_identity identity = {.method_number = number + 1,
                                   .fingerprint = (uint32_t)hash_instructions(tree, true)};
    if (!ETF_APPEND(all->by_program, identity))
      return NULL;
  }
  return &all->by_program.items[number];
}

void etf_identities_free(etf_identities *all) {
  etf_dictionary_free(&all->tags);
  etf_dictionary_free(&all->texts);
  etf_dictionary_free(&all->programs);
  etf_dictionary_free(&all->model_keys);
  etf_dictionary_free(&all->model_names);
  free(all->first_with_name.items);
  free(all->models.items);
  free(all->by_tag.items);
  free(all->by_program.items);
}
