import { z } from "zod";
import { InputError } from "../../io/input-error.js";
import { DEFAULT_SCENE } from "../../loaders/bundled.js";
import { plural } from "../../report/numbers.js";
import { argument, parseOptions, textFlag } from "../../run/options.js";
import type { Command } from "../command.js";
import { RECORDED_SEEDS, recordTraces, type VerifyResult, verify } from "./verify.js";

const MISMATCHES_SHOWN = 20;

const verifyOptions = z.strictObject({
  files: argument(
    "[files...]",
    "traces in JSON lines, gzipped or not (default: the bundled ones)",
    z.array(z.string()).default([]),
  ),
  record: textFlag("<file>", "first record paused play in your own ViZDoom to this new file"),
  scene: textFlag("<name>", `the Doom scene to record (default: ${DEFAULT_SCENE})`),
  seeds: textFlag("<first..last>", `the seeds to record (default: ${RECORDED_SEEDS})`),
});

export const command: Command<z.input<typeof verifyOptions>, VerifyResult> = {
  options: verifyOptions,
  context: ["python"],
  examples: ["tickgap verify"],
  async run(options, context) {
    const { files, record, scene, seeds } = parseOptions(verifyOptions, options);
    if (record !== undefined)
      return verify([...files, await recordTraces({ record, scene, seeds }, context)]);
    if (scene ?? seeds)
      throw new InputError("--scene and --seeds say what to record, so they need --record.");
    return verify(files);
  },
  view({ episodes, exact, mismatches }) {
    const items = mismatches
      .slice(0, MISMATCHES_SHOWN)
      .map(
        ({ file, line, seed, tic, field, recorded, replayed }) =>
          `${file}, line ${line}: seed ${seed} differs at tic ${tic} in ${field}: recorded ${recorded}, replayed ${replayed}.`,
      );
    if (mismatches.length > items.length)
      items.push(`--json lists the other ${mismatches.length - items.length}.`);
    return {
      sections: [{ title: "Mismatches", blocks: [{ items }] }],
      findings: [[`Exact: ${exact} of ${plural(episodes, "episode")}.`]],
      next: { words: "Next, check the timing too", command: "tickgap fidelity" },
    };
  },
};
