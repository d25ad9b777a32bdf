// Under `mortal test`, notes which test is running.
//
// Swift Testing runs tests in parallel, each in a task. So a stack names the stack that started its
// task, and mortal follows those back to a test's function. XCTest runs one test at a time, and
// says which on standard output.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

uint32_t mortal_current_test;

static bool follows_tests;

void mortal_follow_tests(void) { follows_tests = true; }

/// Where the last `async let` of a task was started. No block starts in the middle of a task.
static uint32_t *entry_for_async_lets(uintptr_t task) { return mortal_entry(task + 16, true); }

uint32_t mortal_origin_of_task(const uintptr_t *task) {
  if (!task || !follows_tests) return 0;
  // `JobFlags::Task_IsAsyncLetTask`. Such a task is no block, but lies among its parent's frames.
  bool is_async_let = task[4] >> 28 & 1;
  uint32_t *entry = is_async_let ? NULL : mortal_entry((uintptr_t)task, false);
  // The parent follows the fixed part of a task, whose sizes `RuntimeLayout.tasks` lists.
  static const size_t parent_offsets[] = {208, 192, 224};
  for (size_t i = 0; i < 3 && is_async_let && !entry; i++) {
    uintptr_t parent = task[parent_offsets[i] / 8];
    if (mortal_is_readable(parent) && *(const uintptr_t *)parent == task[0])
      entry = entry_for_async_lets(parent);
  }
  return entry ? *entry : 0;
}

#ifdef MORTAL_PRELOAD

void swift_asyncLet_begin(void *let, void *options, void *type, void *function, void *context,
                          void *result) {
  static void (*next)(void *, void *, void *, void *, void *, void *);
  if (!next) next = dlsym(RTLD_NEXT, "swift_asyncLet_begin");
  // A library that was loaded privately has brought a runtime of its own.
  if (!next)
    next =
        dlsym(dlopen("libswift_Concurrency.so", RTLD_LAZY | RTLD_NOLOAD), "swift_asyncLet_begin");
  uint32_t *entry = follows_tests && mortal_header.tables
                        ? entry_for_async_lets((uintptr_t)mortal_current_task())
                        : NULL;
  if (entry)
    *entry = mortal_current_stack(
        (struct mortal_call){__builtin_frame_address(0), __builtin_return_address(0)});
  next(let, options, type, function, context, result);
}

/// Reads `Test Case 'CartTests.testEmpty' started at …`, or that the test has ended.
static void read_progress(const char *text, size_t length) {
  static const char opening[] = "Test Case '", started[] = "' started at ";
  if (length < sizeof opening || memcmp(text, opening, sizeof opening - 1) != 0) return;
  const char *name = text + sizeof opening - 1;
  const char *end = memmem(name, (size_t)(text + length - name), started, sizeof started - 1);
  uint64_t words[64] = {0};
  size_t size = end ? (size_t)(end - name) : 0;
  if (size >= sizeof words) size = sizeof words - 1;
  memcpy(words, name, size);
  STORE(mortal_current_test, size ? mortal_intern(words, size / 8 + 1, 0, 0) : 0);
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
  static size_t (*next)(const void *, size_t, size_t, FILE *);
  if (!next) next = dlsym(RTLD_NEXT, "fwrite");
  if (follows_tests && stream == stdout && mortal_header.tables) read_progress(bytes, size * count);
  return next(bytes, size, count, stream);
}

#endif

#endif
