// Allocates and frees at random on several threads. Then it prints `address size` for every live
// block in the process and `ready`, and waits for its input to end.
//
// It stands between the whole process and the allocator, so the C library's blocks are listed too.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Mortal looks only at what is marked as Swift.
__attribute__((section("swift5_type_metadata"), used, retain)) static const int records[] = {4, -4};

enum { THREADS = 6, SLOTS = 20000, STEPS = 30000, FOREIGN = 256 };

static _Atomic(void *) slots[SLOTS], foreign[FOREIGN];
static pthread_barrier_t finished;

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
static __typeof__(&malloc) next_malloc;
static __typeof__(&calloc) next_calloc;
static __typeof__(&realloc) next_realloc;
static __typeof__(&memalign) next_memalign;
static __typeof__(&free) next_free;

static void find_allocator(void) {
  if (next_free) return;
  next_malloc = NEXT(malloc);
  next_calloc = NEXT(calloc);
  next_realloc = NEXT(realloc);
  next_memalign = NEXT(memalign);
  next_free = NEXT(free);
}

static void *replace_foreign(void *old, void *new) {
  for (int index = 0; index < FOREIGN; index++) {
    void *expected = old;
    if (atomic_compare_exchange_strong(&foreign[index], &expected, new)) return new;
  }
  abort();
}

void *malloc(size_t size) { return find_allocator(), replace_foreign(NULL, next_malloc(size)); }

void *calloc(size_t count, size_t size) {
  return find_allocator(), replace_foreign(NULL, next_calloc(count, size));
}

void *realloc(void *old, size_t size) {
  return find_allocator(), replace_foreign(old, next_realloc(old, size));
}

void free(void *block) {
  if (!block) return;
  replace_foreign(block, NULL);
  next_free(block);
}

static size_t random_size(unsigned *seed) {
  int kind = rand_r(seed) % 1000;
  size_t limit = kind < 700 ? 128 : kind < 950 ? 2048 : kind < 997 ? 60000 : 3 << 20;
  return 1 + (size_t)rand_r(seed) % limit;
}

// The threads share the slots, so that each frees what others have allocated.
static void take_steps(unsigned seed) {
  for (int step = 0; step < STEPS; step++) {
    _Atomic(void *) *slot = &slots[rand_r(&seed) % SLOTS];
    void *block = atomic_exchange(slot, NULL);
    size_t size = random_size(&seed);
    int action = rand_r(&seed) % 10;
    if (action == 0) {
      block = next_realloc(block, size);
    } else {
      next_free(block);
      size_t alignment = (size_t)32 << rand_r(&seed) % 9;
      block = action < 4 ? NULL : action == 4 ? next_memalign(alignment, size) : next_malloc(size);
    }
    if (block) memset(block, rand_r(&seed), size < 256 ? size : 256);
    next_free(atomic_exchange(slot, block));
  }
}

// Half of the threads end, and the others keep their caches.
static void *run_thread(void *seed) {
  take_steps((unsigned)(uintptr_t)seed);
  if ((uintptr_t)seed % 2) return NULL;
  pthread_barrier_wait(&finished);
  for (;;) pause();
}

static void print_blocks(_Atomic(void *) *blocks, int count) {
  for (int index = 0; index < count; index++) {
    void *block = blocks[index];
    if (block) printf("%lx %zu\n", (uintptr_t)block, malloc_usable_size(block));
  }
}

int main(int argc, char **argv) {
  static char buffer[1 << 16];
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  find_allocator();
  uintptr_t seed = 100 * (uintptr_t)atoi(argv[argc - 1]);
  pthread_t threads[THREADS];
  pthread_barrier_init(&finished, NULL, THREADS / 2 + 1);
  for (uintptr_t index = 0; index < THREADS; index++) {
    pthread_create(&threads[index], NULL, run_thread, (void *)(seed + index));
  }
  take_steps((unsigned)seed + THREADS);
  for (int index = 1; index < THREADS; index += 2) pthread_join(threads[index], NULL);
  pthread_barrier_wait(&finished);

  print_blocks(slots, SLOTS);
  print_blocks(foreign, FOREIGN);
  puts("ready");
  fflush(stdout);
  char byte;
  while (read(0, &byte, 1) > 0) continue;
  _exit(0);
}
