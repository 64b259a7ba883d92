import { CONTROLLED_VERSION, type Controlled } from "../../emulator/controlled.js";
import { type EpisodeCheck, GATE_PERCENT } from "../../emulator/gate.js";
import type { AnyRecording, PlacedRecording } from "../../emulator/recording.js";
import type { WaitingRule } from "../../engine/scene.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { isSetting, withOwnSettings } from "../../loaders/policy-settings.js";
import type { SceneSpec } from "../../loaders/scenes.js";
import type { Session } from "../../run/session.js";
import { groupBy } from "../../stats/rows.js";
import { controlledGateJob, fidelityJob } from "./job.js";

export interface FidelityMismatch extends EpisodeCheck {
  readonly file: string;
  readonly line: number;
  readonly policy: string;
  readonly seed: number;
  /** `policy` when the recorded buttons reproduce this episode and most of the policy's others, and else `timing`. */
  readonly cause: "timing" | "policy";
}

export interface FidelityTally {
  readonly episodes: number;
  /** By deciding again, which is what the gate asks for. */
  readonly matched: number;
  /** By replaying the recorded buttons. */
  readonly replayed: number;
  readonly passed: boolean;
}

export interface FidelityFindings {
  readonly passed: boolean;
  readonly policies: Readonly<Record<string, FidelityTally>>;
  readonly mismatches: readonly FidelityMismatch[];
  readonly warnings: readonly string[];
}

/** Who decides an episode again, and where. `onSkip` stands in for a controller's recorded rule. */
export type PlayerOfRecording = (episode: PlacedRecording<AnyRecording>) => {
  scene: SceneSpec;
  policy: PolicySpec;
  onSkip?: WaitingRule;
};

const EPISODES_PER_JOB = 25;

export function labelOf({ arm, policy }: AnyRecording): string {
  return arm ?? policy;
}

export function isControlled(episode: PlacedRecording<AnyRecording>): episode is PlacedRecording<Controlled> {
  return episode.recording.version === CONTROLLED_VERSION;
}

type Checked = Omit<FidelityMismatch, "cause">;

function placed({ file, line, recording }: PlacedRecording<AnyRecording>, check: EpisodeCheck): Checked {
  return { file, line, policy: labelOf(recording), seed: recording.seed, ...check };
}

async function checkControlled(
  session: Session,
  episodes: readonly PlacedRecording<Controlled>[],
  playerOf: PlayerOfRecording,
): Promise<Checked[]> {
  const inputs = episodes.map((episode) => {
    const { rules, settings } = episode.recording;
    const { scene, policy, onSkip = rules.onSkip } = playerOf(episode);
    const { chunkAlign, observationDelay } = rules;
    const recorded = {
      tick: `${rules.tickMs}ms`,
      idle: JSON.stringify(rules.idle),
      lag: scene.lag ?? rules.lag,
      period: `${rules.periodTicks * rules.tickMs}ms`,
      maxTicks: rules.maxTicks,
    };
    return {
      setup: { scene: { ...scene, ...recorded }, rules: { onSkip, chunkAlign, observationDelay } },
      policy: withOwnSettings(
        policy,
        Object.fromEntries(Object.entries(settings).filter(([key]) => isSetting(key))),
      ),
      episode,
    };
  });
  const checks = await session.run(controlledGateJob, inputs, "checking the recordings");
  return checks.map((check, index) => placed(episodes[index], check));
}

/** Runs the gate within a session that has begun. */
export async function checkFidelity(
  session: Session,
  all: readonly PlacedRecording<AnyRecording>[],
  playerOf: PlayerOfRecording,
): Promise<FidelityFindings> {
  const episodes = all.filter((episode) => !isControlled(episode)) as PlacedRecording[];
  const inputs = [...groupBy(episodes, (episode) => JSON.stringify(playerOf(episode))).values()].flatMap(
    (group) =>
      Array.from({ length: Math.ceil(group.length / EPISODES_PER_JOB) }, (_, job) => ({
        ...playerOf(group[0]),
        episodes: group.slice(job * EPISODES_PER_JOB, (job + 1) * EPISODES_PER_JOB),
      })),
  );
  const outputs = await session.run(fidelityJob, inputs, "checking the recordings");
  const warnings = new Set<string>();
  const checks = outputs.flatMap(({ checks, modelHash }, job) =>
    inputs[job].episodes.map((episode, index) => {
      const { file, recording } = episode;
      if (modelHash && recording.modelHash && modelHash !== recording.modelHash) {
        warnings.add(`${file} was recorded with another model than today's ${inputs[job].policy.source}.`);
      }
      return placed(episode, checks[index]);
    }),
  );
  checks.push(...(await checkControlled(session, all.filter(isControlled), playerOf)));

  const tallies = [...groupBy(checks, ({ policy }) => policy)].map(
    ([label, own]): [string, FidelityTally] => {
      const matched = own.filter(({ differences }) => differences.length === 0).length;
      const replayed = own.filter(({ replays }) => replays).length;
      return [
        label,
        { episodes: own.length, matched, replayed, passed: 100 * matched >= GATE_PERCENT * own.length },
      ];
    },
  );
  const policies = Object.fromEntries(tallies);
  // With the wrong timing, some buttons still reach the recorded counts by luck.
  const isTimingSound = ({ episodes, replayed }: FidelityTally): boolean => 2 * replayed >= episodes;
  return {
    passed: tallies.every(([, { passed }]) => passed),
    policies,
    mismatches: checks
      .filter(({ differences }) => differences.length > 0)
      .map((check) => ({
        ...check,
        cause: check.replays && isTimingSound(policies[check.policy]) ? "policy" : "timing",
      })),
    warnings: [...warnings],
  };
}
