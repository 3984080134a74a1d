import { resolveLimits } from "../core/options.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { formatThousands } from "../core/words.ts";
import { LARGEST_FILE } from "../engine/sources/file.ts";
import { BUILTIN_IDS, BUILTINS, LARGEST_N } from "../problems/index.ts";
import { printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function printList({ json }: Flags<"list">): Promise<void> {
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
  n         1 to ${formatThousands(largestN)} (the contest: ${contestN.min} to ${formatThousands(contestN.max)})
  solvers   ${withDefault(solvers)}
  families  ${withDefault(families)}
`,
  );
  const limits = { ...resolveLimits({}), fileBytes: LARGEST_FILE };
  const { timeoutMs, memoryBytes, outputBytes, fileBytes } = limits;
  const limitsParagraph = `limits
  per task  ${formatDuration(timeoutMs)}, ${formatSize(memoryBytes)} of memory, ${formatSize(outputBytes)} of output, by default
  per file  ${formatSize(fileBytes)}
`;
  printResult({ problems, limits }, json, () => [...paragraphs, limitsParagraph].join("\n"));
}

export const list: CommandDefinition<"list"> = {
  name: "list",
  description: "problems, solvers, families and limits",
  examples: ["list --json"],
  act: printList,
};
