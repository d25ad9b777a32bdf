// What mortal does to a process for the sake of its agent: loads it, and asks it for a copy.
#define _GNU_SOURCE
#include "processor.h"

#ifdef MORTAL_CAN_TRACE

#include "../CMortalAgent/layout.h"

// Loading

// A new program's stack has the number of arguments, their addresses, those of the environment, and
// pairs for the loader. Each list ends in a zero.
enum { MOST_START_WORDS = 1 << 20 };

int mortal_preload_agent(pid_t thread, const char *libraries, const char *mode) {
  struct user_regs_struct registers;
  if (!read_registers(thread, &registers)) return -1;
  char *texts;
  int length =
      asprintf(&texts, "LD_PRELOAD=%s%c" MORTAL_AGENT_RUN_VARIABLE "=%s", libraries, 0, mode);
  uintptr_t *words = calloc(MOST_START_WORDS + 4, sizeof *words);
  if (length < 0 || !words) abort();

  ssize_t size =
      mortal_read_memory(thread, STACK_POINTER(registers), words, MOST_START_WORDS * sizeof *words);
  size_t count = size > 0 ? (size_t)size / sizeof *words : 0;
  size_t environment_end = words[0] < count ? words[0] + 2 : count;
  while (environment_end < count && words[environment_end]) environment_end++;
  size_t end = environment_end + 1;
  while (end < count && words[end]) end += 2;
  end += 2;

  // The lists move down, to make room for two more entries and their texts.
  uintptr_t texts_address = STACK_POINTER(registers) + end * sizeof *words - (size_t)length - 1;
  STACK_POINTER(registers) = (texts_address - (end + 2) * sizeof *words) & ~15UL;
  bool is_done = end <= count;
  if (is_done) {
    memmove(&words[environment_end + 2], &words[environment_end],
            (end - environment_end) * sizeof *words);
    words[environment_end] = texts_address;
    words[environment_end + 1] = texts_address + strlen(texts) + 1;
    // The lower part goes first, so that a stack with no room is left as it was.
    is_done = write_memory(thread, STACK_POINTER(registers), words, (end + 2) * sizeof *words) &&
              write_memory(thread, texts_address, texts, (size_t)length + 1) &&
              write_registers(thread, &registers);
  }
  free(texts);
  free(words);
  return is_done ? 0 : -1;
}

// Asking

static long read_mailbox(pid_t thread, struct mortal_agent agent, size_t field) {
  long value = 0;
  mortal_read_memory(thread, agent.mailbox + field, &value, sizeof value);
  return value;
}

static long ask(pid_t thread, struct mortal_agent agent, int request, int *signal) {
  struct user_regs_struct original, now;
  uint64_t mask;
  if (!read_registers(thread, &original) ||
      ptrace(PTRACE_GETSIGMASK, thread, sizeof mask, &mask) != 0 ||
      !mortal_send_to_agent(thread, original, mask, agent, request)) {
    return -1;
  }
  ptrace(PTRACE_CONT, thread, 0, 0);

  // The thread also stops if a signal reaches it before it has blocked them all.
  const size_t field = offsetof(struct mortal_mailbox, result);
  bool is_interrupted = false;
  int state;
  while ((state = mortal_peek_stop(thread, signal)) == 0) {
    if (!is_interrupted && read_mailbox(thread, agent, field))
      is_interrupted = !ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    usleep(20);
  }
  if (state < 0 || !read_registers(thread, &now)) return -1;
  // If mortal was held up for long, the thread has gone back by itself.
  if (STACK_POINTER(now) - agent.stack < MORTAL_LOOK_STACK_SIZE) {
    ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask);
    write_registers(thread, &original);
  }
  long result = read_mailbox(thread, agent, field);
  return result > 0 ? result : -1;
}

pid_t mortal_ask_for_copy(pid_t thread, struct mortal_agent agent, int *signal) {
  return (pid_t)ask(thread, agent, MORTAL_ASK_FOR_COPY, signal);
}

void mortal_ask_to_reap(pid_t thread, struct mortal_agent agent, int *signal) {
  ask(thread, agent, MORTAL_ASK_TO_REAP, signal);
}

int mortal_adopt_copy(pid_t copy, struct mortal_agent agent) {
  if (!read_mailbox(copy, agent, offsetof(struct mortal_mailbox, is_ready))) return -1;
  if (ptrace(PTRACE_SEIZE, copy, 0, PTRACE_O_EXITKILL) != 0) return -1;
  return (int)ptrace(PTRACE_INTERRUPT, copy, 0, 0);
}

void mortal_end_copy(pid_t copy) {
  // Its id stays its own until we have waited for it.
  kill(copy, SIGKILL);
  int status;
  while (waitpid(copy, &status, __WALL) == copy ? WIFSTOPPED(status) : errno == EINTR) continue;
}

#else

int mortal_preload_agent(pid_t thread, const char *libraries, const char *mode) {
  return errno = ENOSYS, -1;
}
pid_t mortal_ask_for_copy(pid_t thread, struct mortal_agent agent, int *signal) {
  return errno = ENOSYS, -1;
}
void mortal_ask_to_reap(pid_t thread, struct mortal_agent agent, int *signal) {}
int mortal_adopt_copy(pid_t copy, struct mortal_agent agent) { return errno = ENOSYS, -1; }
void mortal_end_copy(pid_t copy) {}

#endif
