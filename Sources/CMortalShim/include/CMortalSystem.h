// The POSIX headers that MortalProcess uses, so that its files need no per-platform imports.

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static inline int mortal_errno(void) { return errno; }

static inline int mortal_open(const char *path, int flags) {
  return open(path, flags | O_CLOEXEC, 0666);
}

static inline char **mortal_environment(void) {
  extern char **environ;
  return environ;
}
