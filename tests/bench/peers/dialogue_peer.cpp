// The two sides of a dialogue with no work in it. Given an instance, it is a Kattis interactor, and else the solver.
#include <cstdio>

int main(int count, char** words) {
  int rounds, number;
  if (count == 1) {
    while (scanf("%d", &number) == 1 && number > 0) printf("%d\n", 2 * number), fflush(stdout);
    return 0;
  }
  if (fscanf(fopen(words[1], "r"), "%d", &rounds) != 1) return 1;
  for (int round = 1; round <= rounds; round++) {
    printf("%d\n", round), fflush(stdout);
    if (scanf("%d", &number) != 1 || number != 2 * round) return 43;
  }
  return puts("0"), 42;
}
