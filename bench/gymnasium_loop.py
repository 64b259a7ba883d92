"""The baseline of gymnasium.ts: the four arms of a CartPole split on a fixed gap, as a user would write them."""

import json
import runpy
import sys

import gymnasium


def main() -> None:
    teacher, learner, gap, seeds = sys.argv[1:]
    env = gymnasium.make("CartPole-v1")
    totals = []
    for path in (teacher, learner):
        policy = runpy.run_path(path)["policy"]
        for wait in (1, int(gap)):
            total = 0.0
            for seed in range(1, int(seeds) + 1):
                observation, _ = env.reset(seed=seed)
                action = answer = tick = 0
                done = False
                while not done:
                    if tick % wait == 0:
                        answer = policy(observation)
                    tick += 1
                    if tick % wait == 0:
                        action = answer
                    observation, reward, terminated, truncated, _ = env.step(action)
                    total += float(reward)
                    done = terminated or truncated
            totals.append(total)
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
