// From `[LABEL=]POLICY[,SETTING=VALUE…][@SCHEDULE]` to specs.

import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { ALIGNMENTS } from "../emulator/client.js";
import { InputError, option, within } from "../io/input-error.js";
import { parseNumber, parseWhole } from "../io/quantities.js";
import { isScheduleText, parseScheduleOrLog } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { groupBy, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import { type PolicySettings, type PolicySpec, policyFile, policyLoaderOf, policySpec } from "./policies.js";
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
export const MAX_MEMORY = 100;
const MAX_SETTING_TICKS = 10_000;
const SETTING = /^(.+),\s*([a-z]+)=([^,]*)$/;

const ticksFrom = (least: number) => (text: string, place: string) =>
  parseWhole(text, place, least, MAX_SETTING_TICKS);

/** How each setting of a policy is read. */
const SETTINGS: Readonly<Record<keyof PolicySettings, (text: string, place: string) => unknown>> = {
  every: ticksFrom(1),
  execute: ticksFrom(1),
  blend: (text, place) => parseNumber(text, place, 0, 1),
  ensemble: (text, place) => parseNumber(text, place, 0, 10),
  align(text, place) {
    const found = ALIGNMENTS.find((name) => name === text.trim().toLowerCase());
    if (found) return found;
    throw new InputError(`expected ${ALIGNMENTS.join(", ")}, but found "${text}".`, place);
  },
  queue: ticksFrom(1),
  memory: (text, place) => parseWhole(text, place, 0, MAX_MEMORY),
  hold: ticksFrom(0),
  stale: ticksFrom(0),
  frames: (text, place) => parseWhole(text, place, 0, 1),
  model: String,
  map: String,
};
export const SETTING_NAMES = Object.keys(SETTINGS)
  .map((name) => `${name}=`)
  .join(", ");

/** Settings of which a client can have only one. */
const RIVALS = [
  ["execute", "every"],
  ["execute", "blend"],
  ["execute", "ensemble"],
  ["execute", "align"],
  ["blend", "ensemble"],
] as const;

function takeSettings(text: string): { source: string; settings: PolicySettings } {
  const [, rest, key, value] = SETTING.exec(text) ?? [];
  if (Object.hasOwn(SETTINGS, key)) {
    const { source, settings: earlier } = takeSettings(rest);
    const settings: PolicySettings = {
      ...earlier,
      [key]: SETTINGS[key as keyof PolicySettings](value, `${key}= of a policy`),
    };
    const clash = RIVALS.find((pair) => pair.every((name) => settings[name] !== undefined));
    if (clash)
      throw new InputError(
        `${text} has ${clash[0]}= and ${clash[1]}=, which are two different clients. Choose one.`,
      );
    return { source, settings };
  }
  // Specs are written into results, so a secret must not get as far as one.
  if (/(http|ws)s?:\/\/([^/]*@|.*\?)/i.test(text))
    throw new InputError(
      "A policy's URL may hold no user name, password or query. Give an API key in the environment.",
    );
  return { source: text, settings: {} };
}

/** A client's settings with no policy before them, such as `every=4,blend=0.7`. */
export function parseClient(text: string): PolicySettings {
  const { source, settings } = takeSettings(`policy,${text}`);
  const { every, execute, blend, ensemble, align, queue, ...others } = settings;
  if (source === "policy" && Object.keys(others).length === 0) return settings;
  throw new InputError(
    `"${text}" is no client. There are every=, execute=, blend=, ensemble=, align= and queue=.`,
  );
}

/** `SOURCE[,SETTING=VALUE…]`. */
export function parsePolicy(text: string): PolicySpec {
  const { source, settings } = takeSettings(text);
  return policySpec(source, settings);
}

/** Whether a policy has a setting that only the emulator's timing loop can carry out. */
export function needsEmulator({
  loader: _,
  source,
  model,
  frames,
  map,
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
  const cut = cuts.find(({ source }) => isSource(source)) ?? cuts[0];
  const [, setting] = /,\s*(\w+)$/.exec(cut.label) ?? [];
  if (setting && !/[a-z]/i.test(cut.source))
    throw new InputError(
      `in ${text}, "${setting}" is no setting of a policy. There are ${SETTING_NAMES}.`,
      option("policy"),
    );
  return cut;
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
    (!isWhole && cuts.find(([, rest]) => isScheduleText(rest) || exists(rest))) || [];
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
      const { source: labelled, settings } = takeSettings(body);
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
