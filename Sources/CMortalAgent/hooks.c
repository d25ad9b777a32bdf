// Wraps the allocator that the program would have used, and chooses the blocks to record.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <dlfcn.h>
#include <errno.h>

// The allocator

static void *first_malloc(size_t size);
static void first_free(void *block);

static struct {
  void *(*malloc)(size_t);
  void (*free)(void *);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void *(*aligned_alloc)(size_t, size_t);
  void *(*memalign)(size_t, size_t);
  int (*posix_memalign)(void **, size_t, size_t);
} next = {first_malloc, first_free};

/// Returns false to a call from `dlsym` itself, which copes with getting no memory.
static bool find_allocator(void) {
  static PER_THREAD bool is_searching;
  if (LOAD(next.malloc) != first_malloc) return true;
  if (is_searching) return false;
  is_searching = true;
  next.free = dlsym(RTLD_NEXT, "free");
  next.calloc = dlsym(RTLD_NEXT, "calloc");
  next.realloc = dlsym(RTLD_NEXT, "realloc");
  next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
  next.memalign = dlsym(RTLD_NEXT, "memalign");
  next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
  STORE(next.malloc, dlsym(RTLD_NEXT, "malloc"));
  is_searching = false;
  return true;
}

static void *first_malloc(size_t size) { return find_allocator() ? next.malloc(size) : NULL; }

static void first_free(void *block) {
  if (find_allocator()) next.free(block);
}

// Sampling

static PER_THREAD struct {
  /// The request that uses up this many bytes is looked at. It stays 0 if all are.
  size_t countdown;
  /// The `interval_shift` that the countdown was drawn with; 0 if it was not drawn.
  unsigned shift;
  uint64_t random;
  /// Set while this thread records a block, so that a signal's handler leaves that alone.
  volatile bool is_recording;
} thread;

/// The natural logarithm of a positive number, to six digits. A program need not have libm.
static double logarithm(uint64_t number) {
  int exponent = 63 - __builtin_clzll(number);
  double fraction = (double)number / (double)(1ULL << exponent);
  double ratio = (fraction - 1) / (fraction + 1);
  double sum = 0;
  for (int odd = 11; odd > 0; odd -= 2) sum = sum * ratio * ratio + 1.0 / odd;
  return exponent * 0.6931471805599453 + 2 * ratio * sum;
}

/// Draws from the exponential distribution, which gives every byte the same chance of a sample
/// whatever pattern the program allocates in.
static void draw_countdown(const struct mortal_tables *tables) {
  static uint64_t threads;
  if (!thread.random) thread.random = mortal_mix((uintptr_t)&thread + ADD(threads, 1)) | 1;
  thread.random ^= thread.random << 13;
  thread.random ^= thread.random >> 7;
  thread.random ^= thread.random << 17;
  double units = logarithm(1ULL << 53) - logarithm((thread.random >> 11) + 1);
  thread.shift = (unsigned)tables->interval_shift;
  thread.countdown = (size_t)(units * (double)(1ULL << thread.shift)) + 1;
}

/// Returns whether a request leaves some of the countdown.
static inline __attribute__((always_inline)) bool passes(size_t size) {
  if (__builtin_expect(size >= thread.countdown, 0)) return false;
  thread.countdown -= size;
  return true;
}

static void sample(uintptr_t block, size_t size, struct mortal_call call,
                   const struct mortal_tables *tables) {
  // A thread's first request has not used up a countdown.
  if (!thread.shift) draw_countdown(tables);
  if (passes(size)) return;
  unsigned shift = thread.shift;
  draw_countdown(tables);
  mortal_add_sample(block, size, shift, mortal_current_stack(call));
  mortal_reap_copies();
}

/// Records a block in a table of all blocks, or samples it if that table has no room.
static void record(uintptr_t block, size_t size, struct mortal_call call,
                   const struct mortal_tables *tables) {
  static PER_THREAD size_t countdown;
  uint32_t *entry = mortal_entry(block, true);
  if (entry) {
    *entry = mortal_current_stack(call);
  } else {
    thread.countdown = countdown;
    sample(block, size, call, tables);
    countdown = thread.countdown;
  }
  thread.countdown = 0;
  thread.shift = countdown ? thread.shift : 0;
}

/// Handles a block whose request did not pass the countdown, and returns it.
static __attribute__((noinline)) void *consider(void *block, size_t size, void *caller) {
  const struct mortal_tables *tables = LOAD(mortal_header.tables);
  if (!block || thread.is_recording) return block;
  if (!tables) {
#ifndef MORTAL_PRELOAD
    // A program that links the agent may never start it, so look again only now and then.
    thread.countdown = 64 << 10;
#endif
    return block;
  }
  int saved_errno = errno;
  thread.is_recording = true;
  struct mortal_call call = {__builtin_frame_address(0), caller};
  if (mortal_records_every_block) {
    record((uintptr_t)block, size, call, tables);
  } else {
    sample((uintptr_t)block, size, call, tables);
  }
  thread.is_recording = false;
  errno = saved_errno;
  return block;
}

static inline __attribute__((always_inline)) void forget(void *block) {
  if (__builtin_expect(*mortal_filter_slot((uintptr_t)block) != 0, 0))
    mortal_forget((uintptr_t)block);
}

// The wrappers. They are weak, so that a program which has an allocator of its own still links.

#define WRAPPER __attribute__((weak, visibility("default")))
#define CALLER __builtin_return_address(0)

static __attribute__((noinline)) void *considered_malloc(size_t size, void *caller) {
  return consider(next.malloc(size), size, caller);
}

void *mortal_malloc(size_t size) {
  return passes(size) ? next.malloc(size) : considered_malloc(size, CALLER);
}

WRAPPER void *malloc(size_t size) __attribute__((alias("mortal_malloc")));

WRAPPER void free(void *block) {
  forget(block);
  next.free(block);
}

WRAPPER void *calloc(size_t count, size_t size) {
  if (!find_allocator()) return NULL;
  void *block = next.calloc(count, size);
  return !block || passes(count * size) ? block : consider(block, count * size, CALLER);
}

WRAPPER void *realloc(void *old, size_t size) {
  if (!find_allocator()) return NULL;
  // Afterwards, another thread may have the old address already.
  forget(old);
  void *block = next.realloc(old, size);
  return passes(size) ? block : consider(block, size, CALLER);
}

WRAPPER void *aligned_alloc(size_t alignment, size_t size) {
  void *block = find_allocator() ? next.aligned_alloc(alignment, size) : NULL;
  return passes(size) ? block : consider(block, size, CALLER);
}

WRAPPER void *memalign(size_t alignment, size_t size) {
  void *block = find_allocator() ? next.memalign(alignment, size) : NULL;
  return passes(size) ? block : consider(block, size, CALLER);
}

WRAPPER int posix_memalign(void **block, size_t alignment, size_t size) {
  int failure = find_allocator() ? next.posix_memalign(block, alignment, size) : ENOMEM;
  if (!failure && !passes(size)) consider(*block, size, CALLER);
  return failure;
}

#endif
