// Reads and changes the registers of a stopped thread on arm64.
#define _GNU_SOURCE
#include "processor.h"

#if defined(MORTAL_CAN_TRACE) && defined(__aarch64__)

#include <ucontext.h>

#include "../CMortalAgent/layout.h"

int mortal_read_thread(pid_t thread, uintptr_t *words) {
  size_t size = read_set(thread, NT_PRSTATUS, words, sizeof(struct user_regs_struct));
  if (!size || !read_set(thread, NT_ARM_TLS, (char *)words + size, sizeof *words)) return -1;
  size += sizeof *words;
  // A vectorised copy can hold the only pointer to an object.
  size += read_set(thread, NT_FPREGSET, (char *)words + size, sizeof(struct user_fpsimd_struct));
  return (int)(size / sizeof *words);
}

// A call that has failed with EINTR cannot be made again here. Its result has replaced its first
// argument, and ptrace does not show the kernel's copy of that argument.
void mortal_restart_interrupted_call(pid_t thread) {}

// Every register is in use somewhere, so none is free for a jump back. The agent ends with
// `rt_sigreturn` instead, and finds this frame on its stack.
struct signal_frame {
  siginfo_t information;
  ucontext_t context;
};

bool mortal_send_to_agent(pid_t thread, struct user_regs_struct registers, uint64_t mask,
                          struct mortal_agent agent, int request) {
  // An invalid flag leaves the thread's signal stack as it is.
  struct signal_frame frame = {.context.uc_stack.ss_flags = -1};
  mcontext_t *saved = &frame.context.uc_mcontext;
  memcpy(saved->regs, registers.regs, sizeof saved->regs);
  saved->sp = registers.sp;
  saved->pc = registers.pc;
  saved->pstate = registers.pstate;
  memcpy(&frame.context.uc_sigmask, &mask, sizeof mask);

  struct user_fpsimd_struct vectors;
  if (!read_set(thread, NT_FPREGSET, &vectors, sizeof vectors)) return false;
  struct fpsimd_context record = {{FPSIMD_MAGIC, sizeof record}, vectors.fpsr, vectors.fpcr};
  memcpy(record.vregs, vectors.vregs, sizeof record.vregs);
  memcpy(saved->__reserved, &record, sizeof record);

  struct mortal_mailbox mailbox = {.request = (uint64_t)request};
  registers.pc = agent.entry;
  registers.sp = agent.stack + MORTAL_LOOK_STACK_SIZE - sizeof frame;
  return write_memory(thread, registers.sp, &frame, sizeof frame) &&
         write_memory(thread, agent.mailbox, &mailbox, sizeof mailbox) &&
         write_registers(thread, &registers);
}

#endif
