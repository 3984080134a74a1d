// What passes between a thread and its launcher. src/engine/processes/launcher.ts lists the same fields in the same order.

// Followed by strings that each end in a zero: the folder, stdin, the spill files of stdout and stderr, the answer
// file, the words, and the variables to add to the environment.
struct request {
  double strings_bytes, words, variables;
  double start_by_ms; // On the monotonic clock. A request that is reached later is declined.
  double timeout_ms, grace_ms, most_waited_ms;
  double cpu_limit_ms; // 0 for none.
  double memory_bytes, stack_bytes, stdout_bytes, stderr_bytes, answer_bytes;
};

enum outcome { ENDED, DECLINED, OVER_TIME, OVER_CPU, STARVED, OVER_MEMORY, OVER_OUTPUT, CANNOT_START, CANNOT_SPILL };

// Followed by stdout, unless that went to the spill file, by the head and the tail of stderr, and by the events.
struct reply {
  double outcome, error, exit_code, signal, told_to_stop;
  double wall_ms, cpu_ms, waited_ms, peak_bytes, stack_bytes, heap_bytes;
  double stdout_bytes, stderr_bytes, stdout_bytes_when_told, wanted_ms, stdout_sent, stderr_sent, events_sent;
};

enum { LARGEST_SENT_STDOUT = 64 * 1024, LOG_END_BYTES = 16 * 1024 };
