// What the agent's files share. Nothing here takes a lock or allocates, since it runs inside
// `malloc`, in signal handlers and after `fork`.
#ifndef MORTAL_AGENT_H
#define MORTAL_AGENT_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "layout.h"

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))
#define MORTAL_AGENT_IS_SUPPORTED 1
#endif

#define PRIVATE __attribute__((visibility("hidden")))
/// The usual kind of thread-local variable would call `malloc` at its first use.
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ADD(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_RELAXED)
/// On failure, `*expected` becomes what the variable holds.
#define EXCHANGE(variable, expected, value)                                          \
  __atomic_compare_exchange_n(&(variable), expected, value, false, __ATOMIC_ACQ_REL, \
                              __ATOMIC_ACQUIRE)

/// Spreads the bits of a number into the upper half of the result.
static inline uint64_t mortal_mix(uint64_t value) { return value * 0x9e3779b97f4a7c15ULL; }

// start.c

PRIVATE extern struct mortal_agent_header mortal_header;
PRIVATE extern bool mortal_records_every_block;

// hooks.c

PRIVATE void *mortal_malloc(size_t size);

// tables.c

PRIVATE struct mortal_tables *mortal_make_tables(size_t size, bool for_every_block);
/// Returns the id of a list of words, or 0 if there is no room for it.
PRIVATE uint32_t mortal_intern(const uint64_t *words, size_t count, uint32_t origin, uint32_t test);
/// Where the stack id of a block is kept when every block is recorded, or NULL.
PRIVATE uint32_t *mortal_entry(uintptr_t block, bool adds_leaf);
PRIVATE void mortal_add_sample(uintptr_t block, size_t size, unsigned shift, uint32_t stack);
PRIVATE void mortal_forget(uintptr_t block);

/// How many records there are for the addresses in each slot. Most calls of `free` end here.
PRIVATE extern uint16_t mortal_filter[1 << 15];
static inline uint16_t *mortal_filter_slot(uintptr_t block) {
  return &mortal_filter[(block >> 8 ^ block >> 23) & 0x7fff];
}

// frame_rules.c

/// How to get from a frame to its caller's. Distances are in words.
struct __attribute__((aligned(8))) mortal_frame_rule {
  /// Whether the caller's stack pointer is reckoned from the frame pointer, or else from the stack
  /// pointer.
  uint64_t uses_frame_pointer : 1;
  uint64_t is_async : 1;
  /// Whether the instruction is the first of its function.
  uint64_t is_entry : 1;
  uint64_t frame_size : 14;
  /// How far below the caller's stack pointer its frame pointer is saved; 0 if it is not.
  uint64_t frame_pointer_slot : 12;
  /// The same for the return address; 0 if there is no caller, or no telling.
  uint64_t return_slot : 12;
  /// For the cache of rules.
  uint64_t tag : 23;
};

PRIVATE void mortal_prepare_frame_rules(void);
PRIVATE struct mortal_frame_rule mortal_read_frame_rule(uintptr_t instruction);

/// An entry is one word, so threads can share it with no lock.
PRIVATE extern struct mortal_frame_rule mortal_frame_rules[1 << 14];

static inline struct mortal_frame_rule mortal_frame_rule(uintptr_t instruction) {
  uint64_t hash = mortal_mix(instruction);
  struct mortal_frame_rule *entry = &mortal_frame_rules[hash >> 50], rule;
  uint32_t tag = (hash >> 26 & 0x7fffff) | 1;
  __atomic_load(entry, &rule, __ATOMIC_RELAXED);
  if (__builtin_expect(rule.tag == tag, 1)) return rule;
  rule = mortal_read_frame_rule(instruction);
  rule.tag = tag;
  __atomic_store(entry, &rule, __ATOMIC_RELAXED);
  return rule;
}

// walk.c

/// Where a walk begins: at one of the agent's frames. It leaves out all frames before the `caller`.
struct mortal_call {
  void *frame, *caller;
};

/// Returns the id of the current stack.
PRIVATE uint32_t mortal_current_stack(struct mortal_call call);
PRIVATE bool mortal_is_readable(uintptr_t address);

extern const uintptr_t *swift_task_getCurrent(void) __attribute__((weak));
/// The words of the task that this thread runs, or NULL.
static inline const uintptr_t *mortal_current_task(void) {
  return swift_task_getCurrent ? swift_task_getCurrent() : NULL;
}

// tests.c

PRIVATE void mortal_follow_tests(void);
/// The id of the stack that started a task, if tests are followed.
PRIVATE uint32_t mortal_origin_of_task(const uintptr_t *task);
PRIVATE extern uint32_t mortal_current_test;

// look.c

PRIVATE void mortal_look_entry(void);
PRIVATE void mortal_reap_copies(void);

#endif
