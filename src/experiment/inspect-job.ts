import { isMixing } from "../emulator/client.js";
import { createWaiting } from "../emulator/waiting.js";
import type { Commands } from "../engine/commands.js";
import type { Metric } from "../engine/metric.js";
import { lagOf, periodTicksOf, takesCommands, type WaitingRule } from "../engine/scene.js";
import { InputError, option, type Where, within } from "../io/input-error.js";
import { type PolicySpec, resolvePolicy } from "../loaders/policies.js";
import { resolveRunner, runsInPython, type SceneSpec } from "../loaders/scenes.js";
import { defineJob } from "../run/job.js";
import { requestFactsOf } from "../schedules/facts.js";
import { scheduleNotes, timingOf } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";

/** What planning needs to know of a scene. */
export interface SceneFacts {
  readonly tickMs: number;
  readonly lag: number;
  /** Set where the control period is more than one tick. */
  readonly periodMs?: number;
  /** How many episodes a vector scene plays at once. */
  readonly lanes?: number;
  readonly onSkip?: WaitingRule;
  readonly idle: unknown;
  readonly metrics: Readonly<Record<string, Metric>>;
  readonly sentenceStyles: readonly string[];
  /** True if actions cannot be averaged. */
  readonly isDiscrete: boolean;
  /** Whether some part of an action is continuous. */
  readonly hasContinuousActions: boolean;
  readonly hasTeacher: boolean;
  readonly hasSentenceTeacher: boolean;
  /** Whether a state can be kept, and asked about later with its options in another order. */
  readonly takesCommands: boolean;
  /** What the scene tells the switch. */
  readonly commands: Pick<Partial<Commands>, "gameMs" | "basics" | "walls">;
}

/** A spec, and the option that an error in it is attributed to. */
export type Given<Spec> = readonly [spec: Spec, where: Where];

interface Inspection {
  readonly scene: SceneSpec;
  readonly policies: readonly Given<PolicySpec>[];
  readonly schedules: readonly Given<ScheduleSpec>[];
  readonly onSkip?: WaitingRule;
}

/** Loads everything that a plan names, so that bad input is refused first and users' code stays off the main thread. */
export const inspectJob = defineJob("inspect", import.meta.url, async (input: Inspection, machine) => {
  const {
    scene,
    warnings = [],
    isCorrected,
    lanes,
  } = await within(option("scene"), () => resolveRunner(input.scene, machine));
  for (const [schedule, where] of input.schedules) within(where, () => timingOf(schedule, scene));
  const { onSkip = scene.onSkip } = input;
  if (onSkip) createWaiting(onSkip, scene.idle, input.onSkip ? option("onSkip") : input.scene.name);
  const isDiscrete = Boolean(scene.isDiscrete || scene.actions || scene.candidates);
  const loaded = [];
  const [notes, corrected] = [[...warnings], isCorrected ? [input.scene.name] : []];
  for (const [policy, where] of input.policies) {
    const found = await within(where, () => resolvePolicy(policy, input.scene, machine));
    if (isMixing(found.spec) && isDiscrete)
      throw new InputError(
        `blend= and ensemble= average actions, but those of ${input.scene.name} are discrete.`,
        where,
      );
    const { model = null, batches = null, settings = {} } = found;
    loaded.push({ model, batches, settings, forecastSeeds: found.forecaster?.model.about.seeds });
    notes.push(...(found.warnings ?? []));
    if (found.isCorrected) corrected.push(policy.source);
  }
  const facts: SceneFacts = {
    tickMs: scene.tickMs,
    lag: lagOf(scene),
    ...(periodTicksOf(scene) > 1 && { periodMs: scene.periodMs }),
    ...(lanes && { lanes }),
    onSkip: scene.onSkip,
    idle: ArrayBuffer.isView(scene.idle) ? Array.from(scene.idle as Float64Array) : scene.idle,
    metrics: scene.metrics,
    sentenceStyles: Object.keys(scene.sentences ?? {}),
    isDiscrete,
    hasContinuousActions: !isDiscrete || Boolean(scene.hasContinuousParts),
    hasTeacher: scene.teacher !== undefined,
    hasSentenceTeacher: scene.sentenceTeacher !== undefined,
    takesCommands: takesCommands(scene) && !runsInPython(input.scene),
    commands: {
      gameMs: scene.commands?.gameMs,
      basics: scene.commands?.basics,
      walls: scene.commands?.walls ?? scene.topView?.walls,
    },
  };
  const specs = input.schedules.map(([schedule]) => schedule);
  return {
    facts,
    loaded,
    requests: Object.fromEntries(specs.map((spec) => [spec.text, requestFactsOf(spec, scene)])),
    corrected,
    notes: [...notes, ...specs.flatMap(scheduleNotes)],
  };
});
