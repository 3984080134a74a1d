// The checker paints the strokes on an empty floor, square by square, and compares. The instance has been validated and
// tidied before, so it is in the clean form that clean-grid.ts describes, and n is at most 9.
import { DOT, NEWLINE } from "../../core/bytes.ts";
import { range } from "../../core/lists.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";
import { ACCEPTED, type Cell, type Judgement, wrongAnswer } from "../../core/verdict.ts";
import { counted, quoted } from "../../core/words.ts";
import { answerLines } from "../answer-text.ts";
import { cleanSize, drawGrid, gridRows, gridStart } from "../clean-grid.ts";

/** The problem's symbols are S for black and V for white. Rows count from 1, and columns from A. */
const [BLACK, WHITE, FIRST_ROW, FIRST_COLUMN] = Buffer.from("SV1A");
const COLOUR_NAMES: Record<number, string> = { [BLACK]: "black", [WHITE]: "white", [DOT]: "unpainted" };

/** The floor being painted. It is laid out like the instance's text, so that one loop can compare the two. */
const FLOOR = new Uint8Array(9 * (9 + 1));

function lineName(symbol: number): string {
  return `${symbol >= FIRST_COLUMN ? "column" : "row"} ${String.fromCharCode(symbol)}`;
}

function compareFloor(input: Uint8Array, floor: Uint8Array, n: number): Judgement | undefined {
  const start = gridStart(n);
  let differences = 0;
  for (let at = 0; at < n * (n + 1); at++) differences |= floor[at] ^ input[start + at];
  return differences === 0 ? undefined : wrongFloor(input, floor, n);
}

function wrongFloor(input: Uint8Array, floor: Uint8Array, n: number): Judgement {
  const marks = range(n * (n + 1))
    .filter((at) => floor[at] !== input[gridStart(n) + at])
    .map((at): Cell => [Math.floor(at / (n + 1)), at % (n + 1)]);
  const [row, column] = marks[0];
  const square = String.fromCharCode(FIRST_COLUMN + column, FIRST_ROW + row);
  const wanted = COLOUR_NAMES[input[gridStart(n) + row * (n + 1) + column]];
  const reason = `square ${square} is ${COLOUR_NAMES[floor[row * (n + 1) + column]]}, should be ${wanted}`;
  return wrongAnswer(reason, drawGrid("instance", gridRows(input), marks));
}

/** `answer` holds the symbols of `strokes` rows or columns, one separating byte, and then as many colours. */
function judgeStrokes(input: Uint8Array, answer: Uint8Array, strokes: number): Judgement {
  const n = cleanSize(input);
  const floor = FLOOR;
  const width = n + 1;
  for (let at = 0; at < n * width; at++) floor[at] = DOT;
  for (let end = n; end < n * width; end += width) floor[end] = NEWLINE;
  let used = 0;
  let firstUseless = -1;
  for (let stroke = 0; stroke < strokes; stroke++) {
    const symbol = answer[stroke];
    const colour = answer[strokes + 1 + stroke];
    const isColumn = symbol >= FIRST_COLUMN;
    const index = symbol - (isColumn ? FIRST_COLUMN : FIRST_ROW);
    if (index < 0 || index >= n) return wrongAnswer(`there is no ${lineName(symbol)}`);
    if (colour !== BLACK && colour !== WHITE) return wrongAnswer(`stroke ${stroke + 1} has no colour`);
    const bit = 1 << (isColumn ? n + index : index);
    if (used & bit) return wrongAnswer(`${lineName(symbol)} is painted twice`);
    used |= bit;
    let changed = 0;
    const step = isColumn ? width : 1;
    for (let k = 0, at = isColumn ? index : index * width; k < n; k++, at += step) {
      changed |= floor[at] ^ colour;
      floor[at] = colour;
    }
    if (changed === 0 && firstUseless < 0) firstUseless = stroke;
  }
  const mismatch = compareFloor(input, floor, n);
  if (mismatch || firstUseless < 0) return mismatch ?? ACCEPTED;
  const detail = `stroke ${firstUseless + 1} changes nothing (${lineName(answer[firstUseless])})`;
  // The judge of the contest that set this problem rejects such a stroke, so the objection becomes a warning of the run.
  return { verdict: "AC", detail, objection: "a stroke that changes nothing" };
}

export function checkPainter(input: Uint8Array, output: Uint8Array): Judgement {
  // The fast path accepts a right answer in clean form: two lines of equal length.
  const strokes = (output.length >> 1) - 1;
  if (output.length % 2 === 0 && output[strokes] === NEWLINE && output[output.length - 1] === NEWLINE) {
    const judgement = judgeStrokes(input, output, strokes);
    if (judgement.verdict === "AC") return judgement;
  }
  // The original contest's judge reads two words, whatever white space separates them.
  const words = decodeSavedText(output).trim().split(/\s+/, 3);
  const lines = words.length === 2 ? words : answerLines(output, 2);
  if (lines.length === 1) return wrongAnswer("the answer has one line, needs two: the strokes and their colours");
  if (lines.length > 2) return wrongAnswer("the answer has more than two lines");
  const [names = "", colours = ""] = lines;
  const strayName = /[^0-9A-Z]/u.exec(names);
  if (strayName) return wrongAnswer(`stroke ${strayName.index + 1} is ${quoted(strayName[0])}: no row or column`);
  const strayColour = /[^SV]/u.exec(colours);
  if (strayColour) return wrongAnswer(`colour ${strayColour.index + 1} is ${quoted(strayColour[0])}, not S or V`);
  if (names.length !== colours.length) {
    return wrongAnswer(`the answer has ${counted(names.length, "stroke")} but ${counted(colours.length, "colour")}`);
  }
  // The floor has 2n lines, so the first 2n + 1 strokes are enough to show that one is painted twice.
  const judged = Math.min(names.length, 2 * cleanSize(input) + 1);
  return judgeStrokes(input, Buffer.from(`${names.slice(0, judged)}\n${colours.slice(0, judged)}`), judged);
}
