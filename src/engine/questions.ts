// A scene may ask further questions beside its main one, such as which weapon to hold. Its actions are then records,
// with each further answer under its question's key.
import { isSameAction } from "./policy.js";
import type { Candidate } from "./scene.js";

/** The candidates of each further question, by its key. */
export type Questions = Readonly<Record<string, readonly Candidate[]>>;

/** An action with an answer to each question. */
export function withAnswers<Action>(
  action: Action,
  questions: Questions | undefined,
  answer: (offered: readonly Candidate[], key: string) => unknown,
): Action {
  if (!questions) return action;
  return {
    ...action,
    ...Object.fromEntries(Object.entries(questions).map(([key, offered]) => [key, answer(offered, key)])),
  };
}

/** A candidate's action, with the further answers of another decision. */
export function keepingAnswers(action: unknown, decision: unknown, questions?: Questions): unknown {
  return withAnswers(action, questions, (_, key) => Object(decision)[key]);
}

/** Returns the index of the candidate that a decision takes, ignoring its further answers, or −1 if there is none. */
export function placeAmong(
  candidates: readonly Candidate[],
  decision: unknown,
  questions?: Questions,
): number {
  const place = candidates.findIndex(({ action }) => action === decision);
  if (place >= 0) return place;
  return candidates.findIndex(({ action }) =>
    isSameAction(keepingAnswers(action, decision, questions), decision),
  );
}
