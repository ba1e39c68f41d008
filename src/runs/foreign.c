// A dump does not name its backends, so without the model they are told by the form of their
// events.
#include "runs/foreign.h"

#include "format/bytes.h"

// The text behind a key in a backend's JSON, which has no escapes there; or absent.
static etf_text quoted_after(etf_text json, const char *quoted_key) {
  const char *key =
      json.size_bytes ? memmem(json.data, json.size_bytes, quoted_key, strlen(quoted_key)) : NULL;
  if (!key)
    return (etf_text){0};
  const char *end = json.data + json.size_bytes, *rest = key + strlen(quoted_key);
  const char *open = rest != end ? memchr(rest, '"', (size_t)(end - rest)) : NULL;
  const char *close = open ? memchr(open + 1, '"', (size_t)(end - open - 1)) : NULL;
  return close ? (etf_text){open + 1, (size_t)(close - open - 1)} : (etf_text){0};
}

static etf_text after_last(etf_text text, char mark) {
  size_t at = text.size_bytes;
  while (at && text.data[at - 1] != mark)
    at--;
  return etf_text_from(text, at);
}

// ExecuTorch 1.0 names a dispatch by its shader and a number.
static bool take_vulkan(etf_foreign_event *found, etf_text backend) {
  const etf_text shader = quoted_after(found->title, "\"kernel_name\""),
                 number = after_last(found->title, '_');
  if (shader.data)
    found->title = shader;
  else if (!etf_text_is(backend, "VulkanBackend"))
    return false;
  else if (number.size_bytes < found->title.size_bytes &&
           strspn(number.data, "0123456789") == number.size_bytes)
    found->title.size_bytes -= number.size_bytes + 1;
  found->unit = "ns";
  found->us_per_unit = 1e-3;
  return true;
}

// An event is named "output:ios17.operator", or by a debug symbol.
static bool take_core_ml(etf_foreign_event *found, etf_text backend, etf_text metadata) {
  const bool names_operator = etf_text_holds(found->title, ":ios");
  found->compute_unit = quoted_after(metadata, "\"preferredComputeUnit\"");
  if (!found->compute_unit.data && !names_operator && !etf_text_is(backend, "CoreMLBackend"))
    return false;
  if (etf_text_holds(found->title, ":"))
    found->title = after_last(after_last(found->title, ':'), '.');
  found->unit = "ns";
  found->us_per_unit = 1e-3;
  found->is_estimate = true;
  return true;
}

etf_text etf_qnn_node_name(etf_text event_name) {
  const char *id = event_name.size_bytes
                       ? memmem(event_name.data, event_name.size_bytes, "OpId_", strlen("OpId_"))
                       : NULL;
  return id && id - event_name.data > 1
             ? (etf_text){event_name.data, (size_t)(id - event_name.data - 1)}
             : (etf_text){0};
}

// It logs amounts from 0. The graph's own rows are phrases, and a node's has its id.
static bool take_qnn(etf_foreign_event *found, etf_text backend, const etf_event *event) {
  static const char *const endings[] = {" (us)", " (cycles)", " (bytes)", " (count)"};
  static const char *const units[] = {"us", "cycles", "bytes", "count"};
  etf_text stem = found->title;
  for (size_t i = 0; i < ETF_COUNT_OF(endings); i++)
    if (stem.size_bytes > strlen(endings[i]) &&
        etf_text_has_at(stem, stem.size_bytes - strlen(endings[i]), endings[i])) {
      stem.size_bytes -= strlen(endings[i]);
      found->unit = units[i];
      found->us_per_unit = i ? NAN : 1;
      break;
    }
  if (!found->unit && !etf_text_is(backend, "QnnBackend"))
    return false;
  found->is_total =
      event->start_ticks == 0 && etf_text_holds(stem, " ") && !etf_text_holds(stem, "OpId_");
  if (etf_qnn_node_name(stem).data)
    found->title = etf_qnn_node_name(stem);
  return true;
}

etf_foreign_event etf_foreign_event_of(const etf_runs *runs, const etf_node *node) {
  etf_event event;
  etf_block_event(&runs->block, node->event, &event);
  const etf_instruction *instruction = etf_node_instruction(runs, node);
  const etf_text backend = instruction ? instruction->name : (etf_text){0};
  etf_foreign_event found = {.title = etf_node_name(&runs->tree, node),
                             .us_per_unit = NAN,
                             .is_numbered =
                                 !event.delegate_name.size_bytes && event.delegate_id != ETF_NO_ID};
  // NXP's NPU gives each step's kind in one byte.
  if (!take_vulkan(&found, backend) && !take_core_ml(&found, backend, event.metadata) &&
      !take_qnn(&found, backend, &event) && found.is_numbered && event.metadata.size_bytes == 1)
    found.unit = "ticks";
  return found;
}
