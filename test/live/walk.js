// A scene that is over in 0.3 s, and whose count changes whenever any action lands on another tick.
// It waits for the first action, so that no stall of the machine can leave an episode without one.
const STEPS = { back: 1, forward: 2 };

export default {
  tickMs: 10,
  lag: 1,
  idle: 0,
  metrics: { score: { count: "score", better: "higher" } },
  actions: Object.entries(STEPS).map(([name, action]) => ({ name, description: name, action })),
  sentences: { plain: ({ score }) => `score ${score}` },
  teacher: { start: () => ({ decide: ({ score }) => 1 + (score % 2) }) },
  policies: { steady: { start: () => ({ decide: () => 1 }) } },
  start(seed) {
    const state = { tick: 0, steps: 0, score: seed };
    return {
      get tick() {
        return state.tick;
      },
      get done() {
        return state.steps >= 30;
      },
      observe: () => ({ score: state.score }),
      step(action) {
        state.tick++;
        if (action !== 0) state.steps++;
        state.score = (31 * state.score + action) % 1_000_003;
      },
      counts: () => ({ score: state.score }),
    };
  },
};
