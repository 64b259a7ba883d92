import { readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Arm, formatPolicy, parseArms, parsePolicy } from "../catalog/arms.js";
import { memoized } from "../catalog/memo.js";
import {
  bundledDeciders,
  bundledModelPath,
  isName,
  isUrl,
  type PolicySpec,
  type SceneSpec,
} from "../catalog/specs.js";
import { type Difference, GATE_PERCENT } from "../emulator/gate.js";
import { type PlacedRecording, type Recording, readRecordings } from "../emulator/recording.js";
import { packagePath, readBytes, sha256 } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { groupBy, TEACHER } from "../stats/rows.js";
import { sceneOptions } from "./experiment/options.js";
import type { GateJob } from "./jobs/gate.js";
import type { RunContext } from "./run/context.js";
import { listOption, parseOptions } from "./run/options.js";
import { createPlan } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

export interface FidelityOptions {
  /** Recordings in JSON lines, gzipped or not. The default is the bundled ones. */
  readonly files?: readonly string[];
  /** In place of the scene's own. */
  readonly lag?: number;
  /** Each as `[LABEL=]POLICY`: who decides again for the episodes with that label or policy. */
  readonly policy?: string | readonly string[];
  /** Who decides again for the teacher's episodes. */
  readonly teacher?: string;
  /** The scene's file, for recordings of a scene that is not bundled. */
  readonly scene?: string;
}

export interface GateMismatch {
  readonly file: string;
  readonly line: number;
  readonly policy: string;
  readonly seed: number;
  readonly differences: readonly Difference[];
  /** `policy` when the recorded buttons do reproduce the episode, and `timing` when even they do not. */
  readonly cause: "timing" | "policy";
  /** The first observed tick at which the policy now chooses otherwise. */
  readonly divergesAt: number | null;
}

export interface GateTally {
  readonly episodes: number;
  /** By deciding again, which is what the gate asks for. */
  readonly matched: number;
  /** By replaying the recorded buttons. */
  readonly replayed: number;
  readonly passed: boolean;
}

export interface GateFindings {
  readonly passed: boolean;
  readonly policies: Readonly<Record<string, GateTally>>;
  readonly mismatches: readonly GateMismatch[];
  readonly warnings: readonly string[];
}

export type FidelityResult = GateFindings & Result;

/** Who decides an episode again, and where. */
export type Casting = (episode: PlacedRecording) => { scene: SceneSpec; policy: PolicySpec };

const EPISODES_PER_JOB = 25;

const fidelityOptions = z.strictObject({
  files: z.array(z.string().min(1)).default([]),
  lag: sceneOptions.shape.lag,
  policy: listOption.optional(),
  teacher: z.string().min(1).optional(),
  scene: z.string().min(1).optional(),
});

function labelOf({ arm, policy }: Recording): string {
  return arm ?? policy;
}

/** Runs the gate within a session that has begun. */
export async function runGate(
  session: Session,
  episodes: readonly PlacedRecording[],
  cast: Casting,
): Promise<GateFindings> {
  const inputs = [...groupBy(episodes, (episode) => JSON.stringify(cast(episode))).values()].flatMap(
    (group) =>
      Array.from({ length: Math.ceil(group.length / EPISODES_PER_JOB) }, (_, job) => ({
        ...cast(group[0]),
        episodes: group.slice(job * EPISODES_PER_JOB, (job + 1) * EPISODES_PER_JOB),
      })),
  );
  const outputs = await session.run<GateJob>("gate", inputs, "checking the recordings");
  const warnings = new Set<string>();
  const checks = outputs.flatMap(({ checks, modelHash }, job) =>
    inputs[job].episodes.map(({ file, line, recording }, index) => {
      if (modelHash && recording.modelHash && modelHash !== recording.modelHash) {
        warnings.add(`${file} was recorded with another model than today's ${inputs[job].policy.source}.`);
      }
      return { file, line, policy: labelOf(recording), seed: recording.seed, ...checks[index] };
    }),
  );

  const tallies = [...groupBy(checks, ({ policy }) => policy)].map(([label, own]): [string, GateTally] => {
    const matched = own.filter(({ differences }) => differences.length === 0).length;
    const replayed = own.filter(({ replays }) => replays).length;
    return [
      label,
      { episodes: own.length, matched, replayed, passed: 100 * matched >= GATE_PERCENT * own.length },
    ];
  });
  return {
    passed: tallies.every(([, { passed }]) => passed),
    policies: Object.fromEntries(tallies),
    mismatches: checks
      .filter(({ differences }) => differences.length > 0)
      .map(({ replays, ...check }) => ({ ...check, cause: replays ? "policy" : "timing" })),
    warnings: [...warnings],
  };
}

function namedIn(arm: Arm, recording: Recording): PolicySpec | undefined {
  const same = arm.policies.find((spec) => formatPolicy(spec) === recording.policy);
  return same ?? (arm.label === labelOf(recording) ? arm.policies[0] : undefined);
}

const bundledHashes = memoized((scene: string) =>
  bundledDeciders(scene).map((name) => ({
    name,
    hash: sha256(readBytes(bundledModelPath(scene, name) as string)),
  })),
);

/** A recording is data. It may name a bundled policy or a model, but only the user can have code run or a URL called. */
function castPolicy({ file, line, recording }: PlacedRecording, arms: readonly Arm[]): PolicySpec {
  const [given] = arms.flatMap((arm) => namedIn(arm, recording) ?? []);
  if (given) return given;
  const { scene, policy, modelHash } = recording;
  if (isName(policy)) return { source: policy };
  const bundled = bundledHashes(scene).find(({ hash }) => hash === modelHash);
  if (bundled) return { source: bundled.name };
  if (policy.endsWith(".safetensors") && !isUrl(policy)) return { source: policy };
  throw new InputError(
    `${file}, line ${line}: the policy ${JSON.stringify(policy)} is not bundled. To let it decide again, give it with --policy.`,
  );
}

function castScene({ file, line, recording: { scene } }: PlacedRecording, given?: string): string {
  if (isName(scene)) return scene;
  if (given !== undefined) return given;
  throw new InputError(
    `${file}, line ${line}: the scene ${JSON.stringify(scene)} is not bundled. To let it run, give it with --scene.`,
  );
}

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
    checked.files.length > 0 ? checked.files : readdirSync(folder).map((name) => join(folder, name));
  const cutOff: string[] = [];
  const episodes = files.flatMap((file) => readRecordings(file, (warning) => cutOff.push(warning)));
  const arms = parseArms(checked.policy ?? []);
  const unused = arms.find((arm) => !episodes.some(({ recording }) => namedIn(arm, recording)));
  if (unused) {
    const labels = [...new Set(episodes.map(({ recording }) => labelOf(recording)))].join(", ");
    throw new InputError(
      `--policy: no episode is of "${unused.label}". Write LABEL=POLICY, with one of the recorded labels: ${labels}.`,
    );
  }
  if (checked.teacher !== undefined)
    arms.unshift({ label: TEACHER, policies: [parsePolicy(checked.teacher)] });

  return Session.open(context, async (session) => {
    await session.begin(
      createPlan("fidelity", checked, Object.fromEntries(checked.files.map((file) => [file, file]))),
    );
    const findings = await runGate(session, episodes, (episode) => ({
      scene: { name: castScene(episode, checked.scene), lag: checked.lag },
      policy: castPolicy(episode, arms),
    }));
    return { ...findings, warnings: [...cutOff, ...findings.warnings] };
  });
}
