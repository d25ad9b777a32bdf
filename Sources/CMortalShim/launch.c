#include "CMortalShim.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static sigset_t original_mask;

static sigset_t watched_signals(void) {
  static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU};
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaddset(&set, signals[i]);
  return set;
}

// Both ends lie above the standard streams, which stay closed if the user closed them.
static int private_pipe(int ends[2]) {
  if (pipe(ends) != 0) return -1;
  for (int i = 0; i < 2; i++) {
    int moved = fcntl(ends[i], F_DUPFD_CLOEXEC, 3);
    if (moved < 0) return -1;
    close(ends[i]);
    ends[i] = moved;
  }
  return 0;
}

pid_t mortal_fork_gated(char *const *argv, int *gate, int *failure) {
  int gate_ends[2], failure_ends[2];
  if (private_pipe(gate_ends) != 0 || private_pipe(failure_ends) != 0) return -1;
  sigset_t watched = watched_signals();
  sigprocmask(SIG_BLOCK, &watched, &original_mask);

  pid_t child = fork();
  if (child == 0) {
    char byte;
    close(gate_ends[1]);
    if (read(gate_ends[0], &byte, 1) == 1) {
      sigprocmask(SIG_SETMASK, &original_mask, NULL);
      execvp(argv[0], argv);
      int cause = errno;
      if (write(failure_ends[1], &cause, sizeof cause) < 0) _exit(126);
    }
    _exit(127);
  }
  int cause = errno;
  // An inherited SIG_IGN would silence the news of stopped threads.
  signal(SIGCHLD, SIG_DFL);
  close(gate_ends[0]);
  close(failure_ends[1]);
  *gate = gate_ends[1];
  *failure = failure_ends[0];
  errno = cause;
  return child;
}

int mortal_await_signal(int milliseconds, bool *from_terminal) {
#ifdef __linux__
  sigset_t watched = watched_signals();
  struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
  siginfo_t info;
  int signal = sigtimedwait(&watched, &info, milliseconds < 0 ? NULL : &limit);
  *from_terminal = signal > 0 && info.si_code == SI_KERNEL;
  return signal;
#else
  errno = ENOSYS;
  return -1;
#endif
}

void mortal_release_signals(void) {
  bool from_terminal;
  while (mortal_await_signal(0, &from_terminal) > 0) continue;
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
}
