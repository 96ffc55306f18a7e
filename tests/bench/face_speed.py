"""From a changed example to updated curves, beside scipy's RBF with `keyframe_insert`."""

import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from face_measure import ICT, filmed, head, performance, weights_for
from measure import aim, seconds
from posewright.addon.jobs import face, face_examples
from scipy.interpolate import RBFInterpolator


def staged(markers, truth, folder):
    owner = head(ICT)[0]
    while len(owner.data.shape_keys.key_blocks) < 97:
        owner.shape_key_add()
    path = Path(folder, f"{len(markers)}.csv")
    names = ",".join(f"m{n}_{axis}" for n in range(99) for axis in "xyz")
    np.savetxt(path, markers.reshape(len(markers), -1), "%.6f", ",", header=names, comments="")
    owner.posewright.face.capture, bpy.context.scene.render.fps = str(path), 30
    keys, rows = owner.data.shape_keys.key_blocks[1:], face.suggest(owner, 15).figures["frames"]
    for row in rows:
        bpy.context.scene.frame_set(row + 1)
        for key, value in zip(keys, truth[row], strict=True):
            key.value = value
        face_examples.add_example(owner)
    return owner, keys, rows


def peer(markers, values, posed, keys):
    flat = markers.reshape(len(markers), -1)
    solved = RBFInterpolator(flat[posed], values[posed], kernel="multiquadric", epsilon=20)(flat)
    for frame, row in enumerate(solved, 1):
        for key, key.value in zip(keys, row, strict=True):
            key.keyframe_insert("value", frame=frame)


if __name__ == "__main__":
    curves = performance()
    clean, weights = filmed(ICT, curves, 0), weights_for(head(ICT)[1], curves)
    weights = np.hstack([weights, weights[:, :43] ** 2]).clip(0.01)
    for frames in (640, 36_000):
        rows = np.arange(frames) * 3 % len(clean)
        markers = clean[rows] + np.random.default_rng(0).normal(0, 2e-4, clean[rows].shape)
        with tempfile.TemporaryDirectory() as folder:
            rig, keys, posed = staged(markers, weights[rows], folder)
            ours = seconds(lambda rig=rig: face_examples.add_example(rig))
        print(
            f"{frames} frames, {len(rig.posewright.face.controls)} controls: {aim(ours, ' s', most=0.1 if frames == 640 else None)}"
        )
        if frames == 640:
            rig.data.shape_keys.animation_data_clear()
            theirs = seconds(partial(peer, markers, weights[rows], posed, keys), 1)
            print(f"  {aim(theirs / ours, 'x', least=10)} as fast as scipy with keyframe_insert")
