import { expect, it } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { Scores } from "../../src/stats/scores.js";

const SUCCESS = { count: "success", better: "higher" };
const rowsOf = (task, arm, seeds, scoreOf) =>
  seeds.map((seed) => ({
    arm,
    schedule: "none",
    task,
    seed,
    game: seed,
    ticks: 1,
    decisions: 1,
    counts: { success: scoreOf(seed) },
  }));
const range = (count, first = 0) => Array.from({ length: count }, (_, at) => first + at);

it("weighs a small task as much as a large one, with the error of a stratified mean", () => {
  const rows = [
    ...rowsOf("large", "a", range(900), (seed) => seed % 3),
    ...rowsOf("small", "a", range(200), (seed) => 10 + 4 * (seed % 2)),
  ];
  const { estimate, low, high } = new Scores(rows, SUCCESS, "seed").of("a", "none").interval();
  expect(estimate).toBeCloseTo((1 + 12) / 2, 12);
  const halfWidth = (1.96 * Math.sqrt(2 / 3 / 900 + 4 / 200)) / 2;
  expect((high - low) / 2 / halfWidth).toBeCloseTo(1, 1);
});

it.each([
  ["draw their own luck", false],
  ["share each seed's luck", true],
])("covers a paired difference in success where tasks %s", (_, isShared) => {
  const random = createRandom(3, "trials");
  const [chances, lossChance, trials] = [[0.95, 0.6, 0.3, 0.8], 0.2, 200];
  const truth = (lossChance * chances.reduce((sum, chance) => sum + chance)) / chances.length;
  const covered = range(trials).filter(() => {
    const luck = range(20).map(random);
    const rows = chances.flatMap((chance, task) => {
      const won = range(20).map(() => Number(random() < chance));
      const late = (seed) => won[seed] * Number((isShared ? luck[seed] : random()) >= lossChance);
      return [
        ...rowsOf(`${task}`, "a", range(20), (seed) => won[seed]),
        ...rowsOf(`${task}`, "b", range(20), late),
      ];
    });
    const scores = new Scores(rows, SUCCESS, "seed");
    const { low, high } = scores.loss(scores.of("a", "none"), scores.of("b", "none")).interval();
    return low <= truth && truth <= high;
  });
  expect(covered.length / trials).toBeGreaterThan(0.92);
});
