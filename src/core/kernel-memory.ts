// The one WebAssembly memory of a thread, which all kernels share. A file that is read into it needs no copy on its
// way to them. It never grows, since that would detach its views; a page costs nothing until it is touched.
import { hasRoomForKernels } from "./machine.ts";
import { MIB } from "./units.ts";

const PAGE = 64 * 1024;
/** The first pages hold the kernels' own data, one each. */
const STATIC_BYTES = 8 * PAGE;
const WORKSPACE_BYTES = 20 * MIB;
/** A slot holds one file or answer, for a `ReusedBuffer`. */
export const SLOT_BYTES = 2 * MIB;
const SLOTS = 10;
/** A kernel may read this far past the end of what it is given. */
const OVERHANG = PAGE;

let opened: { memory?: WebAssembly.Memory; buffer?: ArrayBuffer } | undefined;
let reserved = 0;
let slotsTaken = 0;

/** Opens the memory on first use. Returns undefined without WebAssembly, or if the address space is too small. */
export function kernelMemory(): WebAssembly.Memory | undefined {
  if (opened) return opened.memory;
  const pages = (STATIC_BYTES + WORKSPACE_BYTES + SLOTS * SLOT_BYTES + OVERHANG) / PAGE;
  try {
    const memory = hasRoomForKernels() ? new WebAssembly.Memory({ initial: pages, maximum: pages }) : undefined;
    opened = { memory, buffer: memory?.buffer };
  } catch {
    opened = {};
  }
  return opened.memory;
}

/** Reserves bytes that are never given back. Call this only after `kernelMemory` has opened the memory. */
export function reserveWorkspace(bytes: number): Uint8Array {
  const start = STATIC_BYTES + reserved;
  reserved += Math.ceil(bytes / PAGE) * PAGE;
  if (!opened?.buffer || reserved > WORKSPACE_BYTES) throw new Error("the kernels' memory has no room");
  return new Uint8Array(opened.buffer, start, bytes);
}

/** Takes a slot that is never given back. Returns undefined when all are taken, or when there is no memory. */
export function takeSlot(): Buffer | undefined {
  const buffer = slotsTaken < SLOTS && kernelMemory()?.buffer;
  return buffer
    ? Buffer.from(buffer, STATIC_BYTES + WORKSPACE_BYTES + SLOT_BYTES * slotsTaken++, SLOT_BYTES)
    : undefined;
}

/** Makes bytes visible to a kernel: in place if they are in the kernels' memory, and otherwise as a copy. */
export class KernelWindow {
  private readonly copy: Uint8Array;

  constructor(capacity: number) {
    this.copy = reserveWorkspace(capacity);
  }

  /** Returns the address of `bytes[start]` in the kernels' memory. A copy is valid until the next call. */
  expose(bytes: Uint8Array, start = 0, end = bytes.length): number {
    // Asking a tiny array for its buffer would make V8 move it out of the heap.
    if (bytes.length > 64 && bytes.buffer === opened?.buffer) return bytes.byteOffset + start;
    this.copy.set(end - start === bytes.length ? bytes : bytes.subarray(start, end));
    return this.copy.byteOffset;
  }
}
