// Made-up servers whose true cost is known, to count how often a short log of one is called harmless.
import { Client } from "../dist/emulator/client.js";
import { retrace } from "../dist/emulator/retrace.js";
import { createSchedule } from "../dist/emulator/timeline.js";
import { createRandom } from "../dist/engine/random.js";
import { requestGaps, withWhatIf } from "../dist/schedules/requests.js";
import { parseSchedule } from "../dist/schedules/schedules.js";
import { slowVersion } from "../dist/schedules/slow-log.js";
import { keptOnSlowLog } from "../dist/stats/advice.js";
import { splitRows } from "../dist/stats/split.js";
import { rowOf } from "./known-truths.js";

const [TICK_MS, TICKS, SEEDS, MARGIN] = [20, 500, 50, 5];
const SPEC = parseSchedule("latency:log");
const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** Each gives the endless latencies of one run of a server, with a median of 15 ms. */
export const SERVERS = {
  "Log-normal, σ = 0.5": (random) => () => 15 * Math.exp(0.5 * normal(random)),
  "Log-normal, σ = 1": (random) => () => 15 * Math.exp(normal(random)),
  "Correlated, with a stall of 1 s in 1,000": (random) => {
    let load = normal(random);
    return () => {
      load = 0.95 * load + 0.3122 * normal(random);
      return random() < 0.001 ? 1000 : 15 * Math.exp(0.5 * load);
    };
  },
};

function logOf(nextMs, requests) {
  const latenciesMs = Float64Array.from({ length: requests }, nextMs);
  return { latenciesMs, failed: new Uint8Array(requests), sorted: false };
}

/** The mean ticks by which an episode's actions are older than with no waiting. */
function extraAge(gaps, seed) {
  const steps = retrace(createSchedule({ gaps, lag: 0 })(seed), new Client(0), () => 0, TICKS);
  return steps.reduce((total, { ageTicks }, tick) => total + (ageTicks ?? tick + 1), 0) / TICKS;
}

/** An episode loses in proportion to the age of its actions, and has noise that is partly its seed's. */
function remedyOn(log, lossPerTick, luck) {
  const gaps = requestGaps(withWhatIf(SPEC, log), TICK_MS);
  const rows = luck.flatMap(([own, instant, late], seed) => {
    const scores = { none: own + instant, late: own + late - lossPerTick * extraAge(gaps, seed) };
    return Object.entries(scores).flatMap(([schedule, score]) =>
      ["teacher", "policy"].map((arm) => rowOf(arm, schedule, seed, score)),
    );
  });
  const definition = { count: "score", better: "higher", margin: MARGIN };
  return splitRows(rows, { metric: "score", definition, policies: ["policy"], schedules: ["late"] }).splits[0]
    .policies.policy;
}

const trueAges = new Map();

/** From episodes that each meet a new run of the server. */
function trueAgeOf(name) {
  const gaps = (seed) => {
    const nextMs = SERVERS[name](createRandom(seed, "truth"));
    return () => Math.ceil(nextMs() / TICK_MS);
  };
  const ages = () => Array.from({ length: 20_000 }, (_, seed) => extraAge(gaps, seed));
  if (!trueAges.has(name)) trueAges.set(name, ages().reduce((total, age) => total + age) / 20_000);
  return trueAges.get(name);
}

/** The shares of trials that say "needs no remedy", on the log as it is given and after the check on its slow version. */
export function simulateLogs(name, requests, lossInMargins, trials) {
  const lossPerTick = (lossInMargins * MARGIN) / trueAgeOf(name);
  const random = createRandom(requests, name);
  let [asGiven, checked] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    const log = logOf(SERVERS[name](random), requests);
    const luck = Array.from({ length: SEEDS }, () => [1, 0.25, 0.25].map((size) => size * normal(random)));
    const advice = remedyOn(log, lossPerTick, luck);
    if (advice.remedy !== "none") continue;
    asGiven++;
    const slow = remedyOn(slowVersion(withWhatIf(SPEC, log), TICK_MS), lossPerTick, luck);
    if (keptOnSlowLog(advice, slow, MARGIN, requests).remedy === "none") checked++;
  }
  return { asGiven: asGiven / trials, checked: checked / trials };
}
