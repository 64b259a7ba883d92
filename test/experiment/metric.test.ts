import { expect, test } from "vitest";
import { resolveMetric } from "../../src/experiment/metric.js";

test("a scene's own metric may have any slashes in its name", () => {
  const own = { count: "reward", better: "higher" };
  expect(resolveMetric({ "eval/reward/mean": own }, {}).definition).toEqual(own);
  expect(() => resolveMetric({ own }, { metric: "a/b/c" })).toThrow("expected a name, or a ratio");
});
