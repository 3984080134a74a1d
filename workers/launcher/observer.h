// Sees every file that the launcher's descendants open, start or ask about, through seccomp's user notification. The
// kernel holds each such call until a thread of the launcher has noted it, and then carries it out unchanged. The
// launcher has to be their ancestor, or most systems would not let it read the path from their memory.
//
// An event is a kind, the file's stamp, a space, the path and a zero. src/engine/observing/events.ts reads them.
//
// A task claims a file before it overwrites it, in a folder that all launchers of a run share. A task that reaches a
// file that another has claimed is killed before it can touch it, so the other's result stays right. A launcher with
// an empty CLAIMANT neither makes nor respects claims.
//
// A build in a copy of a repository has links to the user's installed packages. It is killed in the same way before it
// changes anything in a guarded folder. SOLVEPOOL_GUARDED lists those, each followed by a slash and a line end.

enum { STOP_SIGNAL = SIGUSR1 };

// A held call costs a short task over 1% of its time. So the launcher marks the calls that it makes for every task, in
// their unused last argument, and the filter lets them pass.
enum { UNOBSERVED_MARK = 0x501fe001 };
#define unobserved_call(number, a, b, c, d) syscall(number, a, b, c, d, 0L, (long)UNOBSERVED_MARK)

static int open_unobserved(const char *path) {
  return unobserved_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC, 0);
}

// Returns whether the file exists.
static int stat_unobserved(const char *path, struct stat *status) {
  int file = unobserved_call(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC, 0);
  int exists = file >= 0 && fstat(file, status) == 0;
  return close(file), exists;
}

#if defined(SYS_openat2) && defined(SECCOMP_USER_NOTIF_FLAG_CONTINUE) && (defined(__x86_64__) || defined(__aarch64__))

enum kind {
  ASKS = 's', READS = 'r', STARTS = 'x', LISTS = 'l', UPDATES = 'u', OVERWRITES = 'w', ADDS = 'a',
  MAKES_FOLDER = 'm', MEETS = 'f', CLASHES = 'c', HIDES = '!',
  OPENS = 'o',   // The flags of the call tell which kind it is.
  ENSURES = 'e', // Reads a file, or makes it where it is missing, as flock does.
  READS_AND_ADDS = 'b',
  WRITES = 'd',  // A write to a descriptor. These are many, and are held only if the coordinator asks.
};

// The observed calls. `path` and `other_path` are indexes of arguments. With `has_folder`, the argument before each is
// the folder that the path starts from.
static const struct call { int number; enum kind kind; int has_folder, path, other_path; } calls[] = {
    {SYS_openat, OPENS, 1, 1}, {SYS_openat2, OPENS, 1, 1}, {SYS_execve, STARTS, 0, 0}, {SYS_execveat, STARTS, 1, 1},
    {SYS_newfstatat, ASKS, 1, 1}, {SYS_statx, ASKS, 1, 1}, {SYS_faccessat, ASKS, 1, 1},
    {439 /* faccessat2 */, ASKS, 1, 1},
    {SYS_readlinkat, ASKS, 1, 1}, {SYS_mkdirat, MAKES_FOLDER, 1, 1}, {SYS_unlinkat, OVERWRITES, 1, 1},
    {SYS_renameat, OVERWRITES, 1, 1, 3}, {SYS_renameat2, OVERWRITES, 1, 1, 3}, {SYS_truncate, OVERWRITES, 0, 0},
    {SYS_linkat, OVERWRITES, 1, 3}, {SYS_symlinkat, OVERWRITES, 1, 2}, {SYS_mknodat, OVERWRITES, 1, 1},
    {SYS_write, WRITES}, {SYS_writev, WRITES}, {SYS_pwrite64, WRITES}, {SYS_pwritev, WRITES}, {SYS_ftruncate, WRITES},
    {SYS_setitimer},
#ifdef __x86_64__
    {SYS_open, OPENS, 0, 0}, {SYS_creat, OVERWRITES, 0, 0}, {SYS_stat, ASKS, 0, 0}, {SYS_lstat, ASKS, 0, 0},
    {SYS_access, ASKS, 0, 0}, {SYS_readlink, ASKS, 0, 0}, {SYS_mkdir, MAKES_FOLDER, 0, 0},
    {SYS_rmdir, OVERWRITES, 0, 0},
    {SYS_unlink, OVERWRITES, 0, 0}, {SYS_rename, OVERWRITES, 0, 0, 1}, {SYS_link, OVERWRITES, 0, 1},
    {SYS_symlink, OVERWRITES, 0, 1},
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif
};
enum { CALL_COUNT = sizeof calls / sizeof *calls, REMEMBERED_EVENTS = 1 << 16 };

static struct {
  pthread_mutex_t lock;
  sem_t has_listener;
  pid_t launcher;
  // The thread that answers the calls, and its schedstat in /proc.
  _Atomic pid_t thread;
  _Atomic int times;
  dev_t proc;
  int listener, claims, lacks_privileges;
  // The shared log of all events that may change a file, so that the coordinator can explain a change at once.
  int write_log;
  _Atomic int is_stopping;
  // The descriptor to which events are written at once, or -1 if they wait in `events` for the end of the task.
  int log;
  const char *claimant, *guarded;
  // The scratch folder that holds the claims. Nothing in it is the user's.
  char planning_scratch[PATH_MAX];
  char *events;
  size_t bytes, capacity;
  uint64_t task, remembered[REMEMBERED_EVENTS];
} observer = {PTHREAD_MUTEX_INITIALIZER};

static uint64_t hash_text(const char *text, uint64_t salt) {
  uint64_t hash = 0xcbf29ce484222325 + salt;
  while (*text) hash = (hash ^ (unsigned char)*text++) * 0x100000001b3;
  return hash;
}

static void note(enum kind kind, const char *stamp, const char *path) {
  char event[2 * PATH_MAX + 80];
  size_t length = stpcpy(stpcpy(stpcpy(stpcpy(event, (char[]){kind, 0}), stamp), " "), path) + 1 - event;
  // Repeated events are dropped, so that a task that opens a file in a loop does not fill the memory.
  uint64_t hash = hash_text(event, observer.task), *slot = &observer.remembered[(hash >> 32) % REMEMBERED_EVENTS];
  // A build's log keeps every start, since the starts show which files were asked about before them.
  if (*slot == hash && (kind != STARTS || *observer.claimant)) return;
  *slot = hash;
  int may_write = kind == OVERWRITES || kind == ADDS || kind == UPDATES;
  if (may_write && *observer.claimant && write(observer.write_log, event, length) < 0) observer.write_log = -1;
  if (observer.log >= 0) {
    if (write(observer.log, event, length) != (ssize_t)length) _exit(126);
    return;
  }
  if (observer.bytes + length > observer.capacity) observer.capacity = 2 * (observer.bytes + length);
  if (!(observer.events = realloc(observer.events, observer.capacity))) _exit(126);
  observer.bytes = (char *)mempcpy(observer.events + observer.bytes, event, length) - observer.events;
}

// Stops a task whose result will not count. The main thread ends it, and until then none of its calls goes through.
static void stop_task(enum kind reason, const char *path) {
  note(reason, "", path);
  observer.is_stopping = 1;
  kill(observer.launcher, STOP_SIGNAL);
}

// The folder of claims is made with a modification time of zero, which the first claim changes.
static int has_claims(void) {
  struct stat folder;
  return fstat(observer.claims, &folder) == 0 && folder.st_mtime != 0;
}

// Returns one path for all spellings of a path, even if the file does not exist. `real` has room for twice PATH_MAX.
static char *canonical_path(char *path, int follows_link, char *real) {
  char *name = strrchr(path, '/');
  if (follows_link && realpath(path, real)) return real;
  *name = 0;
  int has_folder = realpath(path, real) != NULL;
  *name = '/';
  return has_folder && strlen(name) <= PATH_MAX ? strcat(real, name) : path;
}

static int is_running(pid_t process) {
  char path[40];
  snprintf(path, sizeof path, "/proc/%d/cwd", process);
  return readlink(path, (char[1]){0}, 1) > 0;
}

// A claim is a link to "LAUNCHER TIME CLAIMANT". The claimant removes it after the chunk, and it lapses if its launcher
// dies. With `should_claim`, this claims a file that is free.
static int is_claimed_by_another(char *path, int should_claim) {
  char name[24], new_claim[64], holder[64], real[2 * PATH_MAX + 2];
  snprintf(name, sizeof name, "%016llx", (unsigned long long)hash_text(canonical_path(path, 1, real), 0));
  snprintf(new_claim, sizeof new_claim, "%d %.3f %s", observer.launcher, now_ms(), observer.claimant);
  for (;;) {
    if (should_claim && (symlinkat(new_claim, observer.claims, name) == 0 || errno != EEXIST)) return 0;
    if (readlinkat(observer.claims, name, memset(holder, 0, sizeof holder), sizeof holder - 1) < 0) {
      if (!should_claim || errno != ENOENT) return 0;
    } else if (is_running(atoi(holder))) return strcmp(strrchr(holder, ' '), strrchr(new_claim, ' ')) != 0;
    else if (unlinkat(observer.claims, name, 0) < 0 && errno != ENOENT) return 0;
  }
}

static int starts_with(const char *path, const char *start) { return strncmp(path, start, strlen(start)) == 0; }

// These paths are no inputs. Python's compiled files stand for their sources, which Python asks about too. Each Java
// process reads the others' counters in hsperfdata.
static int is_ignored(const char *path) {
  return starts_with(path, "/proc/") || starts_with(path, "/sys/") || strstr(path, "/__pycache__") ||
         strstr(path, "/hsperfdata_") || (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/"));
}

// The loader opens these for every program, and no task writes them. The coordinator checks them once for a chunk.
static int is_system_library(const char *path) {
  return starts_with(path, "/etc/ld.so.") ||
         ((starts_with(path, "/lib") || starts_with(path, "/usr/lib")) && strstr(path, ".so."));
}

// SQLite opens a database for writing even to read it, and does its own locking, so a database is never claimed.
static int is_database(const char *path) {
  char start[16] = "";
  int file = open(path, O_RDONLY | O_CLOEXEC);
  int is_sqlite = read(file, start, sizeof start) == sizeof start &&
                  memcmp(start, "SQLite format 3", sizeof start) == 0;
  return close(file), is_sqlite;
}

// Claims the file if the call may change it. Returns whether the task may go on.
static int claim(enum kind kind, char *path, int exists) {
  if (!*observer.claimant || starts_with(path, observer.planning_scratch)) return 1;
  int should_claim = kind == OVERWRITES || (kind == MAKES_FOLDER && !exists) ||
                     (kind == UPDATES && !(exists && is_database(path)));
  if (!(should_claim || has_claims()) || !is_claimed_by_another(path, should_claim)) return 1;
  // Many tasks make the same folder, or poll for each other's files. That is a clash only if the task then fails, as
  // make does when it finds a program that another task is still linking.
  if (!should_claim && (kind == MAKES_FOLDER || kind == ASKS || !exists)) return note(MEETS, "", path), 1;
  return stop_task(CLASHES, path), 0;
}

static void note_file(enum kind kind, char *path) {
  if (kind == READS_AND_ADDS) note_file(READS, path), kind = ADDS;
  if ((kind == READS || kind == ASKS) && is_system_library(path)) return note(kind, "", path);
  struct stat file;
  char stamp[72] = "-";
  int exists = unobserved_call(SYS_newfstatat, AT_FDCWD, path, &file, 0) == 0;
  int is_folder = exists && S_ISDIR(file.st_mode);
  // A file of /proc may be behind a link, as /etc/mtab is.
  if (exists && (file.st_dev == observer.proc || !(is_folder || S_ISREG(file.st_mode)))) return;
  if (kind == ENSURES) kind = exists ? READS : ADDS;
  if (kind == UPDATES && exists && access(path, W_OK) < 0) kind = READS;
  if (is_folder && kind != MAKES_FOLDER && kind != OVERWRITES) return note(kind == READS ? LISTS : ASKS, "d", path);
  // Under the filter, such a program would start without the privileges that it needs.
  if (kind == STARTS && exists && observer.lacks_privileges &&
      (file.st_mode & (S_ISUID | S_ISGID) || getxattr(path, "security.capability", NULL, 0) > 0))
    return stop_task(HIDES, path);
  if (exists) {
    snprintf(stamp, sizeof stamp, "%llu:%lld:%lld", (unsigned long long)file.st_ino, (long long)file.st_size,
             file.st_ctim.tv_sec * 1000000000LL + file.st_ctim.tv_nsec);
  }
  if (claim(kind, path, exists)) note(kind == MAKES_FOLDER ? ADDS : kind, stamp, path);
}

// Returns whether the build may go on. Removing or renaming a link is allowed, since its target does not change.
static int check_guarded(enum kind kind, char *path, int follows_link) {
  if (!observer.guarded || kind == ASKS || kind == READS || kind == STARTS) return 1;
  if ((kind == MAKES_FOLDER || kind == ENSURES) && access(path, F_OK) == 0) return 1;
  char real[2 * PATH_MAX + 2], *place = canonical_path(path, follows_link, real);
  for (const char *folder = observer.guarded, *end; (end = strchr(folder, '\n')); folder = end + 1)
    if (strncmp(place, folder, end - folder) == 0) return stop_task(CLASHES, place), 0;
  return 1;
}

static int copy_from(pid_t process, uint64_t address, void *into, size_t bytes) {
  struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
  ssize_t count = process_vm_readv(process, &local, 1, &remote, 1, 0);
  if (count < 0 && errno == EPERM) stop_task(HIDES, "");
  return count > 0;
}

static void note_argument(const struct seccomp_notif *notice, const struct call *call, enum kind kind, int argument) {
  char whole[2 * PATH_MAX + 2], *path = whole + PATH_MAX + 1, link[48];
  // Read a little first, since most paths are short and the page after one may not be mapped.
  size_t short_bytes = MIN(256, 4096 - notice->data.args[argument] % 4096);
  if (!copy_from(notice->pid, notice->data.args[argument], path, short_bytes)) return;
  if (!memchr(path, 0, short_bytes) &&
      !copy_from(notice->pid, notice->data.args[argument], memset(path, 0, PATH_MAX + 1), PATH_MAX))
    return;
  if (*path == 0) return;
  if (*path != '/') {
    int folder = call->has_folder ? (int)notice->data.args[argument - 1] : AT_FDCWD;
    snprintf(link, sizeof link, folder == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", notice->pid, folder);
    ssize_t length = readlink(link, whole, PATH_MAX);
    if (length <= 0 || *whole != '/') return;
    path[-1] = '/';
    path = memmove(path - 1 - length, whole, length);
  }
  if (!is_ignored(path) && check_guarded(kind, path, call->kind == OPENS)) note_file(kind, path);
}

static enum kind classify_open(const struct seccomp_notif *notice, const struct call *call) {
  uint64_t flags = notice->data.args[call->path + 1];
  if (call->number == SYS_openat2) copy_from(notice->pid, flags, &flags, sizeof flags);
  if (flags & O_PATH) return ASKS;
  if ((flags & O_ACCMODE) == O_RDONLY) return flags & O_CREAT ? ENSURES : READS;
  if (flags & O_TRUNC) return OVERWRITES;
  return !(flags & O_APPEND) ? UPDATES : (flags & O_ACCMODE) == O_RDWR ? READS_AND_ADDS : ADDS;
}

static void note_descriptor(const struct seccomp_notif *notice) {
  char link[48], path[PATH_MAX + 1] = "";
  snprintf(link, sizeof link, "/proc/%d/fd/%d", notice->pid, (int)notice->data.args[0]);
  if (readlink(link, path, PATH_MAX) > 0 && *path == '/' && !is_ignored(path)) note(ADDS, "", path);
}

// A signal interrupts a held call, unless its handler has SA_RESTART. A shell's handler for SIGCHLD lacks that flag,
// and the shell would take the file for missing. So the flag is added to every handler for SIGCHLD.
static void restart_after_children(const struct seccomp_notif *notice) {
  uint64_t flags, address = notice->data.args[1] + sizeof(void *);
  if (!notice->data.args[1] || !copy_from(notice->pid, address, &flags, sizeof flags)) return;
  flags |= SA_RESTART;
  struct iovec local = {&flags, sizeof flags}, remote = {(void *)address, sizeof flags};
  process_vm_writev(notice->pid, &local, 1, &remote, 1, 0);
}

// A repeating timer would interrupt held calls too, and may be meant to interrupt. Such a task cannot be observed.
static void refuse_repeating_timer(const struct seccomp_notif *notice) {
  struct itimerval timer;
  if (notice->data.args[1] && copy_from(notice->pid, notice->data.args[1], &timer, sizeof timer) &&
      timerisset(&timer.it_interval))
    stop_task(HIDES, "");
}

static void note_call(const struct seccomp_notif *notice) {
  if (notice->data.arch != NATIVE_ARCHITECTURE) return stop_task(HIDES, "");
  if (notice->data.nr == SYS_rt_sigaction) return restart_after_children(notice);
  if (notice->data.nr == SYS_setitimer) return refuse_repeating_timer(notice);
  const struct call *call = calls;
  while (call->number != notice->data.nr) call++;
  if (call->kind == WRITES) return note_descriptor(notice);
  enum kind kind = call->kind == OPENS ? classify_open(notice, call) : call->kind;
  note_argument(notice, call, kind, call->path);
  if (call->other_path) note_argument(notice, call, kind, call->other_path);
}

static void *answer_calls(void *unused) {
  observer.times = open_unobserved("/proc/thread-self/schedstat");
  observer.thread = syscall(SYS_gettid);
  while (sem_wait(&observer.has_listener) < 0) continue;
  for (;;) {
    struct seccomp_notif notice = {0};
    if (ioctl(observer.listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) < 0) {
      if (errno == EINTR || errno == ENOENT) continue;
      _exit(126);
    }
    struct seccomp_notif_resp answer = {.id = notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    // The main thread holds the lock only between tasks, and may wait for this thread meanwhile. A call that arrives
    // then is the last one of a killed process, and is not noted.
    if ((pid_t)notice.pid != observer.launcher && pthread_mutex_trylock(&observer.lock) == 0) {
      if (!observer.is_stopping) note_call(&notice);
      if (observer.is_stopping) kill(notice.pid, SIGKILL), answer.flags = 0, answer.error = -EBUSY;
      pthread_mutex_unlock(&observer.lock);
    }
    if (ioctl(observer.listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) < 0 && errno == EINVAL) _exit(126);
  }
}

static int install_filter(int sees_writes) {
#define LOAD(field) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define JUMP(test, value, yes, no) (struct sock_filter) BPF_JUMP(BPF_JMP | test | BPF_K, value, yes, no)
  enum { FIRST_CALL = 12, ALLOW = FIRST_CALL + CALL_COUNT, WRITE, NOTIFY = WRITE + 2, RULE_COUNT = NOTIFY + 4 };
  struct sock_filter rules[RULE_COUNT] = {
      LOAD(arch), JUMP(BPF_JEQ, NATIVE_ARCHITECTURE, 0, NOTIFY - 2), LOAD(nr),
      // The C library asks about an open file with these two calls and an empty path, which needs no event.
      JUMP(BPF_JEQ, SYS_newfstatat, 0, 2), LOAD(args[3]), JUMP(BPF_JSET, AT_EMPTY_PATH, ALLOW - 6, NOTIFY - 6),
      JUMP(BPF_JEQ, SYS_statx, 0, 2), LOAD(args[2]), JUMP(BPF_JSET, AT_EMPTY_PATH, ALLOW - 9, NOTIFY - 9),
      JUMP(BPF_JEQ, SYS_rt_sigaction, 0, 2), LOAD(args[0]), JUMP(BPF_JEQ, SIGCHLD, NOTIFY - 12, ALLOW - 12),
      [ALLOW] = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
      [WRITE] = LOAD(args[0]), JUMP(BPF_JGT, STDERR_FILENO, 0, 2),
      [NOTIFY] = LOAD(args[5]), JUMP(BPF_JEQ, UNOBSERVED_MARK, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF)};
  for (int at = FIRST_CALL; at < ALLOW; at++) {
    const struct call *call = &calls[at - FIRST_CALL];
    rules[at] = JUMP(BPF_JEQ, call->number, (call->kind != WRITES ? NOTIFY : sees_writes ? WRITE : ALLOW) - at - 1, 0);
  }
  struct sock_fprog filter = {RULE_COUNT, rules};
  // From Linux 5.19, a signal does not interrupt a call that is being noted.
  enum { WAIT_KILLABLE = 1 << 5 };
  for (int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW | WAIT_KILLABLE;;) {
    int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
    if (listener >= 0) return listener;
    if (errno == EINVAL && flags & WAIT_KILLABLE) flags &= ~WAIT_KILLABLE;
    else if (errno != EACCES || observer.lacks_privileges++ || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) return -1;
  }
}

// Observes all that the calling thread starts from here on. Returns whether the system allows that.
static int start_observing(const char *claims, const char *claimant, int sees_writes, int log) {
  pthread_t thread;
  pthread_attr_t small_stack;
  struct stat proc;
  if (stat("/proc/self", &proc) < 0) return 0;
  observer.proc = proc.st_dev, observer.launcher = getpid(), observer.claimant = claimant, observer.log = log;
  observer.guarded = *claimant ? NULL : getenv("SOLVEPOOL_GUARDED");
  if ((observer.claims = open(claims, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) return 0;
  if ((observer.write_log = openat(observer.claims, "written", O_WRONLY | O_APPEND | O_CLOEXEC)) < 0) return 0;
  snprintf(observer.planning_scratch, sizeof observer.planning_scratch, "%.*s",
           (int)(strrchr(claims, '/') + 1 - claims), claims);
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, 256 * 1024);
  sem_init(&observer.has_listener, 0, 0);
  // The thread starts before the filter, so that its own calls are not held.
  if (pthread_create(&thread, &small_stack, answer_calls, NULL) != 0) return 0;
  if ((observer.listener = install_filter(sees_writes)) < 0) return 0;
  // From Linux 6.6, this makes the task and the observer take turns on one core, which is several times quicker.
  ioctl(observer.listener, _IOW('!', 4, __u64), 1);
  return sem_post(&observer.has_listener) == 0;
}

// The launcher starts a `program` with an absolute path by an unobserved call, so its start is noted here.
static void begin_task(char *program) {
  pthread_mutex_lock(&observer.lock);
  observer.bytes = observer.is_stopping = 0, observer.task += 0x9e3779b97f4a7c15;
  if (observer.launcher && *program == '/') note_file(STARTS, program);
  pthread_mutex_unlock(&observer.lock);
}

static int must_stop_task(void) { return observer.is_stopping; }

static pid_t observer_thread(void) { return observer.thread; }

// How long the observer's thread has waited for a core since it began.
static double observer_waiting_ms(void) {
  char text[80] = "";
  char *second = observer.thread && pread(observer.times, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
  return second ? atof(second) / 1e6 : 0;
}

// Returns the task's events. Nothing is noted until the next task begins, so their memory stays valid.
static struct iovec end_task(void) {
  pthread_mutex_lock(&observer.lock);
  observer.is_stopping = 1;
  pthread_mutex_unlock(&observer.lock);
  return (struct iovec){observer.events, observer.bytes};
}

#else
static int start_observing(const char *claims, const char *claimant, int sees_writes, int log) { return 0; }
static void begin_task(char *program) {}
static int must_stop_task(void) { return 0; }
static pid_t observer_thread(void) { return 0; }
static double observer_waiting_ms(void) { return 0; }
static struct iovec end_task(void) { return (struct iovec){0}; }
#endif
