import { expect, test } from "vitest";
import { taskDescriber } from "../../src/analysis/task-results.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { FIXED_COLUMNS, NO_VARIANT } from "../../src/core/result.ts";
import { packResults } from "../../src/core/result-columns.ts";
import { csvLines } from "../../src/export/csv/cells.ts";
import { resultsCsv } from "../../src/export/csv/results.ts";
import { madeUpRecord, resultWith } from "../support/runs.ts";

const COUNT = 5000;

test.each([true, false])(
  "results.csv has the library's rows in order, however they arrived; a late metric: %s",
  (isLate) => {
    const random = createRandom(1);
    const paths = range(COUNT).map((k) => `${k >> 9}/${k % 7 === 0 ? "é," : ""}${k}.in`);
    const record = madeUpRecord(paths, ["a", "b", "c,d"]);
    const results = range(COUNT).flatMap((instance) =>
      [[NO_VARIANT], [0, 2], [1, 2]][random.int(0, 2)].map((variant) =>
        resultWith({
          ...{
            instance,
            variant,
            n: random.int(1, 2),
            solveMs: random.int(1, 3) / 8,
            inBounds: [true, false, undefined][instance % 3],
          },
          verdict: variant === NO_VARIANT ? "INVALID" : "AC",
          answered: variant !== NO_VARIANT && random.next() < 0.1,
          notes:
            instance === COUNT - 1
              ? {
                  detail: "=1",
                  host: "h",
                  reference: "ok",
                  metrics: { cpu_ms: 1.5, peak_kb: 2, ...(isLate && { steps: 1 }) },
                }
              : undefined,
        }),
      ),
    );
    const shuffled = random.shuffle([...results]);
    while (shuffled.length > 0) record.apply({ type: "results", ...packResults(shuffled.splice(0, 301)) });

    const describe = taskDescriber(record);
    const rows = results.map((result) => {
      const { metrics, ...fields } = describe(result);
      return [...Object.values(fields), ...(isLate ? [metrics?.steps] : [])];
    });
    const parts = Array.from(resultsCsv(record), (part) => Buffer.from(part));
    expect(parts.length).toBeGreaterThan(2);
    expect(`${Buffer.concat(parts)}`).toBe(csvLines([[...FIXED_COLUMNS, ...(isLate ? ["steps"] : [])], ...rows]));
  },
);
