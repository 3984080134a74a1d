/** Decodes text as an editor would: as UTF-8, or as UTF-16 where a byte-order mark says so. The mark is dropped. */
export function decodeSavedText(bytes: Uint8Array): string {
  const mark = (bytes[0] << 8) | bytes[1];
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes);
}
