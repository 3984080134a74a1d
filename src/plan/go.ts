// Go, with all the files that it compiles, those of cgo included.

import { basename, dirname, join } from "node:path";
import { isFile } from "../core/files.ts";
import { type Build, doesNotCompile, runBuildStep } from "./build-step.ts";
import { cacheFolder, useInCache } from "./cache.ts";
import { digest, digestFile } from "./fingerprint.ts";
import { sourcesOf } from "./sources.ts";

const KINDS = ["Go", "Cgo", "C", "CXX", "M", "H", "F", "S", "Swig", "SwigCXX", "Syso", "Embed"];
const filesOfKind = (kind: string): string => `{{range .${kind}Files}}{{$.Dir}}/{{.}}\n{{end}}`;

/** A new file in the folder of an imported package is compiled too, so that folder counts. */
const FILES = `{{if not .Standard}}${KINDS.map(filesOfKind).join("")}{{if .DepOnly}}{{.Dir}}\n{{end}}{{with .Module}}{{.GoMod}}{{end}}{{end}}`;

export async function compileGo({ tool: [go, ...flags], sources, target, env }: Build): Promise<string[]> {
  if (/^[_.]|_test\.go$/.test(basename(sources[0]))) {
    throw doesNotCompile(sources[0], "Go builds no file whose name starts with _ or . or ends in _test.go");
  }
  const variables: Build["env"] = { ...env, GOCACHE: process.env.GOCACHE || useInCache(join(cacheFolder(), "go")) };
  // In the source's folder, where Go finds its go.mod.
  const step = (words: string[]): Promise<string> =>
    runBuildStep([go, ...words, ...sources], dirname(sources[0]), sources[0], variables);
  const listed = (await step(["list", ...flags, "-deps", "-f", FILES])).split("\n").filter(Boolean);
  const brought = await Promise.all(
    listed.filter((path) => isFile(path) && /\.(go|[ch]\w*)$/.test(path)).map((path) => sourcesOf(path)),
  );
  const included = brought.flatMap((files) => files.slice(1)).filter((path) => !listed.includes(path));
  // Go's own cache overlooks a header that is not in its package, but not a flag.
  if (included.length > 0)
    variables.CGO_CPPFLAGS = `${env.CGO_CPPFLAGS ?? ""} -DSOLVEPOOL_HEADERS=_${digest(...included.map(digestFile))}`;
  await step(["build", ...flags, "-o", target]);
  return [...listed, ...included];
}
