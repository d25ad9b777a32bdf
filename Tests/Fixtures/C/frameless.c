// A library that allocates two calls deep. It is built with no frame pointer, and keeps other
// things in that register.
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void *make_table(long size) {
  __asm__ volatile("mov $0x1234, %%rbp" : : : "rbp");
  return memset(malloc(size), 1, size);
}

void *frameless_open(long size) {
  __asm__ volatile("mov $0x5678, %%rbp" : : : "rbp");
  char *table = make_table(size);
  *(volatile char *)table = 2;
  return table;
}
