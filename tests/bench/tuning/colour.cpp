// Tabu search for graph colouring, with too few colours and a fixed amount of work. The cost is 10 more than the fewest
// conflicts that it reached, so it is a small integer with many ties.
#include "target.h"
using namespace std;

int main(int count, char** words) {
  Arguments given{count, words};
  Random random = given.random();
  if (given.generates()) {
    int n = 100 + random.below(100), percent = 20 + random.below(25);
    printf("%d %d\n", n, 2 + n * percent / 620);
    for (int a = 0; a < n; a++)
      for (int b = 0; b < a; b++) if (random.below(100) < percent) printf("%d %d\n", a, b);
    printf("-1\n");
    return 0;
  }
  int n = readInteger(), k = readInteger();
  vector<vector<int>> next(n);
  for (int a; (a = readInteger()) >= 0;) {
    int b = readInteger();
    next[a].push_back(b), next[b].push_back(a);
  }
  string rule = given.text("rule"), ties = given.text("ties");
  bool greedy = given.text("init") == "greedy", aspires = rule == "tabu" && given.text("aspire") == "on";
  int tenure = rule == "tabu" ? given.number("tenure") : 0, spread = rule == "tabu" ? given.number("spread") : 1;
  int sample = given.number("sample"), patience = given.number("patience"), kick = given.number("kick");
  double noise = rule == "walk" ? given.number("noise") : 0;

  vector<int> colour(n, -1), around(n * k), until(n * k), moved(n);
  int conflicts = 0, step = 0;
  long work = 0;
  auto paint = [&](int v, int c) {
    int old = colour[v];
    conflicts += around[v * k + c] - (old < 0 ? 0 : around[v * k + old]);
    for (int w : next[v]) around[w * k + c]++, old >= 0 && around[w * k + old]--;
    colour[v] = c, moved[v] = step, work += next[v].size();
  };
  for (int v = 0; v < n; v++) paint(v, greedy ? min_element(&around[v * k], &around[v * k] + k) - &around[v * k] : random.below(k));
  int best = conflicts;
  for (int lastGain = 0; work < 1200000; step++) {
    int gain = -1e9, vertex = random.below(n), wanted = random.below(k), equal = 0;
    for (int look = random.unit() < noise ? 0 : sample; look > 0; look--) {
      int v = random.below(n);
      work += 2;
      if (!around[v * k + colour[v]]) continue;
      work += k;
      for (int c = 0; c < k; c++) {
        int own = around[v * k + colour[v]] - around[v * k + c];
        if (c == colour[v] || own < gain || (until[v * k + c] > step && !(aspires && conflicts - own < best))) continue;
        equal = own > gain ? 1 : equal + 1;
        if (equal == 1 || (ties == "random" ? !random.below(equal) : ties == "oldest" && moved[v] < moved[vertex])) gain = own, vertex = v, wanted = c;
      }
    }
    until[vertex * k + colour[vertex]] = step + tenure + random.below(spread);
    paint(vertex, wanted);
    if (conflicts < best) best = conflicts, lastGain = step;
    if (step - lastGain < patience) continue;
    for (int left = kick; left > 0; left--) paint(random.below(n), random.below(k));
    lastGain = step;
  }
  printf("cost = %d\n", 10 + best);
}
