"""Training data from Hits: a base clip under random blows, as in the paper."""

import numpy as np

from ..hits.anatomy import FIRST_LEG
from ..hits.reactor import Reactor, facing
from ..hits.settings import Hit
from ..motion.arrays import Floats
from ..motion.loops import lengthened, looped
from ..motion.model import Clip
from ..work import Work
from .encoding import HELD, RATE, Codec

EPISODE = 900  # frames that follow on from one another
_CHANCE = 0.03


def random_hit(frame: int, random: np.random.Generator) -> Hit:
    return Hit(
        frame / RATE,
        int(random.integers(FIRST_LEG)),
        random.uniform(-np.pi, np.pi),
        random.uniform(300, 900),
    )


def random_hits(frames: int, random: np.random.Generator) -> list[Hit]:
    starts = np.cumsum(random.geometric(_CHANCE, frames // HELD + 1) + HELD)
    return [random_hit(frame, random) for frame in starts[starts < frames].tolist()]


def endless(codec: Codec, base: Clip, frames: int) -> Clip:
    """A network has no end to hold, so its base is made to loop."""
    return lengthened(codec.body, looped(codec.body, base), frames)[:frames]


def episode(reactor: Reactor, codec: Codec, base: Clip, hits: list[Hit]) -> tuple[Floats, Floats]:
    """Poses and controls, for as long as the base lasts."""
    poses = codec.poses(reactor.react(base, hits).clip[: len(base)], facing(codec.body, base))
    controls = codec.calm(len(base) + HELD)
    for hit in hits:
        frame = round(hit.seconds * RATE)
        controls[frame : frame + HELD] = codec.controls(hit, poses[frame])
    return poses, controls[: len(base)]


def generate(reactor: Reactor, base: Clip, frames: int, seed: int) -> Work[tuple[Floats, Floats]]:
    """(episodes, frames, numbers) of poses and of controls. Reactor and base are at 30 Hz."""
    codec, random, count = (
        Codec(reactor.anatomy, base[:1]),
        np.random.default_rng(seed),
        -(-frames // EPISODE),
    )
    base = endless(codec, base, EPISODE)
    tables = [
        np.empty((count, *each.shape), np.float32) for each in episode(reactor, codec, base, [])
    ]
    for done in range(count):
        tables[0][done], tables[1][done] = episode(
            reactor, codec, base, random_hits(EPISODE, random)
        )
        yield done / count
    return tables[0], tables[1]
