"""Make the manual's pictures. Needs the Linux zip, `blender`, ImageMagick and a 1100x800 screen."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ("puppet", "keys", "lod", "crowd", "face", "hits")


def photograph(name: str, folder: Path) -> None:
    ready = folder / name
    script = ["--python", ROOT / "tools" / "picture_scene.py", "--", name, ready]
    blender = subprocess.Popen(["blender", "--window-geometry", "0", "0", "1100", "800", *script])
    try:
        for _ in range(600):
            if ready.exists():
                crop = ["-crop", "905x752+0+26", "+repage", "+dither", "-colors", "96"]
                subprocess.run(
                    ["import", "-window", "root", *crop, ROOT / "docs" / f"{name}.png"], check=True
                )
                return
            time.sleep(0.1)
        raise TimeoutError(name)
    finally:
        blender.kill()


def film(folder: Path) -> None:
    """The README's moving picture: the demo through its camera."""
    frames = ["--python", ROOT / "tools" / "film_scene.py", "--", folder]
    subprocess.run(
        ["blender", "--background", "--command", "posewright", "demo", "--output", folder],
        check=True,
    )
    subprocess.run(["blender", "--background", folder / "demo.blend", *frames], check=True)
    pictures = sorted(folder.glob("frame*.png"))
    squeeze = ["+dither", "-colors", "16", "-layers", "Optimize"]
    subprocess.run(
        ["convert", "-delay", "13", *pictures, *squeeze, ROOT / "docs" / "demo.gif"], check=True
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BLENDER_USER_RESOURCES"] = scratch
        install = ["extension", "install-file", "-r", "user_default", "-e"]
        subprocess.run(
            ["blender", "--command", *install, max(ROOT.glob("dist/*linux*.zip"))], check=True
        )
        for picture in PICTURES:
            photograph(picture, Path(scratch))
        film(Path(scratch))
