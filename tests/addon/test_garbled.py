"""Stored files that were cut short or garbled open, or are refused by name."""

import json
import re
from random import Random

import bpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from posewright.addon import api
from posewright.addon.batch.tasks import Batch
from posewright.addon.jobs import character, face, face_examples, face_files
from posewright.addon.jobs.networks import open_model
from posewright.addon.jobs.target import Target
from posewright.addon.settings.presets import as_data
from posewright.core.errors import PosewrightError
from posewright.core.hits.settings import Hit
from posewright.core.work import finish
from real_files import STORED

JOBS = b'[[job]]\ncommand = "keys"\ninputs = ["**/*.*"]\noutput = "out"\nsuffix = ".glb"\narguments = ["--poses", 5]\ntimeout = 60\n'
EXAMPLES = b"frame,Smile,Blink\n0,0,0\n30,1,0.25\n60,0.5,1\n90,0,0.5\n"
JUNK = st.binary(max_size=4) | st.text('0123456789-.,:"[]{}e*/ \n', max_size=4).map(str.encode)


def each_garbling(whole, path, read):
    @settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.integers(0, 1 << 30), JUNK, st.integers(0, 4))
    def check(seed, junk, lost):
        at = Random(seed).randrange(len(whole))
        path.write_bytes(whole[:at] + junk + whole[at + lost :] * (lost < 4))
        try:
            read(path)
        except PosewrightError as error:
            assert str(error)

    path.write_bytes(whole)
    read(path)
    check()


@pytest.fixture
def hero():
    bpy.ops.posewright.add_sample(part="face")
    return bpy.context.object


def test_jobs(tmp_path):
    def read(path):
        batch = Batch(path, {"keys"})
        assert all(batch.tasks_of(job) for job in batch.jobs)

    each_garbling(JOBS, tmp_path / "jobs.toml", read)


def test_a_characters_preset(hero, tmp_path):
    whole = (STORED / "character-1.json").read_bytes()
    each_garbling(whole, tmp_path / "hero.json", lambda path: character.load_preset(hero, path))


def test_a_faces_preset(hero, tmp_path):
    def read(path):
        face_files.load_preset(hero, path)
        face.solve(hero, preview=True)

    each_garbling((STORED / "face-1.json").read_bytes(), tmp_path / "face.json", read)


def test_examples(hero, tmp_path):
    capture = hero.posewright.face.capture
    each_garbling(EXAMPLES, tmp_path / "rows.csv", lambda path: api.face(hero, capture, path))


def test_a_model(hero, tmp_path):
    target = finish(Target(hero).prepare())
    base, whole = target.clip(bpy.data.actions["Idle"]), (STORED / "model-1.onnx").read_bytes()

    def read(path):
        assert len(open_model(path, target, base).play([Hit(0, 1, 0, 500)], 3)) == 3

    each_garbling(whole, tmp_path / "hero.onnx", read)


@pytest.mark.parametrize("text", ["[1", "[1]", "{}", '{"x": 1}'])
def test_a_faces_preset_whose_inner_texts_are_damaged(hero, tmp_path, text):
    whole, before = (STORED / "face-1.json").read_text(), as_data(hero.posewright.face)
    for name in ("actor", "markers", "rest", "start", "expression", "values", "skipped"):
        field = rf'"{name}": "(?:[^"\\]|\\.)*"'
        damaged = re.sub(field, f'"{name}": {json.dumps(text)}', whole, count=1)
        (tmp_path / "face.json").write_text(damaged)
        try:
            face_files.load_preset(hero, tmp_path / "face.json")
        except PosewrightError as error:
            assert "face.json is damaged" in str(error)
            assert as_data(hero.posewright.face) == before
        else:
            assert face_examples.preview(hero).summary
            before = as_data(hero.posewright.face)
