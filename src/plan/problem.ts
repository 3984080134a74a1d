// Finds and loads the problem that `--problem` names.

import { statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { BUILTINS_FINGERPRINT } from "../core/build.generated.ts";
import { didYouMean } from "../core/did-you-mean.ts";
import { SolvepoolError } from "../core/errors.ts";
import { listed } from "../core/words.ts";
import { BUILTIN_IDS, isBuiltinId } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";

export async function chooseProblem(name: string | undefined, cwd: string): Promise<ChosenProblem> {
  if (name === undefined || isBuiltinId(name))
    return { spec: { kind: "builtin", id: name, fingerprint: BUILTINS_FINGERPRINT } };
  if (name === "generic") return { spec: { kind: "generic", id: name, fingerprint: name } };
  const path = resolve(cwd, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) {
    const choices = listed([...BUILTIN_IDS, "generic", "a module", "a Kattis package folder"], "or");
    const meant = didYouMean(name, [...BUILTIN_IDS, "generic"]);
    throw new SolvepoolError(`there is no problem or file ${name}; --problem takes ${choices}${meant}`);
  }
  if (stats.isDirectory()) return (await import("./kattis/package.ts")).loadKattisPackage(path, cwd);
  const { inspectModule } = await import("./modules.ts");
  const { module, outline, identity, reads } = await inspectModule(path, "problem", { cwd });
  const { hasChecker, needsReference } = outline;
  const id = outline.id || parse(path).name;
  return { spec: { kind: "module", id, ...module, hasChecker, needsReference, ...identity }, outline, reads };
}
