import subprocess
import sys
import tomllib

from real_files import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_every_folder_is_packaged():
    folders = (ROOT / top for top in ("addon", "core", "operators", "panels"))
    found = {
        file.parent.relative_to(ROOT).parts for folder in folders for file in folder.rglob("*.py")
    }
    listed = {tuple(name.split(".")[1:]) for name in PROJECT["tool"]["setuptools"]["packages"]}
    assert listed == found | {()}


def test_the_manifest_has_the_projects_version():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert manifest["version"] == PROJECT["project"]["version"]


def test_the_core_works_without_blender(tmp_path):
    code = "import sys; sys.modules['bpy'] = None; import posewright.core.puppet.puppeteer"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0
