// How the two launchers of a dialogue find each other, at a socket in a folder that their thread names. A tester starts
// the solver itself, so it is given a stand-in, which hands over its own stdin and stdout at the same socket.

static int meeting_folder;

// What a launcher tells the other after each sample. The solver's also says how the solver ended.
struct report {
  enum patience patience; // NOT_WAITING unless the side has been idle since its last sample.
  double sampled_at;
  int has_ended, has_ended_well, exit_code, signal;
};

// The thread makes this file when the side's result no longer matters.
static int is_called_off(void) {
  int file = unobserved_call(SYS_openat, meeting_folder, "called-off", O_PATH | O_CLOEXEC, 0);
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

static void send_report(int link, struct report report) { send(link, &report, sizeof report, MSG_DONTWAIT | MSG_NOSIGNAL); }

// Leaves the latest report in `latest`.
static void read_reports(int link, struct report *latest) {
  // A launcher that closes with unread reports causes one ECONNRESET, after which its own can still be read.
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == ECONNRESET);)
    count = recv(link, latest, sizeof *latest, MSG_DONTWAIT);
}

// What a tester starts in place of the solver, through a link in the launchers' folder. Returns how the solver ended.
static struct report stand_in(char *link_path, int has_arguments) {
  struct report ending = {.exit_code = 126};
  int folder = open(dirname(link_path), O_RDONLY | O_CLOEXEC), link = has_arguments ? -1 : open_socket(folder, 0);
  if (!transfer_ends(link, (int[]){0, 1}, 1)) return close(openat(folder, "misused", O_CREAT | O_WRONLY, 0600)), ending;
  close(0), close(1);
  struct report last = {0};
  recv(link, &last, sizeof last, 0);
  return last.has_ended ? last : ending;
}
