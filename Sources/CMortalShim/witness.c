// A process that shares our process group and does nothing, to tell whether a signal was sent to
// the group or only to us. The signal itself does not say.

#define _GNU_SOURCE
#include "CMortalShim.h"

#ifdef __linux__

#include <sys/prctl.h>
#include <sys/socket.h>

static pid_t witness = -1;
static int channel = -1;

static void answer_questions(int socket, char **argv) {
  // `pkill mortal` and `pkill -f mortal` must not reach it, or they would look like the group's.
  prctl(PR_SET_NAME, "signal-witness");
  for (; *argv; argv++) memset(*argv, 0, strlen(*argv));
  for (int descriptor = 0; descriptor < 1024; descriptor++) {
    if (descriptor != socket) close(descriptor);
  }
  unsigned char signal;
  while (read(socket, &signal, 1) == 1) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    unsigned char answer = sigtimedwait(&wanted, NULL, &(struct timespec){0, 0}) > 0 ? signal : 0;
    if (write(socket, &answer, 1) != 1) break;
  }
  _exit(0);
}

void mortal_start_witness(char **argv) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return;
  witness = fork();
  if (witness == 0) answer_questions(ends[1], argv);
  // A standard stream that the user closed stays closed.
  channel = fcntl(ends[0], F_DUPFD_CLOEXEC, 3);
  close(ends[0]);
  close(ends[1]);
}

bool mortal_witness_received(int signal) {
  unsigned char question = (unsigned char)signal, answer = 0;
  // A witness that someone had stopped answers late.
  while (recv(channel, &answer, 1, MSG_DONTWAIT) == 1) continue;
  struct pollfd request = {.fd = channel, .events = POLLIN};
  return send(channel, &question, 1, MSG_NOSIGNAL) == 1 && poll(&request, 1, 5000) == 1 &&
         read(channel, &answer, 1) == 1 && answer == question;
}

void mortal_stop_witness(void) {
  // If it has been waited for already, its id may be another process's.
  if (witness > 0 && waitpid(witness, NULL, WNOHANG) == 0) {
    kill(witness, SIGKILL);
    waitpid(witness, NULL, 0);
  }
  close(channel);
  witness = channel = -1;
}

#else

void mortal_start_witness(char **argv) {}
bool mortal_witness_received(int signal) { return false; }
void mortal_stop_witness(void) {}

#endif
