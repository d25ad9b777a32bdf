// Turns running out of memory into a message and an exit status.

#define _GNU_SOURCE
#include "CMortalShim.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif
#include <sys/resource.h>

static const char *last_words;
static int last_status;
static struct sigaction earlier_action;

static void leave(void) {
  while (write(STDERR_FILENO, last_words, strlen(last_words)) < 0 && errno == EINTR) continue;
  _exit(last_status);
}

// The Swift runtime aborts when `malloc` fails.
static void on_abort(int signal) {
  if (errno == ENOMEM) leave();
  sigaction(SIGABRT, &earlier_action, NULL);
  raise(signal);
}

void mortal_report_exhaustion(const char *message, int status) {
  last_words = strdup(message);
  last_status = status;
  sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &earlier_action);
}

// The child executes this program anew. After a bare `fork`, the locks of the Swift runtime would
// go on using the parent's thread id, and spin for ever.
void mortal_continue_in_child(char **argv) {
#ifdef __linux__
  const char *variable = "MORTAL_PARENT", *parent = getenv(variable);
  if (parent) {
    prctl(PR_SET_NAME, "mortal");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != atoi(parent)) _exit(last_status);
    return;
  }
  char own[16];
  snprintf(own, sizeof own, "%d", getpid());
  setenv(variable, own, 1);
  signal(SIGCHLD, SIG_DFL);
  pid_t child;
  if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv, environ) != 0) return;

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) leave();

  // End as the child did, so that a shell sees a closed pipe or a crash for what it is.
  sigset_t all;
  sigfillset(&all);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &all, NULL);
  raise(WTERMSIG(status));
  _exit(last_status);
#endif
}
