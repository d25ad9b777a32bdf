#define _GNU_SOURCE
#include "processor.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

void mortal_hold_suspension(bool holds) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTSTP);
  sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

bool mortal_move_pages(void *from, void *to, size_t size) {
#ifdef __linux__
  return mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
#else
  return false;
#endif
}

uint64_t mortal_address_space_limit(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

#ifdef MORTAL_CAN_TRACE

bool mortal_can_trace(void) { return true; }

// Without PTRACE_O_EXITKILL, the kernel lets every thread run on when the tracer dies.
int mortal_seize(pid_t process) {
  long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
                 PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  return (int)ptrace(PTRACE_SEIZE, process, 0, options);
}

int mortal_resume(pid_t thread, int signal) {
  return (int)ptrace(PTRACE_CONT, thread, 0, (long)signal);
}

int mortal_listen(pid_t thread) { return (int)ptrace(PTRACE_LISTEN, thread, 0, 0); }

int mortal_detach(pid_t thread, int signal) {
  return (int)ptrace(PTRACE_DETACH, thread, 0, (long)signal);
}

int mortal_interrupt(pid_t thread) {
  if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0) return -1;
  return (int)ptrace(PTRACE_INTERRUPT, thread, 0, 0);
}

int mortal_peek_stop(pid_t thread, int *signal) {
  siginfo_t info = {0};
  if (waitid(P_PID, thread, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0) return -1;
  if (info.si_pid == 0) return 0;
  *signal = info.si_status >> 8 == 0 ? info.si_status : 0;
  return info.si_code == CLD_TRAPPED ? 1 : -1;
}

long mortal_event_message(pid_t thread) {
  unsigned long message;
  return ptrace(PTRACE_GETEVENTMSG, thread, 0, &message) == 0 ? (long)message : -1;
}

pid_t mortal_poll_threads(int *status) { return waitpid(-1, status, __WALL | WNOHANG); }

ssize_t mortal_read_memory(pid_t thread, uintptr_t address, void *into, size_t count) {
  struct iovec local = {into, count}, remote = {(void *)address, count};
  return process_vm_readv(thread, &local, 1, &remote, 1, 0);
}

#else

static int unsupported(void) {
  errno = ENOSYS;
  return -1;
}

bool mortal_can_trace(void) { return false; }
int mortal_seize(pid_t process) { return unsupported(); }
int mortal_resume(pid_t thread, int signal) { return unsupported(); }
int mortal_listen(pid_t thread) { return unsupported(); }
int mortal_detach(pid_t thread, int signal) { return unsupported(); }
void mortal_restart_interrupted_call(pid_t thread) {}
int mortal_interrupt(pid_t thread) { return unsupported(); }
int mortal_peek_stop(pid_t thread, int *signal) { return unsupported(); }
long mortal_event_message(pid_t thread) { return unsupported(); }
pid_t mortal_poll_threads(int *status) { return unsupported(); }
int mortal_read_thread(pid_t thread, uintptr_t *words) { return unsupported(); }
ssize_t mortal_read_memory(pid_t thread, uintptr_t address, void *into, size_t count) {
  return unsupported();
}

#endif
