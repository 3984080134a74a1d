// Seeded damage to bytes and to lines.
import fc from "fast-check";

const place = fc.nat();
const TELLING = [...'0129 \n\r\t,;:-+."{}[]\\#WwLlSVe\0\xff\xef'].map((character) => character.charCodeAt(0));
const byte = fc.oneof(fc.constantFrom(...TELLING), fc.nat(255));

export const damages = fc.array(
  fc.oneof(
    fc.record({ kind: fc.constantFrom("byte", "insert"), place, byte }),
    fc.record({ kind: fc.constantFrom("digit", "drop", "repeat", "shorten", "cut", "remove"), place, other: place }),
    fc.record({ kind: fc.constant("stretch"), place, byte, other: place }),
  ),
  { minLength: 1, maxLength: 3 },
);

function once(text: string, { kind, place, other, byte }): string {
  // fast-check favours small numbers, which would all fall at the start.
  const spread = (number: number, count: number) => (Math.imul(number, 0x9e3779b1) >>> 0) % Math.max(count, 1);
  const at = spread(place, text.length);
  const character = String.fromCharCode(byte);
  if (kind === "cut") return text.slice(0, at);
  if (kind === "byte") return text.slice(0, at) + character + text.slice(at + 1);
  if (kind === "remove") return text.slice(0, at) + text.slice(at + 1 + (other % 8));
  if (kind === "insert" || kind === "stretch") {
    return text.slice(0, at) + character.repeat(kind === "insert" ? 1 : 4 ** (other % 9)) + text.slice(at);
  }
  if (kind === "digit") {
    return text.slice(0, at) + text.slice(at).replace(/\d/, (digit) => `${(Number(digit) + 1 + (other % 9)) % 10}`);
  }
  const lines = text.split(/(?<=\n)/);
  const line = spread(place, lines.length);
  if (kind === "drop") lines.splice(line, 1);
  else if (kind === "repeat") lines.splice(spread(other, lines.length + 1), 0, lines[line]);
  else lines[line] = `${lines[line].slice(0, spread(other, lines[line].length))}\n`;
  return lines.join("");
}

export function damaged(bytes: Uint8Array, some): Buffer {
  return Buffer.from(some.reduce(once, Buffer.from(bytes).toString("latin1")), "latin1");
}
