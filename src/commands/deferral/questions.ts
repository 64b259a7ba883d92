import { z } from "zod";
import { COMMAND_SCENES } from "../../doom/commands/scenes.js";
import { experimentOptions } from "../../experiment/options.js";
import { batchesFor } from "../../experiment/play-trials.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { codedError, InputError, option } from "../../io/input-error.js";
import { countSeeds, seedBatches } from "../../io/seeds.js";
import { formatPolicy } from "../../loaders/arms.js";
import { parseOptions, wholeFlag } from "../../run/options.js";
import type { Session } from "../../run/session.js";
import { groupBy } from "../../stats/rows.js";
import { type AnswerSet, kindOf, MAX_ANSWERS } from "../../switch/deferral/answers.js";
import { commandSceneName, filesOfThinker, thinkerOf, thinkerOptions } from "../switch/thinker-options.js";
import { type Asked, askJob } from "./job.js";

const ANSWERS_FILE = "answers.jsonl";
const ANSWERS_VERSION = 1;

export const askOptions = z.strictObject({
  ...thinkerOptions.shape,
  perGame: wholeFlag("<count>", "states to draw from each game", 1, 10_000).default(6),
  ...experimentOptions.omit({ metric: true, margin: true, lowerIsBetter: true }).shape,
});

function replyWarnings(replies: readonly Asked["reply"][], reasoning = false): string[] {
  const failed = replies.filter(({ failure }) => failure);
  const reasoned = replies.filter((reply) => reply.reasoned).length;
  return [
    failed.length > 0 &&
      `The thinker gave no answer to ${failed.length} of ${replies.length} questions, and those count as wrong. The first: ${failed[0].error}`,
    !reasoning &&
      reasoned > 0 &&
      `The thinker reasoned on ${reasoned} of ${replies.length} questions, since its server did not let that be turned off.`,
    reasoning &&
      reasoned === 0 &&
      replies.some((reply) => reply.reasoned === false) &&
      "--reasoning was given, but no reply shows any. The model may be unable to reason.",
  ].filter((warning) => warning !== false);
}

/** Asks the actors and the thinker about states that the teacher meets and labels. It begins the session. */
export async function askQuestions(
  session: Session,
  options: object,
): Promise<{ scene: string; sets: AnswerSet[]; warnings: string[] }> {
  const checked = parseOptions(askOptions, options);
  checked.scene = commandSceneName(checked.scene);
  const experiment = await prepareExperiment(session, "deferral", checked);
  const { setup, teacher, arms, schedules, seeds } = experiment;
  if (!experiment.facts.takesCommands)
    throw new InputError(
      `${setup.scene.name} takes no commands. deferral needs a TypeScript scene with candidates, a sentence and commands, such as ${Object.keys(COMMAND_SCENES).join(" or ")}.`,
    );
  if (!teacher) throw new InputError(`${checked.scene} has no teacher to label its states. Give --teacher.`);
  if (schedules.length > 1 || arms.some(({ schedule }) => schedule))
    throw new InputError("deferral takes one schedule, on which the teacher plays while states are drawn.");
  const actors = arms.flatMap(({ label, policies }) =>
    policies.map((policy) => ({ policy, actor: policies.length > 1 ? formatPolicy(policy) : label })),
  );
  if (2 * actors.length * checked.perGame * countSeeds(seeds) > MAX_ANSWERS)
    throw codedError(
      "over-limit",
      `This run has over ${MAX_ANSWERS} answers, which is the limit. Use fewer --seeds or a lower --per-game.`,
    );
  const named = thinkerOf(checked, teacher);
  if (named.kind === "replay")
    throw new InputError(
      `${named.path} is a file, so name the actors' records too: deferral FILE --thinker ${named.path}.`,
      option("thinker"),
    );
  const files = await filesOfThinker(session, experiment, named);
  // The fallback does not reason, so its answers would pass for those of a thinker that did.
  const thinker =
    named.kind === "chat" ? { ...named, retries: 3, ...(named.reasoning && { fallsBack: false }) } : named;
  await session.begin({ ...experiment.plan, files: { ...experiment.plan.files, ...files } });

  const isQuick =
    thinker.kind === "oracle" &&
    actors.every(({ policy }) => batchesFor(experiment, policy, seeds).length < countSeeds(seeds));
  const inputs = (isQuick ? batchesFor(experiment, teacher, seeds) : seedBatches(seeds, 1)).map((batch) => ({
    setup,
    policy: teacher,
    schedule: schedules[0],
    seeds: batch,
    perGame: checked.perGame,
    actors: actors.map(({ policy }) => policy),
    thinker,
  }));
  const asked = (await session.run(askJob, inputs, "asking")).flat();

  const sets = [...groupBy(asked, ({ order }) => order)].flatMap(([order, questions]) =>
    actors.map(({ actor }, number) => ({
      actor,
      order,
      answers: questions.map(({ seed, tick, options: offered, label, answers, reply }, index) => ({
        index,
        game: String(seed),
        tick,
        category: kindOf(label),
        options: offered,
        label,
        ...answers[number],
        correct: answers[number].choice === label,
        thinkerChoice: reply.choice ?? null,
        thinkerCorrect: reply.choice === label,
      })),
    })),
  );
  const lines = sets.flatMap(({ answers, ...who }) =>
    answers.map((answer) => `${JSON.stringify({ version: ANSWERS_VERSION, ...who, ...answer })}\n`),
  );
  session.attach(ANSWERS_FILE, lines.join(""));
  const replies = asked.map(({ reply }) => reply);
  return { scene: checked.scene, sets, warnings: replyWarnings(replies, checked.reasoning) };
}
