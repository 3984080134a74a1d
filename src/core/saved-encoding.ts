// Text as an editor would show it: UTF-8 or UTF-16 of either byte order, less its byte-order mark.
import { isAscii } from "node:buffer";
import { asBuffer, withoutByteOrderMark } from "./bytes.ts";
import { MIB } from "./units.ts";

/**
 * A heap that overflows by one large string ends the whole process. Node keeps a long string outside the heap if it
 * is made from Latin-1 or UTF-16, so a long text goes by way of those.
 */
function decodeOutsideHeap(bytes: Buffer, encoding: string): string {
  if (encoding === "utf-8" && isAscii(bytes)) return bytes.toString("latin1");
  const decoder = new TextDecoder(encoding);
  const units = Buffer.allocUnsafeSlow(encoding === "utf-8" ? 2 * bytes.length : bytes.length + 2);
  let filled = 0;
  for (let at = 0; at < bytes.length; at += MIB) {
    const part = decoder.decode(bytes.subarray(at, at + MIB), { stream: at + MIB < bytes.length });
    filled += units.write(part, filled, "utf16le");
  }
  return units.toString("utf16le", 0, filled);
}

export function decodeSavedText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first > 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second > 0);
  const encoding = littleEndian ? "utf-16le" : bigEndian ? "utf-16be" : "utf-8";
  const text = withoutByteOrderMark(asBuffer(bytes));
  if (text.length > MIB) return decodeOutsideHeap(text, encoding);
  return encoding === "utf-8" ? text.toString() : new TextDecoder(encoding).decode(text);
}
