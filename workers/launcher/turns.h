// Keeps the clock of one side of a dialogue. A side has the time in which it runs or waits for a core. Time in which it
// does neither is that of the less patient side, and the solver's if they are equal.

// A thread's processor time is updated only at each tick of the kernel's clock.
enum { TICK_MS = 10 };

// A side is idle if it takes less than this share of a core, since a runtime's own threads wake now and then.
static const double IDLE_SHARE = 0.05;

// The state at the last sample.
static struct turn {
  int patience; // Or RUNS.
  int is_idle, owns_idle_time;
  double wall_ms, used_ms, surplus_ms, idle_since;
  long long recorded_bytes;
} turn;

static int is_interactor(void) { return request.role == INTERACTOR || request.role == TESTER; }

// The time since the last sample in which the side neither ran, nor waited for a core.
static double take_idle_ms(double wall_ms, double cpu_ms) {
  double used_ms = cpu_ms + waits.finished_ms + waits.open_ms + sampled.paused_ms;
  double idle_ms = wall_ms - turn.wall_ms - (used_ms - turn.used_ms) - turn.surplus_ms;
  turn.used_ms = used_ms, turn.surplus_ms = MIN(MAX(-idle_ms, 0), TICK_MS);
  return MAX(idle_ms, 0);
}

static int is_own_turn(const struct report *partner) {
  if (!partner) return 1;
  if (is_interactor()) return turn.patience < (int)partner->patience;
  // A report from before the solver began to wait says nothing about this wait.
  return turn.patience == NOT_WAITING || (turn.patience <= (int)partner->patience && partner->sampled_at > turn.idle_since);
}

// Call this after each sample, with the other side's latest report if that side is there. Returns how much of the time
// since the last sample was the other side's.
static double count_turn(double wall_ms, double cpu_ms, int patience, const struct report *partner) {
  double gap_ms = wall_ms - turn.wall_ms, used_ms = turn.used_ms, idle_ms = take_idle_ms(wall_ms, cpu_ms);
  turn.patience = patience;
  turn.is_idle = patience > NOT_WAITING && turn.used_ms - used_ms < IDLE_SHARE * gap_ms &&
                 turn.recorded_bytes == transcript.log.bytes;
  turn.recorded_bytes = transcript.log.bytes;
  if (!turn.is_idle) turn.idle_since = now_ms();
  // A sample of a running side does not show whose its idle time is, so the last one that did still holds.
  if (patience != RUNS) turn.owns_idle_time = is_own_turn(partner);
  double partner_ms = turn.owns_idle_time ? 0 : idle_ms;
  turn.wall_ms = wall_ms - partner_ms;
  return partner_ms;
}
