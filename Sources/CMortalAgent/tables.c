// The agent's memory: stacks, samples, and the stack of every block. `layout.h` describes them.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <string.h>
#include <sys/mman.h>

enum {
  /// A sample for every 128 KB gives a total of 100 MB to within about 4%.
  FIRST_INTERVAL_SHIFT = 17,
  LAST_INTERVAL_SHIFT = 31,
  /// A sample lies in one of this many slots after the one that its address hashes to.
  SAMPLE_PROBES = 16,
  LARGEST_STATED_SIZE = (1 << 27) - 1,
};

uint16_t mortal_filter[1 << 15];

static struct mortal_tables *tables;
static struct mortal_sample *samples;
static uint64_t *stacks, *spans;
static uint32_t *buckets, *leaves;
static uint64_t bucket_count;
/// The first word of the stacks stays unused, so that no id is 0.
static uint64_t used_stack_words = 1, used_leaves, live_samples;

static size_t power_of_two_in(size_t number) { return (size_t)1 << (63 - __builtin_clzl(number)); }

struct mortal_tables *mortal_make_tables(size_t size, bool for_every_block) {
  char *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  // Only the pages that are used should cost memory.
  madvise(memory, size, MADV_NOHUGEPAGE);
  tables = (struct mortal_tables *)memory;
  *tables = (struct mortal_tables){MORTAL_AGENT_MAGIC, tables, size, FIRST_INTERVAL_SHIFT};

  size_t offset = MORTAL_LOOK_STACK_OFFSET + MORTAL_LOOK_STACK_SIZE;
  size_t sample_bytes = power_of_two_in(size / (for_every_block ? 512 : 8));
  tables->samples = offset;
  tables->sample_count = sample_bytes / sizeof *samples;
  samples = (struct mortal_sample *)(memory + offset);
  offset += sample_bytes;

  bucket_count = size < 32 << 20 ? 1 << 12 : 1 << 16;
  buckets = (uint32_t *)(memory + offset);
  offset += bucket_count * sizeof *buckets;

  if (for_every_block) {
    size_t leaf_size = MORTAL_LEAF_ENTRIES * sizeof *leaves;
    tables->leaf_count = size / 4 * 3 / leaf_size;
    tables->span_count = 4 * power_of_two_in(tables->leaf_count);
    tables->spans = offset;
    spans = (uint64_t *)(memory + offset);
    offset += tables->span_count * sizeof *spans;
    tables->leaves = offset;
    leaves = (uint32_t *)(memory + offset);
    offset += tables->leaf_count * leaf_size;
    // Every call of `free` may now have something to forget.
    for (size_t slot = 0; slot < sizeof mortal_filter / sizeof *mortal_filter; slot++)
      mortal_filter[slot] = 1;
  }
  tables->stacks = offset;
  tables->stacks_size = size - offset;
  stacks = (uint64_t *)(memory + offset);
  return tables;
}

/// Halves the rate of sampling, at most once for each thousand samples that find no room.
static void sample_less(void) {
  static uint64_t calls;
  tables->is_full = true;
  if (ADD(calls, 1) % 1024 == 0 && tables->interval_shift < LAST_INTERVAL_SHIFT)
    tables->interval_shift++;
}

// Stacks

uint32_t mortal_intern(const uint64_t *words, size_t count, uint32_t origin, uint32_t test) {
  uint64_t mixed = (uint64_t)origin << 32 | test;
  for (size_t i = 0; i < count; i++) mixed = (mixed << 7 | mixed >> 57) + words[i];
  uint32_t hash = (uint32_t)(mortal_mix(mixed) >> 32);
  uint32_t *bucket = &buckets[hash & (bucket_count - 1)];

  struct mortal_stack *stack;
  for (uint32_t id = LOAD(*bucket); id; id = stack->next_in_bucket) {
    stack = (struct mortal_stack *)&stacks[id];
    if (stack->hash == hash && stack->count == count && stack->origin == origin &&
        stack->test == test && memcmp(stack->words, words, count * sizeof *words) == 0) {
      return id;
    }
  }

  // Two threads may each add the same stack, which only wastes a little room.
  size_t length = sizeof *stack / sizeof *words + count;
  uint64_t id = ADD(used_stack_words, length);
  if (id + length > tables->stacks_size / sizeof *words || id > UINT32_MAX) {
    sample_less();
    return 0;
  }
  stack = (struct mortal_stack *)&stacks[id];
  *stack = (struct mortal_stack){LOAD(*bucket), hash, origin, test, count};
  memcpy(stack->words, words, count * sizeof *words);
  while (!EXCHANGE(*bucket, &stack->next_in_bucket, (uint32_t)id)) continue;
  return (uint32_t)id;
}

// Every block

uint32_t *mortal_entry(uintptr_t block, bool adds_leaf) {
  uint64_t key = (block >> MORTAL_SPAN_SHIFT << 1 | (block >> 3 & 1)) & UINT32_MAX;
  // The table is never half full, so the search ends.
  for (uint64_t position = mortal_mix(key) >> 32;; position++) {
    uint64_t *slot = &spans[position & (tables->span_count - 1)];
    uint64_t span = LOAD(*slot);
    if (!span) {
      if (!adds_leaf) return NULL;
      uint64_t leaf = ADD(used_leaves, 1);
      if (leaf >= tables->leaf_count) {
        tables->is_full = true;
        return NULL;
      }
      if (EXCHANGE(*slot, &span, key << 32 | (leaf + 1))) span = key << 32 | (leaf + 1);
    }
    if (span >> 32 != key) continue;
    return &leaves[((span & UINT32_MAX) - 1) * MORTAL_LEAF_ENTRIES +
                   (block >> 4 & (MORTAL_LEAF_ENTRIES - 1))];
  }
}

// Samples

static struct mortal_sample *sample_slot(uintptr_t block, size_t probe) {
  return &samples[((mortal_mix(block) >> 32) + probe) & (tables->sample_count - 1)];
}

static bool remove_sample(uintptr_t block) {
  for (size_t probe = 0; probe < SAMPLE_PROBES; probe++) {
    struct mortal_sample *sample = sample_slot(block, probe);
    if (LOAD(sample->key) != ~block) continue;
    sample->size_and_shift = 0;
    STORE(sample->key, 0);
    ADD(*mortal_filter_slot(block), -1);
    ADD(live_samples, -1);
    return true;
  }
  return false;
}

void mortal_add_sample(uintptr_t block, size_t size, unsigned shift, uint32_t stack) {
  // An earlier block at this address may have been freed by a call that has no wrapper.
  remove_sample(block);
  // Each halving of the room that is left halves the rate, so the table hardly ever overflows.
  uint64_t room = tables->sample_count / 2 - LOAD(live_samples) * 2 / 3;
  if (tables->interval_shift < LAST_INTERVAL_SHIFT &&
      (int64_t)room <
          (int64_t)(tables->sample_count / 4 >> (tables->interval_shift - FIRST_INTERVAL_SHIFT))) {
    tables->is_full = true;
    tables->interval_shift++;
  }
  for (size_t probe = 0; probe < SAMPLE_PROBES; probe++) {
    struct mortal_sample *sample = sample_slot(block, probe);
    uint64_t empty = 0;
    if (!EXCHANGE(sample->key, &empty, ~block)) continue;
    sample->stack = stack;
    STORE(sample->size_and_shift,
          (uint32_t)(size < LARGEST_STATED_SIZE ? size : LARGEST_STATED_SIZE) << 5 | shift);
    ADD(*mortal_filter_slot(block), 1);
    ADD(live_samples, 1);
    return;
  }
  sample_less();
}

void mortal_forget(uintptr_t block) {
  if (!block || !LOAD(mortal_header.tables)) return;
  uint32_t *entry = mortal_records_every_block ? mortal_entry(block, false) : NULL;
  if (entry) {
    *entry = 0;
  } else {
    remove_sample(block);
  }
}

#endif
