import re

import bpy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from posewright.addon.scene.bvh_import import import_bvh
from posewright.addon.scene.curves import sample_curves
from posewright.addon.scene.importing import clear_scene
from posewright.addon.scene.rig import gather
from posewright.core.errors import FileError
from posewright.core.formats.bvh import read_bvh
from real_files import real

ARM = """HIERARCHY
ROOT Upper Arm
{
  OFFSET 0.5 1.5 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT 손"\\
  {
    OFFSET 2.0 0.25 0.0
    CHANNELS 3 Yrotation Zrotation Xrotation
    End Site
    {
      OFFSET 1.0 0.0 0.5
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.04
0.5 1.5 0.0 0.0 0.0 0.0 0.0 0.0 0.0
1.5 2.5 -1.0 30.5 20.0 -10.0 45.0 10.0 5.5
2.5 1.0 -2.0 170.5 -40.0 10.0 95.0 -80.0 5.5
"""


def shown():
    armature, poses = bpy.context.object, []
    for frame in np.linspace(*armature.animation_data.action.frame_range, 7).round():
        bpy.context.scene.frame_set(int(frame))
        poses.append(gather(armature.pose.bones, "matrix", 4, 4))
    bones = [(b.name, b.rotation_mode, b.bone.use_connect) for b in armature.pose.bones]
    return armature.name, bones, np.array(poses)


@pytest.mark.parametrize(
    "name", ["", "daz_09_01", "fair_zombie", "iclone_02_01", "max_131_01", "neuron_golf"]
)
def test_it_is_what_blenders_own_importer_shows(name, tmp_path):
    (tmp_path / "arm.bvh").write_text(ARM, encoding="utf-8")
    path = real(f"mocap/dialects/{name}.bvh") if name else tmp_path / "arm.bvh"
    bpy.ops.import_anim.bvh(filepath=str(path), axis_forward="Y", axis_up="Z")
    *names, poses = shown()
    clear_scene()
    assert import_bvh(path) == []
    assert shown()[:2] == tuple(names)
    assert np.allclose(shown()[2], poses, atol=5e-3)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeffTake 3\n\n" + text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace(".", ","),
        lambda text: text.lower().replace("upper arm", "Upper Arm"),
        lambda text: re.sub(r"\s*\n\s*\{", " {", text).rstrip(),
        lambda text: re.sub(r"(\.\d+) (?=[-\d]+\.\d+ .*\n(?![ A-Z}]))", r"\1, ", text),
        lambda text: text + "3.5 1.0 -2",
    ],
)
def test_a_file_as_people_save_it_reads_the_same(saved, tmp_path):
    read = []
    for text in (ARM, saved(ARM)):
        (tmp_path / "arm.bvh").write_text(text, encoding="utf-8", newline="")
        bvh = read_bvh(tmp_path / "arm.bvh")
        read.append((repr(bvh.joints), bvh.rows.tolist(), bvh.rate))
    assert read[0] == read[1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("30.5", "nan", 'line 20: "nan" is no usable number'),
        ("30.5 ", "", "line 20: 8 numbers, where the joints have 9"),
        ("JOINT", "JOIN", "line 6: a joint"),
        ("0.04", "40", "Frame Time of 40 s"),
        ("HIERARCHY", "", "no line HIERARCHY"),
    ],
)
def test_a_fault_is_named(old, new, words, tmp_path):
    (tmp_path / "arm.bvh").write_text(ARM.replace(old, new), encoding="utf-8")
    with pytest.raises(FileError, match=words):
        read_bvh(tmp_path / "arm.bvh")


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
@given(
    st.sampled_from(range(len(ARM))),
    st.sampled_from([0, 1, 4, 30, 999]),
    st.text("0,.}{\n x", max_size=3),
)
def test_a_garbled_file_opens_or_is_refused(tmp_path, at, lost, junk):
    (tmp_path / "arm.bvh").write_text(ARM[:at] + junk + ARM[at + lost :], encoding="utf-8")
    try:
        import_bvh(tmp_path / "arm.bvh")
    except FileError as error:
        assert "arm.bvh" in str(error)
    else:
        curves = bpy.context.object.animation_data.action.layers[0].strips[0].channelbags[0].fcurves
        assert np.isfinite(sample_curves(list(curves), np.ones(1))).all()
