// Starts the agent. MORTAL_PRELOAD is defined when it is built as libmortal-agent.so.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

__attribute__((section("mortal_agent"), used)) struct mortal_agent_header mortal_header = {
    .magic = MORTAL_AGENT_MAGIC,
    .version = MORTAL_AGENT_VERSION,
    .wrapper = mortal_malloc,
    .look_entry = mortal_look_entry,
};

bool mortal_records_every_block;

enum { SAMPLING_MEGABYTES = 32, EVERY_BLOCK_MEGABYTES = 2048, MOST_MEGABYTES = 65536 };

/// Lifts Yama's rule that only an ancestor may trace a process. The kernel still lets only root and
/// the process's own user do it, and only root once the process is undumpable.
void mortal_agent_allow_looks(void) {
  if (mortal_header.tables && !mortal_records_every_block)
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

static size_t memory_bound(bool for_every_block) {
  const char *text = getenv("MORTAL_AGENT_MEGABYTES");
  char *end;
  unsigned long megabytes = text ? strtoul(text, &end, 10) : 0;
  if (megabytes >= 1 && megabytes <= MOST_MEGABYTES && *end == 0) return megabytes << 20;
  if (text) {
    static const char complaint[] =
        "mortal: MORTAL_AGENT_MEGABYTES is not a whole number from 1 to 65536, so it is ignored\n";
    (void)!write(STDERR_FILENO, complaint, sizeof complaint - 1);
  }
  return (size_t)(for_every_block ? EVERY_BLOCK_MEGABYTES : SAMPLING_MEGABYTES) << 20;
}

static void start(bool for_every_block) {
  static bool has_started;
  // A program with raised privileges is not its user's to look into.
  if (__atomic_exchange_n(&has_started, true, __ATOMIC_ACQ_REL) || geteuid() != getuid()) return;
  int saved_errno = errno;
  mortal_prepare_frame_rules();
  mortal_header.size = memory_bound(for_every_block);
  mortal_records_every_block = for_every_block;
  STORE(mortal_header.tables, mortal_make_tables(mortal_header.size, for_every_block));
  mortal_agent_allow_looks();
  pthread_atfork(NULL, NULL, mortal_agent_allow_looks);
  errno = saved_errno;
}

#ifdef MORTAL_PRELOAD

/// Shows every copy of the agent in a process which of them is to run.
const struct mortal_agent_header *const mortal_agent_preloaded = &mortal_header;

void mortal_agent_start(void) {}

/// Takes what `mortal run` has added out of the environment, and returns the mode that it asks for.
static const char *take_mode(void) {
  static const char prefix[] = MORTAL_AGENT_RUN_VARIABLE "=";
  for (char **entry = environ; entry && *entry; entry++) {
    if (entry == environ || strncmp(*entry, prefix, sizeof prefix - 1) != 0) continue;
    const char *mode = *entry + sizeof prefix - 1;
    while ((entry[-1] = entry[1])) entry++;
    return mode;
  }
  return NULL;
}

__attribute__((constructor)) static void start_when_loaded(void) {
  const struct mortal_agent_header *const *first = dlsym(RTLD_DEFAULT, "mortal_agent_preloaded");
  if (first && *first != &mortal_header) return;
  const char *mode = take_mode();
  if (mode && strcmp(mode, "tests") == 0) mortal_follow_tests();
  start(mode != NULL);
}

#else

void mortal_agent_start(void) {
  if (!dlsym(RTLD_DEFAULT, "mortal_agent_preloaded")) start(false);
}

#endif

#else

void mortal_agent_start(void) {}

#endif
