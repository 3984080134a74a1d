// Carries out `--profile` and `--inspect`, inside the module's host process.
import { appendFileSync } from "node:fs";
import type { Profiler as Cdp, Runtime, Session } from "node:inspector";
import { createRequire, findSourceMap, type SourceMapping } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { PROFILE_PREFIX, type ProfileSamples } from "./messages.ts";

const SAMPLE_EVERY_US = 250;
const DEFAULT_PORT = 9229;
const GARBAGE_COLLECTOR = "(garbage collector)";

/** The inspector is loaded on demand, since it would slow the start of every other host. */
const inspector = (): typeof import("node:inspector") => createRequire(import.meta.url)("node:inspector");

/** Node prints the address. Debuggers find the default port by themselves, and a free one is used if it is taken. */
export function waitForDebugger(): void {
  for (const port of [DEFAULT_PORT, 0]) if (!inspector().url()) attempt(() => inspector().open(port, "127.0.0.1"));
  inspector().waitForDebugger();
}

const HOST_FOLDER = `${pathToFileURL(dirname(fileURLToPath(import.meta.url))).href}/`;

/** Maps a frame of a translated file back to its source. */
function mapToSource(frame: Runtime.CallFrame): Runtime.CallFrame {
  const { url, lineNumber, columnNumber } = frame;
  const entry = (url && findSourceMap(url)?.findEntry(lineNumber, columnNumber)) as SourceMapping | undefined;
  if (!entry?.originalSource) return frame;
  const source = entry.originalSource.replace(/^file:\/+/, "file:///");
  return { ...frame, url: source, lineNumber: entry.originalLine, columnNumber: entry.originalColumn };
}

/** Keeps the user's code, what it calls, and the garbage collector. V8 may count a small function as its caller. */
function keepUserCode({ nodes, samples = [], timeDeltas = [] }: Cdp.Profile): Omit<ProfileSamples, "label"> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const indexById = new Map<number, number>();
  const kept: ProfileSamples["nodes"] = [];
  const queue = [{ node: nodes[0], parent: -1 }];
  for (const { node, parent } of queue) {
    const { url, functionName } = node.callFrame;
    const isUserCode = /^(file:|\/|wasm:)/.test(url) && !url.startsWith(HOST_FOLDER);
    if (parent >= 0 || isUserCode || functionName === GARBAGE_COLLECTOR)
      indexById.set(node.id, kept.push({ parent, frame: mapToSource(node.callFrame) }) - 1);
    for (const child of node.children ?? [])
      queue.push({ node: byId.get(child) as Cdp.ProfileNode, parent: indexById.get(node.id) ?? -1 });
  }
  // A sample lasts until the next one.
  const durations = samples.flatMap((id, index): [number, number][] =>
    indexById.has(id) ? [[indexById.get(id) as number, Math.max(timeDeltas[index + 1] ?? 0, 0)]] : [],
  );
  return { nodes: kept, samples: durations };
}

export class Profiler {
  private session: Session | undefined;
  private label: string | undefined;

  constructor(private readonly folder: string) {}

  /** Starts profiling under this label. The profiler stays on between tasks, since starting it can outlast a task. */
  startProfiling(label: string): void {
    if (label === this.label) return;
    if (!this.session) {
      this.session = new (inspector().Session)();
      this.session.connect();
      this.session.post("Profiler.enable");
      this.session.post("Profiler.setSamplingInterval", { interval: SAMPLE_EVERY_US });
    }
    this.session.post("Profiler.start");
    this.label = label;
  }

  flush(): void {
    const { label, folder } = this;
    if (label === undefined) return;
    this.label = undefined;
    // A session in the same thread replies synchronously.
    let sampled: ProfileSamples | undefined;
    this.session?.post("Profiler.stop", (_, reply) => {
      sampled = reply && { label, ...keepUserCode(reply.profile) };
    });
    makeFolder(folder);
    if (sampled) appendFileSync(join(folder, PROFILE_PREFIX + process.pid), `${JSON.stringify(sampled)}\n`);
  }
}
