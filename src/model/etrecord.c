// A row describes the method that was named last.
#include "model/etrecord.h"

#include "base/numbers.h"

#include <stdlib.h>

enum { KIND, NUMBER, TEXT, WEIGHTS, MODULE, TYPE, SOURCE, ORIGIN, FIELD_COUNT };

enum { OF_INSTRUCTION, OF_HANDLE, OF_MODULE, OF_NODE };

typedef struct origin_key {
  uint32_t method, kind, number;
} origin_key;

static bool take_row(etf_text *rest, etf_text fields[FIELD_COUNT]) {
  for (size_t i = 0; i < FIELD_COUNT; i++) {
    const char *end = rest->size_bytes ? memchr(rest->data, '\0', rest->size_bytes) : NULL;
    if (!end)
      return false;
    fields[i] = (etf_text){rest->data, (size_t)(end - rest->data)};
    *rest = etf_text_from(*rest, fields[i].size_bytes + 1);
  }
  return true;
}

static bool keep_origin(etf_etrecord *record, origin_key key, etf_origin origin) {
  const uint32_t index = etf_dictionary_add(&record->keys, ETF_KEY(key));
  return index != ETF_NONE &&
         (index < record->origins.count || ETF_APPEND(record->origins, origin));
}

static bool add_module(etf_etrecord *record, const etf_text fields[FIELD_COUNT]) {
  const uint32_t number = etf_dictionary_add(&record->modules, fields[MODULE]);
  etf_origin origin = {0};
  etf_parse_count(fields[NUMBER].data, &origin.calls);
  return number != ETF_NONE &&
         (number < record->module_types.count || ETF_APPEND(record->module_types, fields[TYPE])) &&
         keep_origin(record, (origin_key){(uint32_t)record->methods.count - 1, OF_MODULE, number},
                     origin);
}

static bool add_origin(etf_etrecord *record, const etf_text fields[FIELD_COUNT]) {
  etf_origin origin = {.operators = fields[TEXT]};
  if (etf_text_is(fields[KIND], "delegate"))
    origin = (etf_origin){
        .operators = etf_text_of("a delegate"), .heavy_handles = fields[TEXT], .is_delegate = true};
  uint64_t number;
  if (!record->methods.count || !etf_parse_count(fields[NUMBER].data, &number) ||
      number > INT32_MAX || !etf_parse_count(fields[WEIGHTS].data, &origin.weights))
    return true;
  if (fields[TYPE].size_bytes)
    origin.layer = (etf_layer){fields[MODULE], fields[TYPE]};
  if (fields[SOURCE].size_bytes)
    origin.layer.source = fields[SOURCE];
  if (fields[ORIGIN].size_bytes)
    origin.layer.origin = fields[ORIGIN];
  const origin_key key = {(uint32_t)record->methods.count - 1,
                          etf_text_is(fields[KIND], "handle") ? OF_HANDLE : OF_INSTRUCTION,
                          (uint32_t)number};
  etf_recorded_method *method = &record->methods.items[key.method];
  if (key.kind == OF_INSTRUCTION && method->last_instruction < key.number)
    method->last_instruction = key.number;
  return keep_origin(record, key, origin);
}

static bool add_node(etf_etrecord *record, const etf_text fields[FIELD_COUNT]) {
  uint64_t handle;
  if (!record->methods.count || !etf_parse_count(fields[NUMBER].data, &handle))
    return true;
  const uint32_t method = (uint32_t)record->methods.count - 1;
  const etf_origin *origin =
      etf_origin_of_handle(record, &record->methods.items[method], (uint32_t)handle);
  const uint32_t number = etf_dictionary_add(&record->node_names, fields[TEXT]);
  return number != ETF_NONE &&
         (!origin || keep_origin(record, (origin_key){method, OF_NODE, number}, *origin));
}

etf_status etf_etrecord_parse(etf_etrecord *record, etf_text table, etf_error *error) {
  *record = (etf_etrecord){0};
  for (etf_text fields[FIELD_COUNT]; take_row(&table, fields);) {
    if (etf_text_is(fields[KIND], "end"))
      return ETF_OK;
    if (etf_text_is(fields[KIND], "error"))
      return ETF_FAIL(error, ETF_ERROR_FORMAT, "%s", fields[TEXT].data);
    bool ok = true;
    if (etf_text_is(fields[KIND], "method"))
      ok = ETF_APPEND(record->methods, (etf_recorded_method){fields[TEXT], -1});
    else if (etf_text_is(fields[KIND], "lowered") && record->methods.count)
      record->has_lowered_part = record->methods.items[record->methods.count - 1].has_lowered_part =
          true;
    else if (etf_text_is(fields[KIND], "module"))
      ok = add_module(record, fields);
    else if (etf_text_is(fields[KIND], "node"))
      ok = add_node(record, fields);
    else
      ok = add_origin(record, fields);
    if (!ok)
      return ETF_NO_MEMORY(error);
  }
  return ETF_FAIL(error, ETF_ERROR_IO,
                  "Python did not read it; an ETRecord needs python3 on the PATH, 3.9 or later");
}

void etf_etrecord_close(etf_etrecord *record) {
  free(record->methods.items);
  free(record->origins.items);
  free(record->module_types.items);
  etf_dictionary_free(&record->keys);
  etf_dictionary_free(&record->modules);
  etf_dictionary_free(&record->node_names);
  *record = (etf_etrecord){0};
}

const etf_recorded_method *etf_etrecord_method(const etf_etrecord *record, etf_text name) {
  for (size_t i = 0; name.data && i < record->methods.count; i++)
    if (etf_text_same(record->methods.items[i].name, name))
      return &record->methods.items[i];
  return NULL;
}

static const etf_origin *find_origin(const etf_etrecord *record, const etf_recorded_method *method,
                                     uint32_t kind, uint32_t number) {
  if (!method)
    return NULL;
  const origin_key key = {(uint32_t)(method - record->methods.items), kind, number};
  const uint32_t index = etf_dictionary_find(&record->keys, ETF_KEY(key));
  return index == ETF_NONE ? NULL : &record->origins.items[index];
}

const etf_origin *etf_origin_of_instruction(const etf_etrecord *record,
                                            const etf_recorded_method *method, int32_t index) {
  return find_origin(record, method, OF_INSTRUCTION, (uint32_t)index);
}

const etf_origin *etf_origin_of_handle(const etf_etrecord *record,
                                       const etf_recorded_method *method, uint32_t handle) {
  return find_origin(record, method, OF_HANDLE, handle);
}

const etf_origin *etf_origin_of_node(const etf_etrecord *record, const etf_recorded_method *method,
                                     etf_text name) {
  return method
             ? find_origin(record, method, OF_NODE, etf_dictionary_find(&record->node_names, name))
             : NULL;
}

etf_text etf_etrecord_module_type(const etf_etrecord *record, etf_text module) {
  const uint32_t number = etf_dictionary_find(&record->modules, module);
  return number == ETF_NONE ? (etf_text){0} : record->module_types.items[number];
}

uint64_t etf_etrecord_module_calls(const etf_etrecord *record, const etf_recorded_method *method,
                                   etf_text module) {
  const etf_origin *origin =
      find_origin(record, method, OF_MODULE, etf_dictionary_find(&record->modules, module));
  return origin && origin->calls ? origin->calls : 1;
}

static etf_text if_same(etf_text a, etf_text b) {
  return a.data && b.data && etf_text_same(a, b) ? a : (etf_text){0};
}

etf_layer etf_layers_share(etf_layer a, etf_layer b) {
  return (etf_layer){if_same(a.module, b.module), if_same(a.type, b.type),
                     if_same(a.source, b.source), if_same(a.origin, b.origin)};
}
