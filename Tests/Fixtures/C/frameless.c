// A library that allocates two calls deep. It is built with no frame pointer, and keeps other
// things in that register.
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define SPOIL_FRAME_POINTER() __asm__ volatile("mov $0x1234, %%rbp" : : : "rbp")
#else
#define SPOIL_FRAME_POINTER() __asm__ volatile("mov x29, #0x1234" : : : "x29")
#endif

__attribute__((noinline)) static void *make_table(long size) {
  SPOIL_FRAME_POINTER();
  return memset(malloc(size), 1, size);
}

void *frameless_open(long size) {
  SPOIL_FRAME_POINTER();
  char *table = make_table(size);
  *(volatile char *)table = 2;
  return table;
}
