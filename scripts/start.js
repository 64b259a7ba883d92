// A tour in three commands: one policy's split, its cures, and the decider that was retrained for its delay.
import { spawnSync } from "node:child_process";

const TOUR = ["split --policy ranked", "cure --policy ranked", "split --policy hindsight"];
const given = process.argv.slice(2);

for (const words of given.length > 0 ? [["split", ...given]] : TOUR.map((line) => line.split(" "))) {
  if (given.length === 0) console.log(`\n$ tickgap ${words.join(" ")}\n`);
  const { status } = spawnSync(process.execPath, ["dist/cli/bin.js", ...words], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
