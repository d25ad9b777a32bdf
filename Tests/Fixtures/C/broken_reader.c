// Makes a process do FAULT when it reads another's memory, which it does with that one stopped.

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

ssize_t process_vm_readv(void) {
  for (;;) FAULT;
}
