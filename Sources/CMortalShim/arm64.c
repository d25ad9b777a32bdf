// Reads and changes the registers of a stopped thread on arm64.
#define _GNU_SOURCE
#include "processor.h"

#if defined(MORTAL_CAN_TRACE) && defined(__aarch64__)

#include <inttypes.h>
#include <sys/syscall.h>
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

// Interrupted calls. By the time that a thread stops here, the kernel has decided about its call,
// so we have to set it up again ourselves. That is right only if no handler runs first, and so is
// left until the last moment.

void mortal_restart_interrupted_call(pid_t thread) {}

static FILE *open_entry(pid_t thread, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", thread, name);
  return fopen(path, "re");
}

static bool will_run_handler(pid_t thread, int signal) {
  FILE *status = open_entry(thread, "status");
  if (!status) return true;
  uint64_t own = 0, shared = 0, blocked = 0, caught = 0;
  char line[256];
  while (fgets(line, sizeof line, status)) {
    sscanf(line, "SigPnd: %" SCNx64, &own);
    sscanf(line, "ShdPnd: %" SCNx64, &shared);
    sscanf(line, "SigBlk: %" SCNx64, &blocked);
    sscanf(line, "SigCgt: %" SCNx64, &caught);
  }
  fclose(status);
  uint64_t delivered = signal > 0 ? 1ULL << (signal - 1) : 0;
  return (((own | shared) & ~blocked) | delivered) & caught;
}

/// The result has replaced a call's first argument. The kernel still has that, but tells it only
/// while it believes the thread to be in a call.
static bool read_first_argument(pid_t thread, int call, unsigned long long *argument) {
  const int none = -1;
  if (!write_set(thread, NT_ARM_SYSTEM_CALL, &call, sizeof call)) return false;
  FILE *file = open_entry(thread, "syscall");
  bool is_read = file && fscanf(file, "%*d %llx", argument) == 1;
  if (file) fclose(file);
  return write_set(thread, NT_ARM_SYSTEM_CALL, &none, sizeof none) && is_read;
}

/// Whether a thread's system call has just failed with EINTR.
static bool is_interrupted(pid_t thread, const struct user_regs_struct *registers) {
  const uint32_t supervisor_call = 0xd4000001;
  uint32_t instruction = 0;
  // An interrupted `close` has closed its descriptor all the same, and `exit` takes any number.
  uint64_t call = registers->regs[8];
  if ((long)registers->regs[0] != -EINTR || call == SYS_close || call == SYS_exit ||
      call == SYS_exit_group)
    return false;
  mortal_read_memory(thread, registers->pc - 4, &instruction, sizeof instruction);
  return instruction == supervisor_call;
}

static bool prepare_to_restart(pid_t thread, struct user_regs_struct *registers, int signal) {
  if (!is_interrupted(thread, registers) || will_run_handler(thread, signal) ||
      !read_first_argument(thread, (int)registers->regs[8], &registers->regs[0])) {
    return false;
  }
  registers->pc -= 4;
  return true;
}

void mortal_finish_restart(pid_t thread, int signal) {
  struct user_regs_struct registers;
  if (read_registers(thread, &registers) && prepare_to_restart(thread, &registers, signal))
    write_registers(thread, &registers);
}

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
