// Preloaded into a run. Prints how long the threads were at work: from the journal's first results to its last.
const fs = require("node:fs");

const times = [];
const { writeFileSync } = fs;
fs.writeFileSync = (file, text, ...rest) => {
  if (`${text.slice(0, 17)}` === '{"type":"results"') times.push(performance.now());
  writeFileSync(file, text, ...rest);
};
if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => writeFileSync("threads-ms", `${times.at(-1) - times[0]}`));
}
