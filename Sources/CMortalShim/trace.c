#define _GNU_SOURCE
#include "CMortalShim.h"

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

#if defined(__linux__) && defined(__x86_64__)

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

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

// The kernel restarts most calls by itself, but not those with a timeout that it would have to
// begin again: `epoll_wait`, `sigtimedwait`, or `recv` on a socket with SO_RCVTIMEO.
void mortal_restart_interrupted_call(pid_t thread) {
  const long restart_unless_handled = -514;  // ERESTARTNOHAND, which no header exports.
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, thread, 0, &registers) != 0) return;
  long call = (long)registers.orig_rax;
  // An interrupted `close` has closed its descriptor all the same.
  if (call < 0 || call == SYS_close || (long)registers.rax != -EINTR) return;
  ptrace(PTRACE_POKEUSER, thread, offsetof(struct user_regs_struct, rax), restart_unless_handled);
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

int mortal_read_thread(pid_t thread, uintptr_t *words) {
  struct user_regs_struct general;
  if (ptrace(PTRACE_GETREGS, thread, 0, &general) != 0) return -1;
  memcpy(words, &general, sizeof general);

  // A vectorised copy can hold the only pointer to an object.
  struct iovec vectors = {(char *)words + sizeof general,
                          MORTAL_REGISTER_WORDS * sizeof *words - sizeof general};
  if (ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &vectors) != 0) vectors.iov_len = 0;
  return (int)((sizeof general + vectors.iov_len) / sizeof *words);
}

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
int mortal_read_thread(pid_t thread, uintptr_t *words) {
  return unsupported();
}
ssize_t mortal_read_memory(pid_t thread, uintptr_t address, void *into, size_t count) {
  return unsupported();
}

#endif
