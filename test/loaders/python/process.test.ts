import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { PythonProcess } from "../../../src/loaders/python/process.js";
import { ROOT, scratchFile } from "../../support/cli.js";
import { PYTHON, pythonHas } from "../../support/python.js";

const SCRIPT = `
import os, subprocess, sys, time
from tickgap.channel import beat, serve

class Handlers:
    def echo(self, value): return value
    def run(self, code): return eval(code)
    def slow(self):
        for _ in range(12):
            time.sleep(0.1)
            beat()
        return "done"

serve(Handlers())
`;

function start(python = PYTHON) {
  const process = new PythonProcess(scratchFile("script.py", SCRIPT), { python, timeoutMs: 20_000 });
  onTestFinished(() => process.close());
  return process;
}

function isRunning(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

describe.skipIf(!pythonHas())("a Python process", () => {
  test("values make the round trip, those that JSON lacks too, and leave no cache in the package", async () => {
    const value = { text: "é\n\u2028", odd: [Number.NaN, -Infinity, null], floats: Float32Array.of(0.5, 2) };
    expect(await start().request("echo", { value })).toEqual({ ...value, floats: [0.5, 2] });
    expect(readdirSync(join(ROOT, "python/tickgap"))).not.toContain("__pycache__");
  });

  test("an exception comes with its traceback, and the process goes on", async () => {
    const process = start();
    await expect(process.request("run", { code: "1 / 0" })).rejects.toThrow(/script.py.*ZeroDivisionError/s);
    await expect(process.request("run", { code: "sys.exit(3)" })).rejects.toThrow(/SystemExit: 3/);
    await expect(process.request("run", { code: "__import__('absent')" })).rejects.toThrow(
      /no absent.*--python/,
    );
    await expect(process.request("run", { code: "os._exit(7)" })).rejects.toThrow(/exit code 7/);
  });

  test("the time-out is for silence, not for a long request", async () => {
    const process = start();
    await process.request("echo", { value: 0 });
    expect(await process.request("slow", {}, 800)).toBe("done");
    await expect(process.request("run", { code: "time.sleep(60)" }, 100)).rejects.toThrow(/within 0.1 s/);
  });

  test("a missing interpreter is named", async () => {
    await expect(start("no-such-python").request("echo")).rejects.toThrow(
      /Cannot start no-such-python.*--python/,
    );
  });

  test.each(["SIGKILL", "a terminated worker"])(
    "a busy script and its children end after %s",
    async (way) => {
      const owner = `
      import("${join(ROOT, "dist/loaders/python/process.js")}").then(async ({ PythonProcess }) => {
        const host = { python: ${JSON.stringify(PYTHON)}, timeoutMs: 60000 };
        const python = new PythonProcess(${JSON.stringify(scratchFile("script.py", SCRIPT))}, host);
        const pids = await python.request("run", { code: "[os.getpid(), subprocess.Popen(['sleep', '60']).pid]" });
        python.request("run", { code: "sum(range(10 ** 11))" });
        console.log(JSON.stringify(pids));
      })`;
      const inWorker = `
      const worker = new (require("node:worker_threads").Worker)(${JSON.stringify(owner)}, { eval: true });
      process.stdin.on("data", () => worker.terminate());`;
      const node = spawn(process.execPath, ["-e", way === "SIGKILL" ? owner : inWorker]);
      onTestFinished(() => void node.kill());
      const pids = JSON.parse((await once(node.stdout, "data"))[0]);
      expect(pids.map(isRunning)).toEqual([true, true]);
      if (way === "SIGKILL") node.kill("SIGKILL");
      else node.stdin.write("stop");
      await expect.poll(() => pids.some(isRunning), { timeout: 10_000 }).toBe(false);
    },
  );
});
