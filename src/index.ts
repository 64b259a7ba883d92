// The public API. Every command is a function here, with the command's flags as its options.

// Writing a scene or a policy
export { resolveSchedule } from "./catalog/schedules.js";
export { checkScene } from "./emulator/conformance.js";
export { playEpisode } from "./emulator/play-episode.js";
export type { CommandScene } from "./engine/commands.js";
export type { Counts, Metric } from "./engine/metric.js";
export { type Chunk, chunk, type Player, type Policy, statelessPolicy } from "./engine/policy.js";
export { createRandom } from "./engine/random.js";
export type { Candidate, Episode, Scene } from "./engine/scene.js";
// Running and reporting
export { InputError } from "./io/input-error.js";
export { htmlReport } from "./report/html/report.js";
export type { Interval } from "./stats/interval.js";
export type { EpisodeRow } from "./stats/rows.js";
export type { PolicySplit, ScheduleSplit } from "./stats/split-types.js";
// The split
export { type AnalyzeOptions, type AnalyzeResult, analyze } from "./study/analyze.js";
// Causes and cures
export { type BiasOptions, type BiasResult, bias } from "./study/bias.js";
export { type BoundsOptions, type BoundsResult, bounds } from "./study/bounds.js";
export { type ConveyorOptions, type ConveyorResult, conveyor } from "./study/conveyor.js";
export { type DeferralOptions, type DeferralResult, deferral } from "./study/deferral.js";
export type { ExperimentOptions } from "./study/experiment/options.js";
export { type ExplainOptions, type ExplainResult, explain } from "./study/explain.js";
// The real clock
export { type FidelityOptions, type FidelityResult, fidelity } from "./study/fidelity.js";
export { type LiveOptions, type LiveResult, live } from "./study/live.js";
export { type PlayResult, play } from "./study/play.js";
export { sizeStudy } from "./study/preregistration/size.js";
export { freezeStudy, runStudy, type StudyResult } from "./study/preregistration/study.js";
export { worker } from "./study/queue/worker.js";
export type { RunContext } from "./study/run/context.js";
export type { Result } from "./study/run/result.js";
export { type ScheduleOptions, type ScheduleResult, schedule } from "./study/schedule.js";
export { type ServeOptions, serve } from "./study/serve.js";
export { type SplitOptions, type SplitResult, split } from "./study/split.js";
export { type SweepOptions, type SweepResult, sweep } from "./study/sweep.js";
export type { SwitchOptions } from "./study/switch/options.js";
export type { SwitchResult } from "./study/switch/result.js";
export { runSwitch } from "./study/switch.js";
export type { TrainOptions } from "./study/train/options.js";
export { type TrainResult, train } from "./study/train.js";
export { type VerifyResult, verify } from "./study/verify.js";
