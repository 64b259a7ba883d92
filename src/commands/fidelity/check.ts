import { type EpisodeCheck, GATE_PERCENT } from "../../emulator/gate.js";
import type { PlacedRecording, Recording } from "../../emulator/recording.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { SceneSpec } from "../../loaders/scenes.js";
import type { Session } from "../../run/session.js";
import { groupBy } from "../../stats/rows.js";
import { fidelityJob } from "./job.js";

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

/** Who decides an episode again, and where. */
export type PlayerOfRecording = (episode: PlacedRecording) => { scene: SceneSpec; policy: PolicySpec };

const EPISODES_PER_JOB = 25;

export function labelOf({ arm, policy }: Recording): string {
  return arm ?? policy;
}

/** Runs the gate within a session that has begun. */
export async function checkFidelity(
  session: Session,
  episodes: readonly PlacedRecording[],
  playerOf: PlayerOfRecording,
): Promise<FidelityFindings> {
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
    inputs[job].episodes.map(({ file, line, recording }, index) => {
      if (modelHash && recording.modelHash && modelHash !== recording.modelHash) {
        warnings.add(`${file} was recorded with another model than today's ${inputs[job].policy.source}.`);
      }
      return { file, line, policy: labelOf(recording), seed: recording.seed, ...checks[index] };
    }),
  );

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
