// Reads and changes the registers of a stopped thread on x86-64.
#define _GNU_SOURCE
#include "processor.h"

#if defined(MORTAL_CAN_TRACE) && defined(__x86_64__)

#include <sys/syscall.h>

#include "../CMortalAgent/layout.h"

int mortal_read_thread(pid_t thread, uintptr_t *words) {
  size_t size = read_set(thread, NT_PRSTATUS, words, sizeof(struct user_regs_struct));
  if (!size) return -1;
  // A vectorised copy can hold the only pointer to an object.
  size += read_set(thread, NT_X86_XSTATE, (char *)words + size,
                   MORTAL_REGISTER_WORDS * sizeof *words - size);
  return (int)(size / sizeof *words);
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

/// What the kernel would do to a thread's interrupted system call before it lets the thread go on.
static void prepare_to_restart(struct user_regs_struct *registers) {
  // ERESTARTSYS, ERESTARTNOINTR, ERESTARTNOHAND and ERESTART_RESTARTBLOCK, which no header exports.
  long failure = -(long)registers->rax;
  if ((long)registers->orig_rax < 0 || failure < 512 || failure > 516 || failure == 515) return;
  registers->rax = failure == 516 ? SYS_restart_syscall : registers->orig_rax;
  registers->rip -= 2;
}

bool mortal_send_to_agent(pid_t thread, struct user_regs_struct registers, uint64_t mask,
                          struct mortal_agent agent, int request) {
  prepare_to_restart(&registers);
  uint64_t saved[12] = {registers.r11, registers.r10,    registers.r9,  registers.r8,
                        registers.rdi, registers.rsi,    registers.rdx, registers.rcx,
                        registers.rax, registers.eflags, registers.rsp};
  struct mortal_mailbox mailbox = {.request = (uint64_t)request, .resume_address = registers.rip};
  registers.rip = agent.entry;
  registers.rsp = agent.stack + MORTAL_LOOK_STACK_SIZE - sizeof saved;
  registers.orig_rax = -1ULL;
  return write_memory(thread, registers.rsp, saved, sizeof saved) &&
         write_memory(thread, agent.mailbox, &mailbox, sizeof mailbox) &&
         write_registers(thread, &registers);
}

#endif
