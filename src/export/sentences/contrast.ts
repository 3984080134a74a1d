// A contrast in words. Every sentence about a change takes its figure from here.
import { type Contrast, contrastGain, contrastRise, contrastSpeedup, isUnchanged } from "../../analysis/contrast.ts";
import type { Flaw } from "../../analysis/types.ts";
import { TIME } from "../../core/result.ts";
import { counted } from "../../core/words.ts";
import type { Tone } from "../document/document.ts";
import { formatRatio, formatRatios, formatShare, formatValue } from "../document/format.ts";

/** For each flaw of a contrast: its cause, and what the user can do about it. */
export const FLAWS: Record<Flaw, [cause: string, remedy: string]> = {
  "answers differ": ["the answers differ where nothing checks them", "give reference answers, --oracle or --checker"],
  "checkers differ": [
    "the runs were judged by different checkers",
    "--resume the old one with the new checker, or use --against",
  ],
  starved: ["the tasks were starved of a core", "run them again with fewer --jobs, or on a quieter machine"],
  "counts vary": [
    "a solver does not do the same work each time",
    "give it a fixed seed and a fixed amount of work in place of a time budget, or use --measure time",
  ],
  "work uncounted": [
    "a solver's count explains too little of its time",
    "it may watch the clock, remember its answers or work in the kernel, so use --measure time",
  ],
  remembers: ["a solver seems to remember its answers", "make it solve every instance afresh"],
};

function speedClause(contrast: Contrast): string {
  const { speedup, ciLow, ciHigh } = contrastSpeedup(contrast);
  const figure = `${formatRatio(speedup)} as fast`;
  if (!speedup || !ciLow || !ciHigh) return `shows no sure change in speed (${figure}, with no interval)`;
  const interval = formatRatios(ciLow, ciHigh);
  if (contrast.conclusion === "tie") return `is as fast, within ${formatShare(contrast.measure.margin)}`;
  if (contrast.conclusion === "better") return `is ${figure} (${interval})`;
  if (contrast.conclusion === "inconclusive")
    return `shows no sure change in speed (${figure}, in an interval from ${interval})`;
  return `takes ${formatRatio(1 / speedup)} as long (${formatRatios(1 / ciHigh, 1 / ciLow)})`;
}

/** The size of a gain or a loss, as a share or as a difference. */
export const formatGain = ({ sign }: Contrast, gain: number): string =>
  (sign ? formatShare : formatValue)(Math.abs(gain));

/** A rise in instructions as a share, or from a factor of two as a ratio. The size and the word that follows it. */
function countAmount(rise: number): [size: string, word: string] {
  if (rise >= 1) return [formatRatio(1 + rise), "as many"];
  return [rise > -0.5 ? formatShare(Math.abs(rise)) : formatRatio(1 / (1 + rise)), rise < 0 ? "fewer" : "more"];
}

/** A count that repeats has an interval without width, which is left out. */
function countClause(contrast: Contrast): string {
  const { margin } = contrast.measure;
  const { value, ciLow, ciHigh } = contrastRise(contrast);
  const amount = (rise: number): string => countAmount(rise).join(" ");
  const unsure = `shows no sure change in instructions (${amount(value ?? 0)}`;
  if (ciLow === null || ciHigh === null) return `${unsure}, with no interval)`;
  if (Math.max(-ciLow, ciHigh) <= margin) return `runs as many instructions (within ${formatShare(margin)})`;
  if (ciLow <= 0 && ciHigh >= 0) return `${unsure}, in an interval from ${amount(ciLow)} to ${amount(ciHigh)})`;
  const [least, most] = (ciLow > 0 ? [ciLow, ciHigh] : [ciHigh, ciLow]).map((end) => countAmount(end)[0]);
  return `runs ${amount(value ?? 0)} instructions${least === most ? "" : ` (${least} to ${most})`}`;
}

function objectiveClause(contrast: Contrast): string {
  const { measure, sign, conclusion, instances } = contrast;
  const { value, ciLow, ciHigh } = contrastGain(contrast);
  const amount = (gain: number): string => {
    const word = (measure.direction ? ["worse", "better"] : ["lower", "higher"])[Number(gain >= 0)];
    return sign ? `${formatGain(contrast, gain)} ${word}` : `${word} by ${formatGain(contrast, gain)}`;
  };
  const unsure = `shows no sure change in ${measure.name} (${amount(value ?? 0)}`;
  if (isUnchanged(contrast)) return `has the same ${measure.name}`;
  if (ciLow === null || ciHigh === null) return `${unsure}, on only ${counted(instances, "instance")})`;
  if (conclusion === "tie" || conclusion === "inconclusive")
    return `${unsure}, in an interval from ${amount(ciLow)} to ${amount(ciHigh)})`;
  const ends = [ciLow, ciHigh].sort((a, b) => Math.abs(a) - Math.abs(b)).map((end) => formatGain(contrast, end));
  return `has a ${measure.name} that is ${amount(value ?? 0)} (${ends.join(" to ")})`;
}

/** The clause that follows the name of the new side. Undefined where no task has a value on both sides. */
export function contrastClause(contrast: Contrast | undefined): string | undefined {
  if (!contrast?.tasks) return undefined;
  const isTime = contrast.measure.name === TIME;
  if (contrast.flaw)
    return `cannot be judged by its ${isTime ? "speed" : contrast.measure.name}, since ${FLAWS[contrast.flaw][0]}`;
  if (contrast.clock)
    return countClause(contrast) + (contrast.reason === "times disagree" ? ` but ${speedClause(contrast.clock)}` : "");
  return isTime ? speedClause(contrast) : objectiveClause(contrast);
}

/** The colour of a sentence about these contrasts. A sure loss in any of them outweighs a gain. */
export function contrastTone(...contrasts: (Contrast | undefined)[]): Tone | undefined {
  const conclusions = contrasts
    .flatMap((contrast) => [contrast, contrast?.clock])
    .map((contrast) => contrast?.measure.direction && contrast.conclusion);
  if (conclusions.includes("worse")) return "bad";
  return conclusions.includes("better") ? "good" : undefined;
}
