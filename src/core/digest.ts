import type { Hash } from "node:crypto";
import { createRequire } from "node:module";

/** Most runs hash nothing, and loading the module would add a twentieth to a short one. */
export function sha256(): Hash {
  return (createRequire(import.meta.url)("node:crypto") as typeof import("node:crypto")).createHash("sha256");
}
