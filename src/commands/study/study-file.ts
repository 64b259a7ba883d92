import { z } from "zod";
import { readBytes, readText, sha256 } from "../../io/files.js";
import { type ErrorCode, InputError, specificCodeOf, type Where } from "../../io/input-error.js";
import { faultInYaml, parseYaml } from "../../io/yaml.js";
import { flagsOf } from "../../run/options.js";
import { CONTRASTS, type Contrast } from "../../stats/hypothesis.js";
import { lineOptions } from "../conveyor/inputs.js";
import { splitOptions } from "../split/split.js";

const text = z.string().min(1);

const oneOrMore = z.union([text, z.array(text).min(1)], "expected a text or a list of texts");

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

/** Each option as a key. Defaults stay out, since a freeze records only what the study says. */
function keysOf<Options extends z.ZodObject>(
  options: Options,
): { [Key in keyof Options["shape"]]: z.ZodOptional<z.ZodType<z.input<Options["shape"][Key]>>> } {
  return Object.fromEntries(
    flagsOf(options).map(({ name, help, schema }) => [name, schema.optional().describe(help)]),
  ) as never;
}

const studySchema = z
  .strictObject({
    version: z.literal(1).default(1).describe("The version of this format."),
    title: text.optional(),
    notes: text.optional(),
    scene: text.describe(
      "A bundled name, conveyor, gym:ID, or a file. Paths are relative to the study file.",
    ),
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
    ...keysOf(
      splitOptions.omit({
        scene: true,
        policy: true,
        schedule: true,
        seeds: true,
        idle: true,
        require: true,
      }),
    ),
    idle: z.json().optional().describe("A Python scene's idle action."),
    conveyor: z
      .strictObject(keysOf(lineOptions))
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
    code?: ErrorCode,
  ) {
    super(message, undefined, code);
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

/** The keys of a study that stand for an option. */
function pathOf({ option: name, item }: Where): PropertyKey[] {
  const within = item === undefined ? [] : [item];
  if (name === "policy") return ["arms", ...within];
  if (name === "schedule" || name === "delay") return ["schedules", ...within];
  return name in lineOptions.shape ? ["conveyor", name] : [name];
}

/** Puts the file, line and key before what the work refuses. With `isPlaying`, a fault that is no key's is left as it is. */
export async function withPlaces<Value>(
  { file, text }: StudySource,
  work: () => Promise<Value>,
  isPlaying = false,
): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError) || (isPlaying && !error.where)) throw error;
    const path = error instanceof StudyFault ? error.path : error.where ? pathOf(error.where) : [];
    throw faultInYaml(text, file, path, error.what, specificCodeOf(error));
  }
}
