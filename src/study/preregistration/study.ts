import { basename, dirname, resolve } from "node:path";
import { CONVEYOR } from "../../conveyor/scene.js";
import type { Metric } from "../../engine/metric.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, formatSeeds, parseSeeds, seedsOverlap } from "../../io/seeds.js";
import { type Control, runControls } from "../../stats/controls.js";
import { type ConveyorFindings, conveyorOptions, prepareConveyor } from "../conveyor.js";
import { prepareExperiment } from "../experiment/experiment.js";
import type { RunContext } from "../run/context.js";
import { parseOptions } from "../run/options.js";
import type { Plan } from "../run/plan.js";
import type { Result } from "../run/result.js";
import { Session } from "../run/session.js";
import { runSplit, type SplitFindings, splitDesign, splitOptions } from "../split.js";
import { checkFrozen, type FreezeRecord, writeFreezeRecord } from "./freeze-record.js";
import { type Claim, type Design, stateClaims, type Tested, testClaims } from "./hypotheses.js";
import { withLedger } from "./ledger.js";
import {
  policyFlags,
  readStudy,
  type Study,
  StudyFault,
  type StudySource,
  withPlaces,
} from "./study-file.js";

export interface StudySummary {
  readonly title: string | null;
  readonly notes: string | null;
  /** A study that was not frozen before it ran is exploratory. */
  readonly status: "preregistered" | "exploratory";
  /** Of the study file. */
  readonly sha256: string;
  readonly controls: readonly Control[];
  readonly hypotheses: readonly Tested[];
}

/** A study's split or conveyor grid, with its status, controls and verdicts. */
export type StudyResult = (SplitFindings | ConveyorFindings) & Result & { readonly study: StudySummary };

export interface Frozen extends FreezeRecord {
  /** Where the record is. */
  readonly path: string;
}

interface Prepared extends Design {
  readonly plan: Plan;
  readonly definition: Metric;
  run(): Promise<SplitFindings | ConveyorFindings>;
}

/** `a.frozen.json` for `a.yaml`. */
function beside(file: string, ending: string): string {
  return `${file.replace(/\.ya?ml$/i, "")}.${ending}`;
}

/**
 * Does the work from the study's own folder. Its paths then mean the same to every reader, worker and machine, and
 * stand in the result as they were written.
 */
async function fromFolderOf<Value>(
  file: string,
  context: RunContext,
  work: (session: RunContext) => Promise<Value>,
): Promise<Value> {
  const { out, python } = context;
  const anchored = {
    ...context,
    out: out && resolve(out),
    python: python && /[\\/]/.test(python) ? resolve(python) : python,
  };
  const before = process.cwd();
  process.chdir(dirname(file));
  try {
    return await work(anchored);
  } finally {
    process.chdir(before);
  }
}

async function prepareScene(session: Session, study: Study): Promise<Prepared> {
  const { version, title, notes, trainingSeeds, hypotheses, arms, schedules, idle, conveyor, ...shared } =
    study;
  const policy = policyFlags(study);
  if (study.scene === CONVEYOR) {
    const { scene, seeds, margin, ...foreign } = shared;
    const [key] = Object.keys(idle === undefined ? foreign : { idle });
    if (key) throw new StudyFault([key], "this does not apply to the conveyor.");
    return prepareConveyor(
      session,
      parseOptions(conveyorOptions, { ...conveyor, policy, delay: schedules, seeds, margin }),
    );
  }
  if (conveyor) throw new StudyFault(["conveyor"], "this goes only with scene: conveyor.");
  const options = parseOptions(splitOptions, {
    ...shared,
    policy,
    schedule: schedules,
    idle: JSON.stringify(idle),
  });
  const experiment = await prepareExperiment(session, "study", options);
  return {
    ...experiment,
    ...splitDesign(experiment, study.baseline),
    run: () => runSplit(session, experiment, study.baseline),
  };
}

/** Checks all that can be checked without playing. */
function prepare(
  session: Session,
  source: StudySource,
): Promise<Prepared & { claims: Claim[]; record: FreezeRecord }> {
  const { study } = source;
  return withPlaces(source, async () => {
    const seeds = parseSeeds(study.seeds);
    const learnt = [study.trainingSeeds ?? []].flat().map((range) => parseSeeds(range, "--training-seeds"));
    const seen = learnt.find((range) => seedsOverlap(range, seeds));
    if (seen)
      throw new StudyFault(
        ["seeds"],
        `they overlap the training seeds ${formatSeeds(seen)}. Evaluate on others.`,
      );
    const prepared = await prepareScene(session, study);
    const record = { version: 1, sha256: source.sha256, files: prepared.plan.files, study } as const;
    return { ...prepared, claims: stateClaims(study, prepared), record };
  });
}

/**
 * Records the SHA-256 of a study file, and of every model, module and log that it names, in `NAME.frozen.json`
 * beside it. While it runs, the process's working folder is the study's.
 */
export async function freezeStudy(file: string, context: RunContext = {}): Promise<Frozen> {
  const source = readStudy(file);
  const record = await fromFolderOf(file, { ...context, out: undefined, queue: undefined }, (anchored) =>
    Session.open(anchored, async (session) => {
      const prepared = await prepare(session, source);
      await session.begin(prepared.plan);
      return prepared;
    }),
  ).then((prepared) => prepared.record);
  const path = beside(file, "frozen.json");
  if (!checkFrozen(path, record, file)) writeFreezeRecord(path, record);
  return { path, ...record };
}

export interface StudyOptions {
  /** The file that every run is entered in, failures too. The default is `NAME.ledger.jsonl` beside the study. */
  readonly ledger?: string;
}

/**
 * Runs a study and tests its hypotheses. A frozen study that has changed is refused, and one that was never frozen
 * is labelled exploratory. While it runs, the process's working folder is the study's.
 */
export async function runStudy(
  file: string,
  { ledger }: StudyOptions = {},
  context: RunContext = {},
): Promise<StudyResult> {
  const subject = { study: basename(file), sha256: sha256(readBytes(file)) };
  const frozenPath = resolve(beside(file, "frozen.json"));
  const run = async (): Promise<StudyResult> => {
    const source = readStudy(file);
    const { title = null, notes = null, seeds } = source.study;
    return fromFolderOf(file, context, (anchored) =>
      Session.open(anchored, async (session) => {
        const { plan, definition, record, claims, run } = await prepare(session, source);
        const status = checkFrozen(frozenPath, record, file) ? "preregistered" : "exploratory";
        const controls = runControls(definition, countSeeds(parseSeeds(seeds)));
        const failed = controls.find(({ passed }) => !passed);
        if (failed)
          throw new InputError(
            `${file}: the analysis failed its ${failed.name} control, so nothing was played.`,
          );
        // The status is part of the plan, so that episodes seen while exploring never resume as preregistered.
        const files = { ...plan.files, [subject.study]: source.sha256 };
        await session.begin({
          ...plan,
          command: "study",
          options: { ...plan.options, study: subject.study, status },
          files,
        });
        // Only playing shows whether the scene counts what the metric needs.
        const findings = await withPlaces(source, run, /^--metric/);
        const hypotheses = testClaims(claims, findings);
        return {
          study: { title, notes, status, sha256: source.sha256, controls, hypotheses } as const,
          ...findings,
        };
      }),
    );
  };
  return withLedger(resolve(ledger ?? beside(file, "ledger.jsonl")), subject, run, ({ study }) => ({
    status: study.status,
    verdicts: study.hypotheses.map(({ name, verdict, found }) => ({ name, verdict, found })),
  }));
}
