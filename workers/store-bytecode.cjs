// For the build: runs the command with this process's arguments, and stores the bytecode of the functions that it used.
const { readFileSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Script } = require("node:vm");

const { BUNDLE: filename, BYTECODE } = process.env;
const script = new Script(readFileSync(filename, "utf8"), { filename });
process.on("exit", (code) => code === 0 && writeFileSync(BYTECODE, script.createCachedData()));
script.runInThisContext()(module, createRequire(filename), filename);
