// Runs programs one after the other, holds them to their limits and measures them, which Node cannot do for a child.
// It lives as long as the thread at the other end of descriptor 3, and nothing that it started outlives it.
// It works only on Linux, and is compiled on first use.
//
//   launcher                                       runs the programs that descriptor 3 asks for
//   launcher CLAIMS CLAIMANT WRITES                also observes them, and each write to a file if WRITES is 1
//   launcher CLAIMS CLAIMANT WRITES LOG WORDS...   runs and observes one program, with its events on descriptor LOG
//   FOLDER/solver                                  stands in for a solver; see meeting.h
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>
#if __has_include(<linux/seccomp.h>)
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#endif

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

#include "messages.h"

// src/engine/processes/watch.ts has the same constants, for solvers that run without the launcher.
enum { LOOK_MS = 15, SHORTEST_PAUSE_MS = 400, SHORTEST_STARVED_MS = 2, LINGER_MS = 500 };
enum { CONTROL = 3, REPLIES = 4 }; // See src/engine/processes/mailbox.ts.

static struct request request;
static struct reply reply;

#include "observer.h"

#include "descendants.h"
#include "streams.h"
#include "waits.h"

#include "patience.h"
#include "relay.h"

#include "meeting.h"
#include "turns.h"

#include "dialogue.h"

static struct {
  char *folder, *input, *answer, *dialogue, **words, **environment;
} launch;

static int signals, must_exit, owes_wake_up;
static sigset_t original_mask;
static volatile int start_error;

static void wake_thread(void) {
  if (owes_wake_up && write(CONTROL, "\n", 1) < 0) must_exit = 1;
  owes_wake_up = 0;
}

static void receive(void *into, size_t bytes) {
  for (ssize_t count; bytes > 0; into = (char *)into + count, bytes -= count) {
    count = recv(CONTROL, into, bytes, owes_wake_up ? MSG_DONTWAIT : 0);
    if (count < 0 && owes_wake_up) wake_thread(), count = 0;
    else if (count <= 0) exit(0);
  }
}

static char *next_string(char **rest) {
  char *string = *rest;
  *rest += strlen(string) + 1;
  return string;
}

static void receive_request(void) {
  static char *strings;
  receive(&request, sizeof request);
  int words = request.words, variables = request.variables, inherited = 0;
  while (environ[inherited]) inherited++;
  strings = realloc(strings, request.strings_bytes);
  launch.words = realloc(launch.words, (words + variables + inherited + 2) * sizeof(char *));
  if (!strings || !launch.words) exit(1);
  receive(strings, request.strings_bytes);

  char *rest = strings, **list = launch.words;
  launch.folder = next_string(&rest);
  launch.input = next_string(&rest);
  out.spill = next_string(&rest);
  err.spill = next_string(&rest);
  launch.answer = next_string(&rest);
  launch.dialogue = next_string(&rest);
  while (words-- > 0) *list++ = next_string(&rest);
  *list++ = NULL;
  launch.environment = list;
  for (int at = 0; at < variables; at++) *list++ = next_string(&rest);
  for (char **old = environ; *old; old++) {
    int replaced = 0;
    for (int at = 0; at < variables; at++) replaced |= !strncmp(*old, launch.environment[at], strcspn(*old, "=") + 1);
    if (!replaced) *list++ = *old;
  }
  *list = NULL;
}

static pid_t fork_and_run(int input, int output, int errors) {
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = MIN(MAX(stack.rlim_cur, (rlim_t)request.stack_bytes), stack.rlim_max);
  pid_t program = vfork();
  if (program != 0) return program;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_STACK, &stack);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  if (dup2(input, 0) >= 0 && dup2(output, 1) >= 0 && dup2(errors, 2) >= 0 && chdir(launch.folder) == 0) {
    if (*launch.words[0] == '/' && !must_stop_task())
      unobserved_call(SYS_execve, launch.words[0], launch.words, launch.environment, 0);
    // execvpe also finds a program on the PATH, and gives a script without #! to the shell.
    execvpe(launch.words[0], launch.words, launch.environment);
  }
  start_error = errno;
  _exit(127);
}

// Starts the program, with `ends` as its stdin and stdout if they are open. Returns 0, with `start_error` set, if no
// process could be made.
static pid_t start(const int ends[2], double *started) {
  int output[2] = {-1, ends[1]}, errors[2] = {-1, -1}, input = ends[0] >= 0 ? ends[0] : open_unobserved(launch.input);
  pid_t program = -1;
  if (input >= 0 && (ends[1] >= 0 || pipe2(output, O_CLOEXEC) == 0) && pipe2(errors, O_CLOEXEC) == 0) {
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    begin_waits();
    *started = now_ms();
    program = fork_and_run(input, output[1], errors[1]);
  }
  if (program < 0) start_error = errno;
  close_once(&input), close_once(&output[1]), close_once(&errors[1]);
  out.pipe = output[0], err.pipe = errors[0];
  return MAX(program, 0);
}

static pid_t reap(pid_t which, int options, int *status) {
  struct rusage usage;
  pid_t process = wait4(which, status, options, &usage);
  if (process <= 0) return process;
  reply.cpu_ms += (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3;
  reply.cpu_ms += (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
  sampled.peak_bytes = MAX(sampled.peak_bytes, usage.ru_maxrss * 1024.0);
  return process;
}

// Returns how the program ended, as a CLD_ code, or 0 if it is still running. It reaps orphans, but not the program, so
// that the id of its process group cannot be reused yet.
static int poll_ending(pid_t program) {
  struct signalfd_siginfo signal;
  if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGTERM) must_exit = 1;
  for (;;) {
    siginfo_t ended = {0};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid == 0) return 0;
    if (ended.si_pid == program) return ended.si_code;
    reap(ended.si_pid, 0, NULL);
  }
}

static int has_too_much_output(void) { return out.bytes > request.stdout_bytes || err.log.bytes > request.stderr_bytes; }

static int has_too_long_an_answer(void) {
  struct stat file;
  return *launch.answer && stat_unobserved(launch.answer, &file) && file.st_size > request.answer_bytes;
}

static double cpu_ms_so_far(void) { return MAX(sampled.running_ms, reply.cpu_ms + descendant_cpu_ms()); }

// Waits for more output after the program's exit, since a child may write it, as with `exec > >(tee log)`. The wait is
// bounded, since a daemon may hold the pipe for ever.
static void linger(double started, double limit_ms) {
  while (!has_too_much_output() && now_ms() - started < limit_ms && read_stdout()) continue;
  double quiet_ms = 0;
  while (out.pipe >= 0 && !has_too_much_output() && !must_exit) {
    double wall_ms = now_ms() - started;
    if (quiet_ms >= LINGER_MS || wall_ms >= limit_ms) return;
    struct pollfd watched[] = {{out.pipe, POLLIN, 0}, {err.pipe, POLLIN, 0}, {CONTROL, POLLRDHUP, 0}};
    poll(watched, 3, LOOK_MS);
    must_exit |= watched[2].revents;
    read_stderr();
    quiet_ms += now_ms() - started - wall_ms;
    if (read_stdout()) reply.wall_ms = now_ms() - started, quiet_ms = 0;
  }
}

// A solver in a dialogue has no stdout here whose end would show that such a child has finished.
static void await_children(void) {
  for (double began = now_ms(); now_ms() - began < LINGER_MS; poll(NULL, 0, 1)) {
    process_count = 0;
    add_children(getpid(), getpid());
    char line[STAT_BYTES];
    int living = 0;
    for (int at = 0; at < process_count; at++) living += *stat_fields(processes[at], 0, line) != 'Z';
    if (living == 0) return;
    read_stderr();
  }
}

// Sends SIGTERM once to each descendant, even to one in another process group, as under `timeout`.
static void tell_to_stop(pid_t program) {
  read_stdout();
  reply.told_to_stop = 1, reply.stdout_bytes_when_told = out.bytes;
  for (int at = 0; at < process_count; at++) {
    if (getpgid(processes[at]) != program) kill(processes[at], SIGTERM);
  }
  kill(-program, SIGTERM);
}

// Returns when the program has ended, or is to be stopped.
static enum outcome watch(pid_t program, double started) {
  double limit_ms = request.timeout_ms, next_sample_ms = MIN(LOOK_MS, limit_ms), first_started = started;
  for (int ending = 0;;) {
    struct pollfd watched[4 + DIALOGUE_POLLS] = {
        {out.pipe, POLLIN, 0}, {err.pipe, POLLIN, 0}, {signals, POLLIN, 0}, {CONTROL, POLLRDHUP, 0}};
    if (request.role) poll_dialogue(watched + 4);
    poll(watched, request.role ? 4 + DIALOGUE_POLLS : 4, MAX(next_sample_ms - reply.wall_ms + 0.999, 0));
    reply.wall_ms = now_ms() - started;
    // So long a gap means that the launcher was suspended, and the program presumably too.
    if (reply.wall_ms > next_sample_ms + SHORTEST_PAUSE_MS) sampled.paused_ms += reply.wall_ms - next_sample_ms;
    if (watched[0].revents) read_stdout();
    if (watched[1].revents) read_stderr();
    if (watched[2].revents) ending = poll_ending(program);
    must_exit |= watched[3].revents;
    if (request.role) serve_dialogue(watched + 4);
    if (ending == CLD_EXITED && request.role == SOLVER && out.pipe < 0) await_children();
    if (ending == CLD_EXITED && !must_exit) linger(started, MAX(limit_ms, reply.wall_ms + LOOK_MS));
    // A wrapper script dies of SIGTERM at once, while the solver below it is still writing its answer.
    int may_still_answer = reply.told_to_stop && ending == CLD_KILLED && out.pipe >= 0;
    if (must_exit || must_stop_task() || (ending && !may_still_answer)) return ENDED;
    if (out.error) return CANNOT_SPILL;
    if (has_too_much_output()) return OVER_OUTPUT;
    if (request.role && is_too_quick_to_record(now_ms() - first_started)) return TOO_QUICK;
    if (reply.wall_ms < next_sample_ms) continue;

    wake_thread();
    sample_descendants();
    count_waits(reply.wall_ms);
    if (request.role) {
      if (is_called_off()) return CALLED_OFF;
      // The clock stands still during the other side's time.
      double partner_ms = sample_dialogue(reply.wall_ms, cpu_ms_so_far());
      started += partner_ms, reply.wall_ms -= partner_ms, waits.last.wall_ms -= partner_ms;
    }
    double surely_own_ms =
        reply.wall_ms < limit_ms ? reply.wall_ms : own_ms(reply.wall_ms - waits.unsure_ms, cpu_ms_so_far());
    // Endless recursion gets some slack, so that it meets the stack's limit and is reported as a stack overflow.
    double slack = sampled.stack_bytes >= 0.9 * request.memory_bytes ? 1.1 : 1;
    if (sampled.peak_bytes > slack * request.memory_bytes) return OVER_MEMORY;
    if (has_too_long_an_answer()) return OVER_OUTPUT;
    if (!reply.told_to_stop && request.cpu_limit_ms > 0 && cpu_ms_so_far() > request.cpu_limit_ms) {
      if (request.grace_ms == 0) return OVER_CPU;
      limit_ms = reply.wall_ms + request.grace_ms;
      tell_to_stop(program);
    } else if (surely_own_ms >= limit_ms) {
      if (reply.told_to_stop || request.grace_ms == 0) return OVER_TIME;
      limit_ms += request.grace_ms;
      tell_to_stop(program);
    } else if (reply.wall_ms >= limit_ms + request.most_waited_ms) return STARVED;
    // Sampling must not take more than a tenth of a core.
    double pause_ms = MAX(LOOK_MS, 10 * MIN(now_ms() - started - reply.wall_ms, 20));
    next_sample_ms = reply.wall_ms + MIN(pause_ms, limit_ms - surely_own_ms);
  }
}

static void kill_and_reap_all(pid_t program) {
  int status = 0;
  kill(-program, SIGKILL);
  kill(program, SIGKILL);
  reap(program, 0, &status);
  reply.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  reply.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // Every orphan becomes our child, even one that left the process group.
  for (pid_t reaped; (reaped = reap(-1, WNOHANG, NULL)) >= 0;) {
    process_count = 0;
    add_children(getpid(), getpid());
    if (reaped == 0 && process_count == 0) return;
    for (int at = 0; at < process_count; at++) kill(processes[at], SIGKILL);
    for (int at = 0; at < process_count; at++) reap(processes[at], 0, NULL);
  }
}

static enum outcome run(const int ends[2]) {
  double started = 0;
  pid_t program = start(ends, &started);
  if (!program) return CANNOT_START;
  enum outcome outcome = watch(program, started);
  sampled.wants_core = 0;
  if (reply.wall_ms > SHORTEST_STARVED_MS) add_times(program, program), count_waits(reply.wall_ms);
  kill_and_reap_all(program);
  if (must_exit) exit(0);
  while (!has_too_much_output() && (read_stdout() | read_stderr())) continue;
  if (start_error) return CANNOT_START;
  if (out.error) return CANNOT_SPILL;
  return outcome == ENDED && (has_too_much_output() || has_too_long_an_answer()) ? OVER_OUTPUT : outcome;
}

static int is_within_limits(void) {
  return sampled.peak_bytes <= request.memory_bytes && reply.wall_ms <= request.timeout_ms &&
         (request.cpu_limit_ms == 0 || reply.cpu_ms <= request.cpu_limit_ms);
}

static enum outcome run_in_dialogue(void) {
  int ends[2] = {-1, -1};
  enum outcome outcome = begin_dialogue(launch.dialogue, ends);
  if (outcome == CANNOT_START) start_error = errno;
  if (outcome == ENDED) {
    outcome = run(ends);
    if (!turn.owns_idle_time) reply.wall_ms -= take_idle_ms(reply.wall_ms, MAX(reply.cpu_ms, sampled.running_ms));
  }
  end_dialogue(outcome, outcome == ENDED && !reply.exit_code && !reply.signal && is_within_limits());
  return outcome;
}

static void send_reply(void) {
  reply.error = reply.outcome == CANNOT_START ? start_error : out.error;
  // Linux adds up no time for the children of a process that ignores SIGCHLD, so the samples set a lower bound.
  reply.cpu_ms = MAX(reply.cpu_ms, sampled.running_ms);
  reply.wanted_ms = sampled.running_ms + sampled.waiting_ms;
  reply.waited_ms = MAX(reply.wall_ms - own_ms(reply.wall_ms, reply.cpu_ms), 0);
  reply.peak_bytes = sampled.peak_bytes, reply.stack_bytes = sampled.stack_bytes, reply.heap_bytes = sampled.heap_bytes;
  reply.stdout_bytes = out.bytes, reply.stdout_sent = out.bytes > LARGEST_SENT_STDOUT ? 0 : out.bytes;
  reply.stderr_bytes = err.log.bytes, reply.stderr_sent = finish_log(&err.log);
  reply.dialogue_bytes = transcript.log.bytes, reply.dialogue_sent = finish_log(&transcript.log);
  enum { PARTS = 5 };
  struct iovec parts[PARTS] = {{&reply, sizeof reply}, {out.start, reply.stdout_sent}, {err.log.kept, reply.stderr_sent},
                               {transcript.log.kept, reply.dialogue_sent}, end_task()};
  reply.events_sent = parts[PARTS - 1].iov_len;
  for (int at = 0; at < PARTS;) {
    ssize_t sent = writev(REPLIES, parts + at, PARTS - at);
    if (sent < 0) exit(dprintf(CONTROL, "%d", errno) < 0);
    for (; at < PARTS && (size_t)sent >= parts[at].iov_len; at++) sent -= parts[at].iov_len;
    if (at < PARTS) parts[at].iov_base = (char *)parts[at].iov_base + sent, parts[at].iov_len -= sent;
  }
  owes_wake_up = 1;
}

// Returns the exit code, or dies of the signal.
static int end_like(int exit_code, int signal) {
  if (!signal) return exit_code;
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, signal);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigprocmask(SIG_UNBLOCK, &ending, NULL);
  return raise(signal), 128 + signal;
}

// Runs a single program, which inherits the launcher's descriptors. The launcher then exits as the program did.
static int run_one(char **words) {
  pid_t program = fork();
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    execvp(words[0], words);
    _exit((dprintf(2, "cannot start %s: %s", words[0], strerror(errno)), 127));
  }
  if (program < 0) return perror("cannot start a process"), 126;
  for (struct signalfd_siginfo signal = {0}; signal.ssi_signo != STOP_SIGNAL;) {
    siginfo_t ended = {0};
    if (waitid(P_PID, program, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid != 0) break;
    while (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid && ended.si_pid != program)
      reap(ended.si_pid, 0, NULL), ended.si_pid = 0;
    if (read(signals, &signal, sizeof signal) < 0 && errno != EINTR) break;
  }
  kill_and_reap_all(program);
  return end_like(reply.exit_code, reply.signal);
}

// Slurm suspends a job with SIGTSTP, and 2 s later with SIGSTOP. The first stops the program, but a session's leader
// would ignore it, and count those seconds as the program's.
static void suspend(int signal) { raise(SIGSTOP); }

int main(int count, char **words) {
  char *name = strrchr(words[0], '/');
  if (name && strcmp(name, "/solver") == 0) {
    struct report ending = stand_in(words[0], count > 1);
    return end_like(ending.exit_code, ending.signal);
  }
  signal(SIGTSTP, suspend);
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, SIGCHLD);
  sigaddset(&handled, SIGTERM);
  sigaddset(&handled, STOP_SIGNAL);
  // With these two blocked, a bad write only fails, and does not kill the launcher before it has killed the program.
  sigaddset(&handled, SIGPIPE);
  sigaddset(&handled, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &handled, &original_mask);
  signals = signalfd(-1, &handled, SFD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  int log = count > 5 ? atoi(words[4]) : -1;
  fcntl(log, F_SETFD, FD_CLOEXEC);
  if (count > 3 && !start_observing(words[1], words[2], atoi(words[3]), log)) return perror("cannot observe"), 126;
  if (count > 5) return run_one(words + 5);
  fcntl(CONTROL, F_SETFD, FD_CLOEXEC);
  fcntl(REPLIES, F_SETFD, FD_CLOEXEC);
  fcntl(CONTROL, F_SETFL, 0);
  out.pipe = out.file = err.pipe = err.file = -1;
  for (;;) {
    receive_request();
    reply = (struct reply){0};
    sampled = (struct usage){0};
    out.bytes = err.log.bytes = transcript.log.bytes = out.error = start_error = 0;
    int is_late = now_ms() > request.start_by_ms;
    begin_task(is_late ? "" : launch.words[0]);
    reply.outcome = is_late ? DECLINED : request.role ? run_in_dialogue() : run((int[]){-1, -1});
    close_once(&out.pipe), close_once(&out.file), close_once(&err.pipe), close_once(&err.file);
    send_reply();
  }
}
