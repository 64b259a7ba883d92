import { setImmediate } from "node:timers/promises";
import type { Example } from "../../decider/examples.js";
import { type Fit, type FitOptions, type FitReport, fitInStages } from "../../decider/fit.js";
import type { Model } from "../../decider/model.js";
import { serializeModel } from "../../decider/model-file.js";
import { probeCode } from "../../experiment/first-seed.js";
import { inspectSetup } from "../../experiment/inspect.js";
import { sha256, writeAtomically } from "../../io/files.js";
import { InputError, option } from "../../io/input-error.js";
import { countSeeds, formatSeeds, parseSeeds } from "../../io/seeds.js";
import { parsePolicy } from "../../loaders/arms.js";
import type { RunContext } from "../../run/context.js";
import { createPlan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { storedSchedule } from "../../run/stored-rules.js";
import { parseScheduleOrLog } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { PAUSED, TEACHER } from "../../stats/rows.js";
import { type Collection, Collector } from "./examples.js";
import type { Hindsight } from "./job.js";
import { parseTrainOptions, recipeOf, type TrainOptions, type TrainSettings } from "./options.js";
import { checkModelPath, MODEL_FILE, modelPathOf, refuseOtherBytes } from "./out.js";

/** One batch of labelled games. */
export interface TrainingRound {
  /** The teacher's first games, a round with the decider in control, or the games that replace those rounds. */
  readonly kind: "demonstrations" | "dagger" | "volume-control";
  readonly schedule: string;
  readonly seeds: string;
  readonly rows: number;
  /** The share of rows on which the one in control chose otherwise than the teacher. */
  readonly disagreement: number;
  /** On validation, of the decider that was trained after this round. The control trains none after DAgger's last. */
  readonly agreement: number | null;
}

/** A trained decider, with its rounds and its agreement on held-out games. */
export interface TrainResult extends Result, Omit<FitReport, "rows"> {
  readonly scene: string;
  readonly sentence: string;
  readonly hindsight?: Hindsight;
  readonly trainingSeed: number;
  readonly steps: number;
  readonly parameters: number;
  /** Of the model's file. */
  readonly sha256: string;
  /** Every seed that was played. Evaluate on others. */
  readonly seeds: string;
  /** The final model's rows in each part. */
  readonly examples: FitReport["rows"];
  readonly rounds: readonly TrainingRound[];
  /** It is not enumerable, and so stays out of the JSON. */
  readonly model: Model;
}

/** Checks the settings against the scene, and claims the output. */
async function prepare(session: Session, settings: TrainSettings, modelPath?: string) {
  const { scene, sentence } = settings;

  const policy = parsePolicy(settings.teacher ?? TEACHER);
  const labeller = settings.labeller === undefined ? policy : parsePolicy(settings.labeller);
  const given = parseScheduleOrLog(settings.schedule);
  const schedule = session.isStoredWork ? storedSchedule(given) : given;
  const { setup, facts, paths } = await inspectSetup(session, settings, {
    policies: [
      ...(settings.teacher ? [[policy, option("teacher")] as const] : []),
      ...(settings.labeller ? [[labeller, option("labeller")] as const] : []),
    ],
    schedules: [[schedule, option("schedule")]],
  });
  if (!settings.teacher && !facts.hasTeacher)
    throw new InputError(`${scene} has no teacher. Name one with --teacher.`);
  const style = sentence ?? facts.sentenceStyles[0];
  if (style === undefined)
    throw new InputError(`${scene} has no sentence, which is all that a decider reads.`);
  if (!facts.sentenceStyles.includes(style)) {
    throw new InputError(
      `${scene} has no "${style}". It has ${facts.sentenceStyles.join(", ")}.`,
      option("sentence"),
    );
  }

  const { lastDecisions, labels } = settings;
  const hindsight =
    lastDecisions === undefined || labels === undefined ? undefined : { lastDecisions, labels };
  const origin = {
    scene,
    sentenceStyle: style,
    ...(lastDecisions && { lastDecisions }),
    recipe: recipeOf({ ...settings, onSkip: setup.rules.onSkip }),
  };
  const teachers = [
    { label: TEACHER, policies: [policy] },
    ...(settings.labeller ? [{ label: "labeller", policies: [labeller] }] : []),
  ];
  await probeCode(session, setup, teachers, parseSeeds(settings.seeds));
  await session.begin(createPlan("train", { ...settings, sentence: style }, paths));
  if (modelPath !== undefined) checkModelPath(modelPath, origin);
  return { origin, source: { setup, policy, style, hindsight }, labeller, schedule };
}

/** Trains on this thread, and lets go of it at each checkpoint so that an interruption gets through. */
async function fitWithProgress(
  { signal, onProgress }: RunContext,
  examples: readonly Example[],
  options: FitOptions & { readonly steps: number },
): Promise<Fit> {
  const stages = fitInStages(examples, options);
  for (;;) {
    const stage = stages.next();
    await setImmediate();
    signal?.throwIfAborted();
    if (stage.done) return stage.value;
    onProgress?.({ activity: "training", done: stage.value, total: options.steps });
  }
}

/** Imitation, then each round of DAgger (section 4.2 of the paper). Every training starts from scratch. */
async function runRounds(
  collector: Collector,
  { seeds, daggerRounds, daggerGames, volumeControl, hindsight }: TrainSettings,
  schedule: ScheduleSpec,
  fitOn: (examples: readonly Example[]) => Promise<Fit>,
): Promise<Fit & { rounds: TrainingRound[] }> {
  const rounds: TrainingRound[] = [];
  const note = (
    kind: TrainingRound["kind"],
    { seeds, examples, disagreement }: Collection,
    fit?: Fit,
  ): void => {
    rounds.push({
      kind,
      schedule: kind === "dagger" || hindsight ? schedule.text : PAUSED,
      seeds: formatSeeds(seeds),
      rows: examples.length,
      disagreement,
      agreement: fit?.report.validation.agreement ?? null,
    });
  };

  const shown = await collector.demonstrations(
    countSeeds(parseSeeds(seeds)),
    hindsight ? schedule : undefined,
  );
  let fit = await fitOn(shown.examples);
  note("demonstrations", shown, fit);

  let added: Example[] = [];
  for (let round = 1; round <= daggerRounds; round++) {
    const played = await collector.onPolicy(daggerGames, fit.model, schedule);
    added = added.concat(played.examples);
    const retrains = !volumeControl || round < daggerRounds;
    if (retrains) fit = await fitOn(shown.examples.concat(added));
    note("dagger", played, retrains ? fit : undefined);
  }

  if (volumeControl) {
    const matched = await collector.matchVolume(added);
    fit = await fitOn(shown.examples.concat(matched.examples));
    note("volume-control", matched, fit);
  }
  return { ...fit, rounds };
}

/**
 * Trains a decider to imitate a scene's teacher. `context.out` is a path that ends in `.safetensors`, or a folder
 * that gets `model.safetensors` and `result.json`. A different model there is never overwritten.
 */
export async function train(options: TrainOptions = {}, context: RunContext = {}): Promise<TrainResult> {
  const settings = parseTrainOptions(options);
  const { trainingSeed, steps } = settings;
  const modelPath = context.out ? modelPathOf(context.out) : undefined;
  const outIsFile = modelPath !== undefined && modelPath === context.out;

  let trained: Model | undefined;
  const result = await Session.open(outIsFile ? { ...context, out: undefined } : context, async (session) => {
    const { origin, source, labeller, schedule } = await prepare(session, settings, modelPath);
    const collector = new Collector(
      session,
      source,
      { labeller, thin: settings.thin },
      parseSeeds(settings.seeds).first,
    );
    const { model, report, rounds } = await runRounds(collector, settings, schedule, (examples) =>
      fitWithProgress(context, examples, {
        ...origin,
        seeds: [collector.seeds],
        trainingSeed,
        steps,
        anneals: settings.hindsight,
      }),
    );

    const bytes = serializeModel(model);
    if (modelPath !== undefined) refuseOtherBytes(modelPath, bytes);
    if (outIsFile) writeAtomically(modelPath, bytes);
    else session.attach(MODEL_FILE, bytes);
    trained = model;
    const { rows, ...quality } = report;
    return {
      scene: origin.scene,
      sentence: origin.sentenceStyle,
      ...(source.hindsight && { hindsight: source.hindsight }),
      trainingSeed,
      steps,
      parameters: model.weights.length,
      sha256: sha256(bytes),
      seeds: formatSeeds(collector.seeds),
      examples: rows,
      rounds,
      ...quality,
    };
  });
  return Object.defineProperty({ ...result, model: trained as Model }, "model", { enumerable: false });
}
