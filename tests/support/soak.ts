import fc from "fast-check";
import { type TestContext, test } from "vitest";

/** Like `test.for`, where the cases are costly and alike. Those after the first `count` are soak tests. */
export function soakAfter(count: number, cases) {
  return (name: string, body) => {
    test.for(cases.slice(0, count))(name, body);
    test.for(cases.slice(count))(name, { tags: "soak" }, body);
  };
}

/** A test of many cases: a fifth of them in every run, and all as a soak test. `share` scales a count. */
export function sampled(name: string, body: (share: number, context: TestContext) => unknown): void {
  test(name, { timeout: 300_000 }, (context) => body(0.2, context));
  test(`${name}, in full`, { tags: "soak", timeout: 3_600_000 }, (context) => body(1, context));
}

export const runsFor = (share: number) => ({ numRuns: Math.ceil(share * fc.readConfigureGlobal().numRuns) });

export const shareOf = <T>(cases: Iterable<T>, share: number): T[] =>
  [...cases].filter((_, at) => at % Math.round(1 / share) === 0);
