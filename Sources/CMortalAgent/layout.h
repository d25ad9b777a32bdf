// What the agent keeps where. mortal reads it from outside, by `AgentLayout` in MortalImage.
// A change here needs a new MORTAL_AGENT_VERSION.
#ifndef MORTAL_AGENT_LAYOUT_H
#define MORTAL_AGENT_LAYOUT_H

#include <stdint.h>

#define MORTAL_AGENT_MAGIC 0x746e6567416c744dULL  // "MtlAgent"
#define MORTAL_AGENT_VERSION 1

/// `mortal run` adds this to a program's environment, after an LD_PRELOAD of its own. Its value is
/// "blocks" or "tests". The agent takes both out again.
#define MORTAL_AGENT_RUN_VARIABLE "MORTAL_AGENT_RUN"

enum { MORTAL_ASK_FOR_COPY = 1, MORTAL_ASK_TO_REAP = 2 };

/// What mortal and the agent tell each other in a look.
struct mortal_mailbox {
  uint64_t request;
  /// 0 until the request has been served. Then a process id, 1 for no result, or a negated errno.
  int64_t result;
  /// Where the borrowed thread goes on if mortal does not put it back.
  uint64_t resume_address;
  /// Set in a copy that has let go of all that it shared.
  uint64_t is_ready;
};

/// The only contents of the section `mortal_agent`, which stripping keeps.
struct mortal_agent_header {
  uint64_t magic;
  uint64_t version;
  /// The agent's own `malloc`. An allocator that is linked statically takes its place.
  void *wrapper;
  /// NULL unless the agent has started.
  struct mortal_tables *tables;
  uint64_t size;
  /// The code that a borrowed thread runs.
  void *look_entry;
  struct mortal_mailbox mailbox;
};

/// The stack that a borrowed thread runs on lies this far into the agent's mapping.
enum { MORTAL_LOOK_STACK_OFFSET = 4096, MORTAL_LOOK_STACK_SIZE = 64 << 10 };

/// The start of the agent's one mapping. Each part is given by its offset from here.
struct mortal_tables {
  uint64_t magic;
  struct mortal_tables *self;
  uint64_t size;
  /// The mean number of bytes between two samples, as a power of two.
  uint64_t interval_shift;
  /// Set once some table has had no room.
  uint64_t is_full;
  uint64_t samples, sample_count;
  uint64_t stacks, stacks_size;
  /// The count is 0 unless every block is recorded.
  uint64_t spans, span_count;
  uint64_t leaves, leaf_count;
};

/// One sampled block.
struct mortal_sample {
  /// The complement of its address, which no scan takes for a pointer; 0 if the slot is empty.
  uint64_t key;
  uint32_t stack;
  /// The size that was asked for, and below it five bits for the `interval_shift` of that time.
  uint32_t size_and_shift;
};

/// A stack, or the name of a test. Its id is its offset among the stacks in words, and never 0.
struct mortal_stack {
  uint32_t next_in_bucket;
  uint32_t hash;
  /// The id of the stack that started the current task, and that of the current XCTest's name.
  uint32_t origin, test;
  uint64_t count;
  /// Return addresses, innermost first.
  uint64_t words[];
};

/// Marks a word of a stack at which an async function will go on.
#define MORTAL_RESUME_POINT (1ULL << 63)

// When every block is recorded, each megabyte of the heap is a span. Its leaf has a stack id for
// every 16 bytes. Blocks that start 8 bytes off those have a span of their own. A slot of the table
// of spans has the span's key in its upper half, and the leaf's number plus one in its lower.
enum { MORTAL_SPAN_SHIFT = 20, MORTAL_LEAF_ENTRIES = 1 << 16 };

#endif
