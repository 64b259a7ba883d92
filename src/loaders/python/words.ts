// A Python scene's sentence, commands and situation. They come with each observation, and so are those of the present one.

import { z } from "zod";
import type { Candidate, Scene } from "../../engine/scene.js";
import { InputError, validate } from "../../io/input-error.js";
import { listOf, parseDurationMs } from "../../io/quantities.js";
import type { Bridge } from "./bridge.js";
import type { Description } from "./settings.js";

const offer = z.array(z.tuple([z.string(), z.string("expected a description in words")]));
const situationShape = z
  .strictObject({
    progress: z.number(),
    x: z.number(),
    y: z.number(),
    health: z.number(),
    kills: z.number(),
    enemy_in_sight: z.boolean(),
    command: z.string(),
    status: z.enum(["running", "arrived", "blocked", "unavailable"]),
    triggers: z.array(z.string()),
  })
  .partial();
const wordsShape = z
  .object({
    sentence: z.string(),
    commands: offer,
    questions: z.record(z.string(), offer),
    situation: situationShape,
  })
  .partial();
const switchShape = z
  .strictObject({
    instructions: z.string(),
    basics: z.string(),
    game: z.string('expected a time such as "180s"'),
    explore: z.string(),
    walls: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])),
  })
  .partial();

type Worded = Pick<Scene, "sentences" | "candidates" | "questions" | "commands">;

export function wordsOf(
  bridge: Bridge,
  name: string,
  said: Description["said"],
  { actions, idle }: Pick<Scene, "actions" | "idle">,
): Worded {
  const read = new WeakMap<object, z.output<typeof wordsShape>>();
  const now = (): z.output<typeof wordsShape> => {
    const { present } = bridge;
    if (!present) throw new InputError(`${name} can put only its present state into words.`);
    if (!read.has(present)) read.set(present, validate(wordsShape, present.words ?? {}, name));
    return read.get(present) as z.output<typeof wordsShape>;
  };
  /** A command is one of the named actions, or the `command` of a dict, or else its own name. */
  const actionOf = (command: string): unknown => {
    if (!actions) return typeof idle === "object" ? { ...idle, command } : command;
    const named = actions.find((action) => action.name === command);
    if (named) return named.action;
    throw new InputError(
      `${name} offers "${command}", but its actions are ${listOf(actions.map((action) => action.name))}.`,
    );
  };
  const offered = (
    pairs: z.output<typeof offer> = [],
    toAction: (name: string) => unknown = String,
  ): Candidate[] => pairs.map(([each, description]) => ({ name: each, description, action: toAction(each) }));
  const has = (name: string): true | undefined => said.functions.includes(name) || undefined;
  const { game, ...stated } = validate(switchShape, said.switch, `${name}: SWITCH`);
  return {
    sentences: has("sentence") && {
      plain: () => `${now().sentence}${bridge.present?.advice ? ` | advice: ${bridge.present.advice}` : ""}`,
    },
    candidates: has("commands") && (() => offered(now().commands, actionOf)),
    questions:
      has("questions") &&
      (() =>
        Object.fromEntries(
          Object.entries(now().questions ?? {}).map(([key, pairs]) => [key, offered(pairs)]),
        )),
    commands: {
      ...stated,
      gameMs: game === undefined ? undefined : parseDurationMs(game, `${name}: SWITCH: game`),
      situation() {
        const { enemy_in_sight: enemyInSight, ...rest } = now().situation ?? {};
        return { ...rest, enemyInSight };
      },
      restate:
        has("sentence") &&
        ((observation, { advice }) => {
          if (bridge.present) bridge.present.advice = advice;
          return observation;
        }),
    },
  };
}
