// What planning takes hold of: translations of modules, and entries of the cache. A process that plans many runs, as
// under `--watch`, must not pile them up.

const releases: (() => void)[] = [];
let holders = 0;

export const onRelease = (release: () => void): void => void releases.push(release);

/** Before planning. Gives the function that lets go, and the last holder to do so releases everything. */
export function holdResources(): () => void {
  holders++;
  return () => {
    if (--holders === 0) for (const release of releases.splice(0)) release();
  };
}
