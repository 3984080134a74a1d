// Frees what planning has taken: the translations of modules, and the marks on cache entries. A process that plans many
// runs, as under `--watch`, must not pile them up.

const releases: (() => void)[] = [];
let holders = 0;

export const onRelease = (release: () => void): void => void releases.push(release);

/** Call this before planning. It returns a function that ends the hold. The end of the last hold frees everything. */
export function holdResources(): () => void {
  holders++;
  return () => {
    if (--holders === 0) for (const release of releases.splice(0)) release();
  };
}
