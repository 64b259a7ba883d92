// The public API. Every command is a function here, with the command's flags as its options.

// Writing a scene or a policy
export { resolveSchedule } from "./catalog/schedules.js";
export { playEpisode } from "./emulator/play-episode.js";
export type { Counts, Metric } from "./engine/metric.js";
export { type Chunk, chunk, type Player, type Policy, statelessPolicy } from "./engine/policy.js";
export { createRandom } from "./engine/random.js";
export type { Candidate, Episode, Scene } from "./engine/scene.js";

// Reading the answer
export { InputError } from "./io/input-error.js";
export type { Interval } from "./stats/interval.js";
export type { Remedy, Verdict } from "./stats/remedy.js";
export type { EpisodeRow } from "./stats/rows.js";
export type { PolicySplit, ScheduleSplit } from "./stats/split-types.js";
// Asking the question
export type { ExperimentOptions } from "./study/experiment-options.js";
export { type PlayResult, play } from "./study/play.js";
export { sizeStudy } from "./study/preregistration/size.js";
export { freezeStudy, runStudy, type StudyResult } from "./study/preregistration/study.js";
export type { Result } from "./study/result.js";
export type { Progress, RunContext } from "./study/session.js";
export { type SplitOptions, type SplitResult, split } from "./study/split.js";
export { type SweepOptions, type SweepResult, sweep } from "./study/sweep.js";
export { type VerifyResult, verify } from "./study/verify.js";
