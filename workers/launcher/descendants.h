// Samples the memory and the times of all the launcher's descendants from /proc. The launcher is a subreaper, so even a
// daemon stays its descendant.

enum { MOST_PROCESSES = 4096, THREAD_SLOTS = 4096, SLOTS_TRIED = 16, STAT_BYTES = 1024 };

// In a dialogue, a thread waits a moment for a core at each of its turns. That much is no sign of a lack of cores.
enum { HANDOVER_NS = 50000 };

// The peaks and the totals that the samples have found for the current program.
static struct usage {
  double peak_bytes, stack_bytes, heap_bytes, running_ms, waiting_ms, paused_ms;
  int wants_core; // At the last sample, a thread was running or waiting for a core.
} sampled;

// The descendants, each with one of its threads, which still shows the memory once the main thread has ended.
static pid_t processes[MOST_PROCESSES], last_threads[MOST_PROCESSES];
static int process_count;

static FILE *open_proc(pid_t process, pid_t thread, const char *name) {
  char path[80];
  if (thread) snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, thread, name);
  else snprintf(path, sizeof path, "/proc/%d/%s", process, name);
  return fdopen(open_unobserved(path), "r");
}

static double read_field(pid_t process, const char *name, const char *field) {
  FILE *file = open_proc(process, 0, name);
  double value = 0;
  for (char line[256]; file && fgets(line, sizeof line, file);) {
    if (strncmp(line, field, strlen(field)) == 0) value = atof(line + strlen(field));
  }
  if (file) fclose(file);
  return value;
}

// All that the launcher and its reaped descendants have written, to whatever file or pipe.
static double written_bytes(void) { return read_field(getpid(), "io", "wchar:"); }

static DIR *open_proc_list(pid_t process, const char *name) {
  char path[40];
  snprintf(path, sizeof path, "/proc/%d/%s", process, name);
  return fdopendir(open_unobserved(path));
}

// Returns the list's next number other than 0. After the last it returns 0, and closes the list.
static int next_number(DIR *list) {
  for (struct dirent *entry; list && (entry = readdir(list));)
    if (atoi(entry->d_name)) return atoi(entry->d_name);
  if (list) closedir(list);
  return 0;
}

// Reads the stat file into `line`, and returns the fields that follow the thread's name.
static char *stat_fields(pid_t process, pid_t thread, char line[STAT_BYTES]) {
  FILE *file = open_proc(process, thread, "stat");
  char *fields = file && fgets(line, STAT_BYTES, file) ? strrchr(line, ')') : NULL;
  if (file) fclose(file);
  return fields ? fields + 2 : "";
}

static int wants_core(pid_t process, pid_t thread) {
  char line[STAT_BYTES];
  return *stat_fields(process, thread, line) == 'R';
}

// Adds the time for which the thread has run, and waited for a core, since it was last sampled.
static void add_times(pid_t process, pid_t thread) {
  static struct times { pid_t thread; double running, waiting, slices; long long last_used; } slots[THREAD_SLOTS];
  static long long use_count;
  // Find the thread's slot, or else the least recently used one.
  struct times now = {thread, 0, 0, 0, ++use_count}, *before = &slots[thread % THREAD_SLOTS];
  for (int step = 1; step < SLOTS_TRIED && before->thread != thread; step++) {
    struct times *candidate = &slots[(thread + step) % THREAD_SLOTS];
    if (candidate->thread == thread || candidate->last_used < before->last_used) before = candidate;
  }
  FILE *file = open_proc(process, thread, "schedstat");
  if (file && fscanf(file, "%lf %lf %lf", &now.running, &now.waiting, &now.slices) == 3) {
    if (before->thread != thread || before->running > now.running) *before = (struct times){0};
    double handovers_ns = request.role == ALONE ? 0 : HANDOVER_NS * (now.slices - before->slices);
    sampled.running_ms += (now.running - before->running) / 1e6;
    sampled.waiting_ms += MAX(now.waiting - before->waiting - handovers_ns, 0) / 1e6;
    *before = now;
  }
  if (file) fclose(file);
}

static void add_children(pid_t process, pid_t thread) {
  FILE *file = open_proc(process, thread, "children");
  for (pid_t child; file && process_count < MOST_PROCESSES && fscanf(file, "%d", &child) == 1;) {
    processes[process_count++] = child;
  }
  if (file) fclose(file);
}

static void find_descendants(void) {
  process_count = 0;
  sampled.wants_core = observer_thread() && wants_core(getpid(), observer_thread());
  add_children(getpid(), getpid());
  for (int at = 0; at < process_count; at++) {
    DIR *threads = open_proc_list(processes[at], "task");
    int first_child = process_count;
    last_threads[at] = processes[at];
    for (pid_t thread; (thread = next_number(threads));) {
      add_times(processes[at], thread), add_children(processes[at], thread), last_threads[at] = thread;
      if (!sampled.wants_core) sampled.wants_core = wants_core(processes[at], thread);
    }
    // Between vfork and exec, a child shares its parent's memory, which must not count twice.
    for (int child = process_count - 1; child >= first_child; child--) {
      enum { SAME_MEMORY = 1 };
      if (syscall(SYS_kcmp, processes[at], processes[child], SAME_MEMORY, 0, 0) == 0)
        processes[child] = processes[--process_count];
    }
  }
}

// The descendants' processor time, with ended threads and reaped children, which a sample of threads may never see. A
// parent is read before its children, so a child that is reaped meanwhile does not count twice.
static double descendant_cpu_ms(void) {
  double ticks = 0;
  for (int at = 0; at < process_count; at++) {
    char line[STAT_BYTES];
    double times[4];
    const char *format = "%*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lf %lf %lf %lf";
    if (sscanf(stat_fields(processes[at], 0, line), format, times, times + 1, times + 2, times + 3) == 4)
      ticks += times[0] + times[1] + times[2] + times[3];
  }
  return 1e3 * ticks / sysconf(_SC_CLK_TCK);
}

static double sum_field_bytes(const char *name, const char *field) {
  double bytes = 0;
  for (int at = 0; at < process_count; at++) {
    double kb = read_field(processes[at], name, field);
    bytes += 1024 * (kb > 0 ? kb : read_field(last_threads[at], name, field));
  }
  return bytes;
}

static void sample_descendants(void) {
  find_descendants();
  double bytes = sum_field_bytes("status", "VmRSS:"), stack = sum_field_bytes("status", "VmStk:");
  // Pss counts a shared page once, but is slow to read. It is read twice, since a process that ends meanwhile
  // passes its share on to one that is read later.
  for (int pass = 0; pass < 2 && process_count > 1 && bytes > sampled.peak_bytes; pass++) {
    double shared_once = sum_field_bytes("smaps_rollup", "Pss:");
    bytes = MIN(bytes, shared_once);
  }
  sampled.peak_bytes = MAX(sampled.peak_bytes, bytes);
  sampled.stack_bytes = MAX(sampled.stack_bytes, stack);
  sampled.heap_bytes = MAX(sampled.heap_bytes, bytes - stack);
}
