// The system calls that Swift cannot make itself: variadic ones, macros, and fork.
// Unless a comment says otherwise, each returns -1 and sets errno on failure.
// Where heaps cannot be read, the tracing calls all fail with ENOSYS.

#ifndef C_MORTAL_SHIM_H
#define C_MORTAL_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "CMortalSystem.h"

/// Whether this build can trace processes and read their memory.
bool mortal_can_trace(void);

/// Forks a child that waits for one byte on `*gate`, and then executes `argv` as a shell would.
/// If that fails, the child writes its errno to `*failure`. It exits if `*gate` closes first.
/// The caller's relayed signals are blocked from here on; the child keeps the original mask.
pid_t mortal_fork_gated(char *const *argv, int *gate, int *failure);

/// Waits for SIGCHLD or a relayed signal, and returns it. A negative time waits for ever.
int mortal_await_signal(int milliseconds, bool *from_terminal);

/// Restores the signal mask that `mortal_fork_gated` changed, dropping what is pending.
void mortal_release_signals(void);

/// Forks a process that only receives the signals that are blocked here. It erases its `argv`.
void mortal_start_witness(char **argv);

/// Whether the witness has received a signal since it was last asked about that one.
bool mortal_witness_received(int signal);
void mortal_stop_witness(void);

/// From now on, a failed allocation prints `message` and exits with `status`.
void mortal_report_exhaustion(const char *message, int status);

/// Starts this program again, and returns only when that child gets here. This process waits, and
/// ends as the child does. If the child is killed, as the kernel does when memory runs out, that is
/// reported as a failed allocation is.
void mortal_continue_in_child(char **argv);

int mortal_seize(pid_t process);
int mortal_resume(pid_t thread, int signal);
int mortal_listen(pid_t thread);
int mortal_detach(pid_t thread, int signal);
long mortal_event_message(pid_t thread);

/// If a stopped thread's system call has just failed with EINTR, has the kernel make the call again
/// unless a signal handler runs first. Only the tracing, then, has interrupted it.
void mortal_restart_interrupted_call(pid_t thread);

/// Starts tracing one thread, and asks it to stop.
int mortal_interrupt(pid_t thread);

/// Returns 1 if the thread has stopped, 0 if not yet, and -1 if it has ended. `*signal` is what it
/// was about to receive. The stop is left unclaimed, so the signal survives even if we are killed.
int mortal_peek_stop(pid_t thread, int *signal);

/// Blocks or unblocks the signal of Ctrl-Z.
void mortal_hold_suspension(bool holds);

uint64_t mortal_address_space_limit(void);

/// Moves pages of this process over others, without copying them. Returns whether it could.
bool mortal_move_pages(void *from, void *to, size_t size);

/// Returns the next thread with news, or 0 if there is none yet.
pid_t mortal_poll_threads(int *status);

enum { MORTAL_REGISTER_WORDS = 512 };

/// Reads a stopped thread. `words` receives its general registers, on arm64 its thread pointer,
/// and its vector registers; returns how many.
int mortal_read_thread(pid_t thread, uintptr_t *words);

/// Copies from another process, and returns how many bytes came before the first bad page.
ssize_t mortal_read_memory(pid_t thread, uintptr_t address, void *into, size_t count);

/// Has a program that has just been executed load the agent. `libraries` is its new LD_PRELOAD, and
/// `mode` is "blocks" or "tests".
int mortal_preload_agent(pid_t thread, const char *libraries, const char *mode);

/// The addresses of the agent's code for looks, of the stack for that code, and of its mailbox.
struct mortal_agent {
  uintptr_t entry, stack, mailbox;
};

/// Has a stopped thread fork its process, and stops it again as it was. Returns the copy's id, as
/// the process sees it. `*signal` becomes what the thread is now about to receive.
pid_t mortal_ask_for_copy(pid_t thread, struct mortal_agent agent, int *signal);
/// The same, to reap the copies that have ended.
void mortal_ask_to_reap(pid_t thread, struct mortal_agent agent, int *signal);
/// Stops a copy, and has the kernel end it when this thread ends. Fails until the copy is ready.
int mortal_adopt_copy(pid_t copy, struct mortal_agent agent);
void mortal_end_copy(pid_t copy);

/// Some of another process's memory, and its offset in a view.
struct mortal_piece {
  size_t offset, size;
  uintptr_t address;
};

struct mortal_paging {
  pid_t process;
  /// Whole pages of this process, which are to show the pieces and otherwise zeros.
  char *view;
  size_t size;
  /// In the order of their offsets.
  const struct mortal_piece *pieces;
  size_t piece_count;
  /// How many bytes to keep at first, and at most.
  size_t cache, largest_cache;
};

/// From now on, fetches each part of a view when it is read. Fails if another view is being paged.
bool mortal_start_paging(struct mortal_paging plan);
/// Whether some part could not be fetched, and has been read as zeros.
bool mortal_paging_has_failed(void);
void mortal_stop_paging(void);

/// With this variable set to a number of milliseconds, a program that has `mortal_helper_main` runs
/// that instead of `main`, and is killed when the time is up.
#define MORTAL_HELPER_VARIABLE "MORTAL_HELPER_MILLISECONDS"

/// The shared library that this code is in, or NULL if it is in the executable.
const char *mortal_helper_library(void);

bool mortal_has_sanitizer(void);
int mortal_socket_pair(int ends[2]);

/// Sends the bytes and then the end of the stream, with no signal if the peer has gone.
int mortal_send_last(int socket, const void *bytes, size_t count);

/// Lets one process trace this one in spite of Yama, or with 0, none.
void mortal_allow_tracer(pid_t process);

#endif
