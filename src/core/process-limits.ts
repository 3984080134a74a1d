// The limits that `ulimit` sets on this process. Where the system does not tell, there are none.
import { availableParallelism } from "node:os";
import { textOf } from "./files.ts";
import { GIB } from "./units.ts";

let table: string | undefined;

function limitOf(name: string): number {
  table ??= textOf("/proc/self/limits");
  return Number(new RegExp(`^Max ${name} +(\\d+)`, "m").exec(table)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** In bytes. */
export const addressSpace = (): number => limitOf("address space");

export const mostOpenFiles = (): number => limitOf("open files");

/** Each limit as the command that sets it. */
export const addressesUlimit = (): string => `ulimit -v ${addressSpace() / 1024}`;
export const filesUlimit = (): string => `ulimit -n ${mostOpenFiles()}`;

/** What V8 reserves for a WebAssembly memory, however small. */
export const KERNEL_ADDRESSES = 10 * GIB;

/** Every thread must come to the same answer, so the room has to be there for all that a benchmark may have at once. */
export function hasRoomForKernels(): boolean {
  return addressSpace() > (2 * availableParallelism() + 3) * KERNEL_ADDRESSES;
}

/** Follows the failure of a compiler or of a module's process, which under such a limit fail in disguise. */
export const addressesHint = (): string =>
  Number.isFinite(addressSpace()) ? `\nThe cause may be ${addressesUlimit()}.` : "";
