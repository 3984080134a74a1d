/** For each suffix, the program that unpacks it. `.gz` needs none, since Node has zlib. */
export const UNPACKERS = {
  ".gz": undefined,
  ".xz": ["xz", "--decompress", "--stdout"],
  ".bz2": ["bzip2", "--decompress", "--stdout"],
  ".zst": ["zstd", "--decompress", "--stdout", "--long=31"],
};

export type ArchiveSuffix = keyof typeof UNPACKERS;

export function archiveSuffix(name: string): ArchiveSuffix | undefined {
  // A shortcut for the commonest ending, since this runs several times for each file of a large folder.
  if (name.endsWith(".in")) return undefined;
  return /(?<=[^/])\.(gz|xz|bz2|zst)$/i.exec(name)?.[0].toLowerCase() as ArchiveSuffix | undefined;
}

/** The name of the file inside an archive, or the name itself. */
export function withoutArchiveSuffix(name: string): string {
  return name.slice(0, name.length - (archiveSuffix(name)?.length ?? 0));
}
