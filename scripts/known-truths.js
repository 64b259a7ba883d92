// Made-up experiments whose true scores are known, to count how often intervals cover and remedies are right.
import { createRandom } from "../dist/engine/random.js";
import { splitRows } from "../dist/stats/split.js";

const SIDES = [
  ["teacher", "none"],
  ["teacher", "late"],
  ["policy", "none"],
  ["policy", "late"],
];

// Each kind turns two uniform draws into the score of an arm at some level, and knows that level's true mean.
const normal = (one, other) => Math.sqrt(-2 * Math.log(1 - one)) * Math.cos(2 * Math.PI * other);
const success = { margin: 0.05, score: (rate, draw) => Number(draw < rate), mean: (rate) => rate };
const bell = { margin: 5, score: (level, ...draws) => level + 10 * normal(...draws), mean: (level) => level };
const ceiling = {
  margin: 25,
  score: (failureRate, draw, when) => (draw < failureRate ? 20 + 480 * when : 500),
  mean: (failureRate) => 500 - 240 * failureRate,
};
const heavyTail = {
  margin: 5,
  score: (level, ...draws) => 100 - level * Math.exp(1.5 * normal(...draws) - 1.125),
  mean: (level) => 100 - level,
};

/** Noise keeps any two episodes from tying, and idling shows what a crash costs. The true loss is just over the margin. */
const crashes = {
  margin: 3.9,
  score: (crashRate, draw, noise) => (draw < crashRate ? 0 : 100) + 0.02 * (noise - 0.5),
  mean: (crashRate) => 100 * (1 - crashRate),
  whenIdle: { score: 0 },
};

/** The levels are those of T0, S, D0 and D. */
export const TRUTHS = [
  { name: "Success near 0", kind: success, levels: [0.12, 0.1, 0.03, 0.02] },
  { name: "Success near 1", kind: success, levels: [0.99, 0.92, 0.99, 0.9] },
  { name: "Success between", kind: success, levels: [0.85, 0.6, 0.6, 0.3] },
  { name: "Success, no loss", kind: success, levels: [0.97, 0.97, 0.97, 0.97] },
  { name: "Success, policy is better", kind: success, levels: [0.6, 0.55, 0.9, 0.6] },
  { name: "Return, loss to lateness", kind: bell, levels: [100, 85, 100, 85] },
  { name: "Return, no loss", kind: bell, levels: [100, 100, 100, 100] },
  { name: "Return, policy is better", kind: bell, levels: [80, 75, 100, 80] },
  { name: "Return with a ceiling", kind: ceiling, levels: [0.01, 0.15, 0.02, 0.4] },
  { name: "Return with noise and crashes", kind: crashes, levels: [0, 0.04, 0, 0.04], isPromised: false },
  { name: "Return with noise and no crash", kind: crashes, levels: [0, 0, 0, 0] },
  { name: "Return with a heavy tail", kind: heavyTail, levels: [2, 10, 2, 10], isPromised: false },
];

/** A made-up episode, of which only the score matters. */
export function rowOf(arm, schedule, seed, score) {
  return { arm, schedule, seed, game: seed, ticks: 1, decisions: 1, counts: { score } };
}

/** Half of the time an arm meets the seed's own luck, which is what pairing is for. */
function drawRows({ kind, levels }, seeds, random) {
  return Array.from({ length: seeds }, (_, seed) => {
    const shared = [random(), random()];
    return SIDES.map(([arm, schedule], side) => {
      const score = kind.score(levels[side], ...(random() < 0.5 ? shared : [random(), random()]));
      return { ...rowOf(arm, schedule, seed, score), whenIdle: kind.whenIdle };
    });
  }).flat();
}

/** Whether what a remedy claims is so. */
function isTrue(remedy, [t0, s, d0, d], margin) {
  const best = Math.max(t0, d0);
  const speedUp = best - d0 < margin && d0 > d;
  const retrain = best - s < margin && s > d;
  const both = best - d0 > margin && best - s > margin;
  return { none: best - d < margin, either: speedUp && retrain, "speed-up": speedUp, retrain, both }[remedy];
}

/** The plain rule: name whatever leaves less than the margin from T0, by the paper's intervals. */
function plainRemedy({ time }, { gap, qualityNoWait }, margin) {
  if (gap.high < margin) return "none";
  if (qualityNoWait.high < margin) return time.high < margin ? "either" : "speed-up";
  if (time.high < margin) return "retrain";
  return time.low > margin && qualityNoWait.low > margin ? "both" : "inconclusive";
}

/** Shares of the trials. `coverage` is that of the worst of nine intervals, and `wrong` counts a false `first` too. */
export function simulate(truth, seeds, trials, rule = "tickgap") {
  const { margin, mean } = truth.kind;
  const means = truth.levels.map(mean);
  const [t0, s, d0, d] = means;
  const truths = [...means, t0 - s, t0 - d, s - d, d0 - d, t0 - d0];
  const request = {
    metric: "score",
    definition: { count: "score", better: "higher", margin },
    unit: rule === "plain" ? "game" : "seed",
    policies: ["policy"],
    schedules: ["late"],
  };
  const random = createRandom(seeds, truth.name);
  const covered = truths.map(() => 0);
  let [right, wrong] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    const [split] = splitRows(drawRows(truth, seeds, random), request).splits;
    const { policy } = split.policies;
    const scores = [split.teacher, policy.scores].flatMap(({ noWaiting, onSchedule }) => [
      noWaiting,
      onSchedule,
    ]);
    const intervals = [
      ...scores,
      split.time,
      policy.gap,
      policy.quality,
      policy.speedGain,
      policy.qualityNoWait,
    ];
    for (const [index, { low, high }] of intervals.entries())
      if ((low ?? -Infinity) <= truths[index] && truths[index] <= (high ?? Infinity)) covered[index]++;
    const verdict = isTrue(
      rule === "plain" ? plainRemedy(split, policy, margin) : policy.remedy,
      means,
      margin,
    );
    const isFirstWrong =
      rule !== "plain" && policy.first && (policy.first === "speed-up" ? d0 : s) - d <= margin;
    if (verdict === false || isFirstWrong) wrong++;
    else if (verdict) right++;
  }
  return { coverage: Math.min(...covered) / trials, wrong: wrong / trials, right: right / trials };
}
