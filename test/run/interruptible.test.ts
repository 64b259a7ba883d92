import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.js";

it.skipIf(process.platform === "win32")(
  "breaks off work that would never end, and tells the program's listener",
  () => {
    const program = `
    import { interruptible } from ${JSON.stringify(join(ROOT, "dist/run/interruptible.js"))};
    const controller = new AbortController();
    process.on("SIGINT", () => controller.abort("heard"));
    const work = () => { process.kill(process.pid, "SIGINT"); for (;;); };
    await interruptible(work, controller.signal).catch(console.log);`;
    const options = { input: program, encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" };
    expect(spawnSync(process.execPath, ["--input-type=module"], options).stdout).toBe("heard\n");
  },
);
