// Under root, the program may become another user. The shared folder is then open to any user, but
// only the program knows its random name, since nobody else may list the folder around it.
#include "launch/scratch.h"

#include "base/text.h"
#include "launch/member_logs.h"
#include "launch/numbered_dumps.h"
#include "options/recording.h"
#include "options/tally.h"
#include "os/kept_files.h"
#include "terminal/command_line.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void etf_export_path(const char *variable, const char *path) {
  char *whole = etf_absolute_path(path);
  setenv(variable, whole ? whole : path, 1);
  free(whole);
}

static void require_made(bool is_made, const char *path) {
  if (!is_made)
    etf_die("cannot create %s: %s", path, strerror(errno));
}

// Its first block is taken now, so that there is room to say that the disk is full.
static void make_file(const char *path, etf_text content) {
  FILE *file = fopen(path, "w");
  require_made(file && fwrite(content.data, content.size_bytes, 1, file) == 1 && fclose(file) == 0,
               path);
}

// The program inherits a descriptor of the outer folder, and /proc makes that a path.
static void open_to_other_users(const etf_scratch *scratch) {
  chmod(scratch->notes, 0666);
  chmod(scratch->tally, 0666);
  chmod(scratch->shared, S_ISVTX | 0777);
  chmod(scratch->folder, 0711);
  const int low = open(scratch->folder, O_RDONLY | O_CLOEXEC);
  const int inherited = fcntl(low, F_DUPFD, ETF_FIRST_SPARE_DESCRIPTOR);
  char alias[64];
  snprintf(alias, sizeof alias, "/proc/self/fd/%d/%.16s", inherited,
           etf_path_name(scratch->shared));
  setenv(ETF_FOLDER_ALIAS_VARIABLE, alias, 1);
  close(low);
}

// Logs go beside what they become, where there is room for that; /tmp may be memory.
void etf_scratch_make(etf_scratch *scratch, const char *beside) {
  const char *temporary = getenv("TMPDIR");
  if (etf_can_be_numbered(beside))
    snprintf(scratch->folder, sizeof scratch->folder, "%s.logs-XXXXXX", beside);
  else
    snprintf(scratch->folder, sizeof scratch->folder, "%s/etfast-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
  require_made(mkdtemp(scratch->folder), scratch->folder);
  snprintf(scratch->logs, sizeof scratch->logs, "%s/all.log", scratch->folder);
  snprintf(scratch->shared, sizeof scratch->shared, "%s/shared-XXXXXX", scratch->folder);
  require_made(mkdtemp(scratch->shared), scratch->shared);
  snprintf(scratch->notes, sizeof scratch->notes, "%s/" ETF_NOTES_NAME, scratch->shared);
  snprintf(scratch->tally, sizeof scratch->tally, "%s/" ETF_TALLY_NAME, scratch->shared);
  snprintf(scratch->refuge, sizeof scratch->refuge, "%s/" ETF_REFUGE_NAME, scratch->shared);
  make_file(scratch->notes, etf_text_of("\n"));
  make_file(scratch->tally, (etf_text){(const char *)&(etf_tally_file){0}, sizeof(etf_tally_file)});
  etf_export_path(ETF_FOLDER_VARIABLE, scratch->shared);
  unsetenv(ETF_FOLDER_ALIAS_VARIABLE);
  if (geteuid() == 0)
    open_to_other_users(scratch);
}

// Another user has made the file, and root must not follow a link of theirs to some other one.
static bool take_over(const char *path, uint32_t number) {
  const size_t number_at =
      ETF_PREAMBLE_BEGIN + sizeof(etf_tagged_record) + offsetof(etf_member_tag, number);
  const int file = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat about;
  const bool is_taken = file >= 0 && fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
                        about.st_nlink == 1 && fchown(file, geteuid(), getegid()) == 0 &&
                        etf_file_write_at(file, &number, sizeof number, number_at) == ETF_OK;
  if (file >= 0)
    close(file);
  if (!is_taken)
    unlink(path);
  return is_taken;
}

// Unlike rename, link replaces no file.
static bool adopt(const char *path, const char *logs, unsigned *number) {
  for (bool is_taken = true; is_taken; ++*number) {
    char *member = etf_required_path(etf_member_path(logs, *number));
    const bool is_linked = linkat(AT_FDCWD, path, AT_FDCWD, member, 0) == 0;
    is_taken = !is_linked && errno == EEXIST;
    const bool is_adopted = is_linked && unlink(path) == 0 && take_over(member, *number);
    free(member);
    if (is_adopted)
      return true;
  }
  return false;
}

bool etf_scratch_adopt_logs(const etf_scratch *scratch, const char *logs) {
  const etf_listing found = etf_list_or_die(scratch->refuge, false);
  bool are_all_moved = true;
  unsigned number = 0;
  for (size_t i = 0; i < found.count; i++) {
    char *path = etf_required_path(etf_listed_path(scratch->refuge, found.items[i]));
    if (!adopt(path, logs, &number)) {
      etf_warn("the runs in %s could not be added to %s", path, logs);
      are_all_moved = false;
    }
    free(path);
  }
  free(found.items);
  return are_all_moved;
}

void etf_scratch_remove_logs(const etf_scratch *scratch) {
  const etf_listing logs = etf_list_or_die(scratch->logs, false);
  for (size_t i = 0; i < logs.count; i++) {
    char *path = etf_required_path(etf_listed_path(scratch->logs, logs.items[i]));
    unlink(path);
    free(path);
  }
  free(logs.items);
}

void etf_scratch_remove(const etf_scratch *scratch) {
  rmdir(scratch->shared);
  rmdir(scratch->folder);
}
