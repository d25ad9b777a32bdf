// Makes another process's memory readable through plain pointers, without keeping a copy of it.
// A read of a chunk that is absent faults, and the handler fetches that chunk and drops the oldest.
#define _GNU_SOURCE
#include "CMortalShim.h"

#ifdef __linux__

#include <pthread.h>

enum {
  SMALLEST_CHUNK = 64 << 10,
  /// Each chunk may split a mapping in three, and a process may have 65,530 mappings.
  MOST_CHUNKS = 24 << 10,
  /// Reading a heap goes through it a few times in order. More loads than this show a heap whose
  /// objects are looked at in no order, for which a small cache is very slow.
  USUAL_LOADS = 4,
};

struct chunk {
  bool is_present;
  uint8_t loads;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier_action;

static struct {
  struct mortal_paging plan;
  size_t chunk_size;
  struct chunk *chunks;
  /// The present chunks, as a ring with the oldest first.
  size_t queue[MOST_CHUNKS], first, count, capacity;
  size_t recent_loads, recent_reloads;
  bool has_failed;
} pager;

/// Reads the pieces that lie in one chunk of the view. The rest of it stays zero.
static bool fetch(size_t start, char *into) {
  const struct mortal_piece *pieces = pager.plan.pieces;
  size_t end = start + pager.chunk_size, low = 0, high = pager.plan.piece_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (pieces[middle].offset + pieces[middle].size <= start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (const struct mortal_piece *piece = &pieces[low]; piece < pieces + pager.plan.piece_count;
       piece++) {
    if (piece->offset >= end) break;
    size_t from = piece->offset > start ? piece->offset : start;
    size_t size = (piece->offset + piece->size < end ? piece->offset + piece->size : end) - from;
    uintptr_t address = piece->address + (from - piece->offset);
    if (mortal_read_memory(pager.plan.process, address, into + (from - start), size) !=
        (ssize_t)size)
      return false;
  }
  return true;
}

static size_t size_of_chunk(size_t index) {
  size_t rest = pager.plan.size - index * pager.chunk_size;
  return rest < pager.chunk_size ? rest : pager.chunk_size;
}

static void drop_oldest(void) {
  size_t index = pager.queue[pager.first];
  pager.first = (pager.first + 1) % MOST_CHUNKS;
  pager.count--;
  pager.chunks[index].is_present = false;
  mmap(pager.plan.view + index * pager.chunk_size, size_of_chunk(index), PROT_NONE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

/// Doubles the cache, if there is memory for that, whenever most loads are repeats.
static void count_load(struct chunk *chunk) {
  if (chunk->loads < USUAL_LOADS) {
    chunk->loads++;
  } else {
    pager.recent_reloads++;
  }
  if (++pager.recent_loads < pager.capacity) return;
  size_t doubled = 2 * pager.capacity < MOST_CHUNKS ? 2 * pager.capacity : MOST_CHUNKS;
  bool fits = doubled * pager.chunk_size <= pager.plan.largest_cache;
  if (2 * pager.recent_reloads > pager.recent_loads && fits) pager.capacity = doubled;
  pager.recent_loads = pager.recent_reloads = 0;
}

/// Other threads may read the chunk the moment that it is there, so it is filled elsewhere.
static void load(size_t index) {
  size_t size = size_of_chunk(index);
  char *fresh =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (fresh == MAP_FAILED) abort();
  bool is_whole = fetch(index * pager.chunk_size, fresh);

  pthread_mutex_lock(&lock);
  if (!is_whole) pager.has_failed = true;
  if (pager.chunks[index].is_present) {
    munmap(fresh, size);
  } else {
    if (pager.count == pager.capacity) drop_oldest();
    if (!mortal_move_pages(fresh, pager.plan.view + index * pager.chunk_size, size)) abort();
    pager.chunks[index].is_present = true;
    pager.queue[(pager.first + pager.count++) % MOST_CHUNKS] = index;
    count_load(&pager.chunks[index]);
  }
  pthread_mutex_unlock(&lock);
}

static void on_fault(int signal, siginfo_t *information, void *context) {
  size_t offset = (uintptr_t)information->si_addr - (uintptr_t)pager.plan.view;
  if (offset >= pager.plan.size) {
    // The instruction faults again, and is then handled as if there were no pager.
    sigaction(SIGSEGV, &earlier_action, NULL);
    return;
  }
  int saved_errno = errno;
  load(offset / pager.chunk_size);
  errno = saved_errno;
}

bool mortal_start_paging(struct mortal_paging plan) {
  if (pager.chunks) return false;
  size_t total = 0, chunk_size = SMALLEST_CHUNK;
  for (size_t i = 0; i < plan.piece_count; i++) total += plan.pieces[i].size;
  while (total / chunk_size > 2 * MOST_CHUNKS && plan.cache / chunk_size > 64) chunk_size *= 2;
  struct mortal_piece *pieces = calloc(plan.piece_count + 1, sizeof *pieces);
  struct chunk *chunks = calloc(plan.size / chunk_size + 1, sizeof *chunks);
  if (!pieces || !chunks) abort();

  plan.pieces = memcpy(pieces, plan.pieces, plan.piece_count * sizeof *pieces);
  pager.plan = plan;
  pager.chunk_size = chunk_size;
  pager.chunks = chunks;
  pager.capacity = plan.cache / chunk_size;
  mprotect(plan.view, plan.size, PROT_NONE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
            &earlier_action);
  return true;
}

bool mortal_paging_has_failed(void) {
  pthread_mutex_lock(&lock);
  bool has_failed = pager.has_failed;
  pthread_mutex_unlock(&lock);
  return has_failed;
}

void mortal_stop_paging(void) {
  sigaction(SIGSEGV, &earlier_action, NULL);
  free((void *)pager.plan.pieces);
  free(pager.chunks);
  memset(&pager, 0, sizeof pager);
}

#else

bool mortal_start_paging(struct mortal_paging plan) { return false; }
bool mortal_paging_has_failed(void) { return false; }
void mortal_stop_paging(void) {}

#endif
