// Compiles the kernel, then bundles the library, the command, its workers and the report's page.
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { build } from "esbuild";
import glob from "fast-glob";

function writeConstants(path, constants) {
  const lines = Object.entries(constants).map(([name, value]) => `export const ${name}: string = "${value}";\n`);
  writeFileSync(path, `// Written by the build.\n${lines.join("")}`);
}

async function compileKernel() {
  let binary;
  const flags = "-O3 --converge --enable simd --runtime stub --noAssert --use abort= --outFile kernel.wasm";
  const { error, stderr } = await asc.main(["src/problems/tournament/kernel/index.ts", ...flags.split(" ")], {
    writeFile: (_name, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`the kernel does not compile:\n${stderr}`);
  writeConstants("src/problems/tournament/kernel.generated.ts", {
    KERNEL_BASE64: Buffer.from(binary).toString("base64"),
  });
}

function stampBuild() {
  const hash = createHash("sha256");
  for (const path of glob.sync("src/{core,problems}/**/*.ts", { ignore: ["**/*.generated.ts"] }).sort()) {
    hash.update(readFileSync(path));
  }
  writeConstants("src/core/build.generated.ts", {
    VERSION: JSON.parse(readFileSync("package.json", "utf8")).version,
    BUILTINS_FINGERPRINT: hash.digest("hex").slice(0, 16),
  });
}

function notices(...packages) {
  return packages.map((name) => readFileSync(`node_modules/${name}/LICENSE`, "utf8")).join("\n");
}

rmSync("dist", { recursive: true, force: true });
await compileKernel();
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
