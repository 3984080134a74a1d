// The checker tests that the answer keeps the decided games, decides the open ones, agrees with its mirror image and
// meets the totals. The kernel accepts a right answer in clean form, and plain code judges all others.
import { asBuffer, DOT, NEWLINE } from "../../core/bytes.ts";
import { KernelWindow } from "../../core/kernel-memory.ts";
import { range } from "../../core/lists.ts";
import { MIB } from "../../core/units.ts";
import { ACCEPTED, type Cell, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { counted } from "../../core/words.ts";
import { answerLines, gridShapeFault } from "../answer-text.ts";
import { cleanSize, drawGrid, gridEnd, gridStart } from "../clean-grid.ts";
import { kernelsAreAvailable, loadKernel } from "../kernels.ts";

const NO_RESULT = 100;
const POINTS = new Uint8Array(256).fill(NO_RESULT);
for (const [points, symbol] of Buffer.from("LlwW").entries()) POINTS[symbol] = points;

const HASH = 0x23;

interface Fault {
  reason: string;
  marks: Cell[];
}

function gameFault(team: number, opponent: number, given: number, answered: number, mirror: number): Fault {
  const game = `game of teams ${team + 1} and ${opponent + 1}`;
  const [was, is, opposite] = String.fromCharCode(given, answered, mirror);
  let reason = `the ${game} is ${is} on one side and ${opposite} on the other`;
  if (answered === DOT && mirror === DOT) reason = `the ${game} is ${given === DOT ? "still" : "made"} open`;
  else if (given !== DOT && given !== answered) reason = `the decided ${game} was changed from ${was} to ${is}`;
  return {
    reason,
    marks: [
      [team, opponent],
      [opponent, team],
    ],
  };
}

/** Returns the first fault of an answer, if it has one. `table` has n lines of n + 1 bytes. */
function findFault(input: Uint8Array, table: Uint8Array, n: number, totals: string[]): Fault | undefined {
  const start = gridStart(n);
  // A local copy of the table, and `| 0` below, spare the inner loop V8's checks for a changed array and for overflow.
  const symbolPoints = POINTS;
  const points = new Int32Array(n);
  for (let team = 0; team < n; team++) {
    const row = team * (n + 1);
    if (table[row + team] !== HASH || table[row + n] !== NEWLINE) {
      return { reason: `row ${team + 1} must have "#" on the diagonal`, marks: [[team, team]] };
    }
    let collected = 0;
    const givenRow = (start + row) | 0;
    for (let opponent = team + 1, below = row + n + 1 + team; opponent < n; opponent++, below = (below + n + 1) | 0) {
      const given = input[(givenRow + opponent) | 0];
      const answered = table[(row + opponent) | 0];
      const won = symbolPoints[answered];
      const lost = symbolPoints[table[below]];
      // The product is 0 when the game was open or is unchanged. A branch between those two would be mispredicted.
      if (((won + lost) ^ 3) | Math.imul(given ^ DOT, given ^ answered)) {
        return gameFault(team, opponent, given, answered, table[below]);
      }
      collected = (collected + won) | 0;
      points[opponent] += lost;
    }
    points[team] += collected;
  }
  const team = totals.findIndex((total, index) => Number(total) !== points[index]);
  if (team < 0) return undefined;
  const reason = `team ${team + 1} has ${counted(points[team], "point")}, needs ${totals[team]}`;
  return { reason, marks: range(n).map((opponent) => [team, opponent]) };
}

export function checkWithoutKernel(input: Uint8Array, output: Uint8Array): Judgement {
  const n = cleanSize(input);
  const totalsLine = asBuffer(input).toString("latin1", gridEnd(n), input.length - 1);
  const totals = totalsLine.split(" ");
  if (output.length === n * (n + 1) && !findFault(input, output, n, totals)) return ACCEPTED;

  // An answer may repeat n above the table, and the totals below it.
  const rows = answerLines(output, 2 * n + 1);
  if (/^\d+$/.test(rows[0])) {
    const stated = rows.shift();
    if (stated !== String(n)) return wrongAnswer(`the line above the table must be n = ${n}`);
  }
  if (rows.length > n && /^[\d-]/.test(rows[n])) {
    const stated = rows.splice(n).flatMap((row) => row.split(/\s+/, n + 1).filter(Boolean));
    if (stated.length !== n || stated.some((total, team) => total !== totals[team]))
      return wrongAnswer("the totals below the table differ from the input's");
  }
  const misshapen = gridShapeFault(rows, n, "WwlL.#");
  if (misshapen) return wrongAnswer(misshapen);
  const fault = findFault(input, Buffer.from(`${rows.join("\n")}\n`), n, totals);
  return fault ? wrongAnswer(fault.reason, drawGrid("answer", rows, fault.marks)) : ACCEPTED;
}

interface Kernel {
  accepts(given: number, answer: number, n: number): number;
}

/** The size of the kernel's copies. It fits the largest table, with any totals that can be met. */
const WINDOW_BYTES = 4 * MIB;

let loaded: { kernel: Kernel; given: KernelWindow; answer: KernelWindow } | undefined;

/** Whether `output` is a right answer in clean form. */
export function kernelAccepts(input: Uint8Array, output: Uint8Array): boolean {
  const n = cleanSize(input);
  if (output.length !== n * (n + 1) || input.length > WINDOW_BYTES) return false;
  loaded ??= {
    kernel: loadKernel("tournamentChecker"),
    given: new KernelWindow(WINDOW_BYTES),
    answer: new KernelWindow(WINDOW_BYTES),
  };
  return loaded.kernel.accepts(loaded.given.expose(input) + gridStart(n), loaded.answer.expose(output), n) !== 0;
}

export function checkTournament(input: Uint8Array, output: Uint8Array): Judgement {
  return kernelsAreAvailable() && kernelAccepts(input, output) ? ACCEPTED : checkWithoutKernel(input, output);
}
