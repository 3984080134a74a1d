// The messages between a thread and its launcher. src/engine/processes/launcher.ts has the same fields in this order.

// A request is followed by strings that each end in a zero: the working directory, stdin, the spill files of stdout and
// stderr, the answer file, a dialogue's folder, the command's words, and the variables to add to the environment.
struct request {
  double strings_bytes, words, variables;
  double start_by_ms; // On the monotonic clock. A request that would start later is declined.
  double timeout_ms, grace_ms, most_waited_ms;
  double cpu_limit_ms; // 0 for none.
  double memory_bytes, stack_bytes, stdout_bytes, stderr_bytes, answer_bytes;
  double role, recording, most_said_bytes; // See dialogue.h.
};

enum role { ALONE, SOLVER, INTERACTOR, TESTER };
enum recording { NEVER, UNLESS_QUICK, ALWAYS };

enum outcome {
  ENDED, DECLINED, OVER_TIME, OVER_CPU, STARVED, OVER_MEMORY, OVER_OUTPUT, CANNOT_START, CANNOT_SPILL, CALLED_OFF, TOO_QUICK
};

// A reply is followed by stdout, unless that was spilled, the heads and tails of stderr and a dialogue, and the events.
struct reply {
  double outcome, error, exit_code, signal, told_to_stop;
  double wall_ms, cpu_ms, waited_ms, peak_bytes, stack_bytes, heap_bytes;
  double stdout_bytes, stderr_bytes, stdout_bytes_when_told, wanted_ms, stdout_sent, stderr_sent, events_sent;
  double was_joined, was_waiting, was_told, had_judged, said_bytes, dialogue_bytes, dialogue_sent;
};

enum { LARGEST_SENT_STDOUT = 64 * 1024, LOG_END_BYTES = 16 * 1024 };
