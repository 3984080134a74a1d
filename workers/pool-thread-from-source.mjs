// On Node 20 a thread does not inherit tsx's loader.
import { tsImport } from "tsx/esm/api";

export const { handle } = await tsImport("./pool-thread.ts", import.meta.url);
