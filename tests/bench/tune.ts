// usage: npm run bench:tune [-- PART...]
import { chosenParts, requirePackages } from "./measure.ts";
import { effects, falseGains } from "./tuning/claims.ts";
import { cores, processor } from "./tuning/overhead.ts";
import { quality } from "./tuning/quality.ts";

const PARTS: Record<string, () => void> = { quality, processor, cores, gains: falseGains, effects };

const chosen = chosenParts(Object.keys(PARTS), process.argv.slice(2));
requirePackages({ "g++": "command -v g++" });
for (const name of chosen) {
  console.log(`\n# ${name}`);
  PARTS[name]();
}
