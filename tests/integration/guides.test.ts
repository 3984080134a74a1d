// It has no tag, and runs alone: beside other tests, its solvers would be starved, and it would print other conclusions.
import { mkdirSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/paths.ts";
import { freePort } from "../support/redis.ts";
import { needs, Sandbox, SYSTEM_PYTHON } from "../support/sandbox.ts";
import { SLURM_PROGRAMS, startSlurm } from "../support/slurm.ts";
import { blocksIn, followGuide, followTutorial, lessConclusions, TOOL } from "../support/tutorial.ts";

const SLOW = { timeout: 300_000 };

/** An empty folder `project`, in which solvepool is installed both as a command and as a package. */
function newReader() {
  const box = new Sandbox({ "project/.keep": "" }).write({ ...TOOL, "bin/solvepool": TOOL["tool/run.sh"] }, 0o755);
  mkdirSync(box.path("node_modules"));
  symlinkSync(ROOT, box.path("node_modules/solvepool"));
  const env = {
    PATH: `${box.path("bin")}:${process.env.PATH}`,
    PYTHON: SYSTEM_PYTHON,
    XDG_CACHE_HOME: box.path("cache"),
  };
  return { box, env };
}

test("the tutorial works as it stands, with the output that it and the README show", SLOW, (context) => {
  needs(context, "git");
  const box = new Sandbox({ "project/.keep": "" }).write(TOOL, 0o755);
  const env = { npm_config_offline: "true", XDG_CACHE_HOME: box.path("cache") };
  expect(followTutorial(box.path("project"), box.path("tool"), env)).toBe(9);
});

test.for([
  { guide: "contests", outputs: 12, programs: ["git", "g++", "python3"] },
  { guide: "judging", outputs: 7, programs: ["g++", "python3"] },
  { guide: "your-code", outputs: 6, programs: ["python3"] },
  { guide: "changes", outputs: 5, programs: ["git", "valgrind", "cc"] },
  { guide: "revisions", outputs: 3, programs: ["git", "make", "cc"] },
  { guide: "resuming", outputs: 5, programs: ["python3", "timeout", "cc"] },
  { guide: "problems", outputs: 4, programs: [] },
  { guide: "library", outputs: 2, programs: [] },
  { guide: "benchmarking", outputs: 3, programs: [] },
  { guide: "experiments", outputs: 6, programs: ["python3", "cadical", "picosat"], mask: lessConclusions },
  { guide: "tuning", outputs: 2, programs: ["g++", "python3"], mask: lessConclusions },
])(
  "the guide $guide works as it stands, with the output that it shows",
  SLOW,
  ({ guide, outputs, programs, mask }, context) => {
    needs(context, ...programs);
    const { box, env } = newReader();
    const folder = guide === "library" ? box.root : box.path("project");
    expect(followGuide(`docs/${guide}.md`, folder, env, mask)).toBe(outputs);
  },
);

test("distributed.md works as it stands, with Slurm and with shards", SLOW, async (context) => {
  needs(context, ...SLURM_PROGRAMS);
  const { box, env } = newReader();
  const slurm = await startSlurm();
  onTestFinished(slurm.close);
  expect(followGuide("docs/distributed.md#A Slurm cluster#Shards", box.path("project"), { ...env, ...slurm.env })).toBe(
    2,
  );
});

test("distributed.md works as it stands, with Redis", SLOW, async (context) => {
  needs(context, "redis-server");
  const { box, env } = newReader();
  const texts = (wanted: string) =>
    blocksIn("docs/distributed.md#Workers and Redis").flatMap(({ language, text }) =>
      language === wanted ? text : [],
    );
  const script = texts("sh")
    .join("")
    .replaceAll("6390", `${await freePort()}`);
  box.write({ "slow.mjs": texts("js")[0] });
  const { code, stdout } = await box.spawn(["bash", "-ec", `trap 'kill %2 %1; wait' EXIT\n${script}`], { env }).done;
  expect([code, stdout]).toEqual([0, expect.stringContaining("All 20 tasks accepted")]);
});
