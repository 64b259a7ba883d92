import { readFileSync } from "node:fs";
import { packagePath } from "./files.js";

const compiled = new Map<string, WebAssembly.Module>();

/** A new instance, with a memory of its own, of the WebAssembly that was built from a folder's `assembly/kernel.ts`. */
export function startKernel<Exports>(folder: string): Exports & { readonly memory: WebAssembly.Memory } {
  const module =
    compiled.get(folder) ?? new WebAssembly.Module(readFileSync(packagePath(`dist/${folder}/kernel.wasm`)));
  compiled.set(folder, module);
  return new WebAssembly.Instance(module).exports as Exports & { memory: WebAssembly.Memory };
}
