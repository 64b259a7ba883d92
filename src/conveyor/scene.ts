import type { Metric } from "../engine/metric.js";
import { type Policy, statelessPolicy } from "../engine/policy.js";
import { createRandom, randomIndex } from "../engine/random.js";
import type { Scene } from "../engine/scene.js";
import { BINS, DISPOSALS, type Disposal, disposalOf } from "./disposal.js";
import { LINES } from "./line.js";
import { type Inspection, inspectionStream, writeSentence } from "./perception.js";
import { Tally } from "./tally.js";

export const CONVEYOR = "conveyor";

export const COST_PER_PART: Metric = {
  count: "cost",
  per: "parts",
  unit: "per part",
  better: "lower",
  least: 0,
};

/** Thirty games of this many parts give the bundled decider's 3,000 sentences. */
export const PARTS_PER_GAME = 100;

const OPERATIONS = ["pass", "reject", "rework", "escalate"] as const;

const randomPolicy: Policy<Inspection, Disposal> = {
  start(seed) {
    const random = createRandom(seed, "conveyor random policy");
    return {
      decide() {
        const operation = OPERATIONS[randomIndex(random, OPERATIONS.length)];
        return operation === "reject" ? `reject-${BINS[randomIndex(random, BINS.length)]}` : operation;
      },
    };
  },
};

/**
 * The line as policies and training see it: one step for each part, and no clock. It has line B's parts, which
 * include line A's. Schedules mean nothing here: `runLine` is what plays against the deadline.
 */
export const conveyorScene: Scene<Inspection, Disposal> = {
  tickMs: LINES.B.tickMs,
  lag: 0,
  idle: "pass",
  metrics: { costPerPart: COST_PER_PART },
  actions: DISPOSALS,
  sentences: { plain: writeSentence },
  teacher: statelessPolicy(({ truth }) => disposalOf(truth)),
  sentenceTeacher: statelessPolicy(({ seen }) => disposalOf(seen)),
  policies: { random: randomPolicy },
  start(seed) {
    const nextInspection = inspectionStream(LINES.B, seed);
    const tally = new Tally();
    let inspection = nextInspection();
    return {
      get tick() {
        return tally.parts;
      },
      get done() {
        return tally.parts === PARTS_PER_GAME;
      },
      observe: () => inspection,
      step(disposal) {
        tally.record(inspection.truth, disposal);
        inspection = nextInspection();
      },
      counts: () => tally.counts(LINES.B.costs),
    };
  },
};
