// A robot's own loop, written from the definitions. It knows nothing ahead of its tick, and shares no code with the emulator.

/** Its actions are [motion, grip]. */
export const IDLE = [-1, -2];
export const planAt = (tick, length) =>
  Array.from({ length }, (_, ahead) => [100 * tick + ahead * ahead, 7 * tick - ahead]);

const mean = (votes, weights) =>
  [0, 1].map(
    (part) =>
      votes.reduce((sum, vote, at) => sum + vote[part] * weights[at], 0) /
      weights.reduce((sum, weight) => sum + weight),
  );

/**
 * On each tick the robot takes in what has come back, perhaps sends, and takes one step. A negative gap is a failure,
 * and a length of 0 is a single action.
 */
export function robotLoop(settings, ticks) {
  const { gaps, lag, length, client, onSkip, align, period = 1, inflight = 1, overtakes } = settings;
  const { observationDelay = 0 } = settings;
  const { every = 0, execute, blend, ensemble } = client;
  const [played, asked, ages, wasPlayed] = [[], [], [], [false]];
  let [underWay, arrived, dueAt, sent, newestSentAt, skippedTicks] = [[], [], 0, 0, -1, 0];
  let state = { plan: new Map(), landed: [], last: IDLE, tookOverAt: 1 };

  const land = (from, answer, playedOn) => {
    const { plan: old, landed } = from;
    const { observedAt, landsAt } = answer;
    const actions = planAt(observedAt, length || 1)
      .slice(0, execute)
      .flatMap((action) => Array(period).fill(action));
    const skips = {
      played: playedOn.slice(observedAt + 1).filter(Boolean).length,
      elapsed: landsAt - 1 - observedAt,
    };
    const skipped = (length && !execute && skips[align]) || 0;
    if (align === "played" && skipped >= actions.length) return { ...from, answer, tookOverAt: landsAt };
    const fresh = new Map(actions.map((action, at) => [landsAt - skipped + at, action]));
    const plan = new Map(fresh);
    if (blend !== undefined)
      for (const [tick, action] of fresh)
        if (tick >= landsAt && old.has(tick))
          plan.set(tick, mean([old.get(tick), action], [1 - blend, blend]));
    if (ensemble !== undefined)
      for (const tick of new Set([...fresh.keys(), ...old.keys()].sort((one, other) => one - other))) {
        if (tick < landsAt) continue;
        const votes = [...landed, fresh].filter((each) => each.has(tick)).map((each) => each.get(tick));
        plan.set(
          tick,
          mean(
            votes,
            votes.map((_, age) => Math.exp(-ensemble * age)),
          ),
        );
      }
    const last = plan.get(Math.max(...plan.keys()));
    return { plan, landed: [...landed, fresh], last, answer, plannedAt: observedAt, tookOverAt: landsAt };
  };
  const stepTo = (from, tick, playedOn) => {
    const next = arrived
      .filter(({ landsAt }) => landsAt === tick)
      .reduce((now, answer) => land(now, answer, playedOn), from);
    const waiting = { repeat: next.last, idle: IDLE, "keep:-1": [IDLE[0], next.last[1]] }[onSkip];
    return [next, next.plan.get(tick) ?? waiting];
  };
  const takeIn = (tick) => {
    const blocked = underWay.findIndex(({ readyAt }) => readyAt > tick);
    const back = underWay.filter(
      ({ readyAt }, at) => readyAt <= tick && (overtakes || blocked < 0 || at < blocked),
    );
    underWay = underWay.filter((request) => !back.includes(request));
    const answers = back.filter(({ hasFailed, sentAt }) => !hasFailed && sentAt > newestSentAt);
    for (const request of overtakes ? answers.slice(-1) : answers) {
      arrived.push(Object.assign(request, { landsAt: tick + lag }));
      newestSentAt = request.sentAt;
    }
    for (const { sentAt, hasFailed } of back)
      dueAt = execute && !hasFailed ? tick + lag + execute * period - 1 : sentAt + every * period;
  };

  for (let tick = 0; tick < ticks; tick++) {
    if (tick % period === 0 && tick >= dueAt && underWay.length < inflight) {
      const pending = [];
      const playedAhead = [...wasPlayed];
      for (let [ahead, to] = [state, tick + 1]; ; to++) {
        const [next, action] = stepTo(ahead, to, playedAhead);
        if (!next.plan.has(to) && !arrived.some(({ landsAt }) => landsAt > to)) break;
        pending.push(action);
        playedAhead.push(next.plan.has(to));
        ahead = next;
      }
      const gap = gaps[sent++ % gaps.length];
      const observedAt = Math.max(0, tick - observationDelay);
      const request = { sentAt: tick, observedAt, readyAt: tick + Math.abs(gap), hasFailed: gap < 0 };
      const delay = state.answer && state.answer.landsAt - state.answer.observedAt;
      const timing = { tick, delay, action: played.at(-1) ?? IDLE, pending };
      asked.push(Object.assign(request, { timing, arrivedBefore: arrived.length }));
      underWay.push(request);
    }
    // An answer that is back by the end of this step drives it only where the lag is 0.
    takeIn(tick + 1);
    const [next, action] = stepTo(state, tick + 1, wasPlayed);
    state = next;
    played.push(action);
    wasPlayed.push(state.plan.has(tick + 1));
    ages.push(state.plan.has(tick + 1) ? tick - state.plannedAt : null);
    if (tick + 1 - state.tookOverAt >= period) skippedTicks++;
  }
  return { played, ages, skippedTicks, asked: asked.filter(({ hasFailed }) => !hasFailed) };
}
