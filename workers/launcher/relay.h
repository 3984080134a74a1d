// Passes on what the two sides of a dialogue say, and records it. That doubles the time of a quick dialogue, so
// dialogue.h can also join the two directly. The relay then only discards what is said to a solver that has ended.

// A dialogue is too quick to record once the speaker has changed this often, and at this rate since its start.
enum { QUICK_TURNS = 2000, QUICK_TURNS_PER_MS = 20 };

// What one side says. The descriptors may be a tester's, whose flags must not change. So they are used only after poll,
// and for no more bytes than a pipe takes at once.
static struct channel {
  const char *speaker;
  int from, to;
  long long bytes, most_bytes;
  ssize_t unsent;
  char buffer[PIPE_BUF];
} to_solver, to_interactor;

static struct {
  struct log log;
  const struct channel *last;
  int is_mid_line;
  long long turns;
} transcript;

static void begin_relay(void) {
  to_solver = (struct channel){"interactor: ", -1, -1, 0, LLONG_MAX};
  to_interactor = (struct channel){"solver:     ", -1, -1, 0, request.most_said_bytes};
  transcript.last = NULL, transcript.is_mid_line = transcript.turns = 0;
}

static int is_too_quick_to_record(double ms) {
  return request.recording == UNLESS_QUICK && transcript.turns >= MAX(QUICK_TURNS, QUICK_TURNS_PER_MS * ms);
}

static void record(const struct channel *channel) {
  if (channel != transcript.last) {
    if (transcript.is_mid_line) keep(&transcript.log, "\n", 1);
    transcript.last = channel, transcript.is_mid_line = 0, transcript.turns++;
  }
  for (const char *line = channel->buffer, *end = line + channel->unsent, *next; line < end; line = next) {
    const char *line_end = memchr(line, '\n', end - line);
    next = line_end ? line_end + 1 : end;
    if (!transcript.is_mid_line) keep(&transcript.log, channel->speaker, strlen(channel->speaker));
    keep(&transcript.log, line, next - line);
    transcript.is_mid_line = !line_end;
  }
}

static struct pollfd poll_channel(const struct channel *channel) {
  return channel->unsent > 0 ? (struct pollfd){channel->to, POLLOUT} : (struct pollfd){channel->from, POLLIN};
}

// Call this when `poll_channel` is ready.
static void pass_on(struct channel *channel) {
  if (channel->unsent > 0) {
    // A listener that has closed its end gets nothing more, and the speaker never learns of that.
    if (write(channel->to, channel->buffer, channel->unsent) < 0) close_once(&channel->to);
    channel->unsent = 0;
    return;
  }
  ssize_t count = read(channel->from, channel->buffer, sizeof channel->buffer);
  if (count < 0 && errno == EAGAIN) return;
  channel->unsent = MAX(MIN(count, channel->most_bytes - channel->bytes), 0);
  channel->bytes += MAX(count, 0);
  if (request.recording != NEVER) record(channel);
  if (channel->to < 0) channel->unsent = 0;
  if (count <= 0 || channel->bytes > channel->most_bytes) close_once(&channel->from);
}

static int is_passed_on(const struct channel *channel) { return channel->from < 0 && channel->unsent == 0; }

// Passes on what an interactor said before it ended. The solver's pipe grows, so that it need not be reading.
static void pass_on_last_words(void) {
  for (struct pollfd next; to_solver.to >= 0 && !is_passed_on(&to_solver); pass_on(&to_solver)) {
    next = poll_channel(&to_solver);
    if (poll(&next, 1, 0) > 0) continue;
    fcntl(to_solver.to, F_SETPIPE_SZ, 2 * PIPE_BYTES);
    if (poll(&next, 1, LINGER_MS) <= 0) return;
  }
}

// Takes what a solver has said that its interactor will never read, so that it counts towards the output limit.
static void take_unheard_words(void) {
  close_once(&to_interactor.to);
  for (int parts = PIPE_BYTES / PIPE_BUF; parts > 0; parts--, pass_on(&to_interactor)) {
    struct pollfd next = {to_interactor.from, POLLIN};
    if (to_interactor.unsent == 0 && poll(&next, 1, 0) <= 0) return;
  }
}
