// `--profile` and `--inspect`, in the module's process.
import { appendFileSync } from "node:fs";
import type { Profiler as Cdp, Runtime, Session } from "node:inspector";
import { createRequire, findSourceMap, type SourceMapping } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { attempt } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { PROFILE_PREFIX, type Sampled } from "./messages.ts";

const SAMPLE_EVERY_US = 250;
const USUAL_PORT = 9229;
const GARBAGE_COLLECTOR = "(garbage collector)";

/** It would add to the start of every other host. */
const inspector = (): typeof import("node:inspector") => createRequire(import.meta.url)("node:inspector");

/** Node prints the address. Debuggers look at the usual port by themselves, and any other does where that is taken. */
export function waitForDebugger(): void {
  for (const port of [USUAL_PORT, 0]) if (!inspector().url()) attempt(() => inspector().open(port, "127.0.0.1"));
  inspector().waitForDebugger();
}

const OWN_FOLDER = `${pathToFileURL(dirname(fileURLToPath(import.meta.url))).href}/`;

/** In the source, where the file was translated. */
function inSource(frame: Runtime.CallFrame): Runtime.CallFrame {
  const { url, lineNumber, columnNumber } = frame;
  const entry = (url && findSourceMap(url)?.findEntry(lineNumber, columnNumber)) as SourceMapping | undefined;
  if (!entry?.originalSource) return frame;
  const source = entry.originalSource.replace(/^file:\/+/, "file:///");
  return { ...frame, url: source, lineNumber: entry.originalLine, columnNumber: entry.originalColumn };
}

/** Only what the user's code does and calls, and the garbage collector. V8 may count a small function as its caller. */
function usersPart({ nodes, samples = [], timeDeltas = [] }: Cdp.Profile): Omit<Sampled, "label"> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const [places, kept] = [new Map<number, number>(), [] as Sampled["nodes"]];
  const waiting = [{ node: nodes[0], parent: -1 }];
  for (const { node, parent } of waiting) {
    const { url, functionName } = node.callFrame;
    const isUsers = /^(file:|\/|wasm:)/.test(url) && !url.startsWith(OWN_FOLDER);
    if (parent >= 0 || isUsers || functionName === GARBAGE_COLLECTOR)
      places.set(node.id, kept.push({ parent, frame: inSource(node.callFrame) }) - 1);
    for (const child of node.children ?? [])
      waiting.push({ node: byId.get(child) as Cdp.ProfileNode, parent: places.get(node.id) ?? -1 });
  }
  // A sample lasts until the next one.
  const lasting = samples.flatMap((id, at): [number, number][] =>
    places.has(id) ? [[places.get(id) as number, Math.max(timeDeltas[at + 1] ?? 0, 0)]] : [],
  );
  return { nodes: kept, samples: lasting };
}

export class Profiler {
  private session: Session | undefined;
  private label: string | undefined;

  constructor(private readonly folder: string) {}

  /** It goes on between tasks, since starting it takes longer than many a task. */
  follow(label: string): void {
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
    // In the same thread, the reply comes at once.
    let sampled: Sampled | undefined;
    this.session?.post("Profiler.stop", (_, reply) => {
      sampled = reply && { label, ...usersPart(reply.profile) };
    });
    makeFolder(folder);
    if (sampled) appendFileSync(join(folder, PROFILE_PREFIX + process.pid), `${JSON.stringify(sampled)}\n`);
  }
}
