// Reads a Java class file as far as its methods. Chapter 4 of the JVM's specification has the layout.

const [TEXT, LONG, DOUBLE] = [1, 5, 6];
/** The bytes of each other kind of constant, by its tag. */
const CONSTANT_BYTES: Record<number, number> = {
  3: 4,
  4: 4,
  5: 8,
  6: 8,
  7: 2,
  8: 2,
  9: 4,
  10: 4,
  11: 4,
  12: 4,
  15: 3,
  16: 2,
  17: 4,
  18: 4,
  19: 2,
  20: 2,
};
const STATIC = 0x8;

export interface Method {
  name: string;
  descriptor: string;
  isStatic: boolean;
}

export function methodsOf(bytes: Buffer): Method[] {
  let at = 8;
  const skip = (count: number): number => {
    at += count;
    return at - count;
  };
  const next = (): number => bytes.readUInt16BE(skip(2));
  const texts: string[] = [];
  for (let index = 1, count = next(); index < count; index++) {
    const tag = bytes[skip(1)];
    const start = skip(tag === TEXT ? next() : CONSTANT_BYTES[tag]);
    if (tag === TEXT) texts[index] = bytes.toString("utf8", start, at);
    if (tag === LONG || tag === DOUBLE) index++;
  }
  // Its flags, itself and its superclass, and then its interfaces.
  skip(6);
  skip(2 * next());
  const members = (): Method[] =>
    Array.from({ length: next() }, () => {
      const member = { isStatic: (next() & STATIC) !== 0, name: texts[next()], descriptor: texts[next()] };
      for (let attributes = next(); attributes > 0; attributes--) skip(bytes.readUInt32BE(skip(6) + 2));
      return member;
    });
  // The fields come first.
  members();
  return members();
}
