import type { Command } from "commander";
import { InputError } from "../../io/input-error.js";
import { renderVerify } from "../../report/text/verify.js";
import type { RunContext } from "../../study/run/context.js";
import type { RecordOptions } from "../../study/verify/record-traces.js";
import { type VerifyResult, verify } from "../../study/verify.js";
import { addExamples, addFlags } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

async function recordAndVerify(
  files: string[],
  options: RecordOptions,
  context: RunContext,
): Promise<VerifyResult> {
  if (options.record === undefined) {
    if (options.scene ?? options.seeds)
      throw new InputError("--scene and --seeds say what to record, so they need --record.");
    return verify(files);
  }
  const { recordTraces } = await import("../../study/verify/record-traces.js");
  return verify([...files, await recordTraces(options, context)]);
}

export function define(command: Command): void {
  command.argument("[files...]", "traces in JSON lines, gzipped or not (default: the bundled ones)");
  command.option(
    "--record <file>",
    "first record paused play in your own ViZDoom to this new file (seeds 1..10)",
  );
  addFlags(command, "scene", "seeds", "python", "json");
  addExamples(command, ["tickgap verify"]);
  command.action((files: string[], flags: Flags) =>
    runCommand(
      flags,
      (options: RecordOptions, context) => recordAndVerify(files, options, context),
      renderVerify,
    ),
  );
}
