// After an error, the command that would work. What it has to guess, it takes from the working directory.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { withoutPassword } from "../backends/redis/url.ts";
import { attempt } from "../core/errors.ts";
import { isFile, isFolder, nearest, statOf } from "../core/files.ts";
import { nearestTo } from "../core/keys.ts";
import { type CommandName, OPTIONS } from "../core/option-table.ts";
import { flagOf, optionsOf } from "../core/options.ts";
import { ownCommand, type Remedy } from "../core/remedy.ts";
import { asPath, said, shellLine } from "../core/words.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { discover } from "../plan/discover/discover.ts";
import { packageOfFiles } from "../plan/discover/problem-of-files.ts";
import { isSolverFile } from "../plan/languages.ts";
import { withRangeMended } from "../plan/space/space.ts";

const SOLVING = ["run", "bench", "tune"];
const RUN_FOLDERS: Record<string, number> = { show: 1, report: 1, compare: 2 };
const FIRST_TEST = "mkdir -p tests && echo 1 > tests/1.in";

/** The latest first. */
function pathsIn(folder: string): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  const paths = names.filter((name) => !/^\.|^node_modules$/.test(name)).map((name) => join(folder, name));
  const times = new Map(paths.map((path) => [path, statOf(path)?.mtimeMs ?? 0]));
  return paths.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
}

const holdsInstances = (folder: string): boolean =>
  attempt(() => readdirSync(folder).some((name) => /\.inp?$/i.test(name))) === true;

/** What the user may have meant comes first. */
function candidatesFor(kind: NonNullable<Remedy["find"]>, given = ""): string[] {
  const isRun = (path: string): boolean => existsSync(join(path, JOURNAL_FILE));
  const fits = { instances: existsSync, solver: (path: string) => isFile(path) && isSolverFile(path), run: isRun }[
    kind
  ];
  const beside = given === "" ? [] : pathsIn(dirname(given)).filter((path) => fits(path) && path !== given);
  const alike = nearestTo(
    basename(given),
    beside.map((path) => basename(path)),
  ).map((name) => join(dirname(given), name));
  if (kind === "instances") return [...alike, ...pathsIn(".").filter(holdsInstances)];
  const places = kind === "solver" ? [".", "src"] : [...(isFolder(given) ? [given] : []), "reports", "."];
  return [...alike, ...places.flatMap(pathsIn).filter(fits)];
}

const WITH_VALUES = new Set(
  Object.values(OPTIONS).flatMap((option) => (option.flag.includes("<") ? flagOf(option) : [])),
);

const operandsIn = (words: string[]): string[] =>
  words.filter((word, at) => at > 0 && !word.startsWith("-") && !WITH_VALUES.has(words[at - 1]));

const wordAfter = (flag: string, words: string[]): string => words[words.indexOf(flag) + 1];

function needsProblem(paths: string[]): boolean {
  const request = { cwd: process.cwd() };
  return !attempt(() => [packageOfFiles(paths, discover(paths, request, true), request)]);
}

/** One mistake often hides the next. */
function completed(given: string[]): { words: string[]; lacksTests?: boolean } {
  const has = (...flags: string[]): boolean => flags.some((flag) => given.includes(flag));
  if (!SOLVING.includes(given[0]) || operandsIn(given).some((path) => path.endsWith(".json"))) return { words: given };
  const sources = has("--cmd", "--include") ? [] : operandsIn(given).filter(isSolverFile);
  const words = given.flatMap((word, at) => {
    if (sources.includes(word) && !WITH_VALUES.has(given[at - 1])) return ["--solver", word];
    return given[0] === "tune" && given[at - 1] === "--param" ? withRangeMended(word) : word;
  });
  const paths = operandsIn(words);
  if (paths.length === 0 && has("--resume")) return { words };
  const [found] = paths.length === 0 ? candidatesFor("instances") : paths;
  if (paths.length === 0) words.splice(1, 0, asPath(found ?? "tests"));
  if (!has("--problem") && (found === undefined || needsProblem(operandsIn(words)))) words.push("--problem", "generic");
  if (wordAfter("--problem", words) === "generic" && !words.includes("--solver") && !has("--cmd"))
    words.push("--solver", asPath(candidatesFor("solver")[0] ?? "solve.ts"));
  return { words, lacksTests: found === undefined };
}

function committing(words: string[]): string[] {
  const named = words.flatMap((word, at) => (["--solver", "--cmd"].includes(words[at - 1]) ? word.split(" ") : []));
  const files = named.filter((word) => isFile(word) && extname(word) !== "");
  if (files.length === 0 || wordAfter("--against", words) !== "HEAD") return [];
  return said(
    !nearest(".git", process.cwd()) && "git init",
    shellLine(["git", "add", ...files.map(asPath)]),
    shellLine(["git", "commit", "-m", "Add the solver", ...files.map(asPath)]),
  );
}

/** Undefined where nothing would change, as when the cause is in a batch file. */
export function commandAfter(
  { drop = [], put = [], find, command, before, commit }: Remedy,
  given: string[],
): string | undefined {
  const words = given.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const at =
    drop.length === 0
      ? words.length
      : words.findIndex((_, from) => drop.every((word, step) => words[from + step] === word));
  if (find === "run" && words[0] === "compare" && operandsIn(words).every(isSolverFile))
    return commandAfter({ command: "run" }, words);
  const [found] = find ? candidatesFor(find, drop.at(-1)).filter((path) => !words.includes(path)) : [];
  if (at < 0 || (find && find !== "instances" && found === undefined)) return undefined;
  const [first, ...rest] = words.toSpliced(at, drop.length, ...put, ...said(found && asPath(found)));
  const mended = completed([command ?? first, ...rest]);
  const steps = said(before, mended.lacksTests && FIRST_TEST, ...(commit ? committing(words) : []));
  if (steps.length === 0 && `${mended.words}` === `${words}`) return undefined;
  return [...steps, ownCommand(mended.words.map(withoutPassword))].join(" && ");
}

/** For words that cannot be parsed. `examples` has those of each command. */
export function commandAfterMisuse(code: string, words: string[], examples: Map<string, string[]>): string | undefined {
  const [name, ...rest] = words;
  if (code === "commander.unknownCommand") {
    const hasPaths = rest.some((word) => existsSync(word));
    const [meant = hasPaths ? "run" : undefined] = nearestTo(name, [...examples.keys()]).filter(
      (own) => own !== "list" || !hasPaths,
    );
    if (existsSync(name) && !isFolder(rest[0] ?? "")) return commandAfter({ drop: [name], put: ["run", name] }, words);
    return meant ? commandAfter({ command: meant }, words) : ownCommand(["help"]);
  }
  if (!examples.has(name)) return undefined;
  const flags = optionsOf([name as CommandName]).map(([, option]) => flagOf(option));
  const unknown = rest.map((word) => word.split("=")[0]).find((word) => word.startsWith("--") && !flags.includes(word));
  if (code === "commander.unknownOption") {
    const [meant] = nearestTo(
      unknown?.slice(2) ?? "",
      flags.map((flag) => flag.slice(2)),
    );
    return unknown && meant
      ? commandAfter({ drop: [unknown], put: [`--${meant}`] }, words)
      : ownCommand(["help", name]);
  }
  // Its value is the user's to give.
  if (code === "commander.optionMissingArgument") return ownCommand(["help", name]);
  if (code === "commander.missingArgument" && name === "history") return commandAfter({ put: ["."] }, words);
  const wanted = code === "commander.missingArgument" ? RUN_FOLDERS[name] - operandsIn(words).length : 0;
  const runs =
    wanted > 0
      ? candidatesFor("run")
          .filter((path) => !words.includes(path))
          .slice(0, wanted)
      : [];
  if (runs.length > 0 && runs.length === wanted) return commandAfter({ put: runs.toReversed().map(asPath) }, words);
  return `${ownCommand([])} ${examples.get(name)?.[0]}`;
}
