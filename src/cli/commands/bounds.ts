import type { Command } from "commander";
import { renderBounds } from "../../report/text/bounds.js";
import { bounds } from "../../study/bounds.js";
import { addExamples, addFlags } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command
    .argument("[file]", "a finite world in JSON (default: the shipped examples/tracking.json)")
    .option("--policy <name...>", "the world's policies to compare (default: all but the teacher)")
    .option("--teacher <name>", "the world's policy to measure against (default: teacher)")
    .option("--schedule <spec...>", "none, iid:8%, bursty:10%,run=3 or fixed:60ms (default: iid:8%)")
    .option(
      "--mismatch <spec...>",
      "schedules that the teacher might have run on instead (default: iid:10%, bursty:8%)",
    );
  addFlags(command, "lag", "threads", "out", "json");
  addExamples(command, ["tickgap bounds", "tickgap bounds --schedule fixed:60ms --mismatch iid:66% --lag 1"]);
  command.action((file: string | undefined, flags: Flags) =>
    runCommand({ ...flags, file }, bounds, renderBounds),
  );
}
