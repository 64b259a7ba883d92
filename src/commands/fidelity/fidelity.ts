import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readRecordings } from "../../emulator/recording.js";
import { packagePath } from "../../io/files.js";
import { policyFiles } from "../../loaders/policies.js";
import { sceneFile } from "../../loaders/scenes.js";
import type { RunContext } from "../../run/context.js";
import { argument, parseOptions } from "../../run/options.js";
import { createPlan, pathsOf, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { checkFidelity, type FidelityFindings } from "./check.js";
import { playerOptions, playersOf } from "./players.js";

export const fidelityOptions = playerOptions.extend({
  files: argument(
    "[files...]",
    "live recordings in JSON lines, gzipped or not (default: the bundled ones)",
    z.array(z.string().min(1)).readonly().default([]),
  ),
});
export type FidelityOptions = z.input<typeof fidelityOptions>;

/** Whether the emulator reproduces the recordings, and the likely cause where it does not. */
export type FidelityResult = FidelityFindings & Result;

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
  const playerOf = playersOf(episodes, checked);
  const sources = new Set(
    episodes.map(playerOf).flatMap(({ scene, policy }) => [sceneFile(scene), ...policyFiles(policy)]),
  );
  // A missing file is left to the job, whose message has the recording's line.
  const used = [...sources].filter((source) => source !== undefined && existsSync(source));

  return Session.open(context, async (session) => {
    await session.begin(createPlan("fidelity", checked, pathsOf([...checked.files, ...used])));
    const findings = await checkFidelity(session, episodes, playerOf);
    return { ...findings, warnings: [...cutOff, ...findings.warnings] };
  });
}
