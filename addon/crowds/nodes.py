"""The Geometry Nodes that place a slot on each agent, by a stored plan and with no add-on."""

from typing import Any

import bpy


def placing_nodes(plan: Any, slots: Any) -> Any:
    """`plan` has a vertex for each agent at each frame. `First` and `Last` hold its range."""
    tree: Any = bpy.data.node_groups.new("Posewright Crowd", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")

    def node(kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        made = tree.nodes.new(kind)
        made.location = 170 * len(tree.nodes), -120 * (len(tree.nodes) % 3)
        for name, value in settings.items():
            setattr(made, name, value)
        for socket, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[socket])
            else:
                made.inputs[socket].default_value = value
        return made.outputs

    def whole(operation: str, *values: Any) -> Any:
        return node("FunctionNodeIntegerMath", dict(enumerate(values)), operation=operation)[0]

    def attribute(name: str, kind: str) -> Any:
        return node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def planned(value: Any, kind: str) -> Any:
        return node(
            "GeometryNodeSampleIndex",
            {"Geometry": rows, "Value": value, "Index": row},
            data_type=kind,
        )[0]

    agents = node("NodeGroupInput")[0]
    rows = node("GeometryNodeObjectInfo", {"Object": plan})["Geometry"]
    first, last, count = (
        node("FunctionNodeInputInt", name=n, label=n)[0] for n in ("First", "Last", "Count")
    )
    frame = node("FunctionNodeFloatToInt", {0: node("GeometryNodeInputSceneTime")["Frame"]})[0]
    frame = whole("SUBTRACT", whole("MINIMUM", whole("MAXIMUM", frame, first), last), first)
    row = whole("MULTIPLY_ADD", frame, count, attribute("agent", "INT"))
    place = planned(node("GeometryNodeInputPosition")[0], "FLOAT_VECTOR")
    placing = {
        "Points": node("GeometryNodeSetPosition", {"Geometry": agents, "Position": place})[0],
        "Instance": node(
            "GeometryNodeCollectionInfo", {"Collection": slots, "Separate Children": True}
        )[0],
        "Pick Instance": True,
        "Instance Index": planned(attribute("slot", "INT"), "INT"),
        "Rotation": node("ShaderNodeCombineXYZ", {"Z": attribute("heading", "FLOAT")})[0],
    }
    node("NodeGroupOutput", {0: node("GeometryNodeInstanceOnPoints", placing)[0]})
    return tree
