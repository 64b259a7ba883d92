// A server's weights are in no plan, and may be swapped while a run goes on.

import { isDeepStrictEqual } from "node:util";
import { formatPolicy } from "../loaders/arms.js";
import { policyLoaderOf } from "../loaders/policies.js";
import type { InputOf } from "../run/job.js";
import type { Session } from "../run/session.js";
import { mean, variance } from "../stats/moments.js";
import { firstAnswersJob } from "./first-answers-job.js";
import { type Preflight, playJob, type preflightJob } from "./jobs.js";

type Input = InputOf<typeof preflightJob>;
type Answers = readonly (readonly number[])[];

/** Student's t with 30 degrees of freedom passes this once in ten million, and a chunk may have thousands of numbers. */
const STANDARD_ERRORS = 7;

/** Whether some number of the answers has moved by more than the server's own noise explains. */
function differBeyondNoise(before: Answers, after: Answers): boolean {
  const length = Math.min(...[...before, ...after].map((answer) => answer.length));
  return Array.from({ length }).some((_, at) => {
    const [one, other] = [before, after].map((answers) => answers.map((answer) => answer[at]));
    const standardError = Math.sqrt(variance(one) / one.length + variance(other) / other.length);
    const rounding = 1e-6 * Math.abs(mean(one));
    return Math.abs(mean(one) - mean(other)) > STANDARD_ERRORS * standardError + rounding;
  });
}

/** Makes the session check at the end of the run that each server still plays or answers as it did at the start. */
export async function watchServers(
  session: Session,
  firsts: readonly (Preflight & { readonly input: Input })[],
): Promise<void> {
  for (const { input, repeats, outcome } of firsts) {
    if (!policyLoaderOf(input.policy).isServer) continue;
    const first = {
      ...input,
      seeds: { first: input.seeds.first, last: input.seeds.first },
      fingerprint: true,
    };
    const before = repeats ? undefined : await session.runAfresh(firstAnswersJob, first);
    session.checkAtEnd(formatPolicy(input.policy), async () =>
      before
        ? differBeyondNoise(before, await session.runAfresh(firstAnswersJob, first))
        : !isDeepStrictEqual(await session.runAfresh(playJob, first), [outcome]),
    );
  }
}
