// The build makes this the first file of the command and of a pool thread. It runs the bundle beside it from the
// bytecode that the build stored, which takes a third as long as parsing. Another release of Node parses as usual.
const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const stem = __filename.slice(0, -".cjs".length);
const filename = `${stem}.bundle.js`;
const cache = `${stem}.${process.version}-${process.platform}-${process.arch}.cache`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
new Script(readFileSync(filename, "latin1"), { filename, cachedData }).runInThisContext()(module, require, __filename);
