// Shows progress on stderr. A terminal gets a bar, a file gets a plain line now and then, and a pipe gets nothing.

import { fstatSync } from "node:fs";
import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import { attempt } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import { formatDuration, threeDigits } from "../core/units.ts";
import { compact, formatSetting, formatThousands, printable } from "../core/words.ts";
import { formatShare } from "../export/document/format.ts";
import { printError } from "./console.ts";

const CLEAR_LINE = "\r\x1b[K";
const STATUS_INTERVAL_MS = 100;
/** The pause between plain lines starts at this length, and doubles until it is the longest. */
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 60_000;

/** When the counting of a unit began, and at which count. The rate and the time left are measured from there. */
interface Phase {
  unit: string;
  start: number;
  done: number;
}

function formatProgress({ unit, done, total, failed, best }: Progress, phase: Phase): string {
  const perMs = (done - phase.done) / (performance.now() - phase.start);
  const left = formatDuration(Math.ceil((total - done) / perMs / 1000) * 1000 || 1000);
  return compact(
    `${formatThousands(done)}/${formatThousands(total)} ${unit}`,
    failed !== undefined && `${formatThousands(failed)} failed`,
    !best && perMs > 0 && `${formatThousands(Number(threeDigits(perMs * 1000)))}/s`,
    perMs > 0 && `${left} left`,
    best &&
      `best so far${best.gain ? ` (about ${formatShare(best.gain)} better)` : ""}: ${printable(formatSetting(best.params))}`,
  ).join(" · ");
}

export class ProgressDisplay {
  private readonly medium: "terminal" | "file" | undefined;
  private readonly startedAt = Date.now();
  private bar: SingleBar | undefined;
  private phase: Phase = { unit: "", start: 0, done: 0 };
  private latestStatus = (): string => "";
  private timer: NodeJS.Timeout | undefined;
  private pauseMs = FIRST_PAUSE_MS;

  constructor(quiet: boolean | undefined) {
    if (quiet) return;
    if (process.stderr.isTTY) this.medium = "terminal";
    else if (attempt(() => fstatSync(2).isFile())) this.medium = "file";
  }

  /** Shows the progress of work with a known total. */
  count(progress: Progress): void {
    const { unit, done, total } = progress;
    if (unit !== this.phase.unit) this.phase = { unit, start: performance.now(), done };
    if (this.medium === "file") this.status(() => formatProgress(progress, this.phase));
    if (this.medium !== "terminal") return;
    const payload = { status: formatProgress(progress, this.phase) };
    if (!this.bar) {
      const { SingleBar, Presets } = createRequire(import.meta.url)("cli-progress") as typeof import("cli-progress");
      const options = {
        format: "{bar} {status}",
        barsize: 24,
        clearOnComplete: true,
        linewrap: true,
        gracefulExit: false,
      };
      this.bar = new SingleBar(options, Presets.shades_classic);
      this.bar.start(total, done, payload);
    }
    this.bar.setTotal(total);
    this.bar.update(done, payload);
  }

  /** Shows a line of status, for work with no known end. `text` is called whenever the line is written. */
  status(text: () => string): void {
    this.latestStatus = text;
    if (!this.medium || this.timer) return;
    if (this.medium === "file") this.writeLineLater();
    else {
      const draw = (): boolean =>
        process.stderr.write(CLEAR_LINE + printable(this.latestStatus()).slice(0, (process.stderr.columns || 80) - 1));
      draw();
      this.timer = setInterval(draw, STATUS_INTERVAL_MS).unref();
    }
  }

  notice(message: string): void {
    if (this.medium === "terminal") this.clear();
    printError(message);
  }

  clear(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.bar?.stop();
    this.bar = undefined;
    if (this.medium === "terminal") process.stderr.write(CLEAR_LINE);
  }

  private writeLineLater(): void {
    this.timer = setTimeout(() => {
      printError(`after ${formatDuration(Date.now() - this.startedAt)}: ${this.latestStatus()}`);
      this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
      this.writeLineLater();
    }, this.pauseMs).unref();
  }
}
