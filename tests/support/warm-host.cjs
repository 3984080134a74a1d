// Runs the built command again and again in one process: see warm.ts. The bundle is a function, so each call has fresh
// state. A command is over when its process would have ended, which is when nothing is left to wait for.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { runInThisContext } = require("node:vm");

const [node, , cli, endMark] = process.argv;
const bundle = cli.replace(/cjs$/, "bundle.js");
const start = runInThisContext(readFileSync(bundle, "utf8"), bundle);

/** Gives a function that removes all listeners added since. */
function keepListeners(emitter) {
  const all = () => emitter.eventNames().flatMap((name) => emitter.rawListeners(name).map((one) => [name, one]));
  const kept = new Set(all().map(([, listener]) => listener));
  return () => {
    for (const [name, listener] of all()) if (!kept.has(listener)) emitter.off(name, listener);
  };
}

process.on("disconnect", () => process.exit());
process.on("message", ({ words, cwd, env }) => {
  const restorers = [process, process.stdout, process.stderr].map(keepListeners);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [node, cli, ...words];
  process.channel.unref();
  start({ exports: {} }, createRequire(cli), cli);
  process.once("beforeExit", () => {
    process.emit("exit", process.exitCode ?? 0);
    for (const restore of restorers) restore();
    for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
    process.channel.ref();
  });
});
