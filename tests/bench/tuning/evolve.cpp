// Differential evolution on a shifted, stretched and rippled valley, with a fixed number of evaluations. Its parameters
// interact strongly, and the cost spans several orders of magnitude.
#include "target.h"
using namespace std;

int main(int count, char** words) {
  Arguments given{count, words};
  Random random = given.random();
  if (given.generates()) {
    int n = 10 + random.below(11);
    printf("%d %d\n", n, random.below(100));
    for (int i = 0; i < n; i++) printf("%d %d\n", random.below(801) - 400, 1 + random.below(30));
    return 0;
  }
  int n = readInteger();
  double ripple = readInteger() / 200.0;
  vector<double> centre(n), stretch(n);
  for (int i = 0; i < n; i++) centre[i] = readInteger() / 100.0, stretch[i] = readInteger();
  auto height = [&](const vector<double>& x) {
    double total = 0, run = 0;
    for (int i = 0; i < n; i++) run = 0.8 * run + x[i] - centre[i], total += stretch[i] * run * run + ripple * (1 - cos(6 * run));
    return total;
  };
  string base = given.text("base"), bounds = given.text("bounds");
  bool runs = given.text("crossing") == "runs";
  int size = given.number("size");
  double weight = given.number("weight"), dither = given.number("dither"), cross = given.number("cross");
  double greed = base == "towards" ? given.number("greed") : 0;

  vector<vector<double>> all(size, vector<double>(n));
  vector<double> heights(size);
  for (int p = 0; p < size; p++) {
    for (double& x : all[p]) x = 10 * random.unit() - 5;
    heights[p] = height(all[p]);
  }
  int best = min_element(heights.begin(), heights.end()) - heights.begin();
  for (int tried = size; tried < 5000; tried++) {
    int p = tried % size, a = random.below(size), b = (a + 1 + random.below(size - 1)) % size, first = random.below(n);
    int from = base == "best" ? best : base == "any" ? random.below(size) : p;
    double step = weight * exp(dither * random.normal());
    vector<double> child = all[p];
    for (int turn = 0; turn < n; turn++) {
      int i = (first + turn) % n;
      if (turn > 0 && random.unit() > cross) {
        if (runs) break;
        continue;
      }
      double x = all[from][i] + greed * (all[best][i] - all[from][i]) + step * (all[a][i] - all[b][i]), edge = x < 0 ? -5 : 5;
      child[i] = fabs(x) <= 5 ? x : bounds == "clip" ? edge : bounds == "halve" ? (edge + all[p][i]) / 2 : 10 * random.unit() - 5;
    }
    double own = height(child);
    if (own <= heights[p]) all[p] = child, heights[p] = own;
    if (own < heights[best]) best = p;
  }
  printf("cost = %.3f\n", 1 + 1000 * heights[best]);
}
