// The languages that `--solver`, `--cmd` and `--checker` build, by file extension.

import { randomUUID } from "node:crypto";
import { basename, dirname, extname, join } from "node:path";
import { toText } from "../core/bytes.ts";
import type { Command } from "../engine/protocol.ts";
import { readHead } from "../engine/sources/file.ts";
import { type Build, doesNotCompile, runBuildStep } from "./build-step.ts";
import { cacheFolder, useInCache } from "./cache.ts";
import { compileJava, javaWords } from "./java.ts";
import { splitWords } from "./programs.ts";

export interface Language {
  /** The environment variable by which the user names another compiler or interpreter, such as CC. */
  variable: string;
  /** The programs to look for on the PATH, in order of preference. */
  tools: string[];
  /** Default flags, each with a pattern for the user's flags that override it. */
  flags?: [flag: string, overriddenBy: RegExp][];
  /** Variables that hold more of the user's flags, as in make. */
  flagVariables?: string[];
  /** Other variables on which a build depends, such as those by which the compiler finds files. */
  buildVariables?: string[];
  /** The argument that makes the tool print its version. Defaults to `--version`. */
  version?: string;
  /** Builds the target. An interpreted language has no such step. */
  compile?(build: Build): Promise<void>;
  /** For an interpreted language: the arguments that make its tool check a file's syntax. */
  syntaxCheck?: string[];
  /** The command that runs the target, where the target is not a program itself. */
  words?(target: string, tool: string, env: Build["env"]): string[];
  runtime?: Command["runtime"];
}

function likeC(variable: string, tools: string[], flags: Language["flags"], libraries: string[] = []): Language {
  return {
    variable,
    tools,
    flags,
    flagVariables: [variable === "CC" ? "CFLAGS" : "CXXFLAGS", "CPPFLAGS", "LDFLAGS"],
    buildVariables: ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LDLIBS"],
    async compile(build) {
      const { tool, sources, target, env } = build;
      const linked = [...(await splitWords(env.LDLIBS ?? "")), ...libraries];
      const compile = (inputs: string[]): Promise<void> =>
        runBuildStep([...tool, ...inputs, "-o", target, ...linked], build, sources[0]);
      // Judges compile a C file among C++ files as C++. If that fails, as with `extern "C"`, it is compiled as C.
      const asNamed = sources.flatMap((source) => (source.endsWith(".c") ? ["-x", "c", source, "-x", "none"] : source));
      const isMixed = variable === "CXX" && asNamed.length > sources.length;
      await (isMixed ? compile(sources).catch(() => compile(asNamed)) : compile(sources));
    },
  };
}

async function compileGo({ tool: [go, ...flags], sources, target, env, trace }: Build): Promise<void> {
  const [main] = sources;
  if (/^[_.]|_test\.go$/.test(basename(main))) {
    throw doesNotCompile(main, "Go builds no file whose name starts with _ or . or ends in _test.go");
  }
  const variables = {
    ...env,
    GOCACHE: process.env.GOCACHE || useInCache(join(cacheFolder(), "go")),
    // Go's cache overlooks a change to a cgo header outside the package. A new flag makes it compile the C code again.
    CGO_CPPFLAGS: `${env.CGO_CPPFLAGS ?? ""} -DSOLVEPOOL_BUILD=_${randomUUID().slice(0, 8)}`,
  };
  // The build runs in the source's folder, where Go finds its go.mod.
  const step = { cwd: dirname(main), env: variables, trace };
  await runBuildStep([go, "build", ...flags, "-o", target, ...sources], step, main);
}

const OPTIMISE: [string, RegExp] = ["-O2", /^-O/];
const CPP = likeC("CXX", ["g++", "c++", "clang++"], [OPTIMISE, ["-std=gnu++20", /^--?(std=|ansi$)/]]);

const PYTHON: Language = {
  variable: "PYTHON",
  tools: ["python3", "python"],
  buildVariables: ["PYENV_VERSION", "PYTHONPATH"],
  // py_compile is not used, since it would write into the user's folder.
  syntaxCheck: [
    "-c",
    "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')",
  ],
};

const PYTHON_2: Language = { ...PYTHON, variable: "PYTHON2", tools: ["python2", "python2.7", "pypy2"] };

export const LANGUAGES: Record<string, Language | undefined> = {
  ".c": likeC("CC", ["gcc", "cc", "clang"], [OPTIMISE], ["-lm"]),
  ".cc": CPP,
  ".cpp": CPP,
  ".cxx": CPP,
  ".c++": CPP,
  ".C": CPP,
  ".rs": {
    variable: "RUSTC",
    tools: ["rustc"],
    flags: [
      ["-O", /^-O$|opt-level/],
      ["--edition=2021", /^--edition/],
      ["--crate-name=solver", /^--crate-name/],
    ],
    buildVariables: ["RUSTUP_TOOLCHAIN"],
    compile: (build) => runBuildStep([...build.tool, ...build.sources, "-o", build.target], build, build.sources[0]),
  },
  ".go": {
    variable: "GO",
    tools: ["go"],
    buildVariables: [
      "GOFLAGS",
      "GOPATH",
      "GOAMD64",
      "CGO_ENABLED",
      "CGO_CFLAGS",
      "CGO_CPPFLAGS",
      "CGO_CXXFLAGS",
      "CGO_LDFLAGS",
    ],
    version: "version",
    compile: compileGo,
    // Go grows a stack by copying it to one twice as large, so recursion gets only a part of the limit.
    runtime: { env: { GOMEMLIMIT: "{heap}KiB" } },
  },
  ".java": {
    variable: "JAVAC",
    tools: ["javac"],
    flags: [["-encoding UTF-8", /^-encoding$/]],
    buildVariables: ["CLASSPATH"],
    version: "-version",
    compile: compileJava,
    words: javaWords,
    // With performance data off, Java leaves no file behind and prints no warning about it on stdout.
    runtime: {
      words: [
        ...["-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx{heap}k", "-Xmn{young}k", "-Xss{stack}k"],
        ...["file", "stdout", "stderr"].map((stream) => `-D${stream}.encoding=UTF-8`),
      ],
    },
  },
  ".py": PYTHON,
  ".py3": PYTHON,
};

/** Goes by the extension, and by a #! line that names Python 2, since Python 3 would give other answers. */
export function detectLanguage(path: string): Language | undefined {
  const language = LANGUAGES[extname(path)];
  return language === PYTHON && /^#!.*\b(python|pypy)2/.test(toText(readHead(path, 200))) ? PYTHON_2 : language;
}

export function isSourceFile(path: string): boolean {
  return LANGUAGES[extname(path)] !== undefined;
}

export const MODULE_EXTENSION = /\.([cm]?[jt]s|[jt]sx)$/;

/** Whether `--solver` takes a file of that name. */
export function isSolverFile(path: string): boolean {
  return isSourceFile(path) || MODULE_EXTENSION.test(path);
}

/** Goes by the name or the first bytes, since some file systems give every file the executable bit. */
export function isCode(path: string): boolean {
  return isSolverFile(path) || /\.(ba)?sh$/.test(path) || /^(#!|.ELF)/.test(toText(readHead(path, 4)));
}

/** Whether the file is code, or something that code is built or loaded from. */
export const isPartOfProgram = (path: string): boolean =>
  /\.(h|hh|hpp|a|o|jar|class|wasm|rb|pl|lua)$/.test(path) || isCode(path);
