import json
import shutil
import subprocess
import sys

import pytest
from posewright.addon.batch.tasks import Task
from posewright.addon.batch.workers import Worker
from posewright.addon.cli import main
from real_files import real

JOB = '[[job]]\ncommand = "keys"\ninputs = "in/**/*.bvh"\noutput = "out"\nsuffix = ".glb"\narguments = ["--poses", 5]\n'


@pytest.fixture
def folder(tmp_path):
    for name in ("a.bvh", "deep/b.BVH", "deep/c.bvh"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(real("mocap/cmu_60fps/16_35.bvh"), tmp_path / "in" / name)
    (tmp_path / "jobs.toml").write_text(JOB)
    return tmp_path


def batch(folder, *flags):
    status = main(
        ["batch", str(folder / "jobs.toml"), *flags, "--report", str(folder / "report.json")]
    )
    report = json.loads((folder / "report.json").read_text())
    return status, report["done"], report["up_to_date"], len(report["failed"])


def test_a_bad_file_costs_one_job_and_a_second_run_does_what_is_left(folder):
    (folder / "in/bad.bvh").write_text("junk")
    assert batch(folder, "--workers", "2") == (1, 3, 0, 1)
    assert sorted(each.name for each in (folder / "out/deep").iterdir()) == ["b.glb", "c.glb"]
    shutil.copy(folder / "in/a.bvh", folder / "in/bad.bvh")
    (folder / "in/a.bvh").touch()
    assert batch(folder, "--workers", "1") == (0, 2, 2, 0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"out"\nsuffix = ".glb"', '"in"', "is also an input"),
        ('"in/**/*.bvh"', '["in/a.*", "in/deep/*", "in/*/*", "other/*"]', "also that of a.bvh"),
        ("inputs", "input", '"inputs" is missing'),
        ("]]", "]", "not TOML"),
        ("keys", "Demo", '"demo" is none of compare, crowd'),
    ],
)
def test_a_job_that_would_do_harm_is_refused(folder, command, old, new, words):
    shutil.copytree(folder / "in", folder / "other")
    (folder / "jobs.toml").write_text(JOB.replace(old, new))
    assert words in command("batch", folder / "jobs.toml", fails=True)
    assert not (folder / "out").exists()


def test_jobs_chain_within_a_folder_that_can_be_moved(folder):
    second = (
        JOB.replace("keys", "lod").replace("in/**/*.bvh", "out/*.glb").replace("poses", "bones")
    )
    (folder / "jobs.toml").write_text(JOB + second.replace('= ".glb"', '= "fbx"'))
    (folder / "in/._a.bvh").write_text("what macOS leaves on a shared drive")
    assert batch(folder, "--workers", "1") == (0, 4, 0, 0)
    assert (folder / "out/a.fbx").exists()
    assert batch(shutil.copytree(folder, folder / "moved")) == (0, 0, 4, 0)


def test_outputs_below_the_inputs_are_not_read_again(folder):
    job = JOB.replace('"out"', '"in/out"').replace(".glb", ".bvh").replace("*.bvh", "a.bvh")
    (folder / "jobs.toml").write_text(job)
    assert [batch(folder, "--workers", "1") for _ in range(2)] == [(0, 1, 0, 0), (0, 0, 1, 0)]


def test_no_job_replaces_what_a_later_one_is_to_read(folder, command):
    (folder / "out").mkdir()
    (folder / "out/a.glb").write_text("the user's own")
    later = '[[job]]\ncommand = "retarget"\ninputs = "in/*"\noutput = "more"\n'
    (folder / "jobs.toml").write_text(f'{JOB}{later}arguments = ["--clips=out/a.glb"]')
    assert "a.glb, is also an input" in command("batch", folder / "jobs.toml", fails=True)
    assert (folder / "out/a.glb").read_text() == "the user's own"


def test_a_crash_or_a_timeout_costs_one_task(tmp_path):
    worker, endings = Worker(), []
    for timeout, crashes in ((60, True), (0.01, False), (60, False)):
        worker.start(Task(tmp_path, tmp_path, ["--help"], timeout, []), tmp_path)
        if crashes:
            worker._process.kill()
        while (ending := worker.poll()) is None:
            pass
        endings.append(ending)
    worker.close()
    assert endings == ["Its worker crashed", "It took over 0.01 s", ""]


def test_a_cluster_finishes_with_one_worker_killed(folder):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=False, protocol="tcp"
    ) as cluster:
        start = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--host",
            "127.0.0.1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--nthreads",
            "1",
        ]
        workers = [subprocess.Popen(start, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)
            cluster.loop.add_callback(cluster.loop.call_later, 1, workers[0].kill)
            assert batch(folder, "--scheduler", cluster.scheduler_address) == (0, 3, 0, 0)
            assert workers[0].poll() is not None
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
