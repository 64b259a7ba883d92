import type { Host } from "../../catalog/host.js";
import { memoized } from "../../catalog/memo.js";
import { resolvePolicy } from "../../catalog/policies.js";
import type { PolicySpec } from "../../catalog/specs.js";
import { seenInTraining } from "../../decider/model.js";
import { readModel } from "../../decider/model-file.js";
import { type Referee, shadowed, withOwnDraws } from "../../emulator/shadow.js";
import type { StageOutcome } from "../../emulator/stage.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { Confusion, type Tally } from "../../stats/confusion.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** Lets the policy or the teacher play, and notes what both would choose at every decision. */
export type SurveyJob = JobKind<
  "survey",
  Seating & {
    readonly teacher: PolicySpec;
    readonly driver: "policy" | "teacher";
    readonly seeds: SeedRange;
    /** Gives the policy draws of its own, since it is the teacher. */
    readonly isControl?: boolean;
  },
  {
    readonly outcomes: readonly StageOutcome[];
    readonly tallies: readonly Tally[];
    /** For a decider: the decisions on a sentence that it never trained on, and the disagreements among them. */
    readonly unseen: { readonly decisions: number; readonly disagreements: number } | null;
  }
>;

const MAX_STATE_LENGTH = 200;
const loadModel = memoized(readModel);

function toJson(observation: unknown): string {
  const readable = (_: string, value: unknown): unknown => {
    if (typeof value === "bigint") return String(value);
    if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(4));
    return typeof value === "object" && value && Symbol.iterator in value
      ? [...(value as Iterable<unknown>)]
      : value;
  };
  return String(JSON.stringify(observation, readable));
}

export async function run(input: SurveyJob["input"], host: Host): Promise<SurveyJob["output"]> {
  const { setup, driver } = input;
  const { scene, policy: seated, play } = await takeSeat(input, host);
  const policy = input.isControl ? withOwnDraws(seated) : seated;
  if (!scene.actions && !scene.candidates) {
    throw new InputError(
      `explain needs discrete actions, but ${setup.scene.name} names none. A scene lists them as actions or candidates, ` +
        "and a Gymnasium environment needs a Discrete action space.",
    );
  }
  const teacher = await resolvePolicy(input.teacher, setup.scene, host);
  const path = (await resolvePolicy(input.policy, setup.scene, host)).model?.path;
  const model = path === undefined ? undefined : loadModel(path);
  const { sentences = {} } = scene;
  const write = sentences[model?.metadata.sentenceStyle ?? Object.keys(sentences)[0]] ?? toJson;

  const confusion = new Confusion();
  const unseen = { decisions: 0, disagreements: 0 };
  const outcomes = [];
  for (const seed of listSeeds(input.seeds)) {
    const referee: Referee = (choices, observation, tick) => {
      confusion.count(choices, seed, tick, () => {
        const state = write(observation);
        return state.length > MAX_STATE_LENGTH ? `${state.slice(0, MAX_STATE_LENGTH)}…` : state;
      });
      if (model && !seenInTraining(model, write(observation))) {
        unseen.decisions++;
        unseen.disagreements += Number(choices.differ);
      }
      return driver;
    };
    outcomes.push(await play(seed, {}, shadowed(scene, policy, teacher.policy, referee)));
  }
  return { outcomes, tallies: confusion.tallies, unseen: model ? unseen : null };
}
