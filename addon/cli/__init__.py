"""The command line. `posewright` and `blender --command posewright` are this one program."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """The entry point of the pip package."""
    import bpy  # noqa: F401 (the wheel offers mathutils only after it)

    from ..settings import stored
    from .program import run

    stored.ensure_registered()
    return run(sys.argv[1:] if arguments is None else arguments)
