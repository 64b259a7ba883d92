"""What the player knows in one life. It has the map, and learns of monsters and items only by seeing them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from level import Line
from paths import Node, Paths, Point

UNITS_PER_METRE = 32
TICS_PER_SECOND = 35
ENEMY_UNITS, ITEM_UNITS, DOOR_UNITS, TOUCH_UNITS = 640, 12 * UNITS_PER_METRE, 160, 24
FORGET_ENEMY_TICS = 2 * TICS_PER_SECOND
ENEMIES = {"Zombieman", "ShotgunGuy", "ChaingunGuy", "DoomImp", "Demon", "Spectre"}
ITEMS = {
    **dict.fromkeys(["Stimpack", "Medikit"], "health"),
    **dict.fromkeys(["HealthBonus", "ArmorBonus"], "bonus"),
    **dict.fromkeys(["GreenArmor", "BlueArmor"], "armor"),
    **dict.fromkeys(["Clip", "ClipBox", "Shell", "ShellBox"], "ammo"),
    "Shotgun": "shotgun",
}


@dataclass
class Thing:
    number: int
    name: str
    point: Point
    seen_at: int


class Senses:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.tic = 0
        self.point: Point = (0, 0)
        self.node: Node | None = None
        self.degrees = 0.0
        self.enemies: dict[int, Thing] = {}
        self.items: dict[int, Thing] = {}
        self.open_until: dict[int | None, float] = {}
        """By a door's sector: the tic at which it closes again."""
        # The engine's own numbers go on from one game to the next.
        self._numbers: dict[int, int] = {}

    def update(self, tic: int, point: Point, degrees: float, labels: list[Any]) -> None:
        self.tic, self.point, self.degrees, self.node = tic, point, degrees, self.paths.node_at(point)
        for label in labels:
            name = label.object_name
            if name not in ENEMIES and name not in ITEMS:
                # What was an enemy may now be its corpse.
                self.enemies.pop(self._numbers.get(label.object_id, 0), None)
                continue
            number = self._numbers.setdefault(label.object_id, len(self._numbers) + 1)
            thing = Thing(number, name, (label.object_position_x, label.object_position_y), tic)
            if name in ENEMIES and self.distance(thing.point) <= ENEMY_UNITS:
                self.enemies[number] = thing
            elif name in ITEMS and self.distance(thing.point) <= ITEM_UNITS and self.paths.node_at(thing.point):
                self.items[number] = thing
        self.enemies = {key: it for key, it in self.enemies.items() if tic - it.seen_at <= FORGET_ENEMY_TICS}
        self.items = {key: it for key, it in self.items.items() if self.distance(it.point) > TOUCH_UNITS}

    def distance(self, point: Point) -> float:
        return math.dist(self.point, point)

    def offset_degrees(self, point: Point) -> float:
        """Positive to the left."""
        bearing = math.degrees(math.atan2(point[1] - self.point[1], point[0] - self.point[0]))
        return (bearing - self.degrees + 180) % 360 - 180

    def nearest(self, things: dict[int, Thing], most: int) -> list[Thing]:
        return sorted(things.values(), key=lambda thing: (self.distance(thing.point), thing.number))[:most]

    def is_closed(self, sector: int | None) -> bool:
        return self.tic >= self.open_until.get(sector, 0)

    def closed_door(self) -> Line | None:
        """The near face of the nearest, if there is one close by."""
        near = [door for door in self.paths.doors if self.distance(door.middle) <= DOOR_UNITS]
        facing = [door for door in near if self.distance(door.in_front(1)) < self.distance(door.middle)]
        closed = [door for door in facing if self.is_closed(door.back)]
        return min(closed, key=lambda door: self.distance(door.middle), default=None)

    def has_door(self, route: list[Node]) -> bool:
        """Whether a closed one lies on these nodes."""
        door_at = self.paths.door_at
        return any(node in door_at and self.is_closed(door_at[node]) for node in route)
