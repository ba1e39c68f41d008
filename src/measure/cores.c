// All of it comes from Linux's /sys. A file that cannot be read gives 0 or "".
#include "measure/cores.h"

#include "base/dictionary.h"
#include "base/numbers.h"
#include "os/system.h"

#include <stdlib.h>
#include <unistd.h>

#define CORE "/sys/devices/system/cpu/cpu%u/"
#define ZONE "/sys/class/thermal/thermal_zone%u/"
enum { MAX_ZONES = 256, FRESH_NS = 1000000 };

typedef struct line {
  char text[80];
} line;

__attribute__((format(printf, 1, 2))) static line read_line(const char *format, ...) {
  char path[128];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
  line found = {""};
  FILE *file = fopen(path, "re");
  if (file && !fgets(found.text, sizeof found.text, file))
    *found.text = '\0';
  if (file)
    fclose(file);
  char *end = strchr(found.text, '\n');
  if (end)
    *end = '\0';
  return found;
}

static uint32_t number_in(line found) {
  return (uint32_t)strtoul(found.text, NULL, 0);
}

typedef struct core {
  uint32_t capacity, top_khz, part;
} core;

static core cores[ETF_MAX_CORES];

static unsigned count_cores(void) {
  static unsigned count;
  for (char folder[64]; count < ETF_MAX_CORES; count++) {
    snprintf(folder, sizeof folder, CORE, count);
    if (access(folder, F_OK) != 0)
      break;
    cores[count] =
        (core){number_in(read_line(CORE "cpu_capacity", count)),
               number_in(read_line(CORE "cpufreq/cpuinfo_max_freq", count)),
               number_in(read_line(CORE "regs/identification/midr_el1", count)) >> 4 & 0xfff};
  }
  return count;
}

// The scheduler's own measure comes first, since a little core may have the faster clock.
static uint64_t speed_of(const core *one) {
  return (uint64_t)one->capacity << 32 | one->top_khz;
}

// The little cores are the slowest cluster, and the big ones all others. Equal cores are both.
static void choose_cluster(bool wants_big, bool *chosen) {
  const unsigned count = count_cores();
  uint64_t slowest = UINT64_MAX, fastest = 0;
  for (unsigned i = 0; i < count; i++) {
    slowest = speed_of(&cores[i]) ? ETF_MIN(slowest, speed_of(&cores[i])) : slowest;
    fastest = ETF_MAX(fastest, speed_of(&cores[i]));
  }
  if (!fastest)
    etf_die("this system does not say which cores are big; give --cores a list, such as 4-7");
  for (unsigned i = 0; i < count; i++)
    chosen[i] = speed_of(&cores[i]) == (wants_big ? fastest : slowest) ||
                (wants_big && speed_of(&cores[i]) > slowest);
}

void etf_pin_threads(etf_workload *work) {
  if (!work->cores)
    return;
  bool chosen[ETF_MAX_CORES] = {0}, allowed[ETF_MAX_CORES] = {0};
  const bool is_list = etf_parse_cores(work->cores, chosen);
  if (!is_list)
    choose_cluster(strcmp(work->cores, "big") == 0, chosen);
  if (!etf_system_pin(chosen))
    etf_die("--cores %s: this system does not let the process choose those cores", work->cores);
  etf_system_allowed_cores(allowed);
  for (unsigned i = 0; is_list && i < ETF_MAX_CORES; i++)
    if (chosen[i] && !allowed[i])
      etf_die("--cores %s: core %u is missing, offline or closed to this process", work->cores, i);
  if (!work->threads.count)
    work->threads = (etf_thread_counts){{(uint32_t)etf_system_processor_count()}, 1};
}

static void print_range(etf_printer *out, unsigned first, unsigned last) {
  etf_printf(out, "%s%u", out->bytes.count ? ", " : "", first);
  if (last != first)
    etf_printf(out, "-%u", last);
}

// It frees the value.
static void add_fact(etf_printer *facts, const char *key, etf_printer *value) {
  const etf_text text = value->bytes.count ? etf_printed(value) : etf_text_of(ETF_NOT_KNOWN);
  etf_printf(facts, "%s=%.*s\n", key, (int)ETF_MIN(text.size_bytes, 180), text.data);
  etf_print_release(value, facts);
  *value = (etf_printer){0};
}

static void print_model(etf_printer *out) {
  const char *of_android = getenv("ETFAST_DEVICE_MODEL");
  line model = read_line("/sys/firmware/devicetree/base/model");
  if (!*model.text)
    model = read_line("/sys/class/dmi/id/product_name");
  const char *name = of_android && *of_android ? of_android : model.text;
  etf_printf(out, "%.*s", (int)strcspn(name, "\n"), name);
}

static void print_clusters(etf_printer *out) {
  for (unsigned first = 0, last = 0, count = count_cores(); first < count; first = ++last) {
    while (last + 1 < count && memcmp(&cores[first], &cores[last + 1], sizeof *cores) == 0)
      last++;
    if (!cores[first].top_khz)
      continue;
    print_range(out, first, last);
    etf_printf(out, " at %u MHz", cores[first].top_khz / 1000);
    if (cores[first].part)
      etf_printf(out, " (part 0x%x)", cores[first].part);
  }
}

void etf_describe_cores(etf_printer *facts) {
  bool allowed[ETF_MAX_CORES + 1] = {0};
  etf_printer value = {0};
  etf_system_allowed_cores(allowed);
  print_model(&value);
  add_fact(facts, "device", &value);
  print_clusters(&value);
  add_fact(facts, "clusters", &value);
  for (unsigned i = 0, first = 0; i < ETF_MAX_CORES; i++) {
    if (allowed[i] && !allowed[i + 1])
      print_range(&value, first, i);
    first = allowed[i] ? first : i + 1;
  }
  add_fact(facts, "affinity", &value);
  for (unsigned i = 0; i < ETF_MAX_CORES; i++) {
    const line governor = allowed[i] ? read_line(CORE "cpufreq/scaling_governor", i) : (line){""};
    if (*governor.text && !etf_text_holds(etf_printed(&value), governor.text))
      etf_printf(&value, "%s%s", value.bytes.count ? ", " : "", governor.text);
  }
  add_fact(facts, "governor", &value);
}

// A phone has dozens of sensors, and some are slow. This takes the CPU's hottest, or ETF_NONE.
static uint32_t choose_zone(void) {
  uint32_t chosen = ETF_NONE, hottest = 1000;
  for (unsigned i = 0; i < MAX_ZONES; i++) {
    const line type = read_line(ZONE "type", i);
    const bool is_of_cpu = strcasestr(type.text, "cpu") || strcasestr(type.text, "big") ||
                           strstr(type.text, "pkg_temp") || strstr(type.text, "soc-thermal");
    const uint32_t millidegrees = is_of_cpu ? number_in(read_line(ZONE "temp", i)) : 0;
    if (millidegrees > hottest && millidegrees < 150000) {
      hottest = millidegrees;
      chosen = i;
    }
  }
  return chosen;
}

etf_conditions_tag etf_read_conditions(void) {
  static etf_conditions_tag last;
  static uint64_t read_ns;
  static uint32_t zone, count;
  const uint32_t own = etf_system_core();
  if (!read_ns) {
    zone = choose_zone();
    count = count_cores();
  } else if (own == last.core && etf_monotonic_ns() - read_ns < FRESH_NS) {
    return last;
  }
  last = (etf_conditions_tag){own, .top_khz = own < count ? cores[own].top_khz : 0};
  if (last.top_khz)
    last.khz = number_in(read_line(CORE "cpufreq/scaling_cur_freq", own));
  if (zone != ETF_NONE)
    last.millidegrees = (int32_t)number_in(read_line(ZONE "temp", zone));
  read_ns = etf_monotonic_ns();
  return last;
}
