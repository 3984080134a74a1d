// The generator and the checker of a hand-made stress loop for rooks, with n from 2 to 10.
// usage: stress_peer gen SEED | stress_peer check INPUT OUTPUT
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static int generate(int seed) {
  srand(seed);
  int n = 2 + rand() % 9, rooks = 1 + rand() % (n - 1), rows[10], columns[10];
  char board[10][11] = {};
  for (int i = 0; i < n; i++) rows[i] = columns[i] = i, memset(board[i], '.', n);
  for (int i = 0; i < rooks; i++) {
    std::swap(rows[i], rows[i + rand() % (n - i)]);
    std::swap(columns[i], columns[i + rand() % (n - i)]);
    board[rows[i]][columns[i]] = 'W';
  }
  printf("%d\n", n);
  for (int i = 0; i < n; i++) puts(board[i]);
  return 0;
}

static int check(FILE* input, FILE* output) {
  int n, lastAdded = 10;
  bool used[10] = {};
  if (fscanf(input, "%d", &n) != 1) return 2;
  for (int row = 0; row < n; row++) {
    char given[12], answer[12];
    if (fscanf(input, "%11s", given) != 1 || fscanf(output, "%11s", answer) != 1) return 1;
    int column = strcspn(answer, "W");
    if (column >= n || used[column]) return 1;
    used[column] = true;
    if (!strchr(given, 'W')) {
      if (column > lastAdded) return 1;
      given[lastAdded = column] = 'W';
    }
    if (strcmp(given, answer)) return 1;
  }
  return 0;
}

int main(int, char** argv) {
  return argv[1][0] == 'g' ? generate(atoi(argv[2])) : check(fopen(argv[2], "r"), fopen(argv[3], "r"));
}
