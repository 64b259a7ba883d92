import { z } from "zod";
import { readBytes, readText, sha256 } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { parseYaml } from "../../io/yaml.js";
import { CONTRASTS, type Contrast } from "../../stats/hypothesis.js";
import { UNITS } from "../../stats/sample.js";
import { MARGIN_IN_PERCENT } from "../experiment/options.js";
import { flagOf } from "../run/options.js";

const text = z.string().min(1);
const oneOrMore = z.union([text, z.array(text).min(1)], "expected a text or a list of texts");
const ticks = z.int().min(0).max(1000);

const cell = z.strictObject({
  arm: text.optional().describe("An arm's label, or teacher. It may be left out when there is one arm."),
  schedule: text
    .optional()
    .describe("A schedule, also paused or none. It may be left out when there is one."),
});

const hypothesis = z
  .strictObject({
    name: text.describe("The claim, in words."),
    contrast: z
      .enum(["score", ...(Object.keys(CONTRASTS) as Contrast[])])
      .describe("A figure of the split, or an arm's own score."),
    ...cell.shape,
    minus: cell
      .optional()
      .describe("With score: another score to subtract, paired by game. What it leaves out is the same."),
    above: z.number().optional().describe("Supported when the whole interval lies above this."),
    below: z.number().optional().describe("Supported when the whole interval lies below this."),
    published: z
      .strictObject({
        estimate: z.number(),
        low: z.number().optional(),
        high: z.number().optional(),
        note: text.optional(),
      })
      .optional()
      .describe("A figure from elsewhere, to show beside ours."),
  })
  .superRefine(({ contrast, minus, above, below, published }, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    if (minus && contrast !== "score") refuse("minus", "this goes only with contrast: score.");
    if ((above ?? below ?? published) === undefined)
      refuse("above", "a hypothesis needs a verdict line: above, below or both.");
    if (above !== undefined && below !== undefined && above >= below)
      refuse("below", "nothing lies between the two lines.");
  });

const studySchema = z
  .strictObject({
    version: z.literal(1).default(1).describe("The version of this format."),
    title: text.optional(),
    notes: text.optional(),
    scene: text.describe(
      "A bundled name, conveyor, gym:ID, or a file. Paths are relative to the study file.",
    ),
    teacher: text.optional().describe("A policy in place of the scene's own teacher."),
    arms: z
      .record(text, oneOrMore)
      .refine((arms) => Object.keys(arms).length > 0, "a study needs at least one arm.")
      .describe(
        "By label, a policy as --policy takes it, or a list of the models that the label stands for.",
      ),
    schedules: z
      .array(text)
      .min(1)
      .describe("Specs as --schedule takes them. On the conveyor they are delays."),
    seeds: text.describe("The evaluation seeds, such as 860000..860099."),
    trainingSeeds: oneOrMore
      .optional()
      .describe(
        "Ranges on which the policies were trained or data was collected. Model files state their own.",
      ),
    metric: text.optional().describe("The default is the scene's first."),
    margin: z
      .union(
        [z.number().positive(), z.string().regex(MARGIN_IN_PERCENT)],
        "expected a number above 0, or a percentage",
      )
      .optional()
      .describe("In the metric's units, or for a rate a percentage such as 5%."),
    lowerIsBetter: z.boolean().optional(),
    unit: z
      .enum(UNITS)
      .optional()
      .describe("What counts once: each seed (the default), or each distinct game."),
    baseline: text.optional().describe("The arm that improvement is measured from."),
    tick: text.optional(),
    idle: z.json().optional().describe("A Python scene's idle action."),
    lag: ticks.optional(),
    observationDelay: ticks.optional(),
    onSkip: z.enum(["repeat", "idle"]).optional(),
    chunkAlign: z.enum(["elapsed", "start"]).optional(),
    conveyor: z
      .strictObject({
        line: text.optional(),
        belt: z.enum(["running", "waiting"]).optional(),
        jitter: text.optional(),
        roundTrip: text.optional(),
        servers: z.int().optional(),
        parts: z.int().optional(),
      })
      .optional()
      .describe("With scene: conveyor, the flags of that command."),
    hypotheses: z.array(hypothesis).min(1),
  })
  .meta({ title: "tickgap study" });

/** What `schema/study.json` holds. */
export function studyJsonSchema(): object {
  return z.toJSONSchema(studySchema, { io: "input", target: "draft-7" });
}

export type Study = z.output<typeof studySchema>;
export type Hypothesis = Study["hypotheses"][number];

/** A fault in a study that shows only after its file has been read, with the keys that lead to it. */
export class StudyFault extends InputError {
  constructor(
    readonly path: readonly (string | number)[],
    message: string,
  ) {
    super(message);
  }
}

/** The study's policies as `--policy` takes them. */
export function policyFlags({ arms }: Study): string[] {
  return Object.entries(arms).flatMap(([label, policies]) =>
    [policies].flat().map((policy) => `${label}=${policy}`),
  );
}

/** The key that a message from elsewhere is about: the one whose flag it starts with, or whose value it quotes. */
function blame(study: Study, message: string): readonly (string | number)[] | undefined {
  const flagged = Object.keys(studySchema.shape).find((key) => message.startsWith(flagOf(key)));
  if (flagged) return [flagged];
  const onLine = Object.keys(study.conveyor ?? {}).find((key) => message.startsWith(flagOf(key)));
  if (onLine) return ["conveyor", onLine];
  const values = [
    ...study.schedules.flatMap((spec, index) =>
      [spec, spec.replace(/^\w+:|,.*/g, "")].map((value) => ({ path: ["schedules", index], value })),
    ),
    ...Object.entries(study.arms).flatMap(([label, policies]) =>
      [policies].flat().map((policy) => ({ path: ["arms", label], value: policy.replace(/[,@].*/, "") })),
    ),
    { path: ["teacher"], value: study.teacher },
    { path: ["scene"], value: study.scene },
  ];
  // The value that is named first is the subject, and the rest of the message may list valid ones.
  const named = values
    .map(({ path, value }) => ({ path, at: value ? message.indexOf(value) : -1 }))
    .filter(({ at }) => at >= 0);
  return (
    named.sort((one, other) => one.at - other.at)[0]?.path ??
    (message.startsWith("--policy") ? ["arms"] : undefined)
  );
}

/** Puts the file, line and key before whatever the work refuses, or only before the messages that match. */
export async function withPlaces<Value>(
  source: StudySource,
  work: () => Promise<Value>,
  only = /./,
): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError && only.test(error.message))) throw error;
    const path = error instanceof StudyFault ? error.path : blame(source.study, error.message);
    const message = error.message.replace(/^--[a-z-]+: /, "");
    // Reading the text again with the fault planted at its key is what finds the line.
    parseYaml(
      source.text,
      z.unknown().refine(() => false, { path: [...(path ?? [])], message }),
      source.file,
    );
    throw error;
  }
}

export interface StudySource {
  /** As the user named it. */
  readonly file: string;
  readonly text: string;
  readonly sha256: string;
  readonly study: Study;
}

export function readStudy(file: string): StudySource {
  const text = readText(file);
  return { file, text, sha256: sha256(readBytes(file)), study: parseYaml(text, studySchema, file) };
}
