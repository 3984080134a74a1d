// `stress`: its flags, and its report as text.

import { lastLines } from "../commands/show/excerpts.ts";
import type { Counterexample, StressReport } from "../commands/stress/report.ts";
import { counted, formatThousands, shortened } from "../core/words.ts";
import { paragraphs } from "../export/render/terminal.ts";
import { FAILURE_ANSWER_FILE } from "../journal/format.ts";
import { EXIT, exitIfFailsAfterInterrupt, handleInterrupts, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

const MAX_LINES = 40;

/** Why shrinking stopped where it did. The keys are what `--json` gives. */
const SHRINKING_OUTCOMES: Record<Counterexample["shrinking"], string> = {
  minimal: "No single step of shrinking gives a smaller instance that still fails.",
  "shortest seen": "It is the shortest failing instance that a few more seconds of searching found.",
  "not the solver's": "The oracle is at fault, or the instance is invalid or too large for it.",
  "out of time": "Shrinking ran out of time; stress this file to go on.",
  interrupted: "Interrupted; this is the smallest so far.",
  "no shrinker": 'The problem has no shrinker; a problem module gets one through "shrink".',
  "not repeatable":
    "The failure does not repeat: the solver gave this instance another verdict when it was tried again.",
  "only slow": "Smaller instances were slow but within the time limit, so this one is kept.",
};

function textBlock(heading: string, text: string | null): string[] {
  if (text === null) return [];
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/, MAX_LINES + 1);
  return [
    heading,
    ...lines.slice(0, MAX_LINES).map((line) => shortened(line, 200)),
    ...(lines.length > MAX_LINES ? ["…"] : []),
  ];
}

/** Says how many instances were tried, in bands of sizes that have the same number of digits. */
function triedLine({ problem, instances, sizes }: StressReport["tried"][number]): string {
  const bands = new Map<number, { low: number; high: number; count: number }>();
  for (const [key, count] of Object.entries(sizes)) {
    const band = bands.get(key.length) ?? { low: Number(key), high: 0, count: 0 };
    bands.set(key.length, { ...band, high: Number(key), count: band.count + count });
  }
  const parts = [...bands.values()].map(
    ({ low, high, count }) => `${formatThousands(count)} with n = ${low === high ? low : `${low}–${high}`}`,
  );
  return `${problem}: tried ${counted(instances, "instance")}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}`;
}

function formatStress(
  { tried, failure, seed, warnings, replay }: StressReport,
  file: string | undefined,
  interrupted: boolean,
): string {
  const notes = warnings.map((warning) => `Warning: ${warning}`);
  if (!failure && interrupted)
    return paragraphs(notes, [...tried.map(triedLine), "Interrupted, with no failure confirmed so far."]);
  if (!failure)
    return paragraphs(
      notes,
      file ? [`No failure: the solver passes ${file}.`] : [...tried.map(triedLine), `No failure found (seed ${seed}).`],
    );
  const { generated, foundAtN, rightAnswer, solver } = failure;
  let origin = `${file ? `Started from ${file}` : `Found with seed ${seed}`}${foundAtN === null ? "" : ` at n = ${foundAtN}`}`;
  // Only an instance from the user's `--gen` has a command that makes it again.
  if (generated) origin = `Generated with seed ${generated.seed}, by ${generated.command}`;
  const shrunk = failure.steps > 0 ? `, and shrunk to n = ${failure.n} in ${counted(failure.steps, "step")}` : "";
  return paragraphs(
    textBlock("Instance:", failure.instance),
    ...(failure.dialogue === undefined
      ? [textBlock(`The answer of ${solver}:`, failure.answer), textBlock("A right answer:", rightAnswer)]
      : [["Dialogue:", ...lastLines(Buffer.from(failure.dialogue), MAX_LINES, 200)]]),
    [
      `${failure.verdict}${solver && ` (${solver})`}: ${failure.detail}`,
      `${origin}${shrunk}. ${SHRINKING_OUTCOMES[failure.shrinking]}`,
    ],
    notes,
    [
      `Saved as ${failure.file}${rightAnswer === null ? "" : `, with ${FAILURE_ANSWER_FILE} beside it`}. To replay it:`,
      `${replay}`,
    ],
  );
}

async function stressAndPrint(flags: Flags<"stress">, [file]: (string | undefined)[]): Promise<void> {
  const { signal, onPlanned } = handleInterrupts();
  const { runStress } = await import("../commands/stress/stress.ts");
  const display = new (await import("./progress.ts")).ProgressDisplay(flags.quiet);
  const running = runStress({
    ...flags,
    file,
    signal,
    onPlanned,
    onStatus: (status) => display.status(status),
    onNotice: (message) => display.notice(message),
  });
  const report = await exitIfFailsAfterInterrupt(
    signal,
    running.finally(() => display.clear()),
  );
  printResult(report, flags.json, () => formatStress(report, file, signal.aborted));
  if (signal.aborted) process.exitCode = EXIT.interrupted;
  else process.exitCode = report.failure ? EXIT.faultFound : EXIT.success;
}

export const stress: CommandDefinition<"stress"> = {
  name: "stress",
  description: "hunt for an instance that breaks a solver, and shrink it",
  operands: [["[file]", "a failing instance to start from"]],
  hint: "your own programs are given as: --gen 'gen.py {seed}' --oracle brute.cpp --solver sol.cpp",
  examples: [
    "stress --gen 'gen.py {seed} {n}' --oracle brute.cpp --solver sol.cpp",
    "stress --problem rooks --solver ./mine.cpp",
    "stress data/big.in --solver ./mine.ts",
  ],
  act: stressAndPrint,
};
