// Where modules are kept as plain JavaScript. A process that plans many runs, as under `--watch`, must not pile them up.
import { rmSync } from "node:fs";

const folders: string[] = [];
let holders = 0;

export const noteTranslations = (folder: string): void => void folders.push(folder);

/** Before planning. Gives the function that lets go, and the last holder to do so removes them all. */
export function holdTranslations(): () => void {
  holders++;
  return () => {
    if (--holders === 0) for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
  };
}
