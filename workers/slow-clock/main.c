// A library to preload, which slows the clocks down while SOLVEPOOL_SLOW_CLOCK is set. A solver that works until a
// deadline then runs many more instructions, and any other solver runs as many as before.
//
// valgrind alone would not show that: it is so slow that such a solver may always stop at its first look at the clock.

#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// More than valgrind's own slowdown, so that a solver does at least the work of an ordinary run.
#define SLOWDOWN 200
#define CLOCKS 16
#define NS_PER_S 1000000000LL

// The first slowed reading of each clock. A processor clock keeps 0, so that valgrind's start does not use up a budget.
static long long origins[CLOCKS];

int clock_gettime(clockid_t id, struct timespec *reading) {
  if (syscall(SYS_clock_gettime, id, reading) != 0) return -1;
  if (id < 0 || id >= CLOCKS || !getenv("SOLVEPOOL_SLOW_CLOCK")) return 0;
  long long ns = reading->tv_sec * NS_PER_S + reading->tv_nsec;
  if (origins[id] == 0 && id != CLOCK_PROCESS_CPUTIME_ID && id != CLOCK_THREAD_CPUTIME_ID) origins[id] = ns;
  ns = origins[id] + (ns - origins[id]) / SLOWDOWN;
  *reading = (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
  return 0;
}

static long long microseconds(clockid_t id) {
  struct timespec reading;
  clock_gettime(id, &reading);
  return reading.tv_sec * 1000000LL + reading.tv_nsec / 1000;
}

// The C library's own versions of these would not call the function above.
int gettimeofday(struct timeval *reading, void *zone) {
  long long us = microseconds(CLOCK_REALTIME);
  *reading = (struct timeval){us / 1000000, us % 1000000};
  return 0;
}

clock_t clock(void) { return microseconds(CLOCK_PROCESS_CPUTIME_ID); }
