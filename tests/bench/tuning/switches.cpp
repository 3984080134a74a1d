// A made-up cost of 24 choices, as a compiler's flags are. A few matter much and most a little, some only in pairs, and
// each instance has its own taste.
#include "target.h"
using namespace std;

int main(int count, char** words) {
  Arguments given{count, words};
  Random random = given.random();
  if (given.generates()) {
    printf("%d %d\n", int(1000 * pow(30, random.unit())), random.below(1000000));
    return 0;
  }
  double scale = readInteger(), loss = 0;
  Random taste{uint64_t(readInteger())}, rules{2024};
  int value[24];
  for (int i = 0; i < 24; i++) {
    value[i] = given.text("s" + to_string(i))[0] - 'a';
    double weight = 0.12 * pow(rules.unit(), 3);
    for (int own = 0; own < 4; own++) loss += weight * (rules.normal() + 0.5 * taste.normal()) * (own == value[i]);
    random.state = random.next() + value[i];
  }
  for (int pair = 0; pair < 20; pair++) {
    int a = rules.below(24), b = rules.below(24), wantedA = rules.below(2), wantedB = rules.below(2);
    loss += 0.06 * rules.normal() * (value[a] == wantedA && value[b] == wantedB);
  }
  printf("cost = %.1f\n", scale * exp(loss + 0.03 * random.normal()));
}
