import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../dist/io/files.js";
import { quantileSorted } from "../dist/stats/interval.js";

export const BIN = packagePath("dist/cli/bin.js");

/** Wall-clock seconds of each repeat. */
export async function timeRepeats(repeats: number, work: (repeat: number) => unknown): Promise<number[]> {
  const seconds = [];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const began = performance.now();
    await work(repeat);
    seconds.push((performance.now() - began) / 1000);
  }
  return seconds;
}

export function median(values: readonly number[]): number {
  return quantileSorted(Float64Array.from(values).sort(), 0.5);
}

export function runNode(args: readonly string[]): string {
  return execFileSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

/** Runs a script of this folder, which can import the clone's package, and reads the JSON that it prints. */
export function runPython<Printed>(python: string, script: string, ...args: string[]): Printed {
  const env = { ...process.env, PYTHONPATH: packagePath("python") };
  return JSON.parse(
    execFileSync(python, ["-B", packagePath(`bench/${script}`), ...args], { env, encoding: "utf8" }),
  );
}

export function pythonHas(python: string, module: string): boolean {
  return spawnSync(python, ["-c", `import ${module}`]).status === 0;
}

/** Seconds and peak memory of a whole command. */
export async function timeCommand(command: string): Promise<{ seconds: number; peakMb: number }> {
  const report = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';
  let printed = "";
  const [seconds] = await timeRepeats(1, () => {
    printed = runNode(["--import", report, BIN, ...command.split(" ")]);
  });
  return { seconds, peakMb: Number(printed.trim().split("\n").at(-1)) / 1024 };
}

export async function inScratchFolder<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), "tickgap-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
