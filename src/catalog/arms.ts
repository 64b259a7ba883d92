import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import { InputError } from "../io/input-error.js";
import { parseWhole } from "../io/quantities.js";
import { groupBy, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import { withKind } from "./schedule-spec.js";
import { isName, isUrl, type PolicySpec } from "./specs.js";

/** A label under test, with the one or more policies that it stands for. */
export interface Arm {
  readonly label: string;
  readonly policies: readonly PolicySpec[];
  /** A schedule of its own, in place of the study's. */
  readonly schedule?: string;
}

const MAX_WRAPPER_TICKS = 10_000;
const OWN_SCHEDULE = /^(.+?)@((?:paused|none)$|(?:converted|iid|bursty|skip|fixed|latency|recorded):.*)/i;
const SETTING = /^(.+),(hold|stale|model)=([^,]*)$/;

/** `SOURCE[,hold=K][,stale=K][,model=NAME]`. */
export function parsePolicy(text: string): PolicySpec {
  const [, rest, key, value] = SETTING.exec(text) ?? [];
  if (key === "model") return { ...parsePolicy(rest), model: value };
  if (key)
    return { ...parsePolicy(rest), [key]: parseWhole(value, `${key}= of a policy`, 0, MAX_WRAPPER_TICKS) };
  // Specs are written into results, so a secret must not get as far as one.
  if (/https?:\/\/([^/]*@|.*\?)/i.test(text)) {
    throw new InputError(
      "A policy's URL may hold no user name, password or query. Give an API key in the environment.",
    );
  }
  return { source: text };
}

/** The text that `parsePolicy` reads back. */
export function formatPolicy({ source, ...settings }: PolicySpec): string {
  return [source, ...Object.entries(settings).map(([key, value]) => `${key}=${value}`)].join(",");
}

/** Labels and paths may both hold "=", so the label ends at the first one that a real source follows. */
function takeLabel(text: string, folder: string): { label?: string; source: string } {
  const isSource = (source: string): boolean =>
    isName(source) || isUrl(source) || existsSync(resolve(folder, source));
  const cuts = [...text.matchAll(/(?<=.)=/g)].map(({ index }) => ({
    label: text.slice(0, index),
    source: text.slice(index + 1),
  }));
  if (isSource(text) || cuts.length === 0) return { source: text };
  const cut = cuts.find(({ source }) => isSource(source)) ?? cuts[0];
  const [, setting] = /,\s*(\w+)$/.exec(cut.label) ?? [];
  if (setting && !/[a-z]/i.test(cut.source)) {
    throw new InputError(
      `--policy ${text}: "${setting}" is no setting of a policy. There are hold=, stale= and model=.`,
    );
  }
  return cut;
}

/** A path may hold "@" too, so what follows one is a log only if that file exists and the whole is no policy. */
function takeSchedule(text: string, folder: string): { body: string; schedule?: string } {
  const [, body, schedule] = OWN_SCHEDULE.exec(text) ?? [];
  if (body !== undefined) return { body, schedule };
  const exists = (path: string): boolean =>
    existsSync(resolve(folder, path.replace(/,\s*[a-z]+\s*=.*/i, "")));
  const isWhole = exists(text) || exists(text.slice(text.indexOf("=") + 1));
  const at = [...text.matchAll(/(?<=.)@(?=.)/g)].find(
    ({ index }) => !isWhole && exists(text.slice(index + 1)),
  )?.index;
  return at === undefined
    ? { body: text }
    : { body: text.slice(0, at), schedule: withKind(text.slice(at + 1), folder) };
}

function shortName(source: string): string {
  return isUrl(source) ? source.replace(/^.*?\/\/|\/.*/g, "") : parse(source).name;
}

/** Reads each `[LABEL=]POLICY[@SCHEDULE]`. A label that is given several times stands for all of those policies. */
export function parseArms(texts: readonly string[], folder = "."): Arm[] {
  const entries = texts.map((text) => {
    const { body, schedule } = takeSchedule(text, folder);
    const spec = parsePolicy(body);
    const { label, source } = takeLabel(spec.source, folder);
    const policy = { ...spec, source };
    return { text, label, policy, schedule, short: formatPolicy({ ...policy, source: shortName(source) }) };
  });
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
    if (members.some((member) => isReserved(label, member))) {
      throw new InputError(
        `--policy: the label "${label}" is the teacher's. Choose another, or use --teacher.`,
      );
    }
    if (members.some((member) => member.schedule !== schedule)) {
      throw new InputError(`--policy: "${label}" has different schedules. Give each a label of its own.`);
    }
    if (new Set(policies.map(formatPolicy)).size < policies.length) {
      throw new InputError(`--policy: "${label}" names the same policy twice.`);
    }
    return { label, policies, ...(schedule && { schedule }) };
  });
}
