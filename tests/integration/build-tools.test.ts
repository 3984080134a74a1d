/** @module-tag integration */
// Comparisons in projects of real build tools and package managers.
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { CLI, ROOT } from "../support/paths.ts";
import { needs, runWithOneJob, Sandbox, until } from "../support/sandbox.ts";
import { compare, GENERIC, snapshotOf, TEST } from "../support/sides.ts";

runWithOneJob();
beforeEach((context) => needs(context, "git"));

/** Gives what the two sides printed, and the parts that the build has named since the last call. */
function comparing(box: Sandbox, cmd: string, build: string, part: RegExp) {
  const outside = new Sandbox();
  return async () => {
    const line = `(${build}) >> ${outside.write({ log: "" }).path("log")} 2>&1`;
    const { sides } = await compare(box, cmd, ["--build", line]);
    return [sides, (outside.read("log").match(part) ?? []).sort().join()];
  };
}

test("cargo builds a workspace on each side, then only an edited crate, and may not share its target folder", async (context) => {
  needs(context, "cargo");
  const crate = (name: string, more = "") =>
    `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
  const box = new Sandbox(TEST);
  box.commit({
    "Cargo.toml": crate("sol", '[dependencies]\na = { path = "a" }\nb = { path = "b" }\n[workspace]'),
    "src/main.rs": 'fn main() { println!("{}{}", a::A, b::B); }',
    ...{ "a/Cargo.toml": crate("a"), "a/src/lib.rs": "pub const A: u8 = 1;" },
    ...{ "b/Cargo.toml": crate("b"), "b/src/lib.rs": "pub const B: u8 = 1;" },
    "run.sh": "$CARGO_TARGET_DIR/debug/sol",
  });
  await box.shell("cargo generate-lockfile --offline");
  box.commit();
  const run = comparing(box, "target/debug/sol", "cargo build --offline --color never", /(?<=Compiling )\w+/g);
  expect(await run()).toEqual([["11", "11"], "a,a,b,b,sol,sol"]);
  box.write({ "b/src/lib.rs": "pub const B: u8 = 2;" });
  expect(await run()).toEqual([["11", "12"], "b,sol"]);
  const env = { CARGO_TARGET_DIR: new Sandbox().root };
  const { sides } = await compare(box, "sh run.sh", ["--build", "cargo build --offline"], env);
  expect(sides).toContain("debug/sol, which --build wrote outside its copy");
});

test("CMake takes no setting from the user's build folder, nor from an earlier comparison", async (context) => {
  needs(context, "cmake", "make", "gcc");
  const lists = (word: string) =>
    `cmake_minimum_required(VERSION 3.16)\nproject(s C)\nset(W ${word} CACHE STRING "")\nadd_compile_definitions(W="\${W}")\nadd_executable(sol main.c k.c)`;
  const box = new Sandbox(TEST);
  box.commit({
    "CMakeLists.txt": lists("plain"),
    "main.c": '#include <stdio.h>\nint k(void);\nint main(void) { printf(W "%d", k()); }',
    ...{ "k.c": '#include "k.h"\nint k(void) { return K; }', "k.h": "#define K 1" },
  });
  await box.shell("cmake -B build -DW=mine && cmake --build build");
  const run = comparing(box, "build/sol", "cmake -B build && cmake --build build", /\w+(?=\.c\.o)/g);
  expect(await run()).toEqual([["plain1", "plain1"], "k,k,main,main"]);
  box.write({ "k.h": "#define K 2" });
  expect(await run()).toEqual([["plain1", "plain2"], "k"]);
  box.write({ "CMakeLists.txt": lists("other") });
  expect((await run())[0]).toEqual(["plain1", "other2"]);
});

const PATH = `${join(ROOT, "node_modules/.bin")}:${process.env.PATH}`;
const YARN = { YARN_ENABLE_NETWORK: "0", YARN_ENABLE_TELEMETRY: "0", YARN_ENABLE_IMMUTABLE_INSTALLS: "0" };

test.for<[string, string, string, Record<string, string>]>([
  ["pnpm", "pnpm install --offline --no-frozen-lockfile", "node s.js", {}],
  ["Yarn", "yarn install", "node s.js", { YARN_NODE_LINKER: "node-modules" }],
  ["Yarn's Plug'n'Play", "yarn install", "yarn node s.js", { YARN_ENABLE_GLOBAL_CACHE: "0" }],
])(
  "a package that %s installs from the repository is refused, until --build installs it",
  async ([, install, cmd, more]) => {
    const [box, home] = [new Sandbox(TEST), new Sandbox()];
    const env = {
      ...{ ...YARN, ...more, YARN_GLOBAL_FOLDER: home.root, npm_config_store_dir: home.root },
      PATH,
    };
    const edit = async (word: string) => {
      box.write({ "core/index.js": `module.exports = "${word}";` });
      expect(await box.spawn(["sh", "-c", install], { env }).done).toMatchObject({ code: 0 });
    };
    box.commit({
      "package.json": '{ "name": "app", "dependencies": { "core": "file:./core" } }',
      ...{ "core/package.json": '{ "name": "core", "version": "1.0.0" }', "s.js": 'console.log(require("core"));' },
      ".gitignore": "out*\nnode_modules\n.pnp.*\n.yarn",
    });
    await edit("old");
    box.commit();
    for (const word of ["new", "newer"]) {
      await edit(word);
      const before = snapshotOf(box.root);
      expect((await compare(box, cmd, [], env)).sides).toContain("--build");
      expect((await compare(box, cmd, ["--build", install], env)).sides).toEqual(["old", word]);
      expect(snapshotOf(box.root)).toEqual(before);
    }
  },
);

test("a run that Yarn has started gives each side its own Plug'n'Play", async () => {
  const box = new Sandbox(TEST);
  const env = { ...YARN, YARN_GLOBAL_FOLDER: new Sandbox().root, PATH };
  box.commit({
    "package.json": '{ "name": "app", "workspaces": ["core"], "dependencies": { "core": "workspace:*" } }',
    ...{ "core/package.json": '{ "name": "core" }', "core/index.js": 'module.exports = "old";' },
    ...{ "s.js": 'module.exports = () => require("core");', ".gitignore": "out*\n.pnp.*\n.yarn" },
  });
  await box.spawn(["yarn", "install"], { env }).done;
  box.commit();
  box.write({ "core/index.js": 'module.exports = "new";' });
  const words = `yarn node ${CLI} run ${GENERIC} --solver s.js --against HEAD --out out --build`.split(" ");
  expect(await box.spawn([...words, "yarn install"], { env }).done).toMatchObject({ stderr: "" });
  expect(box.csv("out/results.csv").map(({ result }) => result)).toEqual(["old", "new"]);
});

test("a file of Git LFS has its content on each side, also after a run that left pointers", async (context) => {
  needs(context, "git-lfs");
  const box = new Sandbox(TEST);
  box.commit();
  box.git("lfs", "install", "--local");
  box.git("lfs", "track", "weights");
  box.commit({ weights: "old" });
  box.git("tag", "--annotate", "--message", "First", "v1");
  const build = ["--build", "echo $(git describe --dirty)-$(head -c 3 weights) > sol"];
  box.write({ weights: "new" });
  expect((await compare(box, "cat sol", build, { GIT_LFS_SKIP_SMUDGE: "1" })).sides).toEqual([
    "v1-ver",
    "v1-dirty-new",
  ]);
  expect((await compare(box, "cat sol", build)).sides).toEqual(["v1-old", "v1-dirty-new"]);
});

test("--watch follows the working tree where today's code is built in a copy", async () => {
  const box = new Sandbox(TEST);
  box.commit({ word: "a" });
  const words = [...`run ${GENERIC} --against HEAD --watch --out out --cmd`.split(" "), "cat sol"];
  const { output } = box.start([...words, "--build", "cp word sol"]);
  const rounds = () => output.stdout.match(/Watching/g)?.length;
  await until("the first round ends", () => rounds() === 1);
  box.write({ word: "b" });
  await until("the second round ends", () => rounds() === 2);
  expect(box.csv("out/results.csv").map(({ result }) => result)).toEqual(["a", "b"]);
});
