// A solver that fails after 20 KB on stderr, which differs from task to task.
#include <cstdio>
#include <unistd.h>

int main() {
  static char buffer[1 << 15];
  setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
  for (int line = 0, id = getpid(); line < 500; line++) fprintf(stderr, "process %7d fails → at line %4d\n", id, line);
  return 1;
}
