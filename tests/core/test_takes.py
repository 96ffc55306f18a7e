import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from posewright.addon.sample.motions import sample_take
from posewright.core.errors import FileError
from posewright.core.formats.takes import TakeSettings, read_take, write_take
from posewright.core.motion import quaternions
from posewright.core.puppet.performer import first_complete_row, in_tpose
from real_files import real, vive

TAKE = sample_take()[:12]


@pytest.fixture
def reread(tmp_path):
    path = tmp_path / "take.csv"
    write_take(path, TAKE)
    clean = path.read_text()

    def read(change, **options):
        path.write_text(change(clean), encoding="utf-8", newline="")
        return read_take(path, TakeSettings(**options))

    return read


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.upper(),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', text),
        lambda text: "Take 3, second try\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.rstrip(),
    ],
)
def test_a_file_as_users_save_it_reads_like_a_clean_one(reread, change):
    take, notes = reread(change)
    assert (take.roles, notes) == (TAKE.roles, [])
    assert np.allclose(take.positions, TAKE.positions, atol=1e-5)
    assert np.allclose(take.rotations, TAKE.rotations, atol=1e-5)


def test_the_file_is_in_stage_space(tmp_path):
    write_take(tmp_path / "take.csv", TAKE)
    first = np.loadtxt(tmp_path / "take.csv", delimiter=",", skiprows=1)[0]
    assert first[1:4] == pytest.approx((0, 1.62, 0.09), abs=0.01)  # Y up, facing +Z
    assert np.abs(first[4:8]) == pytest.approx((0, 1, 0, 0), abs=0.01)


@pytest.mark.parametrize("lost", [7, 40, 200])
def test_a_last_row_cut_short_is_dropped_and_told(reread, lost):
    take, notes = reread(lambda text: text[:-lost].rstrip("."))
    assert len(take) == len(TAKE) - 1 or np.allclose(take.rotations, TAKE.rotations, atol=0.1)
    assert len(notes) == len(TAKE) - len(take)


@pytest.mark.parametrize("junk", ["", "nan", "inf", "1e30"])
def test_what_is_no_pose_is_a_gap(reread, junk):
    take, _ = reread(lambda text: re.sub(r"(?m)^(0\.100000),[^,]*", rf"\1,{junk}", text))
    assert np.argwhere(~take.seen).tolist() == [[3, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "no header"),
        (lambda text: text.split("\n")[0], "no rows"),
        (lambda text: text.replace("head_qw", "other"), "head_qw is missing"),
        (lambda text: text.replace("left_hand", "paw"), "no left_hand"),
        (lambda text: text.replace("0.100000,", "soon,", 1), "is no number"),
        (lambda text: text.replace("\n0.100000,", "\n0.01,"), "line 5: the time runs backwards"),
        (lambda text: text.replace("\n0.366667,", "\n1e9,"), "more than 4 hours"),
        (lambda text: text.replace(".", ","), "decimal commas"),
    ],
)
def test_a_bad_file_names_its_fault(reread, change, message):
    with pytest.raises(FileError, match=message):
        reread(change)


@settings(derandomize=True, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 5000), st.integers(0, 60), st.text(max_size=6))
def test_a_garbled_file_reads_or_is_refused(reread, start, span, noise):
    try:
        take, _ = reread(lambda text: text[:start] + noise + text[start + span :])
    except FileError:
        return
    assert np.isfinite(take.positions[take.seen]).all()
    assert (np.diff(take.times) > 0).all()


@pytest.mark.parametrize(("name", "roles"), [("walking", 8), ("kicks", 8), ("squats1", 10)])
def test_vive_takes_start_in_a_tpose(name, roles):
    take, _ = read_take(vive(name), TakeSettings(take_rate=45))
    assert (len(take.roles), round(take.rate)) == (roles, 45)
    assert in_tpose(first_complete_row(take))[0]


@pytest.mark.parametrize(
    ("name", "seconds"), [("beatsaber/sample1.csv", 120), ("motion_learning_toolbox/data.csv", 22)]
)
def test_other_layouts_come_out_in_metres_with_the_left_hand_on_the_left(name, seconds):
    take, _ = read_take(real(f"trackers/{name}"), TakeSettings())
    assert take.times[-1] == pytest.approx(seconds, abs=0.5)
    assert 1.4 < np.nanmedian(take.positions[:, 0, 2]) < 1.9
    rightward = quaternions.to_matrix(take.rotations[:, 0])[..., 0]
    assert np.nanmean(((take.positions[:, 2] - take.positions[:, 1]) * rightward).sum(-1)) > 0.03
    assert not in_tpose(first_complete_row(take))[0]
