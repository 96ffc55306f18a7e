"""Inside Blender: Train with no Python, then Cancel, then on from the checkpoint; then Bake."""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from bl_ext.user_default.posewright.addon.settings.preferences import preferences
from bl_ext.user_default.posewright.operators.job import last_words
from bl_ext.user_default.posewright.operators.networks import training
from in_window import idle, play, press, until


def scenario(python, model):
    bpy.ops.posewright.add_sample(part="hits")
    hero = bpy.context.view_layer.objects.active
    hero.posewright.hits.network, hero.posewright.hits.minutes = str(model), 0.2
    press(bpy.ops.posewright.train)
    yield from until(idle)
    assert "pip install torch" in last_words["hits"][1][0]

    preferences().python = python
    press(bpy.ops.posewright.train)
    yield from until(lambda: idle() or Path(f"{model}.training/checkpoint.npz").exists(), 90)
    assert 0 < training.get("share", 0) < 1, last_words
    press(bpy.ops.posewright.cancel_training)
    yield from until(idle, 5)
    assert not model.exists()

    press(bpy.ops.posewright.train)
    yield from until(idle, 90)
    assert last_words["hits"] == ("INFO", ["It went on from a checkpoint"])
    press(bpy.ops.posewright.bake_network)
    yield from until(idle)
    assert hero.animation_data.action == hero.posewright.hits.result, last_words


play(scenario(sys.argv[-2], Path(sys.argv[-1])))
