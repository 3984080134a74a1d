// The languages that `--solver`, `--cmd` and `--checker` build, by file extension.

import { readFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { Command } from "../engine/protocol.ts";
import { type Build, doesNotCompile, runBuildStep } from "./build-step.ts";
import { cacheFolder } from "./cache.ts";
import { C_SEARCH_PATHS, linked, prerequisites, rivals } from "./files-read.ts";
import { compileJava, javaWords } from "./java.ts";
import { MODULE_EXTENSION } from "./sources.ts";

export interface Language {
  /** The environment variable that names another tool. */
  variable: string;
  tools: string[];
  flags?: string[];
  /** Variables by which the compiler finds other files. */
  searchPaths?: string[];
  /** Returns the files that the compiler says it read. Missing for an interpreted language. */
  compile?(build: Build): Promise<string[]>;
  /** For an interpreted language: the operands that make its tool check a file's syntax. */
  syntaxCheck?: string[];
  /** What runs the target, where that is no program itself. */
  words?(target: string, tool: string): string[];
  runtime?: Command["runtime"];
  /** The variable that defines ONLINE_JUDGE. */
  onlineJudge: string;
}

function likeC(variable: string, tools: string[], flags: string[], libraries: string[] = []): Language {
  return {
    ...{ variable, tools, flags },
    searchPaths: C_SEARCH_PATHS,
    async compile({ tool, sources, target, cwd }) {
      // Only the user's own flags can bring a library in.
      const trace = tool.length > 1 + flags.length ? ["-Wl,-t"] : [];
      const words = [...tool, "-MD", "-MF", "-", ...trace, ...sources, "-o", target, ...libraries];
      const said = await runBuildStep(words, cwd, sources[0]);
      const read = [...prerequisites(said, cwd), ...(trace.length > 0 ? linked(said, cwd) : [])];
      return [...read, ...rivals(read, tool, cwd)];
    },
    onlineJudge: `${variable}='${tools[0]} -DONLINE_JUDGE'`,
  };
}

const CPP = likeC("CXX", ["g++", "c++", "clang++"], ["-O2", "-std=gnu++20"]);

const PYTHON: Language = {
  variable: "PYTHON",
  tools: ["python3", "python"],
  // Not py_compile, which would write into the user's folder.
  syntaxCheck: [
    "-c",
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')",
  ],
  onlineJudge: "ONLINE_JUDGE=1",
};

const GO_FILES = `{{if not .Standard}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{with .Module}}{{.GoMod}}{{end}}{{end}}`;

export const LANGUAGES: Record<string, Language | undefined> = {
  ".c": likeC("CC", ["gcc", "cc", "clang"], ["-O2"], ["-lm"]),
  ".cc": CPP,
  ".cpp": CPP,
  ".cxx": CPP,
  ".c++": CPP,
  ".C": CPP,
  ".rs": {
    variable: "RUSTC",
    tools: ["rustc"],
    flags: ["-O", "--edition=2021", "--crate-name=solver"],
    async compile({ tool, sources, target, cwd }) {
      await runBuildStep([...tool, `--emit=link,dep-info=${target}.d`, ...sources, "-o", target], cwd, sources[0]);
      return prerequisites(readFileSync(`${target}.d`, "utf8"), cwd);
    },
    onlineJudge: "RUSTC='rustc --cfg ONLINE_JUDGE'",
  },
  ".go": {
    variable: "GO",
    tools: ["go"],
    searchPaths: ["GOFLAGS", "GOPATH"],
    async compile({ tool: [go, ...flags], sources, target }) {
      if (/^[_.]|_test\.go$/.test(basename(sources[0]))) {
        throw doesNotCompile(sources[0], "Go builds no file whose name starts with _ or . or ends in _test.go");
      }
      // In the source's folder, where Go finds its go.mod.
      const step = (words: string[]): Promise<string> =>
        runBuildStep([go, ...words, ...sources], dirname(sources[0]), sources[0], {
          GOCACHE: process.env.GOCACHE || join(cacheFolder(), "go"),
        });
      await step(["build", ...flags, "-o", target]);
      return (await step(["list", ...flags, "-deps", "-f", GO_FILES])).split("\n").filter(Boolean);
    },
    runtime: { env: { GOMEMLIMIT: "{heap}KiB" } },
    onlineJudge: "ONLINE_JUDGE=1",
  },
  ".java": {
    variable: "JAVAC",
    tools: ["javac"],
    flags: ["-encoding", "UTF-8"],
    searchPaths: ["CLASSPATH"],
    compile: compileJava,
    words: javaWords,
    // Without performance data, Java leaves no file behind and prints no warning of that on stdout.
    runtime: { words: ["-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx{heap}k", "-Xmn{young}k", "-Xss{stack}k"] },
    onlineJudge: "JAVA_TOOL_OPTIONS=-DONLINE_JUDGE=true",
  },
  ".py": PYTHON,
  ".py3": PYTHON,
};

export function isSourceFile(path: string): boolean {
  return LANGUAGES[extname(path)] !== undefined;
}

/** Whether `--solver` takes a file of that name. */
export function isSolverFile(path: string): boolean {
  return isSourceFile(path) || MODULE_EXTENSION.test(path);
}
