import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { fileOf } from "../catalog/specs.js";
import { readRecordings } from "../emulator/recording.js";
import { packagePath } from "../io/files.js";
import { sceneOptions } from "./experiment/options.js";
import { type CastingOptions, castingOf } from "./fidelity/casting.js";
import { type GateFindings, runGate } from "./fidelity/gate.js";
import type { RunContext } from "./run/context.js";
import { listOption, parseOptions } from "./run/options.js";
import { createPlan, pathsOf } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

/** The recordings that `fidelity` checks, and who decides again. */
export interface FidelityOptions extends CastingOptions {
  /** Recordings in JSON lines, gzipped or not. The default is the bundled ones. */
  readonly files?: readonly string[];
}

/** Whether the emulator reproduces the recordings, and the likely cause where it does not. */
export type FidelityResult = GateFindings & Result;

const fidelityOptions = z.strictObject({
  files: z.array(z.string().min(1)).default([]),
  lag: sceneOptions.shape.lag,
  policy: listOption.optional(),
  teacher: z.string().min(1).optional(),
  scene: z.string().min(1).optional(),
});

/**
 * Checks that the emulator reproduces live recordings: each policy decides again on its own recorded ticks.
 *
 * @example
 * const { passed, policies } = await fidelity({ files: ["live-1-T0.jsonl"] });
 */
export async function fidelity(
  options: FidelityOptions = {},
  context: RunContext = {},
): Promise<FidelityResult> {
  const checked = parseOptions(fidelityOptions, options);
  const folder = packagePath("recordings/live");
  const files =
    checked.files.length > 0
      ? [...new Set(checked.files)]
      : readdirSync(folder).map((name) => join(folder, name));
  const cutOff: string[] = [];
  const episodes = files.flatMap((file) => readRecordings(file, (warning) => cutOff.push(warning)));
  const cast = castingOf(episodes, checked);
  const sources = new Set(episodes.map(cast).flatMap(({ scene, policy }) => [scene.name, policy.source]));
  // A missing file is left to the job, whose message has the recording's line.
  const used = [...sources].filter((source) => fileOf(source) && existsSync(source));

  return Session.open(context, async (session) => {
    await session.begin(createPlan("fidelity", checked, pathsOf([...checked.files, ...used])));
    const findings = await runGate(session, episodes, cast);
    return { ...findings, warnings: [...cutOff, ...findings.warnings] };
  });
}
