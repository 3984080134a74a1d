// Reads a program's stdout and stderr as they come, so that it behaves as it does in a shell's pipeline.

enum { PIPE_BYTES = 512 * 1024 };

static char block[64 * 1024];

// A short output stays in memory. A long one goes to the spill file, which is cheaper for Node to read than a socket.
static struct {
  int pipe, file, error;
  const char *spill;
  long long bytes;
  char start[LARGEST_SENT_STDOUT];
} out;

// `kept` has the head of a log, and then its tail as a ring.
struct log {
  long long bytes;
  char kept[2 * LOG_END_BYTES];
};

// If a spill file is named, a longer log goes there whole.
static struct {
  int pipe, file;
  const char *spill;
  struct log log;
} err;

static void close_once(int *file) {
  if (*file >= 0) close(*file);
  *file = -1;
}

static void spill(int file, const char *bytes, ssize_t count) {
  for (ssize_t written; count > 0 && !out.error; bytes += written, count -= written) {
    if ((written = write(file, bytes, count)) < 0) out.error = errno;
  }
}

// Returns whether it read anything, as does `read_stderr`.
static int read_stdout(void) {
  // splice saves a copy. The plain read below handles the end of the stream and any error.
  ssize_t moved = out.file < 0 ? 0 : splice(out.pipe, NULL, out.file, NULL, PIPE_BYTES, SPLICE_F_NONBLOCK);
  if (moved > 0) return out.bytes += moved, 1;
  ssize_t count = out.pipe < 0 ? 0 : read(out.pipe, block, sizeof block);
  if (count == 0) close_once(&out.pipe);
  if (count <= 0) return 0;
  if (out.bytes + count <= LARGEST_SENT_STDOUT) memcpy(out.start + out.bytes, block, count);
  else {
    if (out.bytes <= LARGEST_SENT_STDOUT) {
      fcntl(out.pipe, F_SETPIPE_SZ, PIPE_BYTES);
      // The file is not truncated, since overwriting the last output's pages is quicker than getting new ones.
      if ((out.file = open(out.spill, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0) out.error = errno;
      spill(out.file, out.start, out.bytes);
    }
    spill(out.file, block, count);
  }
  out.bytes += count;
  return 1;
}

static void keep(struct log *log, const char *bytes, ssize_t count) {
  for (ssize_t done = 0, part; done < count; done += part, log->bytes += part) {
    size_t at = log->bytes % LOG_END_BYTES;
    part = MIN(count - done, (ssize_t)(LOG_END_BYTES - at));
    memcpy(log->kept + (log->bytes < LOG_END_BYTES ? 0 : LOG_END_BYTES) + at, bytes + done, part);
  }
}

static int read_stderr(void) {
  ssize_t count = err.pipe < 0 ? 0 : read(err.pipe, block, sizeof block);
  if (count == 0) close_once(&err.pipe);
  if (count > 0 && *err.spill && err.log.bytes + count > 2 * LOG_END_BYTES) {
    if (err.log.bytes <= 2 * LOG_END_BYTES) {
      if ((err.file = open(err.spill, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0) out.error = errno;
      spill(err.file, err.log.kept, err.log.bytes);
    }
    spill(err.file, block, count);
  }
  keep(&err.log, block, count);
  return count > 0;
}

// Puts the ring in order, and returns how many bytes are kept.
static size_t finish_log(struct log *log) {
  if (log->bytes <= 2 * LOG_END_BYTES) return log->bytes;
  char *ring = log->kept + LOG_END_BYTES;
  size_t oldest = log->bytes % LOG_END_BYTES;
  memcpy(block, ring, oldest);
  memmove(ring, ring + oldest, LOG_END_BYTES - oldest);
  memcpy(ring + LOG_END_BYTES - oldest, block, oldest);
  return 2 * LOG_END_BYTES;
}
