// How a `--solver` that cannot be used would have to be given.

import { resolve } from "node:path";
import { nearest, textOf } from "../core/files.ts";
import { nearestTo } from "../core/keys.ts";
import type { Remedy } from "../core/remedy.ts";
import { shellLine, wordLine } from "../core/words.ts";

const asCommand = (name: string, line: string): Remedy => ({ drop: ["--solver", name], put: ["--cmd", line] });

/** For a module that does not load: it may lack only its default export, or be a script that reads its input itself. */
export function wayToLoad(name: string, cwd: string): Remedy | undefined {
  const text = textOf(resolve(cwd, name));
  const [, named] = /^export (?:async )?(?:function|const) (?!solveBytes\b)(\w+)/m.exec(text) ?? [];
  if (named && !/\b(default|solveBytes)\b/.test(text))
    return { before: `printf '\\nexport default ${named};\\n' >> ${shellLine([name])}` };
  if (/\bexports?\b/.test(text)) return undefined;
  if (!name.endsWith("ts")) return asCommand(name, wordLine(["node", name]));
  const before = nearest("node_modules/tsx", cwd) ? undefined : "npm install --save-dev tsx";
  return { ...asCommand(name, wordLine(["node", "--import", "tsx", name])), before };
}

/** For a file that is neither a module nor source code. */
export const wayToStart = (name: string): Remedy =>
  asCommand(name, wordLine(name.endsWith(".sh") ? ["sh", name] : [name.includes("/") ? name : `./${name}`]));

/** For a name that is neither a file nor one of the problem's `labels`. */
export function wayToName(name: string, labels: string[]): Remedy {
  const drop = ["--solver", name];
  if (name.includes(",")) return { drop, put: name.split(",").flatMap((own) => ["--solver", own]) };
  if (name.includes(" ")) return asCommand(name, name);
  const [meant] = nearestTo(name, labels);
  return meant ? { drop, put: ["--solver", meant] } : { drop, put: ["--solver"], find: "solver" };
}

/** For parameters that no solver takes. */
export function wayToPass(names: string[], solvers: { program?: string[] }[]): Remedy | undefined {
  const program = solvers.find((own) => own.program)?.program;
  return program && { drop: program, put: ["--cmd", [program[1], ...names.map((name) => `{${name}}`)].join(" ")] };
}
