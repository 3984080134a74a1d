import { randomUUID } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { type Build, doesNotCompile, runBuildStep } from "./build-step.ts";
import { cacheFolder, useInCache } from "./cache.ts";

export async function compileGo({ tool: [go, ...flags], sources, target, env, trace }: Build): Promise<void> {
  const [main] = sources;
  if (/^[_.]|_test\.go$/.test(basename(main))) {
    throw doesNotCompile(main, "Go builds no file whose name starts with _ or . or ends in _test.go");
  }
  const variables = {
    ...env,
    GOCACHE: process.env.GOCACHE || useInCache(join(cacheFolder(), "go")),
    // Go's own cache overlooks a header of cgo that is not in its package, but not a flag.
    CGO_CPPFLAGS: `${env.CGO_CPPFLAGS ?? ""} -DSOLVEPOOL_BUILD=_${randomUUID().slice(0, 8)}`,
  };
  // In the source's folder, where Go finds its go.mod.
  const step = { cwd: dirname(main), env: variables, trace };
  await runBuildStep([go, "build", ...flags, "-o", target, ...sources], step, main);
}
