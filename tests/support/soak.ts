import { test } from "vitest";

/** Like `test.for`, where the cases are costly and alike. Those after the first `count` are soak tests. */
export function soakAfter(count: number, cases) {
  return (name: string, body) => {
    test.for(cases.slice(0, count))(name, body);
    test.for(cases.slice(count))(name, { tags: "soak" }, body);
  };
}
