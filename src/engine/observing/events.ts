// From the events of workers/launcher/observer.h to what a process read and wrote.

import { fstatSync, readlinkSync, readSync, realpathSync } from "node:fs";
import { basename, dirname, normalize } from "node:path";
import { toText } from "../../core/bytes.ts";
import { isWithin } from "../../core/common-folder.ts";
import { attempt } from "../../core/errors.ts";
import { without } from "../../core/lists.ts";
import { isSolvepoolCode } from "../package-files.ts";
import { scratchPath } from "../processes/supervisor.ts";
import { readHead } from "../sources/file.ts";
import { listingsIn } from "./listings.ts";
import { NO_REFERENCE_FILE, type Reads, SOURCE_LINK, STAMPS, stampOfPath } from "./reads.ts";

export const [ASKS, READS, STARTS, LISTS, UPDATES, OVERWRITES, ADDS, MEETS, CLASHES, HIDES] = "srxluwafc!";

/** The system rewrites these when any package is installed, a user is added or the network changes. */
const BOOKKEEPING = /^\/etc\/(ld\.so\.cache|passwd|group|hosts|resolv\.conf)$/;

/** `..` leads out of where a link points, and not out of the link's folder. Undefined where that is missing. */
function plainPath(path: string): string | undefined {
  if (!/\/\.{0,2}(\/|$)/.test(path)) return path;
  const end = `${path}/`.lastIndexOf("/../") + 3;
  const folder = end < 3 ? "" : attempt(() => realpathSync.native(path.slice(0, end)));
  return folder === undefined ? folder : normalize(end < 3 ? path : folder + path.slice(end)).replace(/(?<=.)\/$/, "");
}

/** The path is empty where an event has none, or its folder is missing. */
export function eventsIn(text: string): [kind: string, stamp: string, path: string][] {
  return text.split("\0").map((event) => {
    const space = event.indexOf(" ");
    return [event[0], event.slice(1, space), plainPath(event.slice(space + 1)) ?? ""];
  });
}

/** The whole events that a log has from that offset on. */
export function eventsAfter(log: number, offset: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(log).size - offset);
  const read = bytes.subarray(0, bytes.length && readSync(log, bytes, 0, bytes.length, offset));
  return read.subarray(0, read.lastIndexOf(0) + 1);
}

const interpreters = new Map<string, string | undefined>();

/** The kernel opens the program of a `#!` line itself, so no event names it. */
function interpreterOf(path: string, stamp: string): string | undefined {
  const key = stamp + path;
  if (!interpreters.has(key)) interpreters.set(key, /^#![ \t]*(\/[^ \t\n]+)/.exec(toText(readHead(path, 256)))?.[1]);
  return interpreters.get(key);
}

/** Gathers the events of one task, or of a module's process since it began. */
export class Events {
  private readonly files = new Map<string, string>();
  private readonly programs = new Set<string>();
  private readonly opened = new Map<string, string>();
  private readonly listed = new Set<string>();
  private readonly written = new Set<string>();
  /** Opened for writing, as a database is, and perhaps left unchanged. */
  private readonly updated = new Map<string, string>();
  /** Likewise for appending, which is also a way to make sure that a file exists. */
  private readonly added = new Map<string, string>();
  /** What they held could be read before the first write. */
  private readonly readFirst = new Set<string>();
  private readonly marks: Omit<Reads, "files" | "programs" | "written"> = {};
  private readonly scratch = scratchPath("");
  private hasTranslated = false;

  /** `planning` is the scratch folder of the thread that planned the run, and `cwd` is the process's own. */
  constructor(
    private readonly planning: string,
    private readonly cwd: string,
  ) {}

  add(events: string): this {
    for (const [kind, stamp, path] of eventsIn(events)) {
      if (kind === HIDES) this.marks.isHidden = true;
      if (!path) continue;
      if (kind === CLASHES) this.marks.clash = path;
      else if (kind === MEETS) this.marks.meets = true;
      else if (isWithin(this.scratch, path) || isWithin(this.planning, path)) this.addScratch(kind, stamp, path);
      else if (isSolvepoolCode(path)) this.hasTranslated ||= kind === STARTS;
      else if (!BOOKKEEPING.test(path)) this.addFile(kind, stamp, path);
    }
    return this;
  }

  get reads(): Reads {
    const { marks, listed, opened, cwd, hasTranslated } = this;
    const updated: string[] = [];
    for (const [path, stamp] of this.updated) {
      const isSame = stampOfPath(path) === stamp;
      if (!isSame && stamp !== STAMPS.missing && !this.written.has(path) && !this.added.has(path)) updated.push(path);
      this.addFile(isSame ? READS : OVERWRITES, stamp, path);
    }
    const added = [...this.added].filter(([path, stamp]) => !opened.has(path) || stampOfPath(path) !== stamp);
    const written = new Set([...this.written, ...added.map(([path]) => path)]);
    const files = new Map([...this.files].filter(([path]) => !written.has(path)));
    const programs = [...this.programs].filter((path) => files.has(path));
    const made = [...written].filter((path) => this.files.has(path) || this.updated.has(path));
    const revised = made.filter((path) => this.readFirst.has(path));
    const reads = { files, programs, written: [...written], made, revised, updated, ...marks };
    if (listed.size === 0) return reads;
    const found = [...files].filter(([, stamp]) => stamp !== STAMPS.missing && stamp !== STAMPS.folder);
    const folders = without([...listed], [...written].map(dirname));
    for (const path of listingsIn({
      cwd,
      folders,
      found,
      opened: without([...opened.keys()], programs),
      hasTranslated,
    }))
      files.set(path, STAMPS.none);
    const entries = found.flatMap(([path]) => (!opened.has(path) && listed.has(dirname(path)) ? path : []));
    return { ...reads, entries, listed: [...listed] };
  }

  /** Solvepool's own files are no input, but a private folder has links to the user's, and a translation has a source. */
  private addScratch(kind: string, stamp: string, path: string): void {
    if (kind === READS && basename(path) === NO_REFERENCE_FILE) this.marks.needsReference = true;
    const isPrivate = isWithin(this.cwd, path) && isWithin(this.scratch, this.cwd);
    const real = isPrivate && stamp !== STAMPS.missing ? attempt(() => realpathSync.native(path)) : undefined;
    if (real && !isWithin(this.scratch, real)) this.addFile(kind, stamp, real);
    const source = kind === READS && path.endsWith("js") && attempt(() => readlinkSync(path + SOURCE_LINK));
    if (source && !this.files.has(source)) this.files.set(source, STAMPS.copy);
  }

  private addFile(kind: string, stamp: string, path: string): void {
    const isFirst = !this.written.has(path) && !this.added.has(path) && !this.updated.has(path);
    if ((kind === UPDATES || kind === READS) && stamp !== STAMPS.missing && isFirst) this.readFirst.add(path);
    if (kind === LISTS) this.listed.add(path);
    else if (kind === UPDATES) this.updated.set(path, this.updated.get(path) ?? stamp);
    else if (kind === ADDS) this.added.set(path, this.added.get(path) ?? stamp);
    else if (kind === OVERWRITES) this.written.add(path);
    if (kind === OVERWRITES) this.marks.overwritten ??= path;
    if (kind !== ASKS && kind !== READS && kind !== STARTS) return;
    // A task may wait for a file to appear, and then rests on the file.
    this.files.set(path, (this.opened.get(path) ?? stamp) === stamp ? stamp : STAMPS.mixed);
    if (kind === ASKS || stamp === STAMPS.missing) return;
    this.opened.set(path, this.files.get(path) as string);
    if (kind !== STARTS || this.programs.has(path)) return;
    this.programs.add(path);
    const interpreter = interpreterOf(path, stamp);
    if (interpreter) this.addFile(STARTS, stampOfPath(interpreter), interpreter);
  }
}
