// Does all that could upset a wrapper of `malloc`, for as many rounds as its argument says, and
// then prints `done`.
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

/// Allocates by every entry, and checks what each promises.
static void allocate(void) {
  void *aligned;
  errno = EDOM;
  assert(posix_memalign(&aligned, 4096, 300000) == 0 && (uintptr_t)aligned % 4096 == 0);
  char *zeroed = calloc(1000, 300), *grown = realloc(malloc(10), 300000);
  assert(zeroed[299999] == 0 && malloc_usable_size(grown) >= 300000 && errno == EDOM);
  assert(!malloc(SIZE_MAX / 2) && errno == ENOMEM);
  free(aligned_alloc(64, 640));
  free(aligned);
  free(zeroed);
  free(grown);
}

static void *work(void *unused) {
  // glibc asks for memory here while it holds the thread's lock.
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_destroy(&attributes);
  for (int i = 0; i < 20; i++) allocate();
  return unused;
}

/// The allocator's lock may be held, but a call that fails at once takes none.
static void on_timer(int signal) {
  int saved = errno;
  free(malloc(SIZE_MAX));
  errno = saved;
}

/// Runs on a stack that is no thread's, with nothing above its first frame.
static void allocate_in_coroutine(void) {
  static char stack[128 << 10];
  ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, allocate, 0);
  swapcontext(&caller, &coroutine);
}

/// A frame that has no unwind table, and garbage in its frame pointer.
void call_blindly(void (*function)(void));
__asm__("call_blindly: push %rbp; movabs $0x7ffffffff008, %rbp; call *%rdi; pop %rbp; ret");

static void fork_and_execute(const char *program) {
  pid_t child = fork();
  if (child == 0) {
    allocate();
    execl(program, program, "0", NULL);
    _exit(1);
  }
  int status;
  while (waitpid(child, &status, 0) < 0) continue;
  assert(status == 0);
}

int main(int count, char **arguments) {
  int rounds = atoi(arguments[1]);
  if (rounds == 0) return 0;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  for (int round = 0; round < rounds; round++) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, NULL);
    dlclose(dlopen("libm.so.6", RTLD_NOW));
    allocate_in_coroutine();
    call_blindly(allocate);
    fork_and_execute(arguments[0]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  }
  puts("done");
}
