/** Each command has the folder of its name, which is loaded only when it is asked for. `--help` shows them so. */
export const COMMAND_GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Find what latency costs your policy, and cure it": {
    cure: "Find the cheapest change that wins back what latency costs",
    forecast: "Train a forecaster, which removes the cost of latency from a frozen policy",
    split: "Split the loss into late answers and worse answers",
    time: "Measure a policy's or server's own latency",
    sweep: "Find how much latency a policy can bear",
    live: "Play on the wall clock, and check the emulator's prediction",
    play: "Score one policy on one schedule",
  },
  "Look closer": {
    explain: "Find which disagreements with the teacher cost how much",
    analyze: "The split from episodes that were played elsewhere",
    schedule: "Show what a schedule or a latency log amounts to",
  },
  Retrain: {
    export: "Write decisions and the teacher's labels as NumPy arrays",
    train: "Train a small decider by imitation, DAgger or in hindsight",
    serve: "Serve a decider over HTTP, in the System One format",
  },
  "Other designs": {
    switch: "Measure in the loop when asking a slow thinker pays",
    deferral: "Measure offline what deferring unsure answers gains",
    conveyor: "Cross policies with delays on a line with a deadline",
  },
  "Check the method, and run studies": {
    study: "Freeze, run or size a preregistered study",
    fidelity: "Check that the emulator reproduces live recordings",
    verify: "Replay Doom traces, and compare every recorded state",
    bounds: "Compute both sides of the propositions on a finite world",
    bias: "Measure how far matching only the skipped share misleads",
    worker: "Take jobs from a queue, for runs on many machines",
  },
};

export const COMMANDS: Readonly<Record<string, string>> = Object.assign({}, ...Object.values(COMMAND_GROUPS));
