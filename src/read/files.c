// A recording's first member brings the others along, if they carry its id. So one of them that is
// also named, as by "app*.log", is read once; a file that is named twice is read twice.
#include "read/files.h"

#include "read/finders.h"
#include "read/headers.h"
#include "read/listing.h"

#include <stdlib.h>
#include <unistd.h>

// A process has some 65,000 mappings, and each file takes two.
enum { MAX_MAPPED_FILES = 8192 };

// The file stays open for as long as the trace does.
static etf_status open_file(etf_file_reader *reader, const char *path, etf_input *input) {
  const bool maps = !reader->copies && reader->mapped_count++ < MAX_MAPPED_FILES;
  etf_status status = (maps ? etf_input_open : etf_input_read)(input, path, reader->error);
  if (status == ETF_OK && !ETF_APPEND(reader->trace->inputs, *input)) {
    etf_input_close(input);
    status = ETF_NO_MEMORY(reader->error);
  }
  return status;
}

// ETF_SKIPPED if it has been read already.
static etf_status claim(etf_file_reader *reader, const etf_input *input, bool is_further_member) {
  if (!input->id.inode)
    return ETF_OK;
  const etf_text id = ETF_KEY(input->id);
  if (etf_dictionary_find(is_further_member ? &reader->all_files : &reader->further_members, id) !=
      ETF_NONE)
    return ETF_SKIPPED;
  if (etf_dictionary_add(&reader->all_files, id) == ETF_NONE ||
      (is_further_member && etf_dictionary_add(&reader->further_members, id) == ETF_NONE))
    return ETF_NO_MEMORY(reader->error);
  return ETF_OK;
}

static etf_status blame(const etf_file_reader *reader, const char *path, etf_status status) {
  if (status != ETF_OK && status != ETF_SKIPPED)
    etf_error_name_file(reader->error, path);
  return status;
}

// A walk through the listing of one name.
typedef struct recording {
  const char *path;
  etf_listing listing;
  uint64_t id; // 0 until a file has told.
  unsigned next_member, absent_members;
} recording;

// A member takes a number only if the one before it is taken, if need be by another recording. So
// the absent numbers just before a member of ours are missing.
static void reach_member(recording *whole, unsigned member) {
  whole->absent_members = member - whole->next_member;
  whole->next_member = member + 1;
}

static void count_absent_members(etf_file_reader *reader, recording *whole) {
  reader->trace->gaps.missing_files += whole->absent_members;
  whole->absent_members = 0;
}

static etf_status read_further_log(etf_file_reader *reader, recording *whole, const char *path) {
  etf_input input;
  etf_status status = open_file(reader, path, &input);
  if (status != ETF_OK)
    return status;
  const etf_member_tag *member = etf_peek_member(etf_input_bytes(&input));
  if (!member || member->recording != whole->id)
    return ETF_SKIPPED;
  count_absent_members(reader, whole);
  status = claim(reader, &input, true);
  return status == ETF_OK ? etf_read_any_form(reader->trace, etf_input_bytes(&input), reader->error)
                          : status;
}

static etf_status read_further_logs(etf_file_reader *reader, const char *path, uint64_t id) {
  recording whole = {.path = path, .id = id};
  etf_status status = etf_list_recording(&whole.listing, path, false) == ETF_OK
                          ? ETF_OK
                          : ETF_NO_MEMORY(reader->error);
  for (size_t i = 0; status == ETF_OK && i < whole.listing.count; i++) {
    reach_member(&whole, whole.listing.items[i].member);
    if (!whole.listing.items[i].member)
      continue;
    char *further = etf_listed_path(path, whole.listing.items[i]);
    status = further ? blame(reader, further, read_further_log(reader, &whole, further))
                     : ETF_NO_MEMORY(reader->error);
    free(further);
    if (status == ETF_SKIPPED)
      status = ETF_OK;
  }
  free(whole.listing.items);
  return status;
}

static etf_status read_file(etf_file_reader *reader, const char *path) {
  etf_input input;
  etf_status status = open_file(reader, path, &input);
  if (status == ETF_OK && (status = claim(reader, &input, false)) == ETF_OK)
    status = etf_read_any_form(reader->trace, etf_input_bytes(&input), reader->error);
  if (status != ETF_OK)
    return status == ETF_SKIPPED ? ETF_OK : blame(reader, path, status);
  const etf_member_tag *member = etf_peek_member(etf_input_bytes(&input));
  reader->recording =
      member ? member->recording : etf_peek_drained(etf_input_bytes(&input)).tag.recording;
  if (member && !member->number && strcmp(path, "-") != 0)
    return read_further_logs(reader, path, member->recording);
  return ETF_OK;
}

// How far one member's drain has been read.
typedef struct drain_walk {
  unsigned next_file;
  bool expects_more, has_ended;
} drain_walk;

static etf_status read_drained_file(etf_file_reader *reader, recording *whole, drain_walk *walk,
                                    etf_path_numbers numbers, const char *path) {
  etf_input input;
  etf_status status = open_file(reader, path, &input);
  if (status != ETF_OK)
    return status;
  const etf_drained_file file = etf_peek_drained(etf_input_bytes(&input));
  if (!whole->id)
    whole->id = file.tag.recording;
  // Version 1 has no id, and no members.
  const bool is_foreign =
      file.dump.size_bytes && (file.tag.recording != whole->id || (numbers.member && !whole->id));
  if (is_foreign)
    return ETF_SKIPPED;
  count_absent_members(reader, whole);
  if ((status = claim(reader, &input, numbers.member != 0)) != ETF_OK)
    return status;
  etf_gaps *gaps = &reader->trace->gaps;
  gaps->missing_files += numbers.file - walk->next_file;
  gaps->torn_batches += file.is_torn;
  walk->next_file = numbers.file + 1;
  walk->expects_more = !file.dump.size_bytes || file.tag.state == ETF_DRAIN_CONTINUED;
  // Files that a live drain has added since would leave a hole.
  walk->has_ended = file.tag.state == ETF_DRAIN_OPEN;
  // A live drain may change its state before the footer is read; the one that ended the walk
  // counts.
  const uint32_t unclosed_drains = gaps->unclosed_drains + walk->has_ended;
  if (file.dump.size_bytes)
    status = etf_read_any_form(reader->trace, file.dump, reader->error);
  gaps->unclosed_drains = ETF_MAX(gaps->unclosed_drains, unclosed_drains);
  return status;
}

static etf_status read_numbered(etf_file_reader *reader, recording *whole, drain_walk *walk,
                                etf_path_numbers numbers, bool is_listed) {
  char *path = etf_listed_path(whole->path, numbers);
  if (!path)
    return ETF_NO_MEMORY(reader->error);
  const etf_status status =
      is_listed || access(path, F_OK) == 0
          ? blame(reader, path, read_drained_file(reader, whole, walk, numbers, path))
          : ETF_SKIPPED;
  free(path);
  return status;
}

// Reads the member that is listed from `*next` on.
static etf_status read_drain(etf_file_reader *reader, recording *whole, size_t *next) {
  const etf_listing *listing = &whole->listing;
  const unsigned member = listing->items[*next].member;
  drain_walk walk = {0};
  etf_status status = ETF_OK;
  reach_member(whole, member);
  for (; status == ETF_OK && *next < listing->count && listing->items[*next].member == member;
       ++*next) {
    const etf_path_numbers listed = listing->items[*next];
    // A folder that is listed while a drain adds to it may show a file and not the one before.
    while (status == ETF_OK && !walk.has_ended && walk.next_file < listed.file)
      status = read_numbered(reader, whole, &walk, (etf_path_numbers){member, walk.next_file, true},
                             false);
    if ((status == ETF_OK || status == ETF_SKIPPED) && !walk.has_ended)
      status = read_numbered(reader, whole, &walk, listed, true);
    if (status == ETF_SKIPPED)
      status = ETF_OK;
  }
  reader->trace->gaps.unclosed_drains += walk.expects_more;
  return status;
}

// ETF_SKIPPED if there is no drain of that name.
static etf_status read_drains(etf_file_reader *reader, const char *path) {
  recording whole = {.path = path};
  etf_status status = etf_list_recording(&whole.listing, path, true) == ETF_OK
                          ? ETF_OK
                          : ETF_NO_MEMORY(reader->error);
  // Without a file of the first member, the others may be anything.
  if (status == ETF_OK && (!whole.listing.count || whole.listing.items[0].member))
    status = ETF_SKIPPED;
  for (size_t next = 0; status == ETF_OK && next < whole.listing.count;)
    status = read_drain(reader, &whole, &next);
  free(whole.listing.items);
  if (status != ETF_OK || reader->trace->dumps.count)
    return status;
  // It never got a batch, and is still a recording.
  etf_log_header empty = {.version = ETF_LOG_VERSION};
  etf_budget_renew(&reader->trace->budget, &reader->trace->inputs, 0);
  return etf_trace_add_log(reader->trace, &empty, reader->error);
}

etf_status etf_read_path(etf_file_reader *reader, const char *path) {
  const bool is_file = strcmp(path, "-") == 0 || access(path, F_OK) == 0;
  const etf_status status = is_file ? ETF_SKIPPED : read_drains(reader, path);
  return status == ETF_SKIPPED ? read_file(reader, path) : status;
}

void etf_file_reader_free(etf_file_reader *reader) {
  etf_dictionary_free(&reader->all_files);
  etf_dictionary_free(&reader->further_members);
}
