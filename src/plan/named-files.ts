// The files that a command names in other ways than as a whole word. They are no part of its fingerprint, which
// released runs have stored, and `--resume` looks at them beside that.
import { resolve } from "node:path";
import { isFile } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { type Command, LITERAL, type NamedFile, SEED_PLACEHOLDER } from "../engine/protocol.ts";
import { fingerprintOf } from "./fingerprint.ts";

/** As in `--with=a.cfg`, `@a.cfg`, `CONFIG=a.cfg`, `sh -c 'cat a.cfg'` and `s{seed}.cfg`, but not after `>`. */
function namesIn({ words, env }: Command): string[] {
  const texts = [...words, ...Object.values(env)].map((word) => word.replaceAll(LITERAL, ""));
  const parts = texts.flatMap((text) => [
    text,
    text.replace(/^[^=]*=|^@/, ""),
    ...text.replace(/>\s*\S+/g, "").split(/[\s=@:,;<>|&"'()]+/),
  ]);
  return [...new Set(parts)].filter(
    (name) => name !== "" && (name.includes(SEED_PLACEHOLDER) || !words.includes(name)),
  );
}

/** The finder gives undefined for a command that names none. */
export function namedFileFinder(
  cwd: string,
  ownNames: unknown[],
  seeds: number[],
): (command: Command) => Promise<NamedFile[] | undefined> {
  const known = new Map<string, Promise<NamedFile[]>>();
  const filesNamed = async (template: string): Promise<NamedFile[]> => {
    const files: NamedFile[] = [];
    for (const seed of template.includes(SEED_PLACEHOLDER) ? seeds : [undefined]) {
      const path = resolve(cwd, template.replaceAll(SEED_PLACEHOLDER, `${seed}`));
      // What the system provides changes by itself.
      if (ownNames.includes(template) || /^\/(proc|sys|dev)\//.test(path) || !isFile(path)) continue;
      files.push({ path, seed, digest: await fingerprintOf(path).catch(() => "unreadable") });
    }
    return files;
  };
  return async (command) => {
    const files = (
      await Promise.all(namesIn(command).map((name) => getOrAdd(known, name, () => filesNamed(name))))
    ).flat();
    return files.length > 0 ? files : undefined;
  };
}
