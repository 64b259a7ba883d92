import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { CONVEYOR } from "../../conveyor/scene.js";
import type { Metric } from "../../engine/metric.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { sideOf } from "../../experiment/trial.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, option } from "../../io/input-error.js";
import { countSeeds, formatSeeds, parseSeeds, seedsOverlap } from "../../io/seeds.js";
import { listNames } from "../../io/table/table.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions, switchFlag, textFlag } from "../../run/options.js";
import type { Plan, Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { TIMING_VERSION } from "../../run/stored-rules.js";
import { type Control, runControls } from "../../stats/controls.js";
import type { Unit } from "../../stats/sample.js";
import { type ConveyorFindings, prepareConveyor } from "../conveyor/conveyor.js";
import { conveyorOptions } from "../conveyor/inputs.js";
import { runSplit, type SplitFindings, splitDesign, splitOptions, splitRunner } from "../split/split.js";
import {
  checkFrozen,
  FREEZE_VERSION,
  type FreezeRecord,
  readFreezeRecord,
  writeFreezeRecord,
} from "./freeze-record.js";
import { type Claim, type Design, stateClaims, type Tested, testClaims } from "./hypotheses.js";
import { withLedger } from "./ledger.js";
import { readStudy, type Study, StudyFault, type StudySource, withPlaces } from "./study-file.js";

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
export type StudyResult = (SplitFindings | ConveyorFindings) &
  Result & {
    readonly study: StudySummary;
    /** With `requireSupported`. */
    readonly passed?: boolean;
  };

export interface Frozen extends FreezeRecord {
  /** Where the record is. */
  readonly path: string;
  readonly warnings: readonly string[];
}

interface Prepared extends Design {
  readonly plan: Plan;
  readonly definition: Metric;
  readonly unit: Unit;
  run(): Promise<SplitFindings | ConveyorFindings>;
}

/** `a.frozen.json` for `a.yaml`. */
function beside(file: string, ending: string): string {
  return `${file.replace(/\.ya?ml$/i, "")}.${ending}`;
}

/** A record's probes say nothing of the weights where the rules of play have been corrected since. */
function vouched(frozen: FreezeRecord, { isAllCorrected }: Session): FreezeRecord {
  return isAllCorrected && frozen.version < TIMING_VERSION ? { ...frozen, probes: undefined } : frozen;
}

async function prepareScene(session: Session, study: Study): Promise<Prepared> {
  const { version, title, notes, trainingSeeds, hypotheses, arms, schedules, idle, conveyor, ...shared } =
    study;
  const policy = Object.entries(arms).flatMap(([label, own]) =>
    [own].flat().map((each) => `${label}=${each}`),
  );
  if (study.scene === CONVEYOR) {
    const { scene, seeds, margin, unit, ...foreign } = shared;
    const [key] = Object.keys(idle === undefined ? foreign : { idle });
    if (key) throw new StudyFault([key], "this does not apply to the conveyor.");
    return prepareConveyor(
      session,
      parseOptions(conveyorOptions, { ...conveyor, policy, delay: schedules, seeds, margin, unit }),
    );
  }
  if (conveyor) throw new StudyFault(["conveyor"], "this goes only with scene: conveyor.");
  const options = parseOptions(splitOptions, {
    ...shared,
    policy,
    schedule: schedules,
    idle: JSON.stringify(idle),
  });
  const experiment = await prepareExperiment(session, "study", { ...options, scene: study.scene });
  const { trials, splits } = splitDesign(experiment, study.baseline);
  return {
    ...experiment,
    cells: trials.map(sideOf),
    splits,
    run: () => runSplit(splitRunner(session, [experiment]), study.baseline),
  };
}

/** Checks all that can be checked without playing. */
function prepare(
  session: Session,
  source: StudySource,
  frozen: FreezeRecord | undefined,
): Promise<Prepared & { claims: Claim[]; record: FreezeRecord }> {
  const { study } = source;
  return withPlaces(source, async () => {
    const seeds = parseSeeds(study.seeds);
    const learnt = [study.trainingSeeds ?? []]
      .flat()
      .map((range) => parseSeeds(range, option("trainingSeeds")));
    const seen = learnt.find((range) => seedsOverlap(range, seeds));
    if (seen)
      throw new StudyFault(
        ["seeds"],
        `they overlap the training seeds ${formatSeeds(seen)}. Evaluate on others.`,
        "training-seeds",
      );
    session.isStoredWork ||= (frozen?.version ?? FREEZE_VERSION) < TIMING_VERSION;
    // What was preregistered under version 1 was the analysis of that time.
    const prepared = await prepareScene(session, frozen?.version === 1 ? { ...study, unit: "game" } : study);
    const { files, probes, packages } = session.complete(prepared.plan);
    const record = {
      version: FREEZE_VERSION,
      sha256: source.sha256,
      files,
      probes,
      packages,
      study,
    } as const;
    return { ...prepared, claims: stateClaims(study, prepared), record };
  });
}

/**
 * Records the SHA-256 of a study file, of every file that it names or that its code reads, and of how that code plays
 * the first seed, in `NAME.frozen.json` beside it. Paths are relative to the study, which is where its code runs.
 */
export async function freezeStudy(file: string, context: RunContext = {}): Promise<Frozen> {
  const source = readStudy(file);
  const path = beside(file, "frozen.json");
  const frozen = readFreezeRecord(path);
  const { record, warnings } = await Session.open(
    { ...context, out: undefined, queue: undefined },
    async (session) => {
      const { plan, record } = await prepare(session, source, frozen);
      await session.begin(plan);
      return { record, warnings: frozen ? checkFrozen(vouched(frozen, session), record, file) : [] };
    },
    dirname(file),
  );
  if (!frozen) writeFreezeRecord(path, record);
  return { path, ...(frozen ?? record), warnings };
}

export const studyOptions = z.strictObject({
  ledger: textFlag("<file>", "where every run is entered (default: NAME.ledger.jsonl beside the study)"),
  requireSupported: switchFlag("exit with 1 unless every hypothesis with a verdict line is supported"),
});

/**
 * Runs a study and tests its hypotheses. A frozen study that has changed is refused, and one that was never frozen
 * is labelled exploratory. Paths are relative to the study, which is where its code runs.
 */
export async function runStudy(
  file: string,
  { ledger, requireSupported }: z.input<typeof studyOptions> = {},
  context: RunContext = {},
): Promise<StudyResult> {
  const subject = { study: basename(file), sha256: sha256(readBytes(file)) };
  const run = async (): Promise<StudyResult> => {
    const source = readStudy(file);
    const frozen = readFreezeRecord(beside(file, "frozen.json"));
    const status = frozen ? "preregistered" : "exploratory";
    const { title = null, notes = null, seeds } = source.study;
    return Session.open(
      context,
      async (session) => {
        const { plan, definition, unit, record, claims, run } = await prepare(session, source, frozen);
        if (frozen) session.note(...checkFrozen(vouched(frozen, session), record, file));
        if (requireSupported && claims.every(({ above, below }) => (above ?? below) === undefined))
          throw new InputError(
            `no hypothesis of ${file} has a verdict line, so this could never fail.`,
            option("requireSupported"),
          );
        const controls = runControls(definition, countSeeds(parseSeeds(seeds)), unit);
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
        const findings = await withPlaces(source, run, true);
        const hypotheses = await session.compute(() => testClaims(claims, findings));
        const uncovered = frozen && frozen.version > 1 ? session.filesBeside(frozen.files) : [];
        if (uncovered.length > 0) {
          session.note(
            `The freeze does not cover ${listNames(uncovered)}, which the study's code read only after its first seed.`,
          );
        }
        return {
          study: { title, notes, status, sha256: source.sha256, controls, hypotheses } as const,
          ...findings,
          ...(requireSupported && {
            passed: hypotheses.every(({ verdict }) => verdict === "supported" || verdict === null),
          }),
        };
      },
      dirname(file),
    );
  };
  return withLedger(resolve(ledger ?? beside(file, "ledger.jsonl")), subject, run, ({ study }) => ({
    status: study.status,
    verdicts: study.hypotheses.map(({ name, verdict, found }) => ({ name, verdict, found })),
  }));
}
