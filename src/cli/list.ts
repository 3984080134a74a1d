import type { Command } from "commander";
import { formatDuration, formatSize } from "../core/units.ts";
import { grouped } from "../core/words.ts";
import { LARGEST_FILE } from "../engine/content.ts";
import { BUILTIN_IDS, BUILTINS, LARGEST_N } from "../problems/index.ts";
import { printResult } from "./console.ts";
import { examples } from "./flags.ts";

async function list({ json }: { json?: boolean }): Promise<void> {
  const { DEFAULT_LIMITS } = await import("../plan/options.ts");
  const problems = BUILTIN_IDS.map((id) => {
    const { solvers, families, sizes } = BUILTINS[id];
    return {
      id,
      solvers: [...solvers.keys()],
      families: [...families.keys()],
      contestN: sizes,
      largestN: LARGEST_N[id],
    };
  });
  const withDefault = ([first, ...others]: string[]): string => [`${first} (default)`, ...others].join(", ");
  const paragraphs = problems.map(
    ({ id, solvers, families, contestN, largestN }) => `${id}
  n         1 to ${grouped(largestN)} (the contest: ${contestN.min} to ${grouped(contestN.max)})
  solvers   ${withDefault(solvers)}
  families  ${withDefault(families)}
`,
  );
  const { timeoutMs, memoryBytes, outputBytes } = DEFAULT_LIMITS;
  const limits = `limits
  per task  ${formatDuration(timeoutMs)}, ${formatSize(memoryBytes)} of memory, ${formatSize(outputBytes)} of output, by default
  per file  ${formatSize(LARGEST_FILE)}
`;
  printResult({ problems, limits: { ...DEFAULT_LIMITS, fileBytes: LARGEST_FILE } }, json, () =>
    [...paragraphs, limits].join("\n"),
  );
}

export function addList(program: Command): void {
  program
    .command("list")
    .description("problems, solvers, families and limits")
    .option("--json", "print the result as JSON")
    .addHelpText("after", examples("list --json"))
    .action(list);
}
