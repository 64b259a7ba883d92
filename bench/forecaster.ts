// Training a forecaster, beside the same recipe in PyTorch on one thread. The sizes are HalfCheetah's.
import { createRandom } from "../dist/engine/random.js";
import { RECIPE_OF_FORECASTER } from "../dist/forecaster/experience.js";
import { Network } from "../dist/forecaster/network.js";
import { pythonHas, runPython, timeRepeats } from "./measure.js";

const [STATE, ACTION, TICKS, STEPS, REPEATS] = [17, 6, 50_000, 1000, 3];

export async function benchForecaster(python: string): Promise<{ ours: number[]; theirs?: number[] }> {
  const random = createRandom(1, "bench");
  const ticks = {
    numbers: Float32Array.from({ length: TICKS * (STATE + ACTION) }, () => 2 * random() - 1),
    starts: Int32Array.from({ length: TICKS - RECIPE_OF_FORECASTER.runTicks }, (_, tick) => tick),
  };
  const network = new Network({
    ...RECIPE_OF_FORECASTER,
    stepSizes: new Float32Array(STATE).fill(0.3),
    actionFeatures: ACTION,
  });
  network.randomize(random);
  const ours = await timeRepeats(REPEATS, () => [...network.train(ticks, STEPS, 0.01, random)]);
  const given = JSON.stringify({
    ...RECIPE_OF_FORECASTER,
    state: STATE,
    action: ACTION,
    ticks: TICKS,
    steps: STEPS,
    repeats: REPEATS,
  });
  return {
    ours,
    theirs: pythonHas(python, "torch")
      ? runPython<number[]>(python, "forecaster_torch.py", given)
      : undefined,
  };
}
