/** Each command has the folder of its name, which is loaded only when it is asked for. `--help` shows them so. */
export const COMMAND_GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Find what latency costs your policy, and cure it": {
    cure: "Find the cheapest change that wins back what latency costs",
    forecast: "Train a forecaster, which removes the cost of latency from a frozen policy",
    split: "Find whether to speed up or to retrain, by comparing with a teacher",
    time: "Measure a policy's or server's own latency",
    sweep: "Find how much latency a policy tolerates",
    live: "Play on the wall clock, and check the emulator's prediction",
    play: "Score one policy on one schedule",
  },
  "Look closer": {
    explain: "Find which of a policy's wrong actions cost the most",
    analyze: "Run the split on episodes that were played elsewhere",
    schedule: "Show the delays that a schedule or a latency log causes",
  },
  Retrain: {
    export: "Write decisions and the teacher's labels as NumPy arrays",
    train: "Train a small decider by imitation, DAgger or in hindsight",
    serve: "Serve a decider over HTTP, in the System One format",
  },
  "Other designs": {
    switch: "Measure in real time whether asking a slow, better model helps",
    deferral: "Measure offline what handing unsure answers to a better model gains",
    conveyor: "Simulate an inspection line, on which late answers miss a deadline",
  },
  "Check the method, and run studies": {
    study: "Freeze, run or size a preregistered study",
    fidelity: "Check that the emulator reproduces live recordings",
    verify: "Replay Doom traces, and compare every recorded state",
    bounds: "Check the method's propositions exactly on a finite MDP",
    bias: "Measure the error of comparing policies at equal shares of skipped ticks",
    worker: "Take jobs from a queue, for runs on many machines",
  },
};

export const COMMANDS: Readonly<Record<string, string>> = Object.assign({}, ...Object.values(COMMAND_GROUPS));
