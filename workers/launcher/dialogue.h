// Joins a solver and its interactor. Each has a launcher of its own, so each is measured, limited and observed alone.
//
// The launchers meet at a socket in a folder that their thread names. The interactor's launcher owns the pipes, and sends
// the solver's ends to the other. A tester starts the solver itself, so it is given a stand-in, which hands over its own
// stdin and stdout. After that the launchers report whether their sides are waiting.
//
// When a solver fails, its interactor is not told until it has judged all that the solver said, and waits for more. So
// the reply shows whether the verdict was about a move or about the solver's end, however quick either side was.

// An interactor that sleeps this long after its solver has failed is told anyway, since it may wait in an unseen way.
enum { LONGEST_UNTOLD_MS = 1000 };

// A thread's processor time is updated only at each tick of the kernel's clock.
enum { TICK_MS = 10 };

struct report {
  // NOT_WAITING for a side that has done more than idle since its last sample.
  enum patience patience;
  double sampled_at;
  // These are set in a solver's last report.
  int has_ended_well, exit_code, signal;
};

static struct dialogue {
  // `spare` is a reading end of what the other side says, or of what the solver says. It prevents a broken pipe.
  int folder, listener, link, stand_in, spare;
  struct report partner;
  // The state at the last sample.
  int is_own_turn;
  double wall_ms, used_ms, surplus_ms, idle_since;
  long long recorded_bytes;
} dialogue;

static int is_interactor(void) { return request.role == INTERACTOR || request.role == TESTER; }

// The thread makes this file when the side's result no longer matters.
static int is_called_off(void) {
  int file = unobserved_call(SYS_openat, dialogue.folder, "called-off", O_PATH | O_CLOEXEC, 0);
  return file >= 0 && close(file) == 0;
}

// A socket's path may have only 107 bytes, so it is named through its folder's descriptor.
static int open_socket(int folder, int is_listener) {
  struct sockaddr_un address = {AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder);
  int end = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  struct sockaddr *place = (struct sockaddr *)&address;
  if (is_listener ? bind(end, place, sizeof address) < 0 || listen(end, 1) < 0 : connect(end, place, sizeof address) < 0)
    close_once(&end);
  return end;
}

// Sends or receives a solver's stdin and stdout. Returns whether that worked.
static int transfer_ends(int link, int ends[2], int is_sender) {
  union { struct cmsghdr header; char bytes[CMSG_SPACE(2 * sizeof(int))]; } rights = {
      {.cmsg_len = CMSG_LEN(2 * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
  struct msghdr message = {.msg_iov = &(struct iovec){(char[1]){0}, 1}, .msg_iovlen = 1};
  message.msg_control = &rights, message.msg_controllen = sizeof rights;
  memcpy(CMSG_DATA(&rights.header), ends, 2 * sizeof(int));
  if (is_sender) return sendmsg(link, &message, MSG_NOSIGNAL) > 0;
  if (recvmsg(link, &message, MSG_CMSG_CLOEXEC) <= 0 || message.msg_controllen < sizeof rights) return 0;
  memcpy(ends, CMSG_DATA(&rights.header), 2 * sizeof(int));
  return 1;
}

// Waits a moment for `end` to be readable. Returns 1 if it is, 0 if it is not, and -1 if there is no use in waiting.
static int await(int end, int microseconds) {
  struct pollfd watched[] = {{end, POLLIN}, {CONTROL, POLLRDHUP}};
  ppoll(watched, 2, &(struct timespec){0, 1000L * microseconds}, NULL);
  if (watched[1].revents) exit(0);
  return watched[0].revents ? 1 : is_called_off() ? -1 : 0;
}

static int await_readable(int end) {
  int state = 0;
  while (!state) state = await(end, 1000 * LOOK_MS);
  return state > 0;
}

// Takes the pipes that the interactor writes and reads, and gives the solver's launcher either those or a relay's.
static void join(int ends[2]) {
  int solver_ends[2] = {ends[0], ends[1]}, down[2], up[2];
  fstat(ends[0], &dialogue_pipes[0]), fstat(ends[1], &dialogue_pipes[1]);
  to_interactor.to = ends[1];
  if (request.recording == NEVER) dialogue.spare = ends[0];
  else if (pipe2(down, O_CLOEXEC) < 0 || pipe2(up, O_CLOEXEC) < 0) _exit(126);
  else {
    to_solver.from = ends[0], to_solver.to = down[1], solver_ends[0] = down[0];
    to_interactor.from = up[0], solver_ends[1] = up[1];
  }
  reply.was_joined = 1;
  transfer_ends(dialogue.link, solver_ends, 1);
  if (request.recording != NEVER) close(down[0]), close(up[1]);
}

static enum outcome meet_solver(int ends[2]) {
  int says[2], hears[2];
  if ((dialogue.listener = open_socket(dialogue.folder, 1)) < 0) return CANNOT_START;
  if (!await_readable(dialogue.listener)) return CALLED_OFF;
  dialogue.link = accept4(dialogue.listener, NULL, NULL, SOCK_CLOEXEC);
  if (request.role == TESTER) return ENDED;
  close_once(&dialogue.listener);
  if (pipe2(says, O_CLOEXEC) < 0 || pipe2(hears, O_CLOEXEC) < 0) return CANNOT_START;
  // As on a judge, a solver can ask many questions before it reads the answers.
  fcntl(says[0], F_SETPIPE_SZ, PIPE_BYTES), fcntl(hears[0], F_SETPIPE_SZ, PIPE_BYTES);
  ends[0] = hears[0], ends[1] = says[1];
  join((int[]){says[0], hears[1]});
  return ENDED;
}

static enum outcome meet_interactor(int ends[2]) {
  char path[40];
  while ((dialogue.link = open_socket(dialogue.folder, 0)) < 0)
    if (await(-1, 100) < 0) return CALLED_OFF;
  if (!await_readable(dialogue.link) || !transfer_ends(dialogue.link, ends, 0)) return CALLED_OFF;
  fstat(ends[0], &dialogue_pipes[0]), fstat(ends[1], &dialogue_pipes[1]);
  snprintf(path, sizeof path, "/proc/self/fd/%d", ends[1]);
  if (S_ISFIFO(dialogue_pipes[1].st_mode))
    dialogue.spare = unobserved_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC, 0);
  reply.was_joined = 1;
  reply.said_bytes = -written_bytes();
  return ENDED;
}

// Waits for the other launcher. Returns ENDED if the program may start. `ends` are then its stdin and stdout, unless it
// is a tester.
static enum outcome begin_dialogue(const char *folder, int ends[2]) {
  dialogue = (struct dialogue){open_unobserved(folder), -1, -1, -1, -1, .partner.signal = SIGKILL, .idle_since = now_ms()};
  to_solver = (struct channel){"interactor: ", -1, -1, 0, LLONG_MAX};
  to_interactor = (struct channel){"solver:     ", -1, -1, 0, request.most_said_bytes};
  transcript.last = NULL, transcript.is_mid_line = transcript.turns = 0;
  return is_interactor() ? meet_solver(ends) : meet_interactor(ends);
}

static void read_reports(void) {
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == ECONNRESET);)
    count = recv(dialogue.link, &dialogue.partner, sizeof dialogue.partner, MSG_DONTWAIT);
}

static void send_report(int link, struct report report) { send(link, &report, sizeof report, MSG_DONTWAIT | MSG_NOSIGNAL); }

// Whether the interactor has judged all that it will of a solver that has ended, or has said too much.
static int has_judged_all(enum patience patience, double idle_ms) {
  if (dialogue.link >= 0 && to_interactor.bytes <= to_interactor.most_bytes) return 0;
  return patience != NOT_WAITING ? idle_ms >= LOOK_MS : idle_ms >= LONGEST_UNTOLD_MS && is_passed_on(&to_interactor);
}

static void tell_interactor(void) {
  reply.was_told = 1;
  close_once(&to_interactor.to);
  send_report(dialogue.stand_in, dialogue.partner);
  close_once(&dialogue.stand_in);
}

enum { DIALOGUE_POLLS = 4 };

static void poll_dialogue(struct pollfd watched[DIALOGUE_POLLS]) {
  watched[0] = (struct pollfd){dialogue.link, 0}, watched[1] = (struct pollfd){dialogue.listener, POLLIN};
  watched[2] = poll_channel(&to_solver), watched[3] = poll_channel(&to_interactor);
}

static void serve_dialogue(const struct pollfd watched[DIALOGUE_POLLS]) {
  if (watched[0].revents) {
    read_reports();
    close_once(&dialogue.link);
    dialogue.idle_since = now_ms();
    // Nobody else reads that pipe now.
    if (dialogue.spare >= 0) *(is_interactor() ? &to_solver.from : &out.pipe) = dialogue.spare;
    dialogue.spare = -1;
  }
  if (watched[1].revents) {
    int ends[2] = {-1, -1};
    dialogue.stand_in = accept4(dialogue.listener, NULL, NULL, SOCK_CLOEXEC);
    close_once(&dialogue.listener);
    if (transfer_ends(dialogue.stand_in, ends, 0)) join(ends);
  }
  if (watched[2].revents) pass_on(&to_solver);
  if (watched[3].revents) pass_on(&to_interactor);
  if (is_passed_on(&to_solver)) close_once(&to_solver.to);
  if (!reply.was_told && dialogue.partner.has_ended_well && is_passed_on(&to_interactor)) tell_interactor();
}

static int is_too_quick_to_record(double ms) {
  return request.recording == UNLESS_QUICK && transcript.turns >= MAX(QUICK_TURNS, QUICK_TURNS_PER_MS * ms);
}

// The time since the last sample in which the side neither ran, nor waited for a core.
static double take_idle_ms(double wall_ms, double cpu_ms) {
  double used_ms = cpu_ms + waits.finished_ms + waits.open_ms + sampled.paused_ms;
  double idle_ms = wall_ms - dialogue.wall_ms - (used_ms - dialogue.used_ms) - dialogue.surplus_ms;
  dialogue.used_ms = used_ms, dialogue.surplus_ms = MIN(MAX(-idle_ms, 0), TICK_MS);
  return MAX(idle_ms, 0);
}

// Time in which neither side runs is that of the less patient side, and the solver's if they are equal.
static int is_own_turn(enum patience patience) {
  const struct report *partner = &dialogue.partner;
  if (!reply.was_joined || dialogue.link < 0) return 1;
  if (is_interactor()) return patience < partner->patience;
  // A report from before the solver began to wait says nothing about this wait.
  return patience == NOT_WAITING || (patience <= partner->patience && partner->sampled_at > dialogue.idle_since);
}

// Call this after each sample. Returns how much of the time since the last one was the other side's.
static double count_turn(double wall_ms, double cpu_ms) {
  double now = now_ms(), gap_ms = wall_ms - dialogue.wall_ms, used_ms = dialogue.used_ms;
  double idle_ms = take_idle_ms(wall_ms, cpu_ms);
  enum patience patience = sampled.wants_core ? NOT_WAITING : find_patience(dialogue.stand_in >= 0);
  // A runtime's own threads wake now and then, even while the program waits.
  int is_idle = !sampled.wants_core && dialogue.used_ms - used_ms < gap_ms / 20 && dialogue.recorded_bytes == transcript.log.bytes;
  if (!is_idle || (!is_interactor() && patience == NOT_WAITING)) dialogue.idle_since = now;
  dialogue.recorded_bytes = transcript.log.bytes;
  read_reports();
  if (reply.was_joined) send_report(dialogue.link, (struct report){is_idle ? patience : NOT_WAITING, now, .signal = SIGKILL});
  reply.was_waiting = is_idle && patience != NOT_WAITING && dialogue.link >= 0;
  if (is_interactor() && !reply.was_told && has_judged_all(patience, now - dialogue.idle_since)) tell_interactor();
  dialogue.is_own_turn = !sampled.wants_core && is_own_turn(patience);
  double partner_ms = dialogue.is_own_turn ? 0 : idle_ms;
  dialogue.wall_ms = wall_ms - partner_ms;
  return partner_ms;
}

// Call this when the program and its descendants are gone. The other launcher then learns of that.
static void end_dialogue(int has_ended_well) {
  if (is_interactor()) pass_on_last_words(), reply.said_bytes = to_interactor.bytes;
  else if (reply.was_joined) {
    reply.said_bytes += written_bytes();
    send_report(dialogue.link, (struct report){0, 0, has_ended_well, reply.exit_code, reply.signal});
  }
  int *ends[] = {&to_solver.from,   &to_solver.to,  &to_interactor.from, &to_interactor.to, &dialogue.folder,
                 &dialogue.listener, &dialogue.link, &dialogue.stand_in,  &dialogue.spare};
  for (size_t at = 0; at < sizeof ends / sizeof *ends; at++) close_once(ends[at]);
}

// What a tester starts in place of the solver, through a link in the launchers' folder. Returns how the solver ended.
static struct report stand_in(char *link_path, int has_arguments) {
  struct report ending = {.exit_code = 126};
  int folder = open(dirname(link_path), O_RDONLY | O_CLOEXEC), link = has_arguments ? -1 : open_socket(folder, 0);
  if (!transfer_ends(link, (int[]){0, 1}, 1)) return close(openat(folder, "misused", O_CREAT | O_WRONLY, 0600)), ending;
  close(0), close(1);
  recv(link, &ending, sizeof ending, 0);
  return ending;
}
