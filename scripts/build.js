// Compiles the source into dist/: TypeScript to JavaScript, and the kernels to WebAssembly.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";

const kernels = ["decider", "forecaster", "stats"].map((folder) =>
  [
    `asc src/${folder}/assembly/kernel.ts --outFile dist/${folder}/kernel.wasm`,
    "-O3 --enable simd --runtime stub --noAssert --use abort=",
    // This warning is about vectors that reach JavaScript, and ours pass only between a kernel's own files.
    "--disableWarning 112",
  ].join(" "),
);

rmSync("dist", { recursive: true, force: true });
for (const command of ["tsc", ...kernels]) {
  spawn(command, { shell: true, stdio: "inherit" }).on("exit", (code) => {
    if (code !== 0) process.exitCode = 1;
  });
}
