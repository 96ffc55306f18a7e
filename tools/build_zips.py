"""Build the extension zips, with their wheels: `uv run tools/build_zips.py [PLATFORM...]`."""

import argparse
import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"],
}
# blender.org's builds run Python 3.13; Linux distributions build Blender on 3.14 as well.
PYTHONS = {"windows-x64": ["3.13"], "macos-arm64": ["3.13"], "linux-x64": ["3.13", "3.14"]}
SOURCES = ("addon", "core", "operators", "panels")


def requirements(platform: str) -> list[str]:
    """The pinned libraries that Blender does not bring."""
    pins = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"][
        "constraint-dependencies"
    ]
    left_out = {"bpy", "numpy"} | ({"pyopenxr", "pyopengl"} if platform == "macos-arm64" else set())
    return [pin for pin in pins if pin.split("==")[0] not in left_out]


def fetch_wheels(platform: str) -> list[Path]:
    pins = requirements(platform)
    folder = ROOT / "wheels" / "_".join([platform, *pins])
    for python in PYTHONS[platform]:
        command = [
            sys.executable,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
        ]
        command += [f"--platform={tag}" for tag in PLATFORMS[platform]]
        subprocess.run(
            [*command, f"--python-version={python}", f"--dest={folder}", *pins], check=True
        )
    return sorted(folder.glob("*.whl"))


def build(platform: str, folder: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text()
    wheels = fetch_wheels(platform)
    names = [f"./wheels/{wheel.name}" for wheel in wheels]
    path = folder / f"posewright-{tomllib.loads(manifest)['version']}-{platform}.zip"
    files = [ROOT / name for name in ("__init__.py", "LICENSE", "README.md")]
    files += [file for name in SOURCES for file in sorted((ROOT / name).rglob("*.py"))]
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        added = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(names)}\n"
        archive.writestr("blender_manifest.toml", added + manifest)
        for file in files:
            archive.write(file, file.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", choices=list(PLATFORMS), help="default: all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    for each in options.platforms or PLATFORMS:
        print(build(each, options.output))
