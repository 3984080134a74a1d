// What `--problem` names.
import { statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { SolvepoolError } from "../core/errors.ts";
import type { Direction } from "../core/verdict.ts";
import { listed } from "../core/words.ts";
import type { ProblemOutline } from "../engine/modules/messages.ts";
import type { CheckerSpec, ProblemSpec } from "../engine/protocol.ts";
import { BUILTIN_IDS, isBuiltinId } from "../problems/index.ts";
import type { Remarks } from "./fingerprint.ts";

export interface ChosenProblem extends Remarks {
  spec: ProblemSpec;
  /** Of a module. */
  outline?: ProblemOutline;
  /** Of a Kattis package. */
  checker?: CheckerSpec & Remarks;
  packageFolder?: string;
  direction?: Direction;
  /** For a command that reports scores. */
  scoringWarning?: string;
}

export async function chooseProblem(name: string | undefined, cwd: string): Promise<ChosenProblem> {
  if (name === undefined || isBuiltinId(name))
    return { spec: { kind: "builtin", id: name, fingerprint: BUILTINS_FINGERPRINT } };
  if (name === "generic") return { spec: { kind: "generic", id: name, fingerprint: name } };
  const path = resolve(cwd, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) {
    const choices = listed([...BUILTIN_IDS, "generic", "a module", "a Kattis package folder"], "or");
    throw new SolvepoolError(`there is no problem or file ${name}; --problem takes ${choices}`);
  }
  if (stats.isDirectory()) {
    return { ...(await (await import("./kattis-package.ts")).loadKattisPackage(path, cwd)), packageFolder: path };
  }
  const { source, outline, fingerprint, code } = await (await import("./modules.ts")).inspectModule(
    path,
    "problem",
    cwd,
  );
  const { hasChecker, needsReference } = outline;
  const id = outline.id || parse(path).name;
  return { spec: { kind: "module", id, ...source, hasChecker, needsReference, fingerprint }, outline, code };
}
