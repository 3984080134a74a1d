// Joins a solver and its interactor. Each has a launcher of its own, so each is measured, limited and observed alone. The
// interactor's launcher owns the pipes, and sends the solver's ends to the other.
//
// When a solver fails, its interactor is not told until it has judged all that the solver said, and waits for more. So
// the reply shows whether the verdict was about a move or about the solver's end, however quick either side was.

// An interactor that takes this long over the last words of a failed solver is told anyway, since it may be polling.
enum { LONGEST_UNTOLD_MS = 1000 };

static struct dialogue {
  // Sockets: for callers, to the other launcher, and to a tester's stand-in.
  int listener, link, stand_in;
  // A reading end of this side's own output, so that it never gets a broken pipe. It is read after the other's end.
  int spare;
  struct report partner;
  // For an interactor: its own time when it had read all of a failed solver, and its log's length when it was told.
  double read_all_ms;
  long long log_bytes_when_told;
} dialogue;

// Takes the pipes that the interactor writes and reads, and gives the solver's launcher either those or a relay's.
static int join(int ends[2]) {
  int solver_ends[2] = {ends[0], ends[1]}, down[2], up[2];
  for (int at = 0; at < 2; at++) {
    fstat(ends[at], &dialogue_pipes[at]);
    // As on a judge, a solver can ask many questions before it reads the answers.
    fcntl(ends[at], F_SETPIPE_SZ, PIPE_BYTES);
    // A socket cannot have a spare end.
    if (S_ISSOCK(dialogue_pipes[at].st_mode)) request.recording = ALWAYS;
  }
  to_interactor.to = ends[1];
  if (request.recording == NEVER) dialogue.spare = ends[0];
  else {
    to_solver.from = ends[0];
    if (pipe2(down, O_CLOEXEC) < 0 || pipe2(up, O_CLOEXEC) < 0) return 0;
    fcntl(up[0], F_SETFL, O_NONBLOCK);
    to_solver.to = down[1], solver_ends[0] = down[0];
    to_interactor.from = up[0], solver_ends[1] = up[1];
  }
  reply.was_joined = 1;
  transfer_ends(dialogue.link, solver_ends, 1);
  if (request.recording != NEVER) close(down[0]), close(up[1]);
  return 1;
}

static enum outcome meet_solver(int ends[2]) {
  int says[2], hears[2];
  if ((dialogue.listener = open_socket(meeting_folder, 1)) < 0) return CANNOT_START;
  if (!await_readable(dialogue.listener)) return CALLED_OFF;
  dialogue.link = accept4(dialogue.listener, NULL, NULL, SOCK_CLOEXEC);
  if (request.role == TESTER) return ENDED;
  close_once(&dialogue.listener);
  if (pipe2(says, O_CLOEXEC) < 0 || pipe2(hears, O_CLOEXEC) < 0) return CANNOT_START;
  ends[0] = hears[0], ends[1] = says[1];
  return join((int[]){says[0], hears[1]}) ? ENDED : CANNOT_START;
}

static enum outcome meet_interactor(int ends[2]) {
  char path[40];
  while ((dialogue.link = open_socket(meeting_folder, 0)) < 0)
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
  meeting_folder = open_unobserved(folder);
  dialogue = (struct dialogue){.listener = -1, .link = -1, .stand_in = -1, .spare = -1, .read_all_ms = -1};
  turn = (struct turn){.idle_since = now_ms()};
  begin_relay();
  return is_interactor() ? meet_solver(ends) : meet_interactor(ends);
}

static int has_said_too_much(void) { return to_interactor.bytes > to_interactor.most_bytes; }

static void tell_interactor(void) {
  close_once(&to_interactor.to);
  send_report(dialogue.stand_in, dialogue.partner);
  close_once(&dialogue.stand_in);
}

// Whether the interactor has judged all that it will of a solver that has failed.
static int has_judged_all(double own_ms) {
  if (turn.is_idle && turn.patience == WAITS_FOR_EVER && now_ms() - turn.idle_since >= LOOK_MS) return 1;
  int unread = 0;
  if (S_ISFIFO(dialogue_pipes[1].st_mode)) ioctl(to_interactor.to, FIONREAD, &unread);
  if (dialogue.read_all_ms < 0 && unread == 0 && is_passed_on(&to_interactor)) dialogue.read_all_ms = own_ms;
  return dialogue.read_all_ms >= 0 && own_ms - dialogue.read_all_ms >= LONGEST_UNTOLD_MS;
}

// Whether a tester has killed the stand-in, or closed both its pipes.
static int has_hung_up(void) {
  struct pollfd stand_in = {dialogue.stand_in, 0};
  int has_pipes = S_ISFIFO(dialogue_pipes[0].st_mode) && S_ISFIFO(dialogue_pipes[1].st_mode);
  return poll(&stand_in, 1, 0) > 0 || (has_pipes && !holds_dialogue_pipe());
}

enum { DIALOGUE_POLLS = 4 };

static void poll_dialogue(struct pollfd watched[DIALOGUE_POLLS]) {
  watched[0] = (struct pollfd){dialogue.link, 0}, watched[1] = (struct pollfd){dialogue.listener, POLLIN};
  watched[2] = poll_channel(&to_solver), watched[3] = poll_channel(&to_interactor);
}

static void note_partners_end(void) {
  read_reports(dialogue.link, &dialogue.partner);
  close_once(&dialogue.link);
  turn.idle_since = now_ms();
  if (dialogue.spare < 0) return;
  if (is_interactor()) to_solver.from = dialogue.spare;
  else out.pipe = dialogue.spare;
  dialogue.spare = -1;
}

static void admit_stand_in(void) {
  int ends[2] = {-1, -1};
  dialogue.stand_in = accept4(dialogue.listener, NULL, NULL, SOCK_CLOEXEC);
  close_once(&dialogue.listener);
  if (transfer_ends(dialogue.stand_in, ends, 0) && !join(ends)) out.error = errno;
}

static void serve_dialogue(const struct pollfd watched[DIALOGUE_POLLS]) {
  if (watched[0].revents) note_partners_end();
  if (watched[1].revents) admit_stand_in();
  if (watched[2].revents) pass_on(&to_solver);
  if (watched[3].revents) pass_on(&to_interactor);
  if (is_passed_on(&to_solver)) close_once(&to_solver.to);
  if (dialogue.partner.has_ended_well && is_passed_on(&to_interactor) && !has_said_too_much()) tell_interactor();
}

static int has_solver_failed(void) {
  if (!is_interactor() || !reply.was_joined) return 0;
  return has_said_too_much() || (dialogue.link < 0 && !dialogue.partner.has_ended_well);
}

// Call this after each sample. Returns how much of the time since the last one was the other side's.
static double sample_dialogue(double wall_ms, double cpu_ms) {
  int has_partner = reply.was_joined && dialogue.link >= 0;
  if (has_partner) read_reports(dialogue.link, &dialogue.partner);
  int patience = find_patience(dialogue.stand_in >= 0);
  double partner_ms = count_turn(wall_ms, cpu_ms, patience, has_partner ? &dialogue.partner : NULL);
  if (has_partner) send_report(dialogue.link, (struct report){turn.is_idle ? turn.patience : NOT_WAITING, now_ms()});
  // An interactor that owes the solver a reply is not waiting for it.
  reply.was_waiting = has_partner && turn.is_idle && transcript.last != &to_interactor;
  if (has_solver_failed() && !reply.was_told && has_judged_all(own_ms(turn.wall_ms, cpu_ms))) {
    reply.was_told = 1, reply.had_judged = request.role == TESTER && has_hung_up();
    dialogue.log_bytes_when_told = err.log.bytes;
    tell_interactor();
  }
  return partner_ms;
}

// Call this when the program and its descendants are gone. The other launcher then learns of that.
static void end_dialogue(enum outcome outcome, int has_ended_well) {
  if (is_interactor()) {
    // A tester that prints nothing more has given its score already.
    if (reply.was_told && request.role == TESTER && err.log.bytes == dialogue.log_bytes_when_told) reply.had_judged = 1;
    // An interactor is not to blame for the time in which it was kept waiting for the news.
    if (outcome == OVER_TIME && has_solver_failed()) reply.was_told = 1;
    pass_on_last_words();
    // The link closes first. The solver's launcher then takes whatever comes too late for this one.
    close_once(&dialogue.link);
    take_unheard_words();
    reply.said_bytes = to_interactor.bytes;
  } else if (reply.was_joined) {
    reply.said_bytes += written_bytes() - err.log.bytes;
    send_report(dialogue.link, (struct report){.has_ended = 1, has_ended_well, reply.exit_code, reply.signal});
  }
  int *ends[] = {&to_solver.from,    &to_solver.to,  &to_interactor.from, &to_interactor.to, &meeting_folder,
                 &dialogue.listener, &dialogue.link, &dialogue.stand_in,  &dialogue.spare};
  for (size_t at = 0; at < sizeof ends / sizeof *ends; at++) close_once(ends[at]);
}
