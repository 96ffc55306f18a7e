import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import sample_clips
from posewright.core.motion import picking, transforms
from posewright.core.motion import quaternions as q
from posewright.core.motion.arrays import length, unit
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
    roots = transforms.positions(body.world(pose))[:, limbs.bones[0]]
    turns = q.to_matrix(unit(np.random.default_rng(0).normal(size=(len(goals), 4, 4))))
    limbs.reach(pose, body.world(pose), roots + goals, turns, np.ones((len(goals), 4)))
    world = body.world(pose)
    assert np.allclose(body.turns(world, limbs.bones[2]), turns, atol=1e-6)
    return transforms.positions(world)[:, limbs.bones[2]] - roots


@seeded
@given(randoms)
def test_limbs_reach_goals_in_range(random):
    goals = unit(random.normal(size=(8, 4, 3))) * random.uniform(0.05, 0.5, (8, 4, 1))
    assert np.allclose(reached(goals), goals, atol=1e-6)


def test_limbs_point_at_goals_out_of_range():
    goals = np.tile([0.0, -3, 4], (1, 4, 1))
    assert np.allclose(reached(goals), unit(goals) * [[0.51], [0.51], [0.83], [0.83]], atol=1e-6)


def test_folding_stays_finite_for_a_goal_at_the_root_and_for_no_length():
    upper, lower = np.array([0.3, 0.0, 0.0]), np.array([0.3, 0.3, 0.0])
    assert np.isfinite(fold(upper, lower, np.zeros((3, 3)), np.eye(3))).all()


def test_a_straight_knee_folds_forward():
    body = sample_body()
    limbs, pose = Limbs(body), body.skeleton.rest.copy()
    goals = transforms.positions(body.tpose)[limbs.bones[2]][None] + (0, 0, 0.3)
    limbs.reach(
        pose, body.world(pose), goals, np.tile(np.eye(3), (1, 4, 1, 1)), np.array([[0.0, 0, 1, 1]])
    )
    joints = transforms.positions(body.world(pose))[0]
    assert (joints[limbs.bones[1, 2:], 1] < -0.2).all()
    assert length(joints[limbs.bones[2, 0]] - body.joint("left_hand")) < 1e-6


def test_speed_minima_are_the_turning_points():
    swing = np.sin(np.arange(121) * 2 * np.pi / 60)[:, None, None] * np.ones(3)
    assert sorted(picking.speed_minima(swing, 30)) == [15, 45, 75, 105]
    assert picking.evenly(11, 5).tolist() == [0, 5, 10]
    assert picking.evenly(1, 5).tolist() == [0]
