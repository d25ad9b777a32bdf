// Starts this very program again as a helper, which never reaches `main`.

#define _GNU_SOURCE
#include "processor.h"

#ifdef MORTAL_CAN_TRACE

#include <dlfcn.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>

// Only a program that links MortalWatch has this.
extern void mortal_helper_main(void) __attribute__((weak));

// The parent cannot end a helper that hangs while it holds the parent still, so the kernel does.
static bool die_after(long milliseconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
  struct itimerspec when = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000000}};
  timer_t timer;
  return milliseconds > 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
         timer_settime(timer, 0, &when, NULL) == 0;
}

__attribute__((constructor)) static void become_helper(void) {
  const char *limit = secure_getenv(MORTAL_HELPER_VARIABLE);
  if (!limit || !mortal_helper_main) return;
  if (!die_after(atol(limit))) _exit(1);
  unsetenv(MORTAL_HELPER_VARIABLE);
  unsetenv("LD_PRELOAD");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "mortal-helper");
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // The parent may be waiting for the other end of a pipe of its own to close.
  for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
  mortal_helper_main();
  _exit(0);
}

const char *mortal_helper_library(void) {
  Dl_info info;
  struct link_map *map;
  bool is_known = dladdr1(become_helper, &info, (void **)&map, RTLD_DL_LINKMAP) != 0;
  return is_known && map->l_name[0] ? map->l_name : NULL;
}

bool mortal_has_sanitizer(void) {
  return dlsym(RTLD_DEFAULT, "__tsan_init") || dlsym(RTLD_DEFAULT, "__asan_init");
}

int mortal_socket_pair(int ends[2]) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}

int mortal_send_last(int socket, const void *bytes, size_t count) {
  for (size_t sent = 0; sent < count;) {
    ssize_t more = send(socket, (const char *)bytes + sent, count - sent, MSG_NOSIGNAL);
    if (more < 0 && errno != EINTR) return -1;
    if (more > 0) sent += (size_t)more;
  }
  return shutdown(socket, SHUT_WR);
}

// Only a program with the agent has this.
extern void mortal_agent_allow_looks(void) __attribute__((weak));

void mortal_allow_tracer(pid_t process) {
  prctl(PR_SET_PTRACER, (unsigned long)process);
  // The kernel keeps only one such permission, so the helper's has replaced the agent's.
  if (!process && mortal_agent_allow_looks) mortal_agent_allow_looks();
}

#else

const char *mortal_helper_library(void) { return NULL; }
bool mortal_has_sanitizer(void) { return false; }
int mortal_socket_pair(int ends[2]) { return errno = ENOSYS, -1; }
int mortal_send_last(int socket, const void *bytes, size_t count) { return errno = ENOSYS, -1; }
void mortal_allow_tracer(pid_t process) {}

#endif
