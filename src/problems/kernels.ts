// Loads the kernels: code in AssemblyScript, which the build compiles to WebAssembly SIMD.
import { SolvepoolError } from "../core/errors.ts";
import { kernelMemory } from "../core/kernel-memory.ts";
import { hasRoomForKernels } from "../core/process-limits.ts";
import { KERNELS } from "./kernels.generated.ts";

type KernelName = keyof typeof KERNELS;

const binaryOf = (name: KernelName): BufferSource => Buffer.from(KERNELS[name], "base64");

let available: boolean | undefined;

export function kernelsAreAvailable(): boolean {
  available ??= kernelMemory() !== undefined && WebAssembly.validate(binaryOf("rooksSolver"));
  return available;
}

/** Undefined where they are available. */
export function lackOfKernels(): string | undefined {
  if (kernelsAreAvailable()) return undefined;
  const cause = hasRoomForKernels() ? "is not available" : "cannot reserve its memory under this ulimit -v";
  return `WebAssembly SIMD ${cause}, so the plain solvers take the place of simd and simd-scan`;
}

export function loadKernel<Exports>(name: KernelName): Exports {
  const memory = kernelMemory();
  if (!memory) throw new SolvepoolError("WebAssembly is not available");
  return new WebAssembly.Instance(new WebAssembly.Module(binaryOf(name)), { env: { memory } }).exports as Exports;
}

/** An array that a loaded kernel exports. */
export function kernelView<View>(
  kind: new (buffer: ArrayBuffer, start: number, length: number) => View,
  address: WebAssembly.Global,
  length: number,
): View {
  return new kind((kernelMemory() as WebAssembly.Memory).buffer, address.value, length);
}
