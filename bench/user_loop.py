"""A split's arms on a fixed gap, as a user would write them. It prints each arm's mean return."""

import json
import runpy
import sys

import gymnasium


def main() -> None:
    name, idle, gap, seeds, *players = sys.argv[1:]
    env = gymnasium.make(name)
    means = []
    for path in players:
        policy = runpy.run_path(path)["policy"]
        for wait in (1, int(gap)):
            total = 0.0
            for seed in range(1, int(seeds) + 1):
                observation, _ = env.reset(seed=seed)
                action = answer = json.loads(idle)
                tick, done = 0, False
                while not done:
                    if tick % wait == 0:
                        answer = policy(observation)
                    tick += 1
                    if tick % wait == 0:
                        action = answer
                    observation, reward, terminated, truncated, _ = env.step(action)
                    total += float(reward)
                    done = terminated or truncated
            means.append(total / int(seeds))
    print(json.dumps(means))


if __name__ == "__main__":
    main()
