import type { Reason } from "./gate.js";
import type { Question } from "./thinker.js";

export const THOUGHT_CHARACTERS = 240;

const REASONS: Readonly<Partial<Record<Reason, string>>> = {
  unsure: "the reflexes were unsure of their last decisions",
  blocked: "recent commands were blocked or unavailable",
  stuck: "the player has hardly moved, with no enemy in sight",
  loop: "one command keeps being repeated",
  novelty: "no new ground has been reached for a while",
  failed: "your last plan ended because its command was blocked or unavailable",
  random: "this is a routine check",
  learned: "the player seems stuck or mistaken",
  kill: "an enemy has just been killed",
  hurt: "the player has just been badly hurt",
};

/** A question as a chat model gets it. */
export interface Prompt {
  readonly messages: readonly { readonly role: "system" | "user"; readonly content: string }[];
  /** The JSON schema of the reply. */
  readonly schema: object;
}

function list(heading: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`${heading}:`, ...items.map((item) => `- ${item}`)];
}

function promptOf(system: string, lines: readonly string[], properties: object): Prompt {
  return {
    messages: [
      { role: "system", content: system },
      { role: "user", content: lines.join("\n") },
    ],
    schema: { type: "object", properties, required: Object.keys(properties), additionalProperties: false },
  };
}

/** Some servers never show the schema to the model, so the words list the options and the format too. */
export function writePrompt({ instructions, state, options, game }: Question): Prompt {
  const choice = { type: "string", enum: options.map(({ name }) => name) };
  const offer = [
    `State: ${state}`,
    ...list(
      "Options",
      options.map(({ name, description }) => `${name}: ${description}`),
    ),
  ];
  if (!game) return promptOf(instructions, [...offer, 'Reply in JSON as {"choice": KEY}.'], { choice });

  const { seconds, reasons, decisions, thoughts, longestHoldSeconds } = game;
  return promptOf(
    `You are the slow, careful half of a game player. Its fast reflexes keep playing while you think. ${instructions}`,
    [
      `At ${seconds} s you are asked because ${reasons.map((reason) => (Object.hasOwn(REASONS, reason) ? REASONS[reason] : reason)).join(", and ")}.`,
      ...list(
        "The reflexes' latest decisions",
        decisions.map(
          ({ seconds: at, choice: name, confidence, blocked }) =>
            `${at} s: ` +
            `${name}${confidence === null ? "" : `, confidence ${confidence}`}${blocked ? ", after a blocked command" : ""}`,
        ),
      ),
      ...list("Your latest thoughts", thoughts),
      ...offer,
      'Work out what is going wrong, and pick one option. Reply in JSON as {"thought": up to 25 words in the first ' +
        `person, "choice": KEY, "hold_seconds": how long to keep to it, a whole number from 1 to ${longestHoldSeconds}}.`,
    ],
    {
      thought: { type: "string", maxLength: THOUGHT_CHARACTERS },
      choice,
      hold_seconds: { type: "integer", minimum: 1, maximum: longestHoldSeconds },
    },
  );
}
