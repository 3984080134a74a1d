// tournament WA: each team takes what it needs from the first opponents it meets, with no flow to repair that.
import { settleEach } from "./season.mjs";

export default (input) => settleEach(input, (need) => Math.max(0, Math.min(3, need)));
