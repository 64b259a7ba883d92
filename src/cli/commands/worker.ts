import type { Command } from "commander";
import { printable } from "../../io/terminal-text.js";
import { worker } from "../../study/queue/worker.js";
import type { RunContext } from "../../study/run/context.js";
import { addExamples, addFlags } from "../flags.js";
import { interruption } from "../run.js";

export function define(command: Command): void {
  addFlags(command, "queue", "python", "timeout", "threads");
  addExamples(
    command,
    ["tickgap worker --queue redis://127.0.0.1:6379"],
    "It runs until it is interrupted, and only files in the working folder whose hashes match the job's.",
  );
  command.action((flags: RunContext) =>
    worker({ ...flags, signal: interruption(), onNotice: (notice) => console.error(printable(notice)) }),
  );
}
