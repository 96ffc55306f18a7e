"""Jobs with trained hit networks: baking, playing live, and comparing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import FileError
from ...core.formats.table import check_size
from ...core.hits.reactor import RECOVERY, check_within, facing
from ...core.hits.settings import Hit, HitSettings
from ...core.motion.arrays import on_ground
from ...core.motion.model import Clip
from ...core.networks.encoding import RATE, Codec
from ...core.networks.judging import Judge
from ...core.networks.page import page
from ...core.networks.player import Player
from ...core.work import Work, stage
from ..files import file_operation, write_text
from ..live import session
from ..live.network import NetworkDriver, ticking
from ..scene.actions import actions_of, assign, scene_rate
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .hits import keep_result, read_target, stored_hits, write_result
from .outcome import Outcome
from .target import Target
from .training import training_base


def open_model(path: Path, target: Target, base: Clip) -> Player:
    check_size(path)
    with file_operation(f"Cannot read {path}"):
        model = path.read_bytes()
    return Player(path.name, model, Codec(target.anatomy, base[:1]))


def stored_model(armature: Any) -> Path:
    if not (path := setup_of(armature).hits.network):
        raise FileError("Choose the network's file first")
    return Path(bpy.path.abspath(path))


def bake_network(
    target: Target, base: Clip, start: float, hits: Sequence[Hit], path: Path
) -> Work[Outcome]:
    """For as long as the base lasts. The network moves as it did on the action that it learnt
    from."""
    player = open_model(path, target, base)
    check_within(base, hits)
    seconds = max([(len(base) - 1) / base.rate, *(hit.seconds + RECOVERY for hit in hits)])
    poses = player.play(hits, round(seconds * RATE) + 1)
    place, yaw = complex(on_ground(base.translations[0, 0])), facing(target.body, base)[0]
    posture = player.codec.posture(poses, place, yaw)[0]
    clip = player.codec.clip(posture).resampled(scene_rate())
    action = yield from write_result(target, clip, base, start, f"{base.name} {path.stem}")
    assign(target.rig.armature, action, action.slots[0])
    other = [f'{path.name} learnt on "{player.about["base"]}", and moves as that does'] * (
        player.about["base"] != base.name
    )
    figures = {"object": target.rig.armature.name, "action": action.name, "frames": len(clip)}
    return Outcome(f'Baked {len(hits)} hits into "{action.name}"', other, figures)


def bake_stored(armature: Any) -> Work[Outcome]:
    target = yield from stage(read_target(armature), 0, 0.8)
    outcome = yield from bake_network(target, *stored_hits(target), stored_model(armature))
    keep_result(setup_of(armature).hits, outcome)
    return outcome


def start_network(armature: Any) -> Work[Outcome]:
    target = yield from read_target(armature)
    base = target.clip(training_base(armature))
    driver = NetworkDriver(open_model(stored_model(armature), target, base), target.poser(base))
    session.start("hits", ticking(), driver)
    return Outcome("Click the character to hit it")


def compare(target: Target, paths: Sequence[Path], output: Path) -> Work[Outcome]:
    """On the action that the first model learnt from."""
    armature = target.rig.armature
    base = target.clip(training_base(armature))
    players = [open_model(path, target, base) for path in paths]
    if learnt := [each for each in actions_of(armature) if each.name == players[0].about["base"]]:
        base = target.clip(learnt[0])
    settings = settings_from(HitSettings, setup_of(armature).hits, **players[0].about["hits"])
    judge = Judge(target.reactor(settings, RATE), base.resampled(RATE))
    teacher, rows = (yield from stage(judge.prepare(), 0, 0.2)), list[dict[str, Any]]()
    for path, player in zip(paths, players, strict=True):
        about, player.codec = player.about, judge.codec
        row = yield from stage(
            judge(player), *(0.2 + 0.8 * (len(rows) + end) / len(paths) for end in (0, 1))
        )
        facts = {
            name: about[name] for name in ("model", "parameters", "minutes", "adversarial", "curve")
        }
        rows.append({"name": path.stem, "loss": about["curve"][-1][1], **facts, **row})
    write_text(output, page(armature.name, rows, teacher))
    told = ", ".join(f"{row['name']} {row['error']:.1f} cm" for row in rows)
    return Outcome(
        f"Wrote {output}. Errors: {told}",
        figures={"object": armature.name, "models": rows, "teacher": teacher},
    )
