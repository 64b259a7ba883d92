"""A Doom level's lines and sectors, read from its WAD file."""

from __future__ import annotations

import math
import struct
from pathlib import Path
from typing import Any, NamedTuple

NO_SIDE = 0xFFFF
IMPASSABLE = 1
# What pressing a line does. The numbers are Doom's.
DOORS = {1, 31, 117, 118}
STAYING_OPEN = {31, 32, 33, 34, 118}
LOCKED_DOORS = {26, 27, 28, 32, 33, 34}
EXIT = 11


class Line(NamedTuple):
    x1: int
    y1: int
    x2: int
    y2: int
    flags: int
    special: int
    tag: int
    front: int
    """The sector on its right."""
    back: int | None

    @property
    def middle(self) -> tuple[float, float]:
        return (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2

    def in_front(self, units: float) -> tuple[float, float]:
        """The point this far from its middle, on the side from which it can be pressed."""
        across, up = self.x2 - self.x1, self.y2 - self.y1
        share = units / math.hypot(across, up)
        return self.middle[0] + share * up, self.middle[1] - share * across


class Sector(NamedTuple):
    floor: int
    ceiling: int
    tag: int


class Level:
    def __init__(self, wad: Path, name: str) -> None:
        data = wad.read_bytes()
        count, start = struct.unpack_from("<ii", data, 4)
        lumps = list(struct.iter_unpack("<ii8s", data[start : start + 16 * count]))
        names = [lump[2].rstrip(b"\0").decode() for lump in lumps]

        def read(lump: str, layout: str) -> list[tuple[Any, ...]]:
            offset, size, _ = lumps[names.index(lump, names.index(name))]
            return list(struct.iter_unpack(layout, data[offset : offset + size]))

        points, sides = read("VERTEXES", "<hh"), [sector for (sector,) in read("SIDEDEFS", "<28xH")]
        self.sectors = [Sector(*fields) for fields in read("SECTORS", "<hh20xH")]
        self.lines = [
            Line._make([*points[one], *points[other], *rest, sides[front], None if back == NO_SIDE else sides[back]])
            for one, other, *rest, front, back in read("LINEDEFS", "<7H")
        ]
        self.things: list[tuple[int, ...]] = read("THINGS", "<hh2xHH")
        """Each one's x, y, type and flags."""

    def narrowest(self, sector: int) -> int:
        """The lesser of its extents eastward and northward."""
        lines = [line for line in self.lines if sector in (line.front, line.back)]
        extents = [[end for line in lines for end in line[:4][axis::2]] for axis in (0, 1)]
        return min(max(ends) - min(ends) for ends in extents)
