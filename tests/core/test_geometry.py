import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import sample_clips
from posewright.core.motion import picking, transforms
from posewright.core.motion import quaternions as q
from posewright.core.motion.arrays import unit
from posewright.core.motion.ik import Limbs, fold
from posewright.core.motion.kinematics import from_world, to_world
from scipy.spatial.transform import Rotation

seeded = settings(derandomize=True, max_examples=25, deadline=None)
randoms = st.integers(0, 2**32).map(np.random.default_rng)


@seeded
@given(randoms)
def test_quaternions_agree_with_scipy(random):
    a, b = unit(random.normal(size=(2, 9, 4)))
    first, second = (Rotation.from_quat(each, scalar_first=True) for each in (a, b))
    assert np.allclose(q.to_matrix(q.multiply(a, b)), (first * second).as_matrix())
    assert np.allclose(q.nearest_sign(q.from_matrix(first.as_matrix()), a), a)
    assert np.allclose(q.to_vector(a), first.as_rotvec())
    third = first * Rotation.from_rotvec((first.inv() * second).as_rotvec() / 3)
    assert np.allclose(q.to_matrix(q.slerp(a, b, 1 / 3)), third.as_matrix())


def test_between_copes_with_opposed_directions():
    directions = np.vstack([np.eye(3), unit(np.ones(3))])
    assert np.allclose(
        q.rotate(q.between(directions, -directions), directions), -directions, atol=1e-6
    )


def test_world_matrices_give_back_the_clip():
    skeleton, clip = sample_body().skeleton, sample_clips()[1]
    back = from_world(skeleton, to_world(skeleton, clip))
    assert np.allclose(back.matrices(), clip.matrices())


def reached(goals):
    body = sample_body()
    limbs, pose = Limbs(body), sample_clips()[1][np.full(len(goals), 40)]
    posture = body.posture(pose)
    roots = body.joints(posture)[:, limbs.bones[:, 0]]
    turns = q.to_matrix(unit(np.random.default_rng(0).normal(size=(len(goals), 4, 4))))
    limbs.reach(posture, body.joints(posture), roots + goals, turns)
    posture = body.posture(body.pose(posture, pose))
    assert np.allclose(posture.turns[:, limbs.bones[:, 2]], turns, atol=1e-6)
    return body.joints(posture)[:, limbs.bones[:, 2]] - roots


@seeded
@given(randoms)
def test_limbs_reach_goals_in_range(random):
    goals = unit(random.normal(size=(8, 4, 3))) * random.uniform(0.05, 0.5, (8, 4, 1))
    assert np.allclose(reached(goals), goals, atol=1e-6)


def test_limbs_point_at_goals_out_of_range():
    goals = np.tile([0.0, -3, 4], (1, 4, 1))
    assert np.allclose(reached(goals), unit(goals) * [[0.51], [0.51], [0.83], [0.83]], atol=1e-6)


def test_folding_stays_finite_for_a_goal_at_the_root_and_for_no_length():
    spans = np.array([(0.3, 0.3), (0, 0.3), (0, 0)])
    assert np.isfinite(fold(spans, np.zeros((3, 3)), np.eye(3))).all()


def test_a_soft_limb_straightens_without_a_snap():
    goals = np.outer(np.linspace(0.9, 1.1, 201), (1, 0, 0))
    bends = fold(np.full((201, 2), 0.5), goals, np.array([0.0, 0, 1]), softness=0.01)[:, 0, 1]
    assert np.abs(np.diff(bends, 2)).max() < 5e-4


@pytest.mark.parametrize("backwards", [0, 0.2])
def test_a_straight_or_overstretched_knee_folds_forward(backwards):
    body = sample_body()
    limbs, posture = Limbs(body), body.still(1)[0]
    posture.turns[:, limbs.bones[2:, 1]] = q.to_matrix(q.about(np.eye(3)[0], -backwards))
    goals = transforms.positions(body.tpose)[limbs.bones[:, 2]][None] + (0, 0, 0.3)
    limbs.reach(posture, body.joints(posture), goals, np.tile(np.eye(3), (1, 4, 1, 1)))
    assert (body.joints(posture)[0, limbs.bones[2:, 1], 1] < -0.2).all()


def test_speed_minima_are_the_turning_points():
    swing = np.sin(np.arange(121) * 2 * np.pi / 60)[:, None, None] * np.ones(3)
    assert sorted(picking.speed_minima(swing, 30)) == [15, 45, 75, 105]
    assert picking.evenly(11, 5).tolist() == [0, 5, 10]
    assert picking.evenly(1, 5).tolist() == [0]
