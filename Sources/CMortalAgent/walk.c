// Walks the current thread's stack, and on through the async functions that await it.
// Any word may be garbage, so no address is read before the kernel has vouched for its page.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEEPEST_STACK = 192, PAGE = 4096, LARGEST_FRAME = 8 << 20, MOST_OTHER_ALLOCATIONS = 16 };

/// Swift may keep a flag above the address in a saved frame pointer, and arm64 a signature above
/// a return address.
static const uintptr_t address_bits = (1ULL << 48) - 1;

bool mortal_is_readable(uintptr_t address) {
  // The kernel reads the new mask before it finds that the operation is invalid.
  return address >= PAGE && address % 8 == 0 &&
         syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
}

/// The part of this thread's stack that is known to be readable.
static PER_THREAD struct { uintptr_t start, end; } known;

static void begin_at(uintptr_t stack_pointer) {
  uintptr_t page = stack_pointer & -PAGE;
  while (known.start - page < LARGEST_FRAME && known.start > page &&
         mortal_is_readable(known.start - PAGE)) {
    known.start -= PAGE;
  }
  // This is the first walk, or is on another stack, such as a signal's.
  if (page < known.start || page >= known.end) known.start = known.end = page;
}

static bool stack_reaches(uintptr_t end) {
  while (known.end < end) {
    if (end - known.end > LARGEST_FRAME || !mortal_is_readable(known.end)) return false;
    known.end += PAGE;
  }
  return true;
}

/// An `AsyncContext` has its caller's context, and then the code at which that caller goes on.
static size_t add_awaiting_callers(uintptr_t context, uint64_t *frames, size_t count) {
  uintptr_t checked_page = 1;
  while (count < DEEPEST_STACK && context && context % 16 == 0) {
    if ((context & -PAGE) != checked_page && !mortal_is_readable(context)) break;
    checked_page = context & -PAGE;
    const uintptr_t *fields = (const uintptr_t *)context;
    if (!fields[0] || fields[1] > address_bits) break;
    frames[count++] = fields[1] | MORTAL_RESUME_POINT;
    context = fields[0];
  }
  return count;
}

/// Whether some memory begins as an `AsyncContext` does, with the start of a function second.
static bool is_context(uintptr_t address) {
  if (address % 16 != 0 || !mortal_is_readable(address)) return false;
  const uintptr_t *fields = (const uintptr_t *)address;
  return fields[0] && mortal_frame_rule(fields[1]).is_entry;
}

/// The context of the async function that is running, in code with no frame pointers. It is the
/// newest of the task's allocations that looks like one.
static uintptr_t newest_context(const uintptr_t *task) {
  // `StackAllocator::lastAllocation`. An allocation has the one before it, its slab, and its
  // memory.
  uintptr_t allocation = task[112 / 8];
  for (int tried = 0; tried < MOST_OTHER_ALLOCATIONS && mortal_is_readable(allocation); tried++) {
    if (is_context(allocation + 16)) return allocation + 16;
    allocation = *(const uintptr_t *)allocation;
  }
  return 0;
}

// Most allocations repeat one of the last few walks. Checking the words that such a walk has read
// is several times faster than walking again.

enum { RECENT_WALKS = 4, MOST_WORDS_READ = 32 };

struct walk {
  /// Where it began.
  const uintptr_t *frame;
  uint32_t stack, test, count;
  /// The return addresses and frame pointers that it followed, and where they lay above `frame`.
  uint32_t positions[MOST_WORDS_READ];
  uintptr_t words[MOST_WORDS_READ];
};

static PER_THREAD struct walk recent_walks[RECENT_WALKS];
static PER_THREAD unsigned walks_made;

#define READS_ANY_WORD __attribute__((no_sanitize("address", "thread")))

READS_ANY_WORD static uintptr_t follow(const uintptr_t *slot, struct walk *walk) {
  // The frames below are the agent's own.
  if (slot < walk->frame) return *slot;
  if (walk->count < MOST_WORDS_READ) {
    walk->positions[walk->count] = (uint32_t)(slot - walk->frame);
    walk->words[walk->count] = *slot;
  }
  walk->count++;
  return *slot;
}

READS_ANY_WORD static bool is_repeated(const struct walk *walk, const uintptr_t *frame) {
  if (walk->frame != frame || walk->test != LOAD(mortal_current_test)) return false;
  for (size_t i = 0; i < walk->count; i++) {
    if (frame[walk->positions[i]] != walk->words[i]) return false;
  }
  return true;
}

READS_ANY_WORD static __attribute__((noinline)) uint32_t walk_stack(struct mortal_call call,
                                                                    const uintptr_t *task) {
  struct walk walk = {.frame = call.frame, .test = LOAD(mortal_current_test)};
  uint64_t frames[DEEPEST_STACK];
  size_t count = 0;
  const uintptr_t caller = (uintptr_t)call.caller & address_bits;
#ifdef __x86_64__
  const uintptr_t *saved_frame_pointer = &walk.frame[0];
  uintptr_t address = follow(&walk.frame[1], &walk), stack_pointer = (uintptr_t)&walk.frame[2];
#else
  // A frame record need not lie at the top of its frame here, so the walk begins with this one.
  const uintptr_t own_frame = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t *saved_frame_pointer = &own_frame;
  uintptr_t address, stack_pointer;
  __asm__ volatile("mov %1, sp\n adr %0, ." : "=r"(address), "=r"(stack_pointer));
#endif
  uintptr_t context = 0;
  begin_at(stack_pointer);

  while (count < DEEPEST_STACK && address >= PAGE) {
    if (count > 0 || address == caller) frames[count++] = address;
    // A call may be the last instruction of its function.
    struct mortal_frame_rule rule = mortal_frame_rule(address - 1);
    uintptr_t base =
        rule.uses_frame_pointer ? follow(saved_frame_pointer, &walk) & address_bits : stack_pointer;
    uintptr_t top = base + 8 * rule.frame_size;
    const uintptr_t *slots = (const uintptr_t *)top;
    size_t words = (top - stack_pointer) / 8;
    if (!rule.return_slot || top <= stack_pointer || top % 8 != 0 || !stack_reaches(top) ||
        rule.return_slot > words || rule.frame_pointer_slot > words) {
      break;
    }
    if (rule.is_async && rule.uses_frame_pointer && base > stack_pointer) {
      // Only the executor's loop lies further up this stack.
      context = ((const uintptr_t *)base)[-1];
      break;
    }
    address = follow(slots - rule.return_slot, &walk) & address_bits;
    if (rule.frame_pointer_slot) saved_frame_pointer = slots - rule.frame_pointer_slot;
    stack_pointer = top;
  }
  bool is_repeatable = count > 0 && !context && !task && walk.count <= MOST_WORDS_READ;
  if (count == 0) frames[count++] = caller;

  if (!context && task) context = newest_context(task);
  count = add_awaiting_callers(context, frames, count);
  walk.stack = mortal_intern(frames, count, mortal_origin_of_task(task), walk.test);
  if (is_repeatable) recent_walks[walks_made++ % RECENT_WALKS] = walk;
  return walk.stack;
}

uint32_t mortal_current_stack(struct mortal_call call) {
  const uintptr_t *task = mortal_current_task();
  for (size_t i = 0; i < RECENT_WALKS && !task; i++) {
    if (is_repeated(&recent_walks[i], call.frame)) return recent_walks[i].stack;
  }
  return walk_stack(call, task);
}

#endif
