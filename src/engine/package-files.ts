// Where the package's own files are, whether it runs from the build or from source under tsx.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

const FROM_SOURCE = new URL(import.meta.url).pathname.endsWith(".ts");

export function packageFile(path: string): string {
  return fileURLToPath(new URL(`${FROM_SOURCE ? "../.." : ".."}/${path}`, import.meta.url));
}

const PACKAGE_PATHS = ["dist/", "src/", "workers/", "package.json"].map(packageFile);

/** Whether the file is solvepool's or esbuild's. A module's host loads these to translate and run the module. */
export const isSolvepoolCode = (path: string): boolean =>
  PACKAGE_PATHS.some((folder) => path.startsWith(folder)) || /\/node_modules\/@?esbuild\//.test(path);

export function poolThreadFile(): string {
  return packageFile(FROM_SOURCE ? "workers/pool-thread-from-source.mjs" : "dist/pool-thread.cjs");
}

/** The arguments that make Node run a host. */
export function hostArguments(name: "module-host" | "counting-host"): string[] {
  if (!FROM_SOURCE) return [packageFile(`dist/${name}.cjs`)];
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx"));
  return ["--import", tsx.href, packageFile(`workers/${name}.ts`)];
}
