// The public API. Every command is a function here, with the command's flags as its options.

export { type AnalyzeResult, analyze } from "./commands/analyze/analyze.js";
export type { AnalyzeOptions } from "./commands/analyze/options.js";
export { type BiasOptions, type BiasResult, bias } from "./commands/bias/bias.js";
export { type BoundsOptions, type BoundsResult, bounds } from "./commands/bounds/bounds.js";
export { checkWorld, type WorldCheck } from "./commands/bounds/check-world.js";
export { type ConveyorResult, conveyor } from "./commands/conveyor/conveyor.js";
export type { ConveyorOptions } from "./commands/conveyor/inputs.js";
export { cure } from "./commands/cure/cure.js";
export type { CureOptions } from "./commands/cure/options.js";
export type { CureResult } from "./commands/cure/result.js";
export { type DeferralOptions, type DeferralResult, deferral } from "./commands/deferral/deferral.js";
export { type ExplainOptions, type ExplainResult, explain } from "./commands/explain/explain.js";
export { type ExportOptions, type ExportResult, exportDecisions } from "./commands/export/export.js";
export { type FidelityOptions, type FidelityResult, fidelity } from "./commands/fidelity/fidelity.js";
export { type ForecastOptions, type ForecastResult, forecast } from "./commands/forecast/forecast.js";
export { htmlReport } from "./commands/html-report.js";
export { live } from "./commands/live/live.js";
export type { LiveResult } from "./commands/live/result.js";
export type { LiveOptions } from "./commands/live/setup.js";
export { type PlayOptions, type PlayResult, play } from "./commands/play/play.js";
export { type ScheduleOptions, type ScheduleResult, schedule } from "./commands/schedule/schedule.js";
export { type ServeOptions, serve } from "./commands/serve/command.js";
export { type SplitOptions, type SplitResult, split } from "./commands/split/split.js";
export { sizeStudy } from "./commands/study/size.js";
export { freezeStudy, runStudy, type StudyResult } from "./commands/study/study.js";
export { type SweepOptions, type SweepResult, sweep } from "./commands/sweep/sweep.js";
export type { SwitchOptions } from "./commands/switch/options.js";
export type { SwitchResult } from "./commands/switch/result.js";
export { runSwitch } from "./commands/switch/switch.js";
export { type TimeOptions, type TimeResult, time } from "./commands/time/time.js";
export type { TrainOptions } from "./commands/train/options.js";
export { type TrainResult, train } from "./commands/train/train.js";
export { type VerifyResult, verify } from "./commands/verify/verify.js";
export { checkScene } from "./emulator/conformance.js";
export type { MarkovHost } from "./emulator/markov-host.js";
export { playEpisode } from "./emulator/play-episode.js";
export type { Situation } from "./engine/commands.js";
export type { Counts, Metric } from "./engine/metric.js";
export {
  type Chunk,
  chunk,
  type Player,
  type Policy,
  type PolicyTiming,
  statelessPolicy,
} from "./engine/policy.js";
export { createRandom } from "./engine/random.js";
export type { Candidate, CommandScene, Episode, Picture, Scene } from "./engine/scene.js";
export type { ExperimentOptions } from "./experiment/options.js";
export { type ErrorCode, InputError } from "./io/input-error.js";
export { NdArray } from "./io/nd-array.js";
export type { RunContext } from "./run/context.js";
export { worker } from "./run/queue/worker.js";
export type { Result } from "./run/result.js";
export { resolveSchedule } from "./schedules/schedules.js";
export type { Interval } from "./stats/interval.js";
export type { EpisodeRow } from "./stats/rows.js";
export type { PolicySplit, ScheduleSplit } from "./stats/split-types.js";
export { Switch, type SwitchEvent, type SwitchParts } from "./switch/switch.js";
export type { Question, Reply, Thinker } from "./switch/thinker.js";
export type { Propositions } from "./theory/propositions.js";
export type { World } from "./theory/world.js";
export { parseWorld } from "./theory/world-file.js";
