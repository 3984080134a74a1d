import { join } from "node:path";
import { type Operand, readOperand } from "../commands/operands.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import { printable } from "../core/words.ts";
import { CHECKER_PROTOCOLS } from "../engine/checkers/protocols.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { EXIT, printResult, printWarnings } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

async function checkFiles(flags: Flags<"check">, [input, second, feedback]: string[]): Promise<void> {
  const asValidator = feedback !== undefined;
  const [output, options] = asValidator ? ["-", { ...flags, referenceFile: second }] : [second, flags];
  if (input === "-" && output === "-") throw new SolvepoolError("only one of the files can be standard input");
  const read = (path: string): Promise<Operand> => readOperand(path, flags);
  const { checkOne } = await import("../commands/one-instance.ts");
  const { result, warnings } = await checkOne(await read(input), await read(output), options, read);
  const { verdict } = result;
  const detail = result.notes?.detail ?? "";
  const score = result.notes?.metrics?.[SCORE];
  const scored = score === undefined ? "" : ` with score ${score}`;
  printResult(
    { verdict, detail, score },
    flags.json,
    () => `${verdict}${scored}${detail && `: ${printable(detail)}`}\n`,
  );
  printWarnings(warnings);
  process.exitCode = isSuccess(verdict) ? EXIT.fine : EXIT.found;
  if (!asValidator) return;
  const { accepts, rejects, messageFiles, scoreFile } = CHECKER_PROTOCOLS.kattis;
  writeAtomically(join(feedback, messageFiles[0]), detail && `${detail}\n`);
  if (score !== undefined) writeAtomically(join(feedback, scoreFile), `${score}\n`);
  process.exitCode = verdict === "AC" ? accepts : verdict === "WA" ? rejects[0] : EXIT.unable;
}

export const check: CommandDefinition<"check"> = {
  name: "check",
  description: "one verdict, with its reason",
  operands: [
    ["<input>", "the instance"],
    ["<output>", "the answer to judge, or - for stdin"],
    ["[feedback]", "act as a Kattis output validator: check INPUT REFERENCE FEEDBACK_DIR < OUTPUT"],
  ],
  examples: ["check board.in board.out", "solve board.in | solvepool check board.in -"],
  act: checkFiles,
};
