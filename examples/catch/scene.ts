// A paddle catches balls that fall at a slant and bounce off the walls.
import { createRandom, type Scene, statelessPolicy } from "tickgap";

/** Positions run from 0 at the left wall to 1 at the right, and speeds are per tick. */
export interface View {
  paddle: number;
  ball: number;
  ballSpeed: number;
  ticksToLand: number;
}

export type Move = -1 | 0 | 1;

const BALLS = 20;
const FALL_TICKS = 30;
const PADDLE_SPEED = 0.03;
const REACH = 0.06;

/** Where a ball that flew straight to `x` is, once the walls have turned it back. */
function bounced(x: number): number {
  const folded = Math.abs(x) % 2;
  return folded > 1 ? 2 - folded : folded;
}

export function moveToward(target: number, paddle: number): Move {
  if (Math.abs(target - paddle) < PADDLE_SPEED) return 0;
  return target > paddle ? 1 : -1;
}

const scene: Scene<View, Move> = {
  tickMs: 20,
  lag: 0,
  idle: 0,
  metrics: { caught: { count: "catches", per: "balls", better: "higher", margin: 5 } },
  actions: [
    { name: "left", description: "move left", action: -1 },
    { name: "stay", description: "stay", action: 0 },
    { name: "right", description: "move right", action: 1 },
  ],
  // With a sentence, a chat model or a trained decider can play too.
  sentences: {
    plain: ({ paddle, ball }) =>
      ["The ball is to the left.", "The ball is above you.", "The ball is to the right."][
        moveToward(ball, paddle) + 1
      ],
  },
  teacher: statelessPolicy(({ paddle, ball, ballSpeed, ticksToLand }) =>
    moveToward(bounced(ball + ballSpeed * ticksToLand), paddle),
  ),

  start(seed) {
    const random = createRandom(seed, "balls");
    const newBall = () => ({ ball: random(), ballSpeed: (random() - 0.5) * 0.06, ticksToLand: FALL_TICKS });
    const view: View = { paddle: 0.5, ...newBall() };
    const counts = { catches: 0, balls: 0 };
    let tick = 0;
    return {
      get tick() {
        return tick;
      },
      get done() {
        return counts.balls === BALLS;
      },
      observe: () => view,
      counts: () => counts,
      step(move) {
        tick++;
        view.paddle = Math.min(1, Math.max(0, view.paddle + move * PADDLE_SPEED));
        const straight = view.ball + view.ballSpeed;
        view.ball = bounced(straight);
        if (view.ball !== straight) view.ballSpeed *= -1;
        if (--view.ticksToLand > 0) return;
        counts.balls++;
        if (Math.abs(view.ball - view.paddle) < REACH) counts.catches++;
        Object.assign(view, newBall());
      },
    };
  },
};

export default scene;
