// Compiles the kernels, then bundles the library, the command, its workers and the report's page.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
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

/** A comment with the licence of every package that has code in these bundles. */
function noticesOf({ outputs }) {
  const included = Object.values(outputs).flatMap(({ inputs }) => Object.entries(inputs));
  const folders = included.flatMap(([path, { bytesInOutput }]) =>
    bytesInOutput > 0 ? (/^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []) : [],
  );
  const namesByNotice = new Map();
  for (const folder of [...new Set(folders)].sort()) {
    const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice|copying)/i.test(name));
    if (files.length === 0) throw new Error(`${folder} is bundled, and has no licence file`);
    const notice = files.map((name) => readFileSync(`${folder}/${name}`, "utf8").trim()).join("\n\n");
    namesByNotice.set(notice, [...(namesByNotice.get(notice) ?? []), folder.split("node_modules/").at(-1)]);
  }
  const parts = [...namesByNotice].map(([notice, names]) => `Includes ${names.join(", ")}:\n\n${notice}\n`);
  return parts.length === 0 ? "" : `/*!\n${parts.join("\n").replaceAll("*/", "* /")}*/\n`;
}

/** For a bundle that holds other people's code. */
async function buildWithNotices(script, options) {
  const { metafile } = await build({ ...options, metafile: true });
  appendFileSync(script, noticesOf(metafile));
}

rmSync("dist", { recursive: true, force: true });
await compileKernels();
stampBuild();
const forNode = { outdir: "dist", bundle: true, packages: "external", platform: "node", target: "node20" };
const sharingChunks = {
  index: "src/index.ts",
  "slurm-job": "workers/slurm-job.ts",
  "link-thread": "workers/link-thread.ts",
};
await build({ ...forNode, entryPoints: sharingChunks, format: "esm", splitting: true, chunkNames: "lazy-[hash]" });
// Start-up is part of every run, and a process or a thread starts fastest from a single CommonJS file.
const starter = `"use strict";\nconst ownUrl = require("node:url").pathToFileURL(__filename).href;`;
const quickToStart = {
  ...forNode,
  format: "cjs",
  // Less to parse. Names stay, for the stack of an internal error.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  define: { "import.meta.url": "ownUrl" },
};
for (const host of ["module-host", "counting-host"])
  await buildWithNotices(`dist/${host}.cjs`, {
    ...quickToStart,
    entryPoints: [`workers/${host}.ts`],
    alias: { "es-module-lexer/js": "./node_modules/es-module-lexer/dist/lexer.asm.js" },
    outExtension: { ".js": ".cjs" },
    banner: { js: starter },
  });

const PISCINA_FOLDER = `const piscinaFolder = require("node:path").join(__filename, "../piscina");`;
await buildWithNotices("dist/piscina/worker.js", {
  ...quickToStart,
  entryPoints: ["node_modules/piscina/dist/worker.js"],
  outdir: "dist/piscina",
});
writeFileSync("dist/piscina/package.json", '{ "type": "commonjs" }\n');

const bytecodeOf = (name) => `dist/${name}.${process.version}-${process.platform}-${process.arch}.cache`;

/** Node takes milliseconds to load child_process, and most runs use it late or never. */
const lateModules = {
  name: "late modules",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, namespace }) =>
      namespace === "late" ? { external: true } : { path, namespace: "late" },
    );
    onLoad({ filter: /./, namespace: "late" }, ({ path }) => ({
      contents: ["spawn", "spawnSync", "execFile", "execFileSync"]
        .map((name) => `export const ${name} = (...operands) => require("${path}").${name}(...operands);`)
        .join("\n"),
    }));
  },
};

const sharedThreads = {
  name: "shared threads",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/threads\.ts$/ }, () => ({ path: "./threads.cjs", external: true })),
};

/** Makes `name`.cjs, which runs `opening` and then the bundle from stored bytecode. Such code cannot use `import()`. */
async function buildCached(name, entry, included = {}, opening = "") {
  await buildWithNotices(`dist/${name}.bundle.js`, {
    ...quickToStart,
    entryPoints: { [`${name}.bundle`]: entry },
    alias: included,
    plugins: [lateModules, sharedThreads],
    // Only piscina has it, to find the first file of its threads.
    define: { ...quickToStart.define, __dirname: "piscinaFolder" },
    supported: { "dynamic-import": false },
    banner: { js: `(function (module, require, __filename) {${starter}${PISCINA_FOLDER}` },
    footer: { js: "})" },
  });
  // esbuild leaves other characters in regular expressions. With even one, the file takes milliseconds longer to read.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const source = readFileSync(`dist/${name}.bundle.js`, "utf8").replace(/[\u0080-\uffff]/g, escaped);
  writeFileSync(`dist/${name}.bundle.js`, source);
  writeFileSync(`dist/${name}.cjs`, `#!/usr/bin/env node\n${opening}${readFileSync("workers/cached-start.cjs")}`, {
    mode: 0o755,
  });
  // V8 otherwise compiles a function only when it is first called.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: `${name}.bundle.js` });
  setFlagsFromString("--lazy");
  writeFileSync(bytecodeOf(name), script.createCachedData());
}

await buildCached("pool-thread", "workers/pool-thread.ts");
// These packages take longer to find than to run.
await buildCached("threads", "src/backends/threads.ts", { piscina: "./node_modules/piscina/dist/main.js" });
await buildCached(
  "cli",
  "src/cli/main.ts",
  {
    commander: "./node_modules/commander/index.js",
    "csv-stringify/sync": "./node_modules/csv-stringify/lib/sync.js",
    shlex: "./node_modules/shlex/shlex.js",
  },
  'if (process.argv[2] === "run") require("./threads.cjs").startAhead(process.argv.slice(3));\n',
);
await buildWithNotices("dist/page/main.js", {
  entryPoints: ["src/export/page/main.ts", "src/export/page/style.css"],
  outdir: "dist/page",
  bundle: true,
  minify: true,
  target: "es2022",
});

await buildWithNotices("dist/figures.cjs", {
  ...quickToStart,
  entryPoints: ["src/export/render/figures.ts"],
  outExtension: { ".js": ".cjs" },
  packages: "bundle",
  external: ["canvas"],
  minify: true,
});

// A run needs under half of the command's bytecode, and the rest would cost it time and memory. If this fails, all stays.
const scratch = mkdtempSync(join(tmpdir(), "solvepool-build-"));
spawnSync(process.execPath, ["workers/store-bytecode.cjs", "run", "batches/samples", "--out", scratch], {
  env: { ...process.env, BUNDLE: resolve("dist/cli.bundle.js"), BYTECODE: bytecodeOf("cli") },
  stdio: "ignore",
});
rmSync(scratch, { recursive: true, force: true });
