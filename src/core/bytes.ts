import { SLOT_BYTES, takeSlot } from "./kernel-memory.ts";

export const NEWLINE = 0x0a;
export const CARRIAGE_RETURN = 0x0d;
export const SPACE = 0x20;
export const DOT = 0x2e;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function toBytes(data: string | Uint8Array): Uint8Array {
  return typeof data === "string" ? Buffer.from(data) : data;
}

export function toText(bytes: Uint8Array): string {
  return asBuffer(bytes).toString();
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}

export function lineNumberAt(bytes: Uint8Array, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (bytes[at] === NEWLINE) line++;
  return line;
}

export function withoutByteOrderMark(bytes: Buffer): Buffer {
  let start = 0;
  while (bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf) start += 3;
  return start === 0 ? bytes : bytes.subarray(start);
}

/**
 * A large buffer starts 16 bytes into a page, where AMD processors read a file four times more slowly. So its first
 * bytes are skipped.
 */
const SKIPPED_BYTES = 48;

/** A smaller buffer gets no slot in the kernels' memory, since copying it there costs next to nothing. */
const SMALLEST_IN_SLOT = 32 * 1024;

interface ReuseOptions {
  /** A request for more bytes than this gets fresh memory, which is not kept. */
  largestKept?: number;
  /** Whether to use a slot in the kernels' memory if possible, so that kernels need no copy. */
  forKernels?: boolean;
}

/** Memory that is handed out again and again. Each `take` invalidates the one before. */
export class ReusedBuffer {
  private memory: Buffer = Buffer.alloc(0);
  private view = this.memory;
  private readonly largestKept: number;
  private readonly forKernels: boolean;

  constructor({ largestKept = Number.POSITIVE_INFINITY, forKernels = false }: ReuseOptions = {}) {
    this.largestKept = largestKept;
    this.forKernels = forKernels;
  }

  take(length: number): Buffer {
    if (length > this.largestKept) return Buffer.allocUnsafeSlow(length);
    if (length > this.memory.length) this.memory = this.allocate(length);
    if (length !== this.view.length) this.view = this.memory.subarray(0, length);
    return this.view;
  }

  private allocate(length: number): Buffer {
    const slot = this.forKernels && length >= SMALLEST_IN_SLOT && length <= SLOT_BYTES && takeSlot();
    return slot || Buffer.allocUnsafeSlow(SKIPPED_BYTES + length + Math.floor(length / 8)).subarray(SKIPPED_BYTES);
  }
}
