"""Both face solvers on black-box rigs, and the paper's findings. The argument is a seed."""

import sys

import numpy as np
from face_measure import cases
from measure import aim
from posewright.core.face.expressions import prepare
from posewright.core.face.mapping import Controls, Examples, Mapping
from posewright.core.face.patchwork import Patchwork
from posewright.core.face.regions import propose
from posewright.core.face.settings import FaceSettings
from posewright.core.motion.face_take import FaceTake


def error(take, regions, rows, truth, ranges, settings, limited):
    """Mean absolute error as a share of each control's range."""
    count = truth.shape[1]
    examples = Examples(
        tuple(map(str, rows)),
        take.rows[rows],
        truth[rows],
        np.ones((len(rows), len(regions)), bool),
    )
    limits = ranges if limited else np.tile((-np.inf, np.inf), (count, 1))
    controls = Controls(
        limits, np.full(count, -1), np.zeros((take.rows.shape[1] + 1, count)), np.zeros(count, bool)
    )
    patchwork = Patchwork(take.actor, list(regions.values()))
    solved = Mapping(take.actor, regions, patchwork, examples, controls, settings)(take.rows)
    return (np.abs(solved - truth) / np.ptp(ranges, axis=1)).mean()


def measure(name, markers, truth, ranges):
    take = prepare(FaceTake(tuple(map(str, range(99))), np.arange(len(markers)) / 30, markers))
    regions = propose(take.actor)
    suggested = Patchwork(take.actor, list(regions.values())).suggest(take.rows, take.rows[:0], 60)

    def ours(count):
        return error(
            take, regions, suggested[:count], truth, ranges, FaceSettings(), "bones" not in name
        )

    def papers(count, dimensions=15, regions=regions):
        """It gets the same denoised markers, and the same regions."""
        rows = np.linspace(0, len(markers) - 1, count).astype(int)
        return error(
            take,
            regions,
            rows,
            truth,
            ranges,
            FaceSettings("paper", dimensions),
            "bones" not in name,
        )

    share = aim(ours(15) / papers(15), "x", most=0.6 if len(markers) > 1000 else 0.9)
    print(f"{name}: {ours(15):.4f}, {share} the paper's {papers(15):.4f}")
    print("  10, 15, 30, 60 examples:", *(f"{ours(count):.4f}" for count in (10, 15, 30, 60)))
    print(f"  The paper's with no regions: {papers(15, regions={'All': np.arange(99)}):.4f}")
    print(
        "  The paper's with 40 examples, at 5, 15, 30 dimensions:",
        *(f"{papers(40, each):.4f}" for each in (5, 15, 30)),
    )


if __name__ == "__main__":
    for case in cases(int(sys.argv[1]) if sys.argv[1:] else 7):
        measure(*case)
