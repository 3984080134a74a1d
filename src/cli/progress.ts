// Progress on stderr, for terminals only.

import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import type { Progress } from "../core/progress.ts";
import { formatDuration, threeDigits } from "../core/units.ts";
import { grouped, printable, said, settingInWords } from "../core/words.ts";
import { formatShare } from "../export/words/figures.ts";
import { printError } from "./console.ts";

const CLEAR_LINE = "\r\x1b[K";
const STATUS_INTERVAL_MS = 100;

export class ProgressDisplay {
  private readonly enabled: boolean;
  private bar: SingleBar | undefined;
  private phase = { unit: "", start: 0, done: 0 };
  private latestStatus = (): string => "";
  private statusTimer: NodeJS.Timeout | undefined;

  constructor(quiet: boolean | undefined) {
    this.enabled = !quiet && process.stderr.isTTY === true;
  }

  count({ unit, done, total, best }: Progress): void {
    if (!this.enabled) return;
    if (unit !== this.phase.unit) this.phase = { unit, start: performance.now(), done };
    const perMs = (done - this.phase.done) / (performance.now() - this.phase.start);
    const left = formatDuration(Math.ceil((total - done) / perMs / 1000) * 1000 || 1000);
    const status = said(
      `${grouped(done)}/${grouped(total)} ${unit}`,
      !best && perMs > 0 && `${grouped(Number(threeDigits(perMs * 1000)))}/s`,
      perMs > 0 && `${left} left`,
      best &&
        `best so far${best.gain ? ` (about ${formatShare(best.gain)} better)` : ""}: ${printable(settingInWords(best.params))}`,
    );
    const payload = { status: status.join(" · ") };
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

  /** For work with no known end. */
  status(text: () => string): void {
    this.latestStatus = text;
    if (!this.enabled || this.statusTimer) return;
    const draw = (): boolean =>
      process.stderr.write(CLEAR_LINE + printable(this.latestStatus()).slice(0, (process.stderr.columns || 80) - 1));
    draw();
    this.statusTimer = setInterval(draw, STATUS_INTERVAL_MS).unref();
  }

  notice(message: string): void {
    this.clear();
    printError(message);
  }

  clear(): void {
    clearInterval(this.statusTimer);
    this.statusTimer = undefined;
    this.bar?.stop();
    this.bar = undefined;
    if (this.enabled) process.stderr.write(CLEAR_LINE);
  }
}
