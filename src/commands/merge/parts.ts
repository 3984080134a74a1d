// Finds the parts that `merge` is given, and reads each as if it had been made in one project, here if possible.

import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { commonFolder } from "../../core/paths.ts";
import { oracleSpec } from "../../engine/protocol.ts";
import { moveRecord } from "../../journal/project.ts";
import { readLastInvocation } from "../../journal/read.ts";
import type { Shard } from "../../record/entries.ts";
import { RunRecord } from "../../record/record.ts";
import { findRunFolders, type LeftOut } from "../run-index.ts";

/** The run folders at or below these, each once. */
export function findParts(given: string[]): string[] {
  const seen = new Set<string>();
  return given.flatMap((folder) => {
    if (!isFolder(folder))
      throw new SolvepoolError(existsSync(folder) ? `${folder} is not a run folder` : `there is no folder ${folder}`);
    const unreadable: LeftOut = [];
    if (findRunFolders(folder, new Set(), unreadable).length === 0 || unreadable.length > 0)
      throw new SolvepoolError(
        unreadable.map((left) => `${left.folder}: ${left.reason}`)[0] ?? `${folder} holds no run`,
      );
    return findRunFolders(folder, seen);
  });
}

export interface Part {
  folder: string;
  record: RunRecord;
  /** A run that is no shard counts as the only shard of its instances. */
  shard: Pick<Shard, "index" | "count" | "total" | "root"> & Partial<Shard>;
  /** Where the part's project was. */
  madeIn: string;
  /** What the part's answers and logs are named by. `root` is their folder of instances, as a path from the set's. */
  naming: { labels: string[]; oracle: string | undefined; root: string };
}

/** A part's journal is missing or has lost its start, as when its machine died at once. */
export class EmptyPartError extends SolvepoolError {}

function readMergeable(folder: string, withResults: boolean): RunRecord {
  const record = readLastInvocation(folder, withResults);
  if (!(record instanceof RunRecord)) throw new EmptyPartError(`the journal of ${folder} has no run`);
  const { start, plan, finished, lacking } = record;
  if (start.tuning) throw new SolvepoolError(`${folder} was made by tune, whose searches cannot be merged`);
  if (plan.profile) throw new SolvepoolError(`${folder} was made with --profile, and profiles cannot be merged`);
  if (lacking) throw new SolvepoolError(`${folder} is a merged run that lacks shards; give its parts in its place`);
  if (start.submission !== undefined && !finished)
    throw new SolvepoolError(`${folder} is an unfinished run under --slurm; --resume it first`);
  return record;
}

export class PartReader {
  /** Where the merged run has its files, and how the first part named its instances. */
  private home: { project: string; cwd: string; root: string; paths: string; isAbsolute: boolean } | undefined;

  read(folder: string, withResults: boolean): Part {
    const record = readMergeable(folder, withResults);
    const { start, plan, variants, instances } = record;
    const labels = variants.map(({ label }) => label);
    const madeIn = plan.project;
    moveRecord(record, [madeIn, this.home?.project ?? chooseProject(record)]);
    const shard = start.shard ?? { index: 1, count: 1, total: record.instanceCount, root: findRoot(record) };
    const paths = `${start.request.paths}`;
    this.home ??= {
      project: plan.project,
      cwd: plan.cwd,
      root: shard.root,
      paths,
      isAbsolute: isAbsolute(instances[0] ?? ""),
    };
    const { home } = this;
    const naming = { labels, oracle: oracleSpec(plan)?.fingerprint, root: relative(shard.root, start.answersRoot) };
    // The instances may lie outside the project, in another folder on each machine.
    if (shard.root !== home.root || plan.cwd !== home.cwd || paths !== home.paths) {
      const { cwd } = plan;
      instances.forEach((path, instance) => {
        const moved = resolve(home.root, relative(shard.root, resolve(cwd, path)));
        instances[instance] = home.isAbsolute ? moved : relative(home.cwd, moved);
      });
      plan.cwd = home.cwd;
    }
    return { folder, record, shard, madeIn, naming };
  }
}

/** A run that was killed early has not listed all its instances. */
const findRoot = ({ plan, instances, instanceCount, start }: RunRecord): string =>
  instances.filter(Boolean).length === instanceCount ? commonFolder(plan.cwd, instances) : start.answersRoot;

/** The project in the working directory, if it has the part's instances. Otherwise the one that the part was made in. */
function chooseProject({ plan: { cwd, project }, instances }: RunRecord): string {
  const [first = ""] = instances;
  const isHere = first !== "" && existsSync(isAbsolute(first) ? relative(cwd, first) : first);
  return isHere ? resolve(relative(cwd, project)) : project;
}
