// Answers mirror the instances' tree: answers/<solver>/<path below the root>.out. Distinct tasks get distinct
// paths, and none leaves the run folder.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { codeOf, tryTo } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import type { AnswerFolder } from "./protocol.ts";

const ANSWERS_FOLDER = "answers";

const LONGEST_NAME_BYTES = 240;

function withDigest(stem: string, original: string): string {
  return `${stem}%${createHash("sha256").update(original).digest("hex").slice(0, 12)}`;
}

function fitted(name: string): string {
  const escaped = name.includes("%") ? name.replaceAll("%", "%25") : name;
  const fits = escaped.length * 3 <= LONGEST_NAME_BYTES || Buffer.byteLength(escaped) <= LONGEST_NAME_BYTES;
  return fits ? escaped : withDigest([...escaped].slice(0, 50).join(""), name);
}

function folderName(name: string): string {
  return name === ".."
    ? "%2E%2E"
    : fitted(name)
        .replace(/\.out$/, "%2Eout")
        .replace(":", "%3A");
}

function solverFolder(label: string): string {
  return /^\w[\w.-]{0,59}$/.test(label) ? label : withDigest(label.replace(/\W+/g, "_").slice(0, 40), label);
}

export class AnswerFiles {
  private readonly cwd: string;
  private readonly folder: AnswerFolder;
  private readonly solverFolders = new Map<string, string>();
  private last = { folder: undefined as string | undefined, mirrored: "" };

  constructor(cwd: string, folder: AnswerFolder) {
    this.cwd = cwd;
    this.folder = folder;
  }

  /** Relative to the run folder. */
  pathOf(instance: string, label: string): string {
    const nameStart = instance.lastIndexOf("/") + 1;
    const folder = instance.slice(0, nameStart);
    if (folder !== this.last.folder) {
      const steps = relative(this.folder.root, resolve(this.cwd, folder)).split(sep).filter(Boolean);
      this.last = { folder, mirrored: steps.map((step) => `${folderName(step)}/`).join("") };
    }
    const solver = getOrAdd(this.solverFolders, label, () => solverFolder(label));
    return `${ANSWERS_FOLDER}/${solver}/${this.last.mirrored}${fitted(instance.slice(nameStart))}.out`;
  }

  write(instance: string, label: string, answer: Uint8Array): void {
    const path = `${this.folder.runFolder}/${this.pathOf(instance, label)}`;
    tryTo(`write ${path}`, () => {
      try {
        writeFileSync(path, answer);
      } catch (error) {
        if (codeOf(error) !== "ENOENT") throw error;
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, answer);
      }
    });
  }
}
