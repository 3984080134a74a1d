// Loads the kernels: code in AssemblyScript, which the build compiles to WebAssembly SIMD.
import { SolvepoolError } from "../core/errors.ts";
import { kernelMemory } from "../core/kernel-memory.ts";
import { hasRoomForKernels } from "../core/machine.ts";
import { KERNELS } from "./kernels.generated.ts";

type KernelName = keyof typeof KERNELS;

const kernelBinary = (name: KernelName): BufferSource => Buffer.from(KERNELS[name], "base64");

let available: boolean | undefined;

export function kernelsAreAvailable(): boolean {
  available ??= kernelMemory() !== undefined && WebAssembly.validate(kernelBinary("rooksSolver"));
  return available;
}

/** Returns a warning that says why the kernels cannot run, or undefined if they can. */
export function missingKernelsWarning(): string | undefined {
  if (kernelsAreAvailable()) return undefined;
  const cause = hasRoomForKernels() ? "is not available" : "cannot reserve its memory under this ulimit -v";
  return `WebAssembly SIMD ${cause}, so the plain solvers take the place of simd and simd-scan`;
}

export function loadKernel<Exports>(name: KernelName): Exports {
  const memory = kernelMemory();
  if (!memory) throw new SolvepoolError("WebAssembly is not available");
  return new WebAssembly.Instance(new WebAssembly.Module(kernelBinary(name)), { env: { memory } }).exports as Exports;
}

/** A typed view of an array whose address a loaded kernel exports. */
export function kernelView<View>(
  kind: new (buffer: ArrayBuffer, start: number, length: number) => View,
  address: WebAssembly.Global,
  length: number,
): View {
  return new kind((kernelMemory() as WebAssembly.Memory).buffer, address.value, length);
}
