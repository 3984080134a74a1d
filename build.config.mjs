// Compiles the kernels, then bundles the library, the command, its workers and the report's page.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import glob from "fast-glob";

function writeConstants(path, constants) {
  const lines = Object.entries(constants).map(([name, value]) => `export const ${name}: string = "${value}";\n`);
  writeFileSync(path, `// Written by the build.\n${lines.join("")}`);
}

function digestOf(paths) {
  const hash = createHash("sha256");
  for (const path of paths.sort()) hash.update(readFileSync(path));
  return hash.digest("hex").slice(0, 16);
}

const KERNELS = {
  tournamentSolver: "tournament/kernel/index.ts",
  tournamentChecker: "tournament/check.kernel.ts",
  rooksSolver: "rooks/solvers/simd-scan.kernel.ts",
  rooksChecker: "rooks/check.kernel.ts",
};

/** The kernels share one memory, in which each has a page for its own data. */
async function compileKernel(entry, page) {
  const { default: asc } = await import("assemblyscript/asc");
  const code = "-O3 --converge --enable simd --runtime stub --noAssert --use abort= --outFile kernel.wasm";
  const memory = `--importMemory --noExportMemory --zeroFilledMemory --memoryBase ${page * 65_536 + 1024}`;
  let binary;
  const { error, stderr } = await asc.main([`src/problems/${entry}`, ...`${code} ${memory}`.split(" ")], {
    writeFile: (_name, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`${entry} does not compile:\n${stderr}`);
  return Buffer.from(binary).toString("base64");
}

/** It takes most of a build, so it is skipped while the sources are unchanged. */
async function compileKernels() {
  const path = "src/problems/kernels.generated.ts";
  const sources = glob.sync("src/problems/**/{kernel/*,*.kernel}.ts");
  const heading = `// Written by the build, from ${digestOf([...sources, "build.config.mjs", "package.json"])}.\n`;
  if (existsSync(path) && readFileSync(path, "utf8").startsWith(heading)) return;
  const binaries = {};
  for (const [page, [name, entry]] of Object.entries(KERNELS).entries())
    binaries[name] = await compileKernel(entry, page);
  writeFileSync(path, `${heading}export const KERNELS = ${JSON.stringify(binaries, null, 2)};\n`);
}

function stampBuild() {
  writeConstants("src/core/build.generated.ts", {
    VERSION: JSON.parse(readFileSync("package.json", "utf8")).version,
    BUILTINS_FINGERPRINT: digestOf(glob.sync("src/{core,problems}/**/*.ts", { ignore: ["**/*.generated.ts"] })),
  });
}

function notices(...packages) {
  return packages.map((name) => readFileSync(`node_modules/${name}/LICENSE`, "utf8")).join("\n");
}

rmSync("dist", { recursive: true, force: true });
await compileKernels();
stampBuild();
const forNode = { outdir: "dist", bundle: true, packages: "external", platform: "node", target: "node20" };
await build({ ...forNode, entryPoints: ["src/index.ts"], format: "esm", splitting: true, chunkNames: "lazy-[hash]" });
// Start-up is part of every run, and a process or a thread starts fastest from a single CommonJS file.
const starter = `"use strict";\nconst ownUrl = require("node:url").pathToFileURL(__filename).href;`;
const quickToStart = {
  ...forNode,
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  // Less to parse. Names stay, for the stack of an internal error.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  define: { "import.meta.url": "ownUrl" },
  banner: { js: starter },
};
await build({ ...quickToStart, entryPoints: ["workers/pool-thread.ts", "workers/module-host.ts"] });
await build({
  ...quickToStart,
  entryPoints: { cli: "src/cli/main.ts" },
  // Every command needs commander, whose seven files take longer to find than to run.
  alias: { commander: "./node_modules/commander/index.js" },
  banner: { js: `${starter}\n/*! Includes commander.\n${notices("commander")}*/` },
});
await build({
  entryPoints: ["src/report/page/main.ts", "src/report/page/style.css"],
  outdir: "dist/page",
  bundle: true,
  minify: true,
  target: "es2022",
  banner: { js: `/*! Includes Observable Plot and D3.\n${notices("@observablehq/plot", "d3")}*/` },
});
