"""Where agents start."""

import numpy as np

from ..errors import SettingError
from ..motion.arrays import Floats, cross, length


def in_a_grid(count: int, spacing: float, random: np.random.Generator) -> Floats:
    """Around the origin, each a little out of line."""
    side = int(np.ceil(np.sqrt(count)))
    cells = np.column_stack(np.divmod(np.arange(count), side)[::-1]) - (side - 1) / 2
    return np.pad((cells + random.uniform(-0.2, 0.2, cells.shape)) * spacing, ((0, 0), (0, 1)))


def on_a_surface(
    triangles: Floats, count: int, spacing: float, random: np.random.Generator
) -> Floats:
    """Evenly over the level ones of (n, 3, 3) triangles, and apart if there is room."""
    from scipy.spatial import KDTree

    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    level = np.abs(normals[:, 2]) > 0.5 * length(normals)
    upward = level & (normals[:, 2] > 0)
    areas = np.abs(normals[:, 2]) / 2 * (upward if upward.any() else level)
    if not areas.any():
        raise SettingError("The surface has no face that is level enough to stand on")
    faces = random.choice(len(areas), 6 * count, p=areas / areas.sum())
    points = np.einsum("nc,nci->ni", random.dirichlet(np.ones(3), len(faces)), triangles[faces])
    apart = min(spacing, 0.7 * np.sqrt(areas.sum() / count))
    crowded = np.zeros(len(points), dtype=bool)
    for index, near in enumerate(KDTree(points).query_ball_point(points, apart)):
        if not crowded[index]:
            crowded[near], crowded[index] = True, False
    return points[np.argsort(crowded, kind="stable")[:count]]
