"""One level: its skeleton, skin and clips."""

from dataclasses import dataclass, replace

import numpy as np

from ..motion import transforms
from ..motion.arrays import Bools, Floats, Ints, length
from ..motion.kinematics import from_world, to_world
from ..motion.model import Clip, Skeleton
from ..work import Work, stage
from .analysis import Analysis
from .flesh import Flesh, joint_flesh, moves_of
from .joint_refit import solve_joints
from .refit import Refit
from .skin_fit import History, SkinFit, vertex_errors

_ROUNDS, _SWEEPS = 8, 8
_BLOCK = 512


@dataclass(frozen=True)
class Translator:
    """Carries clips of the source to a level. It is all that a level needs for a new clip."""

    refit: Refit
    solver: str  # "mesh", "joints", or "none" where clips stay as they are
    fleshed: Bools
    bridged: Bools

    def moves(self, skeleton: Skeleton, source_moves: Floats) -> Floats:
        if self.solver == "joints":
            return moves_of(
                skeleton,
                solve_joints(self.refit, skeleton, source_moves, self.fleshed, self.bridged),
            )
        return self.refit.solve(source_moves, _SWEEPS * (self.solver == "mesh"))

    def clip(self, source: Skeleton, skeleton: Skeleton, clip: Clip) -> Work[tuple[Clip, History]]:
        rest, parts = to_world(skeleton, skeleton.rest), []
        histories: list[History] = []
        for start in range(0, len(clip), _BLOCK):
            theirs = moves_of(source, clip[start : start + _BLOCK])
            moves = self.moves(skeleton, theirs)
            parts.append(from_world(skeleton, moves @ rest, clip.rate, clip.name))
            if not np.allclose(parts[-1].scales, 1, atol=1e-4):  # a clip holds no shear
                moves = moves_of(skeleton, parts[-1])
            histories = [sum(histories, History.of(moves, theirs))]
            yield start / len(clip)
        return Clip.joined(parts), histories[0]


@dataclass(frozen=True)
class Level:
    skeleton: Skeleton  # its rest is the source's, with the removed joints frozen
    count: int  # of weighted bones
    heirs: Ints  # for each source bone, the level's bone that carries it
    frozen: Floats  # (source bones, 4, 4): moves from the source's rest to the level's
    flesh: Flesh
    errors: Floats  # each vertex's, RMS over the frames
    error: float  # RMS over vertices and frames
    clips: list[Clip]
    translator: Translator


class _Draft:
    def __init__(self, analysis: Analysis, count: int) -> None:
        self.analysis, source = analysis, analysis.skeleton
        heirs, bones = analysis.heirs(count), np.arange(len(source))
        weighted = analysis.counted & (heirs == bones)
        self.count, wanted = int(weighted.sum()), weighted | analysis.locked
        needed = source.carrying(np.flatnonzero(wanted))
        engine = analysis.settings.mode == "engine"
        kept = (
            needed
            if engine
            else needed[wanted[needed] | ((source.parents < 0) & ~analysis.counted)[needed]]
        )
        position = np.full(len(source) + 1, -1)
        position[kept] = np.arange(len(kept))
        nearest = np.array(
            [
                next((position[b] for b in source.lineage(bone)[::-1] if position[b] >= 0), -1)
                for bone in bones
            ]
        )
        self.heirs = np.where(analysis.counted, position[heirs], nearest)
        parents = np.append(nearest, -1)[source.parents[kept]]

        pose = source.rest.copy()
        gone = np.flatnonzero((position[:-1] < 0) & (source.lineages @ weighted))
        pose.put(gone, analysis.typical[:, gone])
        pose.scales[:, source.carrying(kept)] = 1
        self.frozen = moves_of(source, pose)[0]
        world = to_world(source, pose)[:, kept]
        bare = replace(source.subset(kept), parents=parents)
        self.skeleton = replace(bare, rest=from_world(bare, world))
        self.kept, self.weighted = kept, weighted[kept]
        between = (
            source.lineages[kept] & ~np.vstack([source.lineages[kept], weighted & False])[parents]
        )
        self.bridged = between @ (analysis.counted & ~weighted)
        self.thaws = np.linalg.inv(self.frozen[kept])
        around = joint_flesh(self.skeleton, np.arange(len(kept))).moments(len(kept))
        self.anchors = around / around[:, 3:, 3:]
        self.distances = self._distances(transforms.positions(world)[0])

    def _distances(self, places: Floats) -> Floats:
        """Weights may go to bones two links from a vertex's own, and no further."""
        count = len(self.kept)
        links = np.eye(count, dtype=bool) | (self.skeleton.parents[:, None] == np.arange(count))
        bones, others = np.nonzero(self.analysis.sample.touching(len(self.heirs)))
        links[self.heirs[bones], self.heirs[others]] = True
        links |= links.T
        steps = np.where(links, 0, np.where(links @ links, self.analysis.size, np.inf))
        return np.where(self.weighted, steps + length(places[:, None] - places), np.inf)[self.heirs]

    def fit_of(self, flesh: Flesh) -> SkinFit:
        """A prop stays rigid only if its bone stays."""
        flesh = replace(flesh, rigid=flesh.rigid & np.isin(flesh.skin.bones[:, 0], self.kept))
        return SkinFit(
            flesh, flesh.posed(self.frozen), self.heirs, self.distances, self.analysis.size
        )

    def refit_of(self, fit: SkinFit) -> Refit:
        return Refit.of(
            fit.source,
            fit.flesh,
            self.kept,
            self.thaws,
            self.anchors,
            len(self.heirs),
            self.analysis.size,
        )

    def translator(self, refit: Refit, solver: str) -> Translator:
        return Translator(refit, solver, self.skeleton.lineages @ self.weighted, self.bridged)


def make_level(analysis: Analysis, count: int) -> Work[Level]:
    """Bones and skin are fitted in turn on a sample, and then once more on everything."""
    draft, solver, theirs = _Draft(analysis, count), analysis.solver, analysis.studied
    moves = theirs[:, draft.kept] @ draft.thaws
    fit = draft.fit_of(analysis.flesh)
    if solver == "mesh":
        rough = draft.fit_of(analysis.sample)
        for done in range(_ROUNDS):
            rough.improve(History.of(moves, theirs), weights=done > 0)
            moves = draft.refit_of(rough).solve(theirs, 3, moves)
            yield 0.4 * done / _ROUNDS
    if solver == "joints":
        used = np.flatnonzero(analysis.counted | np.isin(range(len(draft.heirs)), draft.kept))
        joints = draft.fit_of(joint_flesh(analysis.skeleton, used)) if analysis.has_skin else fit
        for _ in range(2):
            joints.improve(History.of(moves, theirs), weights=False)
            translator = draft.translator(draft.refit_of(joints), solver)
            moves = translator.moves(draft.skeleton, theirs)
            yield 0.2
    fit.improve(History.of(moves, theirs), 3, weights=analysis.has_skin)
    if solver != "joints":
        translator = draft.translator(draft.refit_of(fit), solver)
    work = translator.clip(analysis.skeleton, draft.skeleton, analysis.motion)
    motion, history = yield from stage(work, 0.5, 0.95)
    imagined = slice(len(analysis.moves), None)
    prior = History.of(moves[imagined], theirs[imagined]) * (history.frames / len(analysis.moves))
    fit.improve(history + prior, weights=analysis.has_skin)

    flesh, ends = fit.flesh, np.cumsum([len(clip) for clip in analysis.clips])
    errors = vertex_errors(analysis.flesh, flesh, history)
    clips = [
        replace(motion[end - len(clip) : end], rate=clip.rate, name=clip.name)
        for clip, end in zip(analysis.clips, ends, strict=True)
    ]
    error = float(np.sqrt(np.average(errors**2, weights=analysis.counts)))
    return Level(
        draft.skeleton,
        draft.count,
        draft.heirs,
        draft.frozen,
        flesh,
        errors,
        error,
        clips,
        translator,
    )


def level_within(analysis: Analysis, error: float) -> Work[Level]:
    """The level of the fewest bones, by bisection, whose RMS error is at most this many metres."""
    low, high, best = max(analysis.fewest, 1), analysis.most, None
    while low < high:
        level = yield from make_level(analysis, middle := (low + high) // 2)
        if level.error <= error:
            high, best = middle, level
        else:
            low = middle + 1
    return best or (yield from make_level(analysis, high))
