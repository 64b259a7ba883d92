import type { Command } from "commander";
import { renderFidelity } from "../../report/text/fidelity.js";
import { fidelity } from "../../study/fidelity.js";
import { addExamples, addFlags } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command.argument("[files...]", "live recordings in JSON lines, gzipped or not (default: the bundled ones)");
  addFlags(command, "lag", "policy", "teacher", "scene", "python", "timeout", "threads", "json");
  addExamples(
    command,
    ["tickgap fidelity"],
    "A recording never makes tickgap run code or call a URL: give those with --policy or --scene.\n" +
      "--policy LABEL=POLICY lets another policy decide for a recorded label.",
  );
  command.action((files: string[], flags: Flags) =>
    runCommand({ ...flags, files }, fidelity, renderFidelity),
  );
}
