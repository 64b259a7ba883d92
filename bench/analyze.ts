import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createRandom } from "../dist/engine/random.js";
import { inScratchFolder, timeCommand } from "./measure.js";

const SIDES = ["teacher,none", "teacher,late", "mine,none", "mine,late"];

/** The whole command, on a table of made-up returns. */
export function benchAnalyze(rows: number): ReturnType<typeof timeCommand> {
  return inScratchFolder((folder) => {
    const [file, random] = [join(folder, "episodes.csv"), createRandom(0, "returns")];
    appendFileSync(file, "arm,schedule,seed,return\n");
    for (const side of SIDES) {
      const line = (_: unknown, seed: number): string => `${side},${seed},${(1000 * random()).toFixed(2)}\n`;
      appendFileSync(file, Array.from({ length: rows / SIDES.length }, line).join(""));
    }
    return timeCommand(`analyze ${file} --margin 5`);
  });
}
