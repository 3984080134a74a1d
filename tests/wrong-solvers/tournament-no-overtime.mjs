// tournament WA: every game goes to the hungrier team in regular time.
import { settleEach } from "./season.mjs";

export default (input) => settleEach(input, (need, otherNeed) => (need > otherNeed ? 3 : 0));
