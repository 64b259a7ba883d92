// From `[LABEL=]POLICY[,SETTING=VALUE…][@SCHEDULE]` to specs.

import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { InputError, option, within } from "../io/input-error.js";
import { isScheduleText, parseScheduleOrLog } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { groupBy, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import { type PolicySpec, policyFile, policyLoaderOf, policySpec } from "./policies.js";
import { isSetting, type PolicySettings, SETTING_NAMES, withSetting } from "./policy-settings.js";
import { PYTHON_OBJECT } from "./scenes.js";

/** A label under test, with the one or more policies that it stands for. */
export interface Arm {
  readonly label: string;
  readonly policies: readonly PolicySpec[];
  /** A schedule of its own, in place of the study's. */
  readonly schedule?: ScheduleSpec;
}

export const TEACHER_POLICY = policySpec(TEACHER);
export const SENTENCE_TEACHER_POLICY = policySpec("sentence-teacher");
const SETTING = /^(.+),\s*([a-z][\w-]*)\s*=([^,]*)$/i;

/** A path may hold what looks like a setting, as a sweep's `lr=3,seed=1/model.zip` does. `isPath` says if this one does. */
function takeSettings(
  text: string,
  isPath: (text: string) => boolean,
): { source: string; settings: PolicySettings } {
  const [, rest, name = "", value] = SETTING.exec(text) ?? [];
  const key = name.toLowerCase();
  if (isSetting(key)) {
    const { source, settings } = takeSettings(rest, isPath);
    return { source, settings: withSetting(settings, key, value, text) };
  }
  // Specs are written into results, so a secret must not get as far as one.
  if (/(http|ws)s?:\/\/([^/]*@|.*\?)/i.test(text))
    throw new InputError(
      "A policy's URL may hold no user name, password or query. Give an API key in the environment.",
    );
  if (name && !isPath(text))
    throw new InputError(
      `in ${text}, "${name}" is no setting of a policy. There are ${SETTING_NAMES}.`,
      option("policy"),
    );
  return { source: text, settings: {} };
}

/** Whether the text is a file's path, with or without a label before it. */
const isPathIn = (folder: string) => (text: string) =>
  [text, text.slice(text.indexOf("=") + 1)].some((path) => existsSync(resolve(folder, path)));

/** A client's settings with no policy before them, such as `every=4,blend=0.7`. */
export function parseClient(text: string): PolicySettings {
  const { source, settings } = takeSettings(`policy,${text}`, () => true);
  const { every, execute, blend, ensemble, align, queue, ...others } = settings;
  if (source === "policy" && Object.keys(others).length === 0) return settings;
  throw new InputError(
    `"${text}" is no client. There are every=, execute=, blend=, ensemble=, align= and queue=.`,
  );
}

/** `SOURCE[,SETTING=VALUE…]`. */
export function parsePolicy(text: string, folder = "."): PolicySpec {
  const { source, settings } = takeSettings(text, isPathIn(folder));
  return policySpec(source, settings);
}

/** Whether a policy has a setting that only the emulator's timing loop can carry out. */
export function needsEmulator({
  loader: _,
  source,
  model,
  effort,
  prompt,
  frames,
  map,
  normalize,
  queue = 1,
  hold = 0,
  stale = 0,
  ...client
}: PolicySpec): boolean {
  return queue > 1 || hold + stale > 0 || Object.keys(client).length > 0;
}

/** The text that `parsePolicy` reads back. */
export function formatPolicy({ loader: _, source, ...settings }: PolicySpec): string {
  return [source, ...Object.entries(settings).map(([key, value]) => `${key}=${value}`)].join(",");
}

/** Labels and paths may both hold "=", so the label ends at the first one that a real source follows. */
function takeLabel(text: string, folder: string): { label?: string; source: string } {
  const isSource = (source: string): boolean =>
    !policyFile(policySpec(source)) || existsSync(resolve(folder, source));
  const cuts = [...text.matchAll(/(?<=.)=/g)].map(({ index }) => ({
    label: text.slice(0, index),
    source: text.slice(index + 1),
  }));
  if (isSource(text) || cuts.length === 0) return { source: text };
  return cuts.find(({ source }) => isSource(source)) ?? cuts[0];
}

/** A path may hold "@" too, so a schedule begins at the first one that a spec follows, or else a log that exists. */
function takeSchedule(text: string, folder: string): { body: string; schedule?: ScheduleSpec } {
  const exists = (path: string): boolean =>
    existsSync(resolve(folder, path.replace(/,\s*[a-z]+\s*=.*/i, "")));
  const cuts = [...text.matchAll(/(?<=.)@(?=.)/g)].map(({ index }) => [
    text.slice(0, index),
    text.slice(index + 1),
  ]);
  const isWhole = cuts.length === 0 || exists(text) || exists(text.slice(text.indexOf("=") + 1));
  const [body = text, schedule] =
    (!isWhole &&
      cuts.find(
        ([, rest]) => isScheduleText(rest) || exists(rest) || exists(rest.slice(rest.indexOf("=") + 1)),
      )) ||
    [];
  return { body, schedule: schedule === undefined ? undefined : parseScheduleOrLog(schedule, folder) };
}

function shortName(spec: PolicySpec): string {
  const source = policyLoaderOf(spec).isServer
    ? spec.source.replace(/^.*?\/\/|\/.*/g, "")
    : (PYTHON_OBJECT.exec(spec.source)?.[1] ?? parse(spec.source).name);
  return formatPolicy({ ...spec, source });
}

/** A label that is given several times stands for all of those policies. */
export function parseArms(texts: readonly string[], folder = "."): Arm[] {
  const entries = texts.map((text) =>
    within({ option: "policy", item: text.split("=")[0] }, () => {
      const { body, schedule } = takeSchedule(text, folder);
      const { source: labelled, settings } = takeSettings(body, isPathIn(folder));
      const { label, source } = takeLabel(labelled, folder);
      const policy = policySpec(source, settings);
      return { text, label, policy, schedule, short: shortName(policy) };
    }),
  );
  const isReserved = (label: string, { policy }: (typeof entries)[number]): boolean =>
    label === SENTENCE_TEACHER || (label === TEACHER && formatPolicy(policy) !== TEACHER);
  // Only a label that the user wrote pools policies: two files that merely share a name stay apart.
  const labelOf = (entry: (typeof entries)[number]): string => {
    const taken = entries.some((other) => other !== entry && (other.label ?? other.short) === entry.short);
    return entry.label ?? (taken || isReserved(entry.short, entry) ? entry.text : entry.short);
  };

  return [...groupBy(entries, labelOf)].map(([label, members]) => {
    const [{ schedule }] = members;
    const policies = members.map(({ policy }) => policy);
    const where = { option: "policy", item: label };
    if (members.some((member) => isReserved(label, member)))
      throw new InputError(`the label "${label}" is the teacher's. Choose another, or use --teacher.`, where);
    if (members.some((member) => member.schedule?.text !== schedule?.text))
      throw new InputError(`"${label}" has different schedules. Give each a label of its own.`, where);
    if (new Set(policies.map(formatPolicy)).size < policies.length)
      throw new InputError(`"${label}" names the same policy twice.`, where);
    return { label, policies, ...(schedule && { schedule }) };
  });
}
