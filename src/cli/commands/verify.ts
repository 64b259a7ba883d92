import type { Command } from "commander";
import { renderVerify } from "../../report/text/verify.js";
import { verify } from "../../study/verify.js";
import { addExamples, addFlags } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command.argument("[files...]", "traces in JSON lines, gzipped or not (default: the bundled ones)");
  addFlags(command, "json");
  addExamples(command, ["tickgap verify"]);
  command.action((files: string[], flags: Flags) => runCommand(flags, () => verify(files), renderVerify));
}
