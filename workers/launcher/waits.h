// Tells a program's own time from its waits for a core. src/engine/processes/watch.ts does so for the other solvers.

static struct waits {
  // Of the program's threads, and of the observer's, in which a held call waits too.
  double over_ms, observer_ms;
  // Linux adds a wait to a thread's figure only once it is over. This is what the looks have shown of it so far.
  double open_ms;
  // While the program wants a core: the gap between two looks in which it last ran or woke. Its wait began in there.
  double unsure_ms;
  struct look { double wall_ms, running_ms, waiting_ms, observer_ms; } last;
} waits;

static void begin_waits(void) { waits = (struct waits){.last.observer_ms = observer_waiting_ms()}; }

// After each look at the descendants.
static void count_waits(double wall_ms) {
  struct look last = waits.last, now = {wall_ms, seen.running_ms, seen.waiting_ms, observer_waiting_ms()};
  int stood_still = now.running_ms == last.running_ms && now.waiting_ms == last.waiting_ms && now.observer_ms == last.observer_ms;
  waits.last = now;
  if (seen.wants_core && waits.unsure_ms > 0 && stood_still) {
    waits.open_ms += now.wall_ms - last.wall_ms;
    return;
  }
  waits.observer_ms += now.observer_ms - last.observer_ms;
  // A thread that has ended since takes its figure along.
  waits.over_ms += MAX(now.waiting_ms - last.waiting_ms, waits.open_ms - (now.observer_ms - last.observer_ms));
  waits.open_ms = 0;
  waits.unsure_ms = seen.wants_core ? now.wall_ms - last.wall_ms : 0;
}

// The time in which the program had a core, or wanted none. The observer may wait while the program runs or waits too.
static double own_ms(double wall_ms, double cpu_ms) {
  return MAX(cpu_ms, wall_ms - MAX(waits.over_ms, waits.observer_ms - cpu_ms) - waits.open_ms - seen.paused_ms);
}
