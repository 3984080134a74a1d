// Turns the events of workers/launcher/observer.h into the files that a process read and wrote.

import { fstatSync, readlinkSync, readSync, realpathSync } from "node:fs";
import { basename, dirname, normalize } from "node:path";
import { toText } from "../../core/bytes.ts";
import { attempt } from "../../core/errors.ts";
import { without } from "../../core/lists.ts";
import { isWithin } from "../../core/paths.ts";
import { isSolvepoolCode } from "../package-files.ts";
import { scratchPath } from "../processes/supervisor.ts";
import { readHead } from "../sources/file.ts";
import { findListings } from "./listings.ts";
import { NO_REFERENCE_FILE, type Reads, readPathStamp, SOURCE_LINK, STAMPS } from "./reads.ts";

/** The kinds of event. Each is one letter, as in `enum kind` in observer.h. */
export const [ASKS, READS, STARTS, LISTS, UPDATES, OVERWRITES, ADDS, MEETS, CLASHES, HIDES] = "srxluwafc!";

/** These files are no inputs, since the system rewrites them whenever a package, a user or the network changes. */
const BOOKKEEPING = /^\/etc\/(ld\.so\.cache|passwd|group|hosts|resolv\.conf)$/;

/** Normalises a path. `..` after a link leaves the link's target, so this returns undefined if that is missing. */
function normalizeEventPath(path: string): string | undefined {
  if (!/\/\.{0,2}(\/|$)/.test(path)) return path;
  const end = `${path}/`.lastIndexOf("/../") + 3;
  const folder = end < 3 ? "" : attempt(() => realpathSync.native(path.slice(0, end)));
  return folder === undefined ? folder : normalize(end < 3 ? path : folder + path.slice(end)).replace(/(?<=.)\/$/, "");
}

/** An event's path is empty if it has none, or if its folder is missing. */
export function parseEvents(text: string): [kind: string, stamp: string, path: string][] {
  return text.split("\0").map((event) => {
    const space = event.indexOf(" ");
    return [event[0], event.slice(1, space), normalizeEventPath(event.slice(space + 1)) ?? ""];
  });
}

/** Reads the complete events in a log from `offset` on. */
export function readEventsAfter(log: number, offset: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(log).size - offset);
  const read = bytes.subarray(0, bytes.length && readSync(log, bytes, 0, bytes.length, offset));
  return read.subarray(0, read.lastIndexOf(0) + 1);
}

const interpreters = new Map<string, string | undefined>();

/** The kernel opens the program of a `#!` line itself, so no event names it. */
function findInterpreter(path: string, stamp: string): string | undefined {
  const key = stamp + path;
  if (!interpreters.has(key)) interpreters.set(key, /^#![ \t]*(\/[^ \t\n]+)/.exec(toText(readHead(path, 256)))?.[1]);
  return interpreters.get(key);
}

/** Gathers the events of one task, or of a module's process since it started. */
export class EventCollector {
  private readonly files = new Map<string, string>();
  private readonly programs = new Set<string>();
  private readonly opened = new Map<string, string>();
  private readonly listed = new Set<string>();
  private readonly written = new Set<string>();
  /** The files that were opened for reading and writing, as a database is, and so may be unchanged. */
  private readonly updated = new Map<string, string>();
  /** The files that were opened for appending. They too may be unchanged, if the aim was only that they exist. */
  private readonly added = new Map<string, string>();
  /** The files whose contents could be read before the first write to them. */
  private readonly readFirst = new Set<string>();
  private readonly flags: Omit<Reads, "files" | "programs" | "written"> = {};
  private readonly scratch = scratchPath("");
  private hasTranslated = false;

  /** `planningScratch` is the scratch folder of the thread that planned the run, and `cwd` is the process's. */
  constructor(
    private readonly planningScratch: string,
    private readonly cwd: string,
  ) {}

  add(events: string): this {
    for (const [kind, stamp, path] of parseEvents(events)) {
      if (kind === HIDES) this.flags.isUnobservable = true;
      if (!path) continue;
      if (kind === CLASHES) this.flags.clash = path;
      else if (kind === MEETS) this.flags.meets = true;
      else if (isWithin(this.scratch, path) || isWithin(this.planningScratch, path)) this.addScratch(kind, stamp, path);
      else if (isSolvepoolCode(path)) this.hasTranslated ||= kind === STARTS;
      else if (!BOOKKEEPING.test(path)) this.addFile(kind, stamp, path);
    }
    return this;
  }

  get reads(): Reads {
    const { flags, listed, opened, cwd, hasTranslated } = this;
    // A file that was opened for updating counts as read if it is unchanged, and otherwise as overwritten.
    const updated: string[] = [];
    for (const [path, stamp] of this.updated) {
      const isSame = readPathStamp(path) === stamp;
      if (!isSame && stamp !== STAMPS.missing && !this.written.has(path) && !this.added.has(path)) updated.push(path);
      this.addFile(isSame ? READS : OVERWRITES, stamp, path);
    }
    // A file that was opened for appending counts as written, unless it was also read and is unchanged.
    const added = [...this.added].filter(([path, stamp]) => !opened.has(path) || readPathStamp(path) !== stamp);
    const written = new Set([...this.written, ...added.map(([path]) => path)]);
    const files = new Map([...this.files].filter(([path]) => !written.has(path)));
    const programs = [...this.programs].filter((path) => files.has(path));
    const made = [...written].filter((path) => this.files.has(path) || this.updated.has(path));
    const revised = made.filter((path) => this.readFirst.has(path));
    const reads = { files, programs, written: [...written], made, revised, updated, ...flags };
    if (listed.size === 0) return reads;
    const found = [...files].filter(([, stamp]) => stamp !== STAMPS.missing && stamp !== STAMPS.folder);
    const folders = without([...listed], [...written].map(dirname));
    for (const path of findListings({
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

  /** A scratch file counts as an input only through its link to a user's file, or as a translation of one. */
  private addScratch(kind: string, stamp: string, path: string): void {
    if (kind === READS && basename(path) === NO_REFERENCE_FILE) this.flags.needsReference = true;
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
    if (kind === OVERWRITES) this.flags.overwritten ??= path;
    if (kind !== ASKS && kind !== READS && kind !== STARTS) return;
    // A task may wait for a file to appear, so a later stamp replaces an earlier one until the file is opened.
    this.files.set(path, (this.opened.get(path) ?? stamp) === stamp ? stamp : STAMPS.mixed);
    if (kind === ASKS || stamp === STAMPS.missing) return;
    this.opened.set(path, this.files.get(path) as string);
    if (kind !== STARTS || this.programs.has(path)) return;
    this.programs.add(path);
    const interpreter = findInterpreter(path, stamp);
    if (interpreter) this.addFile(STARTS, readPathStamp(interpreter), interpreter);
  }
}

/** How a build came to its files, which shows whether it tracks its dependencies. */
export interface Openings {
  /** The files that existed, and were opened for reading or started. */
  opened: Set<string>;
  /** The opened files that were first asked about, and opened only after another program started, as under `make`. */
  checked: Set<string>;
  /** The files that were opened in a mode that can change them in place. */
  writable: Set<string>;
}

export function findOpenings(events: string): Openings {
  const opened = new Set<string>();
  const checked = new Set<string>();
  const writable = new Set<string>();
  const startsBeforeAsking = new Map<string, number>();
  let starts = 0;
  for (const [kind, stamp, path] of parseEvents(events)) {
    if (kind === UPDATES || kind === ADDS) writable.add(path);
    if (stamp === STAMPS.missing) continue;
    if (kind === ASKS && !startsBeforeAsking.has(path)) startsBeforeAsking.set(path, starts);
    if (kind !== READS && kind !== STARTS) continue;
    if (!opened.has(path) && (startsBeforeAsking.get(path) ?? starts) < starts) checked.add(path);
    opened.add(path);
    if (kind === STARTS) starts++;
  }
  return { opened, checked, writable };
}
