// What the shim needs of each processor.
#ifndef MORTAL_PROCESSOR_H
#define MORTAL_PROCESSOR_H

#include "CMortalShim.h"

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
#define MORTAL_CAN_TRACE 1

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#ifdef __x86_64__
#define STACK_POINTER(registers) (registers).rsp
#else
#define STACK_POINTER(registers) (registers).sp
#endif

/// Reads one set of a stopped thread's registers, and returns its size, or 0.
static inline size_t read_set(pid_t thread, long set, void *into, size_t size) {
  struct iovec buffer = {into, size};
  return ptrace(PTRACE_GETREGSET, thread, set, &buffer) == 0 ? buffer.iov_len : 0;
}

static inline bool write_set(pid_t thread, long set, const void *from, size_t size) {
  return ptrace(PTRACE_SETREGSET, thread, set, &(struct iovec){(void *)from, size}) == 0;
}

static inline bool read_registers(pid_t thread, struct user_regs_struct *registers) {
  return read_set(thread, NT_PRSTATUS, registers, sizeof *registers) > 0;
}

static inline bool write_registers(pid_t thread, const struct user_regs_struct *registers) {
  return write_set(thread, NT_PRSTATUS, registers, sizeof *registers);
}

static inline bool write_memory(pid_t thread, uintptr_t address, const void *bytes, size_t count) {
  struct iovec local = {(void *)bytes, count}, remote = {(void *)address, count};
  return process_vm_writev(thread, &local, 1, &remote, 1, 0) == (ssize_t)count;
}

/// Points a stopped thread at the agent, with all that it needs to come back by itself.
bool mortal_send_to_agent(pid_t thread, struct user_regs_struct registers, uint64_t mask,
                          struct mortal_agent agent, int request);

#endif
#endif
