import json

import bpy
import numpy as np
import pytest
from posewright.addon.jobs import networks
from posewright.addon.jobs.target import Target
from posewright.addon.jobs.training import train
from posewright.addon.live import session
from posewright.core.errors import FileError, SettingError
from posewright.core.hits.settings import Hit, HitSettings
from posewright.core.motion.loops import lengthened
from posewright.core.networks.encoding import Codec
from posewright.core.networks.lessons import endless, generate
from posewright.core.networks.player import Player
from posewright.core.networks.settings import TrainSettings
from posewright.core.work import finish
from real_files import KNIGHT, real

torch = pytest.importorskip("torch")
PAPERS = {"fc1024": 4.91, "fc2048": 16.12, "experts": 8.47, "lstm": 7.78, "transformer": 6.96}


def first_loss(trainer):
    """Of one step from each true pose."""
    poses, controls = trainer._poses[0], trainer._controls[0]
    made = trainer.stepper(
        poses[:-1], controls[:-1], torch.zeros(len(poses) - 1, trainer.stepper.model.state_size)
    )[0]
    return ((made - poses[1:]) / trainer.stepper.spread).abs().mean().item()


@pytest.fixture
def target(sample):
    return finish(Target(sample).prepare())


def test_the_models_are_as_large_as_the_papers():
    from posewright.core.networks.models import Stepper

    sizes = [torch.ones(140), torch.ones(34)]
    counts = {
        name: sum(each.numel() for each in Stepper(name, sizes, sizes).parameters()) / 1e6
        for name in (*PAPERS, "compact")
    }
    assert counts.pop("compact") < 1
    assert counts == pytest.approx(PAPERS, rel=0.1)


def test_a_base_that_does_not_loop_goes_on_without_a_stop_or_a_jump(target):
    walk = lengthened(target.body, target.clip(bpy.data.actions["Walk"]), 100)[:80]
    walk.rotations[:, target.body.bones["chest"], 1] += np.linspace(0, 0.2, 80)
    walk.rotations[:] /= np.linalg.norm(walk.rotations, axis=2, keepdims=True)
    own, made = (
        np.linalg.norm(np.diff(target.body.joints(target.body.posture(clip)), axis=0), axis=2)
        for clip in (walk, endless(Codec(target.anatomy, walk[:1]), walk, 400))
    )
    assert made.max() < 1.2 * own.max()
    assert made[-100:].mean() > 0.7 * own.mean()


@pytest.mark.parametrize("model", ["compact", "fc1024", "experts", "lstm", "transformer"])
def test_a_tiny_model_learns_and_onnx_agrees_with_pytorch(target, tmp_path, model):
    from posewright.core.networks.training import Trainer

    base = target.clip(bpy.data.actions["Idle"])
    codec = Codec(target.anatomy, base[:1])
    poses, controls = finish(generate(target.reactor(HitSettings()), base, 900, seed=0))
    np.save(tmp_path / "poses.npy", poses)
    np.save(tmp_path / "controls.npy", controls)
    job = {
        "model": model,
        "width": 32,
        "adversarial": model == "lstm",
        "seconds": 1,
        "feet": [1, 2],
    }
    job |= {
        "joints": target.body.frame.names,
        "parents": codec.parents.tolist(),
        "offsets": codec.offsets.tolist(),
    }
    (tmp_path / "job.json").write_text(json.dumps(job))
    trainer = Trainer(tmp_path)
    losses = [first_loss(trainer), *(trainer._step(0.02) for _ in range(120)), first_loss(trainer)]
    assert losses[-1] < losses[0]

    trainer.export(tmp_path / "tiny.onnx")
    player, state = (
        Player("tiny", (tmp_path / "tiny.onnx").read_bytes(), codec),
        torch.zeros(1, trainer.stepper.model.state_size),
    )
    pose = torch.tensor(player.pose[None])
    for _ in range(4):
        pose, state = trainer.stepper(pose, torch.tensor(codec.calm(1)), state)
        assert np.allclose(player.step(), pose.detach(), atol=1e-4)
    turns = player.play([Hit(0.1, 2, 0, 900)], 60)[:, 5]  # its teacher never turns
    assert np.abs(turns).sum() < 0.02
    assert b"site-packages" not in (tmp_path / "tiny.onnx").read_bytes()


def test_training_resumes_and_its_model_bakes_plays_and_compares(sample, target, tmp_path, command):
    path, base = tmp_path / "a <b>.onnx", target.clip(bpy.data.actions["Idle"])
    work = train(target, base, TrainSettings(minutes=0.15), path)
    while not (tmp_path / f"{path.name}.training/checkpoint.npz").exists():
        next(work)
    work.close()
    assert not path.exists()
    assert "checkpoint" in finish(train(target, base, TrainSettings(minutes=0.15), path)).notes[0]

    sample.posewright.hits.network = str(path)
    bpy.context.scene.frame_set(10)
    bpy.ops.posewright.add_hit()
    bpy.ops.posewright.bake_network()
    assert sample.animation_data.action.frame_range[1] > 60
    finish(networks.start_network(sample))
    driver = session.links["hits"].driver
    assert [driver.strike(np.array([x, -5, 1.3]), np.array([0, 1.0, 0]), 600) for x in (0, 3)] == [
        True,
        False,
    ]
    session.tick()
    session.stop()

    figures = finish(networks.compare(target, [path], tmp_path / "page.html")).figures
    assert np.isfinite(figures["models"][0]["late_error"])
    assert "a &lt;b&gt;" in (tmp_path / "page.html").read_text()
    assert "a <b>.onnx was trained for another skeleton" in command(
        "compare", real(KNIGHT), path, "--output", tmp_path / "x.html", fails=True
    )


def test_a_broken_model_and_a_missing_python_are_named(target, tmp_path):
    base = target.clip(bpy.data.actions["Idle"])
    with pytest.raises(FileError, match=r"cut\.onnx is broken"):
        Player("cut.onnx", b"\x08\x07junk", Codec(target.anatomy, base[:1]))
    with pytest.raises(SettingError, match="Cannot run the Python"):
        finish(train(target, base, TrainSettings(), tmp_path / "m.onnx", str(tmp_path / "python")))
