import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { type CheckResult, isSuccess } from "../core/verdict.ts";
import { printable } from "../core/words.ts";
import { KATTIS } from "../engine/judges/conventions.ts";
import { isBuiltinId } from "../problems/index.ts";
import { check as checkBuiltin } from "../problems/single.ts";
import { EXIT, printResult } from "./console.ts";
import type { CommandDefinition, Flags } from "./flags.ts";
import { readOperand } from "./operands.ts";

async function judge(
  inputFile: string,
  outputFile: string,
  { problem, checker, reference }: Flags<"check">,
): Promise<CheckResult> {
  if (inputFile === "-" && outputFile === "-") throw new SolvepoolError("only one of the files can be standard input");
  const [input, output] = [await readOperand(inputFile), await readOperand(outputFile)];
  if (checker === undefined && (problem === undefined || isBuiltinId(problem)))
    return checkBuiltin(input, output, { problem });
  const { checkOne } = await import("../commands/one-instance.ts");
  const expected = reference === undefined ? undefined : await readOperand(reference);
  const { verdict, detail } = await checkOne(input, output, expected, { problem, checker, cwd: process.cwd() });
  return { verdict, detail };
}

async function checkFiles(flags: Flags<"check">, [input, second, feedback]: string[]): Promise<void> {
  const asValidator = feedback !== undefined;
  const result = await (asValidator ? judge(input, "-", { ...flags, reference: second }) : judge(input, second, flags));
  const { verdict, detail } = result;
  printResult(result, flags.json, () => `${verdict}${detail && `: ${printable(detail)}`}\n`);
  process.exitCode = isSuccess(verdict) ? EXIT.fine : EXIT.found;
  if (!asValidator) return;
  const messageFile = join(feedback, KATTIS.messageFile);
  tryTo(`write ${messageFile}`, () => writeFileSync(messageFile, detail && `${detail}\n`));
  process.exitCode = verdict === "AC" ? KATTIS.accepts : verdict === "WA" ? KATTIS.rejects[0] : EXIT.unable;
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
