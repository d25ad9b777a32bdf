// Makes the copy that mortal reads in a quick look.
//
// The agent has no thread, socket or signal. mortal stops the process, points one thread at
// `mortal_look_entry`, and puts that thread back once the result is in the mailbox. If mortal dies
// meanwhile, the thread puts itself back. It may have been stopped anywhere, so this code uses
// neither the C library nor a vector register.
#include "agent.h"

#ifdef MORTAL_AGENT_IS_SUPPORTED

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#ifdef __x86_64__
#define NO_VECTORS "general-regs-only"
#else
#define NO_VECTORS "+nofp"
#endif
#define BARE \
  __attribute__((target(NO_VECTORS), no_stack_protector, no_sanitize("address", "thread")))

/// `SYS_close_range`, which older headers lack.
enum { CLOSE_RANGE = 436 };

/// The copies that have not been reaped. They end with no signal, and `wait` does not see them.
static long copies[8];

#ifdef __x86_64__
BARE static long call(long number, long first, long second, long third, long fourth) {
  register long r10 __asm__("r10") = fourth;
  register long r8 __asm__("r8") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8)
                   : "rcx", "r11", "memory");
  return number;
}
#else
BARE static long call(long number, long first, long second, long third, long fourth) {
  register long x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second;
  register long x2 __asm__("x2") = third;
  register long x3 __asm__("x3") = fourth;
  register long x4 __asm__("x4") = 0;
  register long x8 __asm__("x8") = number;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x8) : "memory");
  return x0;
}
#endif

/// Unlike `nanosleep`, this leaves the kernel's record of the thread's interrupted call alone.
BARE static void pause_for(long milliseconds) {
  volatile long time[2];
  time[0] = milliseconds / 1000;
  time[1] = milliseconds % 1000 * 1000000;
  call(SYS_ppoll, 0, 0, (long)time, 0);
}

BARE void mortal_reap_copies(void) {
  for (size_t i = 0; i < sizeof copies / sizeof *copies; i++) {
    long copy = LOAD(copies[i]);
    if (copy && call(SYS_wait4, copy, 0, WNOHANG | __WCLONE, 0) != 0) EXCHANGE(copies[i], &copy, 0);
  }
}

BARE static void close_all_descriptors(void) {
  if (call(CLOSE_RANGE, 0, ~0U, 0, 0) == 0) return;
  volatile long limit[2];
  if (call(SYS_getrlimit, RLIMIT_NOFILE, (long)limit, 0, 0) != 0) return;
  for (long descriptor = 0; descriptor < limit[0] && descriptor < 1 << 20; descriptor++) {
    call(SYS_close, descriptor, 0, 0, 0);
  }
}

/// All that a copy ever does. mortal stops it in the pause, and has the kernel end it when mortal
/// ends. If mortal has gone before that, the copy ends by itself.
BARE static void be_copy(void) {
  close_all_descriptors();
  long score = call(SYS_openat, AT_FDCWD, (long)"/proc/self/oom_score_adj", O_WRONLY, 0);
  call(SYS_write, score, (long)"1000", 4, 0);
  call(SYS_close, score, 0, 0, 0);
  call(SYS_prctl, PR_SET_NAME, (long)"mortal-copy", 0, 0);
  call(SYS_prctl, PR_SET_PTRACER, (long)PR_SET_PTRACER_ANY, 0, 0);
  STORE(mortal_header.mailbox.is_ready, 1);
  pause_for(2000);
  call(SYS_exit_group, 0, 0, 0, 0);
}

BARE static long make_copy(void) {
  if (call(SYS_prctl, PR_GET_DUMPABLE, 0, 0, 0) != 1) return -EPERM;
  for (size_t i = 0; i < sizeof copies / sizeof *copies; i++) {
    if (copies[i]) continue;
    // Unlike `fork`, this runs no handler of the program's and takes no lock.
    long copy = call(SYS_clone, 0, 0, 0, 0);
    if (copy == 0) be_copy();
    if (copy > 0) copies[i] = copy;
    return copy;
  }
  return -EAGAIN;
}

PRIVATE BARE __attribute__((used)) void mortal_serve(void) {
  volatile uint64_t all = ~0ULL, mask;
  call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&mask, sizeof mask);
  mortal_reap_copies();
  STORE(mortal_header.mailbox.result,
        mortal_header.mailbox.request == MORTAL_ASK_FOR_COPY ? make_copy() : 1);
  pause_for(200);
  call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}

#ifdef __x86_64__
_Static_assert(offsetof(struct mortal_agent_header, mailbox.resume_address) == 64,
               "see the last jump");

// mortal has left the registers that a call may change on the agent's stack, in this order.
__asm__(
    ".pushsection .text\n"
    ".globl mortal_look_entry\n"
    ".hidden mortal_look_entry\n"
    ".type mortal_look_entry, @function\n"
    "mortal_look_entry:\n"
    "  cld\n"
    "  call mortal_serve\n"
    "  pop %r11; pop %r10; pop %r9; pop %r8; pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rax\n"
    "  popfq\n"
    "  pop %rsp\n"
    "  jmp *mortal_header+64(%rip)\n"
    ".size mortal_look_entry, . - mortal_look_entry\n"
    ".popsection\n");
#else
// mortal has left a signal's frame on the agent's stack, from which `rt_sigreturn` restores all.
__asm__(
    ".pushsection .text\n"
    ".balign 4\n"
    ".globl mortal_look_entry\n"
    ".hidden mortal_look_entry\n"
    ".type mortal_look_entry, %function\n"
    "mortal_look_entry:\n"
    "  bl mortal_serve\n"
    "  mov x8, #139\n"
    "  svc 0\n"
    ".size mortal_look_entry, . - mortal_look_entry\n"
    ".popsection\n");
#endif

#endif
