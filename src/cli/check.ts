import { join } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { isSuccess, SCORE } from "../core/verdict.ts";
import { printable } from "../core/words.ts";
import { CHECKER_PROTOCOLS } from "../engine/checkers/protocols.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { EXIT, printResult, printWarnings } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";

/** With a third operand, the command is a Kattis output validator, whose second operand is the reference answer. */
async function checkAndPrint(flags: Flags<"check">, [input, second, feedback]: string[]): Promise<void> {
  const asValidator = feedback !== undefined;
  const output = asValidator ? "-" : second;
  const options = asValidator ? { ...flags, referenceFile: second } : flags;
  if (input === "-" && output === "-") throw new SolvepoolError("only one of the files can be standard input");
  const { checkOne } = await import("../commands/one-instance.ts");
  const { result, warnings } = await checkOne(input, output, options);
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
  process.exitCode = isSuccess(verdict) ? EXIT.success : EXIT.faultFound;
  if (!asValidator) return;
  const { accepts, rejects, messageFiles, scoreFile } = CHECKER_PROTOCOLS.kattis;
  writeAtomically(join(feedback, messageFiles[0]), detail && `${detail}\n`);
  if (score !== undefined) writeAtomically(join(feedback, scoreFile), `${score}\n`);
  if (verdict === "AC") process.exitCode = accepts;
  else process.exitCode = verdict === "WA" ? rejects[0] : EXIT.error;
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
  act: checkAndPrint,
};
