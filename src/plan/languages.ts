// The languages that `--solver` and `--checker` build, by file extension.
import { extname } from "node:path";

export interface Language {
  /** The environment variable that names another tool. */
  variable: string;
  tools: string[];
  /** Missing for an interpreted language. */
  flags?: string[];
  libraries?: string[];
}

const CPP: Language = { variable: "CXX", tools: ["g++", "c++", "clang++"], flags: ["-O2", "-std=gnu++20"] };

export const LANGUAGES: Record<string, Language | undefined> = {
  ".c": { variable: "CC", tools: ["gcc", "cc", "clang"], flags: ["-O2"], libraries: ["-lm"] },
  ".cc": CPP,
  ".cpp": CPP,
  ".cxx": CPP,
  ".rs": { variable: "RUSTC", tools: ["rustc"], flags: ["-O", "--edition=2021", "--crate-name=solver"] },
  ".py": { variable: "PYTHON", tools: ["python3", "python"] },
};

export function isSourceFile(path: string): boolean {
  return LANGUAGES[extname(path)] !== undefined;
}
