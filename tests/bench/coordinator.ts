// What the coordinator spends on a result: scheduling, the record, the journal and every report.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "../support/paths.ts";
import { freshOut, interleaved, peerFile, run, target } from "./measure.ts";

export function coordinator(): void {
  // Beside the build, whose page it reads. Under tsx, the same code would be slower.
  const outfile = join(ROOT, "dist/instant-backend.js");
  const entryPoints = [peerFile("instant_backend.ts")];
  buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  const costOf = (count: number) => () =>
    Number(run([process.execPath, "--expose-gc", outfile, `${count}`, freshOut()]));
  const { small, large } = interleaved({ small: costOf(100_000), large: costOf(1_000_000) });
  target("the coordinator's time for each of 100,000 results", small, "at most", 2, " µs");
  target("the coordinator's time for each of 1,000,000 results", large, "at most", 2, " µs");
  rmSync(outfile);
}
