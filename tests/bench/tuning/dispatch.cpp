// A dispatching rule for weighted tardiness on parallel machines with set-up times. It has no randomness, so the cost is
// a rugged function of the weights, and one that is fitted to a few instances does badly on others.
#include "target.h"
using namespace std;

int main(int count, char** words) {
  Arguments given{count, words};
  Random random = given.random();
  if (given.generates()) {
    int machines = 2 + random.below(4), n = 80 + random.below(120), horizon = n * (35 + random.below(20)) / machines;
    printf("%d %d\n", n, machines);
    for (int i = 0; i < n; i++) {
      int release = random.below(horizon / 2);
      printf("%d %d %d %d %d\n", release, 5 + random.below(90), release + random.below(horizon / 2), 1 + random.below(10), random.below(8));
    }
    return 0;
  }
  struct Job { int release, length, due, weight, family; };
  vector<Job> jobs(readInteger());
  vector<int> freeAt(readInteger()), family(freeAt.size());
  for (Job& job : jobs) job = {readInteger(), readInteger(), readInteger(), readInteger(), readInteger()};
  double byWeight = given.number("weight"), byLength = given.number("length"), bySlack = given.number("slack");
  double bySetup = given.number("setup"), byWait = given.number("wait"), byKin = given.number("kin"), byAge = given.number("age");
  double reach = given.number("reach");
  bool floors = given.text("late") == "floor";
  long cost = 1;
  while (!jobs.empty()) {
    int machine = min_element(freeAt.begin(), freeAt.end()) - freeAt.begin(), now = freeAt[machine], kin[8] = {};
    auto setup = [&](const Job& job) { return job.family == family[machine] ? 0 : 15 + 8 * abs(job.family - family[machine]); };
    for (Job& job : jobs) kin[job.family] += job.release <= now && job.due < now + reach;
    auto urgency = [&](const Job& job) {
      double slack = job.due - job.length - now;
      return byWeight * log(job.weight) - byLength * log(job.length) - bySlack * (floors ? max(slack, 0.0) : slack) / 100 -
             bySetup * setup(job) / 30 - byWait * max(job.release - now, 0) / 30 + byKin * log(1 + kin[job.family]) + byAge * (now - job.release) / 1000;
    };
    vector<double> urgencies;
    for (Job& job : jobs) urgencies.push_back(urgency(job));
    auto job = jobs.begin() + (max_element(urgencies.begin(), urgencies.end()) - urgencies.begin());
    freeAt[machine] = max(now + setup(*job), job->release) + job->length;
    family[machine] = job->family;
    cost += job->weight * max(freeAt[machine] - job->due, 0);
    jobs.erase(job);
  }
  printf("cost = %ld\n", cost);
}
