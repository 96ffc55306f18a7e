"""Decimates a skinned mesh, keeping its weights."""

from typing import Any

import bpy
import numpy as np

from ...core.lod.skin_fit import MOST_WEIGHTS
from ..scene.skins import read_weights, write_weights

_FEWEST_TRIANGLES = 12


def triangles(mesh: Any) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def thin(owner: Any, ratio: float) -> None:
    """Keep this share of its triangles. Shape keys and all but the Armature modifier go."""
    owner.shape_key_clear()
    for modifier in list(owner.modifiers):
        if modifier.type != "ARMATURE":
            owner.modifiers.remove(modifier)
    draft: Any = bpy.data.objects.new("Draft", owner.data)
    bpy.context.scene.collection.objects.link(draft)
    try:
        # Vertices that are split along seams would let the pieces drift apart.
        draft.modifiers.new("Weld", "WELD").merge_threshold = 1e-5 * draft.dimensions.length
        least = _FEWEST_TRIANGLES / max(triangles(owner.data), 1)
        draft.modifiers.new("Decimate", "DECIMATE").ratio = max(ratio, least)
        graph = bpy.context.evaluated_depsgraph_get()
        mesh: Any = bpy.data.meshes.new_from_object(
            draft.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
    finally:
        bpy.data.objects.remove(draft)
    old, owner.data = owner.data, mesh
    bpy.data.meshes.remove(old)
    if normals := mesh.attributes.get("custom_normal"):  # they were set for other faces
        mesh.attributes.remove(normals)
    mesh.name = owner.name
    if names := tuple(owner.vertex_groups.keys()):
        groups, weights = read_weights(mesh, np.arange(len(names)))
        used = np.flatnonzero(weights.any(axis=1))
        top = np.argsort(-weights[used], axis=1)[:, :MOST_WEIGHTS]
        groups, weights = groups[used[:, None], top], weights[used[:, None], top]
        owner.vertex_groups.clear()
        write_weights(owner, names, used, groups, weights / weights.sum(axis=1, keepdims=True))
