// Runs one program and measures it, which Node cannot do for a child. Linux only, and compiled on first use.
//
// usage: launcher STACK_BYTES PROGRAM [ARGUMENT...], with a socket on descriptor 3.
// The program is killed when the other end of the socket closes. Once it and all its descendants are gone,
// the socket gets: errno-of-exec exit-code signal wall-ns cpu-us peak-kb
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CONTROL = 3 };

static volatile int exec_error;

static long long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long microseconds(struct timeval time) { return time.tv_sec * 1000000LL + time.tv_usec; }

static pid_t start(char **words, const sigset_t *mask) {
  pid_t pid = vfork();
  if (pid != 0) return pid;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  execvp(words[0], words);
  exec_error = errno;
  _exit(127);
}

// Returns when the program has ended or is to be stopped. It stays unreaped, so its group id is still its own.
static void await_end(pid_t program, int signals) {
  struct pollfd watched[] = {{signals, POLLIN, 0}, {CONTROL, POLLIN, 0}};
  for (;;) {
    struct signalfd_siginfo signal;
    siginfo_t ended = {0};
    if (poll(watched, 2, -1) < 0) continue;
    if (watched[1].revents || read(signals, &signal, sizeof signal) < 0 || signal.ssi_signo != SIGCHLD) return;
    if (waitid(P_PID, program, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid == program) return;
  }
}

// As a subreaper we inherit every orphan, even one that left the process group.
static void kill_orphans(void) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
  while (waitpid(-1, NULL, WNOHANG) >= 0) {
    FILE *children = fopen(path, "r");
    if (!children) return;
    for (int pid; fscanf(children, "%d", &pid) == 1;) {
      kill(pid, SIGKILL);
      waitpid(pid, NULL, 0);
    }
    fclose(children);
  }
}

// Contest solutions recurse deeply, and judges let them.
static void raise_stack(rlim_t bytes) {
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) < 0 || stack.rlim_cur >= bytes) return;
  stack.rlim_cur = bytes < stack.rlim_max ? bytes : stack.rlim_max;
  setrlimit(RLIMIT_STACK, &stack);
}

int main(int count, char **words) {
  if (count < 3) return 2;
  raise_stack(strtoull(words[1], NULL, 10));
  sigset_t handled, original;
  sigemptyset(&handled);
  sigaddset(&handled, SIGCHLD);
  sigaddset(&handled, SIGTERM);
  sigprocmask(SIG_BLOCK, &handled, &original);
  int signals = signalfd(-1, &handled, SFD_CLOEXEC);
  fcntl(CONTROL, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  long long started = now_ns();
  pid_t program = start(words + 2, &original);
  if (program < 0) return dprintf(CONTROL, "%d 0 0 0 0 0", errno) < 0;
  await_end(program, signals);
  long long wall = now_ns() - started;

  int status = 0;
  kill(-program, SIGKILL);
  kill(program, SIGKILL);
  waitpid(program, &status, 0);
  kill_orphans();
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return dprintf(CONTROL, "%d %d %d %lld %lld %ld", exec_error, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                 WIFSIGNALED(status) ? WTERMSIG(status) : 0, wall,
                 microseconds(usage.ru_utime) + microseconds(usage.ru_stime), usage.ru_maxrss) < 0;
}
