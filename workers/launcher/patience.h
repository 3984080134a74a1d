// Finds whether a side of a dialogue waits for the other side, from the system calls in which its threads sleep.

// A side that waits with a timeout may only be waiting for a timer of its own, as an event loop does.
enum patience { NOT_WAITING, WAITS_A_WHILE, WAITS_FOR_EVER };

// What else a thread may be found doing.
enum { SLEEPS = -1, RUNS = -2 };

// The two pipes through which this side talks.
static struct stat dialogue_pipes[2];

static int is_dialogue_pipe(pid_t process, int descriptor) {
  char path[48];
  struct stat file;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
  if (!stat_unobserved(path, &file)) return 0;
  for (struct stat *pipe = dialogue_pipes; pipe < dialogue_pipes + 2; pipe++) {
    // A tester in Node talks through sockets, and nothing shows which two of those are a pair.
    if (S_ISSOCK(pipe->st_mode) && S_ISSOCK(file.st_mode)) return 1;
    if (S_ISFIFO(pipe->st_mode) && pipe->st_dev == file.st_dev && pipe->st_ino == file.st_ino) return 1;
  }
  return 0;
}

static size_t read_memory(pid_t process, uint64_t address, void *into, size_t bytes) {
  struct iovec local = {into, bytes}, remote = {(void *)(uintptr_t)address, bytes};
  ssize_t count = process_vm_readv(process, &local, 1, &remote, 1, 0);
  return MAX(count, 0);
}

static int polls_dialogue(pid_t process, uint64_t address, size_t count) {
  struct pollfd polled[64];
  count = read_memory(process, address, polled, MIN(count * sizeof *polled, sizeof polled)) / sizeof *polled;
  while (count-- > 0)
    if (is_dialogue_pipe(process, polled[count].fd)) return 1;
  return 0;
}

static int selects_dialogue(pid_t process, uint64_t address, int count) {
  fd_set selected = {0};
  count = MIN(count, FD_SETSIZE);
  read_memory(process, address, &selected, (count + 7) / 8);
  while (count-- > 0)
    if (FD_ISSET(count, &selected) && is_dialogue_pipe(process, count)) return 1;
  return 0;
}

static int epolls_dialogue(pid_t process, int epoll) {
  char name[32], line[256];
  snprintf(name, sizeof name, "fdinfo/%d", epoll);
  FILE *file = open_proc(process, 0, name);
  int found = 0;
  for (int descriptor; file && !found && fgets(line, sizeof line, file);)
    found = sscanf(line, "tfd: %d", &descriptor) == 1 && is_dialogue_pipe(process, descriptor);
  if (file) fclose(file);
  return found;
}

static enum patience patience_if(int waits, int is_endless) {
  return !waits ? NOT_WAITING : is_endless ? WAITS_FOR_EVER : WAITS_A_WHILE;
}

// With `has_only_solver`, the process has no child but the solver's stand-in.
// Returns the thread's patience, or SLEEPS or RUNS.
static int inspect_thread(pid_t process, pid_t thread, int has_only_solver) {
  char line[256];
  FILE *file = open_proc(process, thread, "syscall");
  int is_shown = file && fgets(line, sizeof line, file);
  // Where the system hides the calls, both sides seem equally patient.
  int is_hidden = !is_shown && (errno == EPERM || access("/proc/self/syscall", F_OK) < 0);
  if (file) fclose(file);
  long number;
  unsigned long long words[5];
  const char *format = "%ld %llx %llx %llx %llx %llx";
  if (!is_shown || sscanf(line, format, &number, words, words + 1, words + 2, words + 3, words + 4) != 6)
    return is_hidden ? WAITS_A_WHILE : is_shown && *line == 'r' ? RUNS : NOT_WAITING;
  switch (number) {
  case SYS_read: case SYS_readv: case SYS_write: case SYS_writev: case SYS_splice:
    return patience_if(is_dialogue_pipe(thread, words[0]), 1);
  case SYS_wait4: case SYS_waitid:
    // Java and asyncio keep another thread in this call all the time.
    return patience_if(has_only_solver && thread == process, 1);
  case SYS_nanosleep: case SYS_clock_nanosleep:
    return SLEEPS;
  case SYS_ppoll:
    return patience_if(polls_dialogue(thread, words[0], words[1]), !words[2]);
#ifdef SYS_poll
  case SYS_poll:
    return patience_if(polls_dialogue(thread, words[0], words[1]), (int)words[2] < 0);
#endif
#ifdef SYS_select
  case SYS_select:
#endif
  case SYS_pselect6:
    return !words[0] ? SLEEPS : patience_if(selects_dialogue(thread, words[1], words[0]), !words[4]);
#ifdef SYS_epoll_wait
  case SYS_epoll_wait:
#endif
  case SYS_epoll_pwait:
    return patience_if(epolls_dialogue(thread, words[0]), (int)words[3] < 0);
  case 441 /* epoll_pwait2 */:
    return patience_if(epolls_dialogue(thread, words[0]), !words[3]);
  }
  return NOT_WAITING;
}

// Returns the patience of the most patient thread, or RUNS. A thread that sleeps is like a timer for the others. Call
// this after a sample of the descendants.
static int find_patience(int has_stand_in) {
  if (sampled.wants_core) return RUNS;
  int most = NOT_WAITING, runs = 0, sleeps = 0;
  for (int at = 0; at < process_count; at++) {
    DIR *threads = open_proc_list(processes[at], "task");
    for (pid_t thread; (thread = next_number(threads));) {
      int found = inspect_thread(processes[at], thread, has_stand_in && process_count == 2);
      most = MAX(most, found), runs |= found == RUNS, sleeps |= found == SLEEPS;
    }
  }
  return runs ? RUNS : sleeps ? MIN(most, WAITS_A_WHILE) : most;
}

// Whether any descendant still has one of the pipes open.
static int holds_dialogue_pipe(void) {
  int holds = 0;
  for (int at = 0; at < process_count; at++) {
    DIR *descriptors = open_proc_list(processes[at], "fd");
    holds |= is_dialogue_pipe(processes[at], 0);
    for (int descriptor; (descriptor = next_number(descriptors));) holds |= is_dialogue_pipe(processes[at], descriptor);
  }
  return holds;
}
