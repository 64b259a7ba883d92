import { z } from "zod";
import { flagOf, InputError, option } from "../../io/input-error.js";
import { policySpec } from "../../loaders/policies.js";
import type { RunContext } from "../../run/context.js";
import { argument, listOption, parseOptions, textFlag } from "../../run/options.js";
import { createPlan, pathsOf, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { analyzeDeferral, type DeferralAnalysis } from "../../switch/deferral/analysis.js";
import { readAnswers } from "../../switch/deferral/answer-files.js";
import type { AnswerSet } from "../../switch/deferral/answers.js";
import { ORACLE } from "../switch/thinker-options.js";
import { askOptions, askQuestions } from "./questions.js";

/** How well each actor's confidence finds its errors, and what deferring to the thinker gains. */
export interface DeferralResult extends DeferralAnalysis, Omit<Result, "warnings"> {
  /** Null when the answers come from files. */
  readonly scene: string | null;
}

const fileOptions = z.strictObject({
  files: argument("[files...]", "actors' answers, as tables or JSON lines", listOption.optional()),
  questions: textFlag("<file>", "a test set that gives each question's game, category and options"),
  kind: textFlag("<kind>", "the kind of question to analyse, where records have several (default: command)"),
  thinker: askOptions.shape.thinker,
  unit: askOptions.shape.unit,
});

/** With `files`, records are read. Without, questions are drawn from a scene and asked. */
export const deferralOptions = fileOptions.extend(askOptions.shape);
export type DeferralOptions = z.input<typeof deferralOptions>;

async function readFiles(
  session: Session,
  options: DeferralOptions,
): Promise<{ sets: AnswerSet[]; warnings: string[] }> {
  const checked = parseOptions(fileOptions, options);
  const { files = [], thinker, questions } = checked;
  if (thinker === ORACLE || (thinker !== undefined && policySpec(thinker).loader === "server")) {
    throw new InputError(
      "with records to read, it names a file. To ask a thinker, give no records.",
      option("thinker"),
    );
  }
  const read = await session.compute(() => readAnswers([...new Set(files)], checked));
  await session.begin(createPlan("deferral", checked, pathsOf([...files, thinker, questions])));
  return read;
}

/**
 * Measures offline how well an actor's confidence tells its errors, and what deferring to a thinker gains.
 *
 * @example
 * const { auroc, curve } = await deferral({ files: "answers.csv" });
 */
export async function deferral(
  options: DeferralOptions = {},
  context: RunContext = {},
): Promise<DeferralResult> {
  const isReading = options.files !== undefined;
  const [used, unused] = isReading ? [fileOptions, askOptions] : [askOptions, fileOptions];
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const stray = Object.keys(given).find((name) => name in unused.shape && !(name in used.shape));
  if (stray) {
    throw new InputError(
      `${flagOf(stray)} is for ` +
        `${isReading ? "asking new questions, and does not go with a file of records" : "files of records, and none is given"}.`,
    );
  }
  return Session.open(context, async (session) => {
    const { sets, warnings, scene } = isReading
      ? { ...(await readFiles(session, given)), scene: null }
      : await askQuestions(session, given);
    const analysis = await session.compute(() => analyzeDeferral(sets, options.unit));
    return { scene, ...analysis, warnings: [...warnings, ...analysis.warnings] };
  });
}
