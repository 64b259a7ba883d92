"""Episodes that are stepped together, so that one call of the policy answers them all. batch.ts says what they play."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError, beat
from tickgap.randomness import Stream
from tickgap.scene import Episode, Scene

IDLE = -1
# A reference to an action is its answer's number times this, plus its place in the chunk.
MOST_IN_CHUNK = 1 << 16


def stacked(observations: Sequence[Any]) -> Any:
    """With a new first axis, as Gymnasium's vector environments stack them."""
    import numpy as np

    first = observations[0]
    if isinstance(first, Mapping):
        return {key: stacked([each[key] for each in observations]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(stacked, zip(*observations)))
    return list(observations) if isinstance(first, str) else np.array(observations)


def unstacked(answers: Any, count: int) -> Any:
    """A tensor or an array stays whole, so that it can be checked at once."""
    if isinstance(answers, Mapping):
        return [dict(zip(answers, parts)) for parts in zip(*(unstacked(part, count) for part in answers.values()))]
    if hasattr(answers, "detach"):
        answers = answers.detach().cpu().numpy()
    if isinstance(answers, Chunk) or not hasattr(answers, "__len__") or len(answers) != count:
        raise InputError(
            f"policy_batch must give an action or a Chunk for each of its {count} observations, not {answers!r:.80}."
        )
    return answers


def one_at_a_time(decide_all: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda observation: unstacked(decide_all(stacked([observation])), 1)[0]


class Batch:
    def __init__(self, scenes: list[Scene], seeds: list[int], fingerprint: bool, decide_all: Callable[[Any], Any]):
        self.scene, self.seeds, self.decide_all = scenes[0], seeds, decide_all
        self.episodes = [Episode(scene, seed, fingerprint, can_repeat=True) for scene, seed in zip(scenes, seeds)]
        self.stream = Stream(seeds[0], "policy", can_repeat=True)
        # For `follow`: where each episode is in its block, and which ones wait for an answer.
        self.walks: dict[int, Iterator[bool]] = {}
        self.asking: list[int] = []
        # For `play`: each episode's answers by their numbers, and how many it has had.
        self.answers: list[dict[int, Any]] = [{} for _ in seeds]
        self.counts = [0] * len(seeds)

    def follow(self, blocks: list[tuple[int, str]]) -> dict[str, Any]:
        """Plays on with these episodes' next blocks, until all have ended or some need a block again."""
        self.walks.update((place, self.episodes[place].follow(block)) for place, block in blocks)
        moving, ends, spent = [place for place, _ in blocks], [], []
        while True:
            try:
                for place in moving:
                    if next(self.walks[place], False):
                        self.asking.append(place)
                    elif self.episodes[place].done:
                        ends.append((place, self.episodes[place].progress()))
                    else:
                        spent.append(place)
            except InputError as error:
                raise self._in_seed(place, error) from None
            if spent or not self.asking:
                return {"ends": ends, "spent": spent}
            # In order, so that where a block ends changes no call of the policy.
            moving, self.asking = sorted(self.asking), []
            for place, decision in zip(moving, self._decide(moving)):
                if type(decision) is Chunk:
                    return {"outgrowsBlocks": True}
                self.episodes[place].pending.append(decision)

    def play(self, orders: list[Any]) -> dict[str, Any]:
        """An order is an episode's place, the actions that it plays next, and whether it is then observed."""
        ends, asking = [], []
        for place, actions, observe in orders:
            episode = self.episodes[place]
            try:
                self._step(episode, self.answers[place], actions)
            except InputError as error:
                raise self._in_seed(place, error) from None
            if episode.done:
                ends.append((place, episode.progress()))
            elif observe:
                asking.append(place)
        decisions = self._decide(asking) if asking else []
        for place, decision in zip(asking, decisions):
            self.answers[place][self.counts[place]] = decision
            self.counts[place] += 1
        return {"ends": ends, "chunks": [len(each.actions) if type(each) is Chunk else None for each in decisions]}

    def _in_seed(self, place: int, error: InputError) -> InputError:
        return InputError(f"in seed {self.seeds[place]}, {error}")

    def _step(self, episode: Episode, answers: dict[int, Any], actions: list[int]) -> None:
        for reference in actions:
            if reference == IDLE:
                action = self.scene.idle
            else:
                number = reference // MOST_IN_CHUNK
                action = answers[number]
                while next(iter(answers)) < number:
                    del answers[next(iter(answers))]
                if type(action) is Chunk:
                    action = action.actions[reference % MOST_IN_CHUNK]
            episode.step(action)
            if episode.done:
                return

    def _decide(self, asking: list[int]) -> list[Any]:
        observations = stacked([self.episodes[place].note_observation() for place in asking])
        self.stream.enter()
        beat()
        return self.scene.read_decisions(unstacked(self.decide_all(observations), len(asking)))
