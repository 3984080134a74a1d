// Every option, declared once. Its key here is its name in the library. Its flag, help, default, batch file key,
// replay words and type all follow from its entry.

import {
  ANSWER_PATTERN,
  BREAKDOWNS,
  BUDGET,
  COLUMN,
  COMMAND,
  COUNT,
  DURATION,
  EXIT_CODE,
  FEATURES,
  FILE_NAME,
  INPUT_SIZE,
  INTEGER,
  INVALID_SCORE,
  listOf,
  MEASURE,
  METRICS,
  PARAMETERS,
  PATTERN,
  PATTERNS,
  PERCENT,
  SEEDS,
  SETTING,
  SHARD,
  SIZE,
  switchTo,
  TEXT,
  TOLERANCE,
  type ValueType,
} from "./option-values.ts";
import { LARGEST_INPUT_MIB } from "./units.ts";

export type CommandName =
  | "run"
  | "bench"
  | "tune"
  | "show"
  | "compare"
  | "history"
  | "report"
  | "merge"
  | "stress"
  | "solve"
  | "check"
  | "gen"
  | "list"
  | "worker";

export const HELP_GROUPS = [
  "Options",
  "Revisions and gates",
  "Judging",
  "Instances",
  "Limits",
  "Programs",
  "Measuring",
  "Benchmarking",
  "Hunting",
  "Output",
  "Other machines",
] as const;

export interface Option {
  flag: string;
  /** The flag's form of one letter. */
  short?: string;
  type: ValueType<unknown>;
  /** The flag that undoes a switch which a batch file or a resumed run has set. */
  opposite?: string;
  /** The commands that take the option, each with its line of help. */
  help: Partial<Record<CommandName, string>>;
  /** The default for each command, written as the flag's operand. */
  defaults?: Partial<Record<CommandName, string>>;
  /**
   * - `work` says what is to be done: it is a batch file key, and both a bare `--resume` and a replay repeat it.
   * - `limit` is work too, and reaches every task as one of its `Limits`.
   * - `program` is work too, and says how programs are run. An entry in `solvers` can have its own.
   * - `tokens` is work too, and says how answers are compared with reference answers.
   * - `solver` is a key of one entry in `solvers`.
   * - `invocation` says where and how the work is done this time.
   * - `display` exists only on the command line.
   */
  scope: "work" | "limit" | "program" | "tokens" | "solver" | "invocation" | "display";
  /** The heading under which `--help` lists the option. By default it is among the everyday flags. */
  group?: (typeof HELP_GROUPS)[number];
  /** The commands that list the option among the everyday flags, in spite of its `group`. */
  everydayIn?: CommandName[];
  /** The option's key in a batch file, if that is not the flag in camel case. */
  batchKey?: string;
  /** In a batch file, a path in the value starts from that file's folder. */
  mayBePath?: boolean;
}

export const REDIS_VARIABLE = "SOLVEPOOL_REDIS_URL";

/** Gives each of the commands the same text. */
function on<Name extends CommandName>(commands: readonly Name[], text: string): Record<Name, string> {
  return Object.fromEntries(commands.map((command) => [command, text])) as Record<Name, string>;
}

/** These commands run every variant on every instance. */
const SWEEPS = ["run", "bench"] as const;
const RUNS = [...SWEEPS, "tune"] as const;
const MEASURING = [...RUNS, "worker"] as const;
const LIMITED = [...RUNS, "stress", "solve"] as const;
const SOLVING = [...LIMITED, "worker"] as const;
const JUDGING = [...SOLVING, "check"] as const;
const BREAKING_DOWN = [...SWEEPS, "report", "compare"] as const;

export const OPTIONS = {
  problem: {
    flag: "--problem <problem>",
    type: TEXT,
    scope: "work",
    mayBePath: true,
    help: on(JUDGING, "generic, a built-in, a module or a Kattis package"),
  },
  label: {
    flag: "--label <name>",
    type: COMMAND,
    scope: "solver",
    group: "Output",
    help: on(SOLVING, "names the --solver or --cmd that follows"),
  },
  solver: {
    flag: "--solver <solver>",
    type: COMMAND,
    scope: "solver",
    help: {
      ...on(SOLVING, "a source file, module, built-in or all; repeatable"),
      tune: "a JS or TS module",
      solve: "a source file, a module or a built-in",
      show: "the solver's label, or a part of it",
    },
  },
  cmd: {
    flag: "--cmd <words>",
    type: COMMAND,
    scope: "solver",
    help: {
      ...on(SOLVING, "a command that reads stdin or file {}; repeatable"),
      tune: "a command with {params} or {name}, and perhaps {seed}",
      solve: "a command that reads stdin or file {}",
      gen: "a generator, which takes {seed} and prints an instance",
    },
  },
  gen: {
    flag: "--gen <words>",
    type: COMMAND,
    scope: "work",
    help: { stress: "prints an instance; may take {seed} and {n}" },
  },
  space: {
    flag: "--space <file>",
    type: TEXT,
    scope: "work",
    mayBePath: true,
    help: { tune: "the parameters, in irace's format", worker: "the parameters that tune may set, in irace's format" },
  },
  budget: {
    flag: "--budget <tasks|time>",
    type: BUDGET,
    scope: "work",
    help: { tune: "for the search, such as 300 or 10min; the final test is extra" },
    defaults: { tune: "1000" },
  },
  start: {
    flag: "--start <setting>",
    type: SETTING,
    scope: "work",
    help: { tune: "the setting to beat, such as 'hot=1 rounds=2' (default: middles of ranges, first choices)" },
  },
  test: {
    flag: "--test <path>",
    type: listOf(TEXT),
    scope: "work",
    mayBePath: true,
    help: { tune: "repeatable: instances for the final test alone (default: a fifth, of ten or more)" },
  },
  save: {
    flag: "--save",
    type: switchTo(true),
    scope: "invocation",
    help: { tune: "write a confirmed better setting into solvepool.json" },
  },
  note: {
    flag: "--note <text>",
    short: "-m",
    type: TEXT,
    scope: "work",
    group: "Output",
    help: on(RUNS, "a note on the run, for history, compare and the page"),
  },
  worst: {
    flag: "--worst <count>",
    type: COUNT,
    scope: "display",
    help: { show: "list the tasks furthest from their best known value, or else the slowest" },
  },
  failFast: {
    flag: "--fail-fast",
    type: switchTo(true),
    scope: "work",
    group: "Judging",
    help: on(SWEEPS, "stop a solver at its first failure"),
  },
  against: {
    flag: "--against <revision>",
    type: listOf(TEXT),
    scope: "work",
    group: "Revisions and gates",
    help: on(SWEEPS, "repeatable: also run your solvers as they were at this git revision"),
  },
  commits: {
    flag: "--commits <a..b>",
    type: TEXT,
    scope: "work",
    group: "Revisions and gates",
    help: on(SWEEPS, "run your solvers as they were at A, and at each commit up to B that changed them"),
  },
  build: {
    flag: "--build <command>",
    type: COMMAND,
    scope: "work",
    group: "Revisions and gates",
    everydayIn: ["tune"],
    help: {
      ...on(SWEEPS, "a line of shell that runs first; with revisions, it runs in a copy for each side"),
      tune: "a line of shell that runs first",
    },
  },
  keep: {
    flag: "--keep <path>",
    type: listOf(TEXT),
    scope: "work",
    group: "Revisions and gates",
    mayBePath: true,
    help: on(SWEEPS, "repeatable: give every revision today's version of this file or folder"),
  },
  watch: {
    flag: "--watch",
    type: switchTo(true),
    scope: "display",
    help: { run: "run again when a solver, a judge or an instance changes" },
  },
  profile: {
    flag: "--profile",
    type: switchTo(true),
    scope: "work",
    group: "Measuring",
    help: { run: "show where JS and TS modules spend their time" },
  },
  inspect: {
    flag: "--inspect",
    type: switchTo(true),
    scope: "invocation",
    help: { solve: "a JS or TS module waits for a debugger, with no time limit" },
  },
  tolerance: {
    flag: "--tolerance <error>",
    type: TOLERANCE,
    scope: "tokens",
    group: "Judging",
    help: on(JUDGING, "numbers match within this absolute or relative error, such as 1e-6"),
  },
  ignoreCase: {
    flag: "--ignore-case",
    type: switchTo(true),
    scope: "tokens",
    group: "Judging",
    help: on(JUDGING, "letter case does not count"),
  },
  matchLines: {
    flag: "--match-lines",
    type: switchTo(true),
    scope: "tokens",
    group: "Judging",
    help: on(JUDGING, "line breaks count"),
  },
  oracle: {
    flag: "--oracle <solver>",
    type: COMMAND,
    scope: "work",
    group: "Judging",
    everydayIn: ["stress"],
    help: on(JUDGING, "a solver that gives the missing reference answers"),
  },
  checker: {
    flag: "--checker <protocol:words>",
    type: COMMAND,
    scope: "work",
    group: "Judging",
    help: on(JUDGING, "an outside checker: kattis:…, testlib:… or score:…"),
  },
  interactor: {
    flag: "--interactor <protocol:words>",
    type: COMMAND,
    scope: "work",
    group: "Judging",
    help: on(SOLVING, "a judge that talks with the solver: kattis:…, testlib:… or score:…"),
  },
  reference: {
    flag: "--no-reference",
    type: switchTo(false),
    scope: "work",
    group: "Judging",
    help: on(JUDGING, "the checker or the interactor makes no use of the reference answer, so it may be missing"),
  },
  invalidScore: {
    flag: "--invalid-score <score>",
    type: INVALID_SCORE,
    scope: "work",
    group: "Judging",
    help: on(
      [...LIMITED, "check"],
      "this score or objective means a wrong answer, or none (default: 0 from a score: interactor, or from a score: checker if minimised)",
    ),
  },
  result: {
    flag: "--result <regex>",
    type: PATTERNS,
    scope: "work",
    group: "Measuring",
    help: on(JUDGING, "repeatable: what it captures in the output is judged, as in '^s (\\w+)'"),
  },
  referenceFile: {
    flag: "--reference <file>",
    type: TEXT,
    scope: "work",
    group: "Judging",
    help: { check: "the reference answer (default: the one that run pairs with the instance)" },
  },
  include: {
    flag: "--include <glob>",
    type: listOf(TEXT),
    scope: "work",
    group: "Instances",
    help: on(RUNS, "repeatable: only files that match count"),
  },
  exclude: {
    flag: "--exclude <glob>",
    type: listOf(TEXT),
    scope: "work",
    group: "Instances",
    help: on(RUNS, "repeatable: files that match do not count"),
  },
  references: {
    flag: "--answers <pattern>",
    batchKey: "references",
    type: ANSWER_PATTERN,
    scope: "work",
    group: "Instances",
    help: on(RUNS, "where an instance's reference answer is, such as '{dir}/{stem}.res'"),
  },
  decompress: {
    flag: "--no-decompress",
    opposite: "--decompress",
    type: switchTo(false),
    scope: "work",
    group: "Instances",
    help: on([...LIMITED, "check"], "solvers get .gz, .xz, .bz2 and .zst files as they are, and not the file inside"),
  },
  size: {
    flag: "--size <regex>",
    type: PATTERN,
    scope: "work",
    group: "Instances",
    help: on(MEASURING, "what it captures is the instance's n (default: from its header, or its first integer)"),
  },
  group: {
    flag: "--group <regex>",
    type: PATTERN,
    scope: "work",
    group: "Instances",
    help: on(RUNS, "what it captures in an instance's path is the instance's group (default: its folder)"),
  },
  feature: {
    flag: "--feature <names>",
    type: FEATURES,
    scope: "work",
    group: "Instances",
    everydayIn: ["report"],
    help: on(BREAKING_DOWN, "repeatable: 'N M' names the first numbers of each instance, and 'NAME=REGEX' reads one"),
  },
  features: {
    flag: "--features <table>",
    type: TEXT,
    scope: "work",
    mayBePath: true,
    group: "Instances",
    everydayIn: ["report"],
    help: on(BREAKING_DOWN, "a table with a row for each instance, and a column for each feature"),
  },
  by: {
    flag: "--by <feature[:ranges]>",
    type: BREAKDOWNS,
    scope: "work",
    group: "Instances",
    everydayIn: ["report", "compare"],
    help: on(BREAKING_DOWN, "repeatable: break the result down by a feature or n; N:4 makes four ranges"),
  },
  timeoutMs: {
    flag: "--timeout <time>",
    type: DURATION,
    scope: "limit",
    help: { ...on(LIMITED, "wall time per task"), gen: "wall time for each seed of --cmd" },
    defaults: on([...LIMITED, "gen"], "10s"),
  },
  cpuLimitMs: {
    flag: "--cpu-limit <time>",
    type: DURATION,
    scope: "limit",
    group: "Limits",
    help: on(LIMITED, "processor time per task, of all threads and descendants; --timeout then defaults to twice this"),
  },
  memoryBytes: {
    flag: "--memory <size>",
    type: SIZE,
    scope: "limit",
    group: "Limits",
    help: { ...on(LIMITED, "memory per task of your solvers"), gen: "memory for each seed of --cmd" },
    defaults: on([...LIMITED, "gen"], "2GB"),
  },
  outputBytes: {
    flag: "--output-limit <size>",
    type: SIZE,
    scope: "limit",
    group: "Limits",
    help: { ...on(LIMITED, "output per task of your solvers"), gen: "the largest instance of --cmd" },
    defaults: on([...LIMITED, "gen"], "256MB"),
  },
  inputBytes: {
    flag: "--input-limit <size>",
    type: INPUT_SIZE,
    scope: "work",
    group: "Limits",
    help: on([...LIMITED, "check"], "the largest instance, up to 2GB"),
    defaults: on([...LIMITED, "check"], `${LARGEST_INPUT_MIB}MB`),
  },
  okExit: {
    flag: "--ok-exit <codes>",
    type: listOf(EXIT_CODE, ","),
    scope: "program",
    group: "Programs",
    help: on(SOLVING, "the exit codes of a normal end, with commas (default: 0)"),
  },
  privateDir: {
    flag: "--private-dir",
    type: switchTo(true),
    scope: "program",
    group: "Programs",
    help: on(SOLVING, "run each task, and each check, in an empty folder of its own"),
  },
  inputFile: {
    flag: "--input-file <name>",
    type: FILE_NAME,
    scope: "program",
    group: "Programs",
    help: on(SOLVING, "the instance is this file in the task's own folder"),
  },
  outputFile: {
    flag: "--output-file <name>",
    type: FILE_NAME,
    scope: "program",
    group: "Programs",
    help: on(SOLVING, "the answer is this file in the task's own folder"),
  },
  graceMs: {
    flag: "--grace <time>",
    type: DURATION,
    scope: "program",
    group: "Programs",
    help: on(SOLVING, "send SIGTERM at the time limit, and judge an answer that comes within this"),
  },
  metrics: {
    flag: "--metric <name[=regex]>",
    batchKey: "metrics",
    type: METRICS,
    scope: "work",
    group: "Measuring",
    everydayIn: ["tune"],
    help: on(MEASURING, "repeatable: a column for a number in the solver's output; a bare name takes NAME = 12"),
  },
  measure: {
    flag: "--measure <what>",
    type: MEASURE,
    scope: "work",
    group: "Measuring",
    help: on(["bench", "tune"], "speed goes by time, or by instructions, which valgrind counts without noise"),
    defaults: on(["bench", "tune"], "time"),
  },
  minimize: {
    flag: "--minimize <name>",
    type: TEXT,
    scope: "work",
    group: "Measuring",
    everydayIn: ["tune"],
    help: {
      ...on(SWEEPS, "rank by the lowest score, metric, cpu_ms or peak_kb"),
      tune: "seek the lowest score, metric, cpu_ms or peak_kb (default: time)",
    },
  },
  maximize: {
    flag: "--maximize <name>",
    type: TEXT,
    scope: "work",
    group: "Measuring",
    everydayIn: ["tune"],
    help: { ...on(SWEEPS, "rank by the highest"), tune: "seek the highest" },
  },
  best: {
    flag: "--best <file>",
    type: TEXT,
    scope: "work",
    mayBePath: true,
    group: "Measuring",
    help: on(SWEEPS, "best known values: a table with each instance's name and its value"),
  },
  bestColumn: {
    flag: "--best-column <name>",
    type: COLUMN,
    scope: "work",
    group: "Measuring",
    help: on(SWEEPS, "the column of --best that holds the values, by its heading or its number"),
  },
  params: {
    flag: "--param <name=values>",
    batchKey: "params",
    type: PARAMETERS,
    scope: "work",
    group: "Measuring",
    everydayIn: ["tune"],
    help: {
      ...on(
        [...SWEEPS, "worker"],
        "repeatable: {name} in a command takes each of the values, such as 1,2,5 or 1..50; \\, is a comma in a value",
      ),
      tune: "repeatable: a range such as k=1..50, t=0.01..10:log, or a choice such as order=near,far",
    },
  },
  seeds: {
    flag: "--seeds <count>",
    type: SEEDS,
    scope: "work",
    group: "Measuring",
    everydayIn: ["gen"],
    help: {
      gen: "the seeds for --cmd, such as 0..99",
      ...on(SWEEPS, "run each task with {seed} from 1 to this, or from a range such as 101..110"),
      tune: "take {seed} only from 1 to this, or from a range such as 101..110",
    },
  },
  allowTimeouts: {
    flag: "--allow-timeouts",
    type: switchTo(true),
    scope: "work",
    group: "Benchmarking",
    help: { bench: "TLE, MLE and UNSOLVED do not disqualify a solver" },
  },
  answers: {
    flag: "--no-answers",
    type: switchTo(false),
    scope: "work",
    group: "Output",
    help: on(["run", "tune"], "keep no answer files, and only the logs of failed tasks"),
  },
  baseline: {
    flag: "--baseline <label>",
    type: TEXT,
    scope: "work",
    help: { bench: "the solver to compare with (default: the first)" },
  },
  repeat: {
    flag: "--repeat <count>",
    type: COUNT,
    scope: "work",
    group: "Benchmarking",
    help: { bench: "timed repeats of each task (default: until steady)" },
  },
  timeMs: {
    flag: "--time <time>",
    type: DURATION,
    scope: "work",
    help: { bench: "the budget for repeats", stress: "the time to look for a failure, and to shrink it" },
    defaults: { bench: "20s", stress: "30s" },
  },
  sizes: {
    flag: "--n <sizes>",
    type: listOf(INTEGER, ","),
    scope: "work",
    help: { gen: "one size, or several with commas" },
  },
  count: {
    flag: "--count <count>",
    type: COUNT,
    scope: "work",
    help: { gen: "instances of each size and family" },
    defaults: { gen: "1" },
  },
  families: {
    flag: "--family <names>",
    type: listOf(TEXT, ","),
    scope: "work",
    group: "Hunting",
    everydayIn: ["gen"],
    help: {
      stress: "the families to try, with commas (default: all)",
      gen: "one, several with commas, or all, each then in a folder (default: the first)",
    },
  },
  maxN: {
    flag: "--max-n <n>",
    type: COUNT,
    scope: "work",
    group: "Hunting",
    help: { stress: "the largest size to try (default: the contest's, or 100)" },
  },
  seed: {
    flag: "--seed <number>",
    type: INTEGER,
    scope: "work",
    group: "Benchmarking",
    everydayIn: ["tune", "gen", "stress"],
    help: {
      bench: "fixes the order of the tasks",
      tune: "makes the search repeatable",
      stress: "fixes the instances (default: random)",
      gen: "the same seed gives the same instances",
    },
    defaults: on(["bench", "tune", "gen"], "1"),
  },
  failSlower: {
    flag: "--fail-slower <percent>",
    type: PERCENT,
    scope: "work",
    group: "Revisions and gates",
    everydayIn: ["compare", "merge"],
    help: {
      run: "needs bench",
      ...on(["bench", "compare", "merge"], "exit with 1 on a lost AC or a significant slowdown past this"),
    },
  },
  failWorse: {
    flag: "--fail-worse <percent>",
    type: PERCENT,
    scope: "work",
    group: "Revisions and gates",
    everydayIn: ["compare", "merge"],
    help: on(
      [...SWEEPS, "compare", "merge"],
      "exit with 1 on a task that is no longer solved, or an objective that is worse by more than this",
    ),
  },
  export: {
    flag: "--export <file>",
    type: listOf(TEXT),
    scope: "work",
    mayBePath: true,
    group: "Output",
    everydayIn: ["merge"],
    help: on(
      [...RUNS, "compare", "history", "report", "merge"],
      "repeatable: a summary as .md, JUnit as .xml, or LaTeX tables as .tex",
    ),
  },
  figures: {
    flag: "--figures <folder>",
    type: TEXT,
    scope: "invocation",
    group: "Output",
    help: { report: "write the plots there, as SVG files" },
  },
  out: {
    flag: "--out <folder>",
    type: TEXT,
    scope: "invocation",
    help: {
      ...on([...RUNS, "merge"], "the run folder (default: reports/<time>)"),
      compare: "write comparison.csv, comparison.json and any by-feature.csv there",
      history: "write history.csv, history.html and best.csv there (default in a project: its reports)",
      stress: "where the failure goes (default: reports/<time>)",
      gen: "where they go (default: a single instance to stdout)",
    },
  },
  resume: {
    flag: "--resume",
    type: switchTo(true),
    scope: "invocation",
    help: on(RUNS, "go on with the run in --out, reusing its results"),
  },
  assumeSame: {
    flag: "--assume-same <name>",
    type: listOf(TEXT),
    scope: "invocation",
    group: "Output",
    help: on(RUNS, "repeatable, with --resume: a change to this file or variable does not count"),
  },
  jobs: {
    flag: "--jobs <count>",
    type: COUNT,
    scope: "invocation",
    help: {
      ...on(["run", "tune", "stress", "worker"], "tasks at once (default: the cores)"),
      bench: "tasks at once",
      gen: "seeds at once (default: the cores)",
    },
    defaults: { bench: "1" },
  },
  cores: {
    flag: "--cores <count>",
    type: COUNT,
    scope: "invocation",
    group: "Limits",
    help: on([...RUNS, "stress", "worker"], "the cores that a task uses; --jobs is at most all cores divided by this"),
  },
  shard: {
    flag: "--shard <k/n>",
    type: SHARD,
    scope: "work",
    group: "Other machines",
    help: on(SWEEPS, "run only the K-th of N parts of the instances, for merge to join"),
  },
  slurm: {
    flag: "--slurm <count>",
    type: COUNT,
    scope: "work",
    group: "Other machines",
    help: on(SWEEPS, "run this many shards as a Slurm job array, and join them"),
  },
  sbatch: {
    flag: "--sbatch <words>",
    type: COMMAND,
    scope: "work",
    group: "Other machines",
    help: on(SWEEPS, "more flags for sbatch, such as '-p long -c 8 -t 4:00:00'"),
  },
  redis: {
    flag: "--redis [url]",
    type: TEXT,
    scope: "invocation",
    group: "Other machines",
    everydayIn: ["worker"],
    help: {
      ...on(RUNS, `run on the workers of that Redis (with no URL: $${REDIS_VARIABLE})`),
      worker: `the queue's server (default: $${REDIS_VARIABLE})`,
    },
  },
  json: {
    flag: "--json",
    type: switchTo(true),
    scope: "display",
    group: "Output",
    help: on(
      [...RUNS, "show", "compare", "history", "report", "merge", "stress", "check", "gen", "list"],
      "print the result as JSON",
    ),
  },
  quiet: {
    flag: "--quiet",
    type: switchTo(true),
    scope: "display",
    group: "Output",
    help: {
      ...on([...RUNS, "compare", "history", "report", "merge", "stress", "gen"], "show no progress"),
      worker: "print only errors",
    },
  },
} satisfies Record<string, Option>;
