// What `--build` may make a program of. No fingerprint shows that, since a program may load a library that is built too.
import { join } from "node:path";
import { attempt } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import { digest, digestFile } from "./fingerprint.ts";
import { Repository } from "./revisions/repository.ts";
import { isBuildFile, isNamedAsCode } from "./sources.ts";

/** The sources and makefiles that git tracks. Outside a repository, none are known. */
export async function buildSourcesOf({ cwd, buildCwd = cwd }: Request): Promise<string[]> {
  const repository = await Repository.around(buildCwd).catch(() => undefined);
  const tracked = repository ? (await repository.tracked(["."])).map((path) => join(repository.root, path)) : [];
  return tracked.filter((path) => isNamedAsCode(path) || isBuildFile(path));
}

export async function buildStampOf(request: Request): Promise<string> {
  const contents = (await buildSourcesOf(request)).map((path) => attempt(() => digestFile(path)) ?? "");
  return digest(`${request.build}`, contents.join());
}
