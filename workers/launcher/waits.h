// Separates a program's own time from its waits for a core. src/engine/processes/watch.ts does so for other solvers.

static struct waits {
  // The finished waits of the program's threads, and those of the observer's thread, which delay a held call too.
  double finished_ms, observer_ms;
  // Linux counts a thread's wait only once it is over. This is how long the samples show the current wait to be.
  double open_ms;
  // While the program wants a core: the length of the gap between samples in which its current wait may have begun.
  double unsure_ms;
  struct sample { double wall_ms, running_ms, waiting_ms, observer_ms; } last;
} waits;

static void begin_waits(void) { waits = (struct waits){.last.observer_ms = observer_waiting_ms()}; }

// Call this after each sample of the descendants.
static void count_waits(double wall_ms) {
  struct sample last = waits.last, now = {wall_ms, sampled.running_ms, sampled.waiting_ms, observer_waiting_ms()};
  int stood_still = now.running_ms == last.running_ms && now.waiting_ms == last.waiting_ms &&
                    now.observer_ms == last.observer_ms;
  waits.last = now;
  if (sampled.wants_core && waits.unsure_ms > 0 && stood_still) {
    waits.open_ms += now.wall_ms - last.wall_ms;
    return;
  }
  waits.observer_ms += now.observer_ms - last.observer_ms;
  // A thread that has ended since the last sample reports no wait, so the wait that was seen counts.
  waits.finished_ms += MAX(now.waiting_ms - last.waiting_ms, waits.open_ms - (now.observer_ms - last.observer_ms));
  waits.open_ms = 0;
  waits.unsure_ms = sampled.wants_core ? now.wall_ms - last.wall_ms : 0;
}

// The time in which the program had a core, or wanted none. The observer may wait while the program runs or waits too.
static double own_ms(double wall_ms, double cpu_ms) {
  return MAX(cpu_ms, wall_ms - MAX(waits.finished_ms, waits.observer_ms - cpu_ms) - waits.open_ms - sampled.paused_ms);
}
