"""Set up and run: `python3 run.py` serves the dashboard, and `python3 run.py test` tests it.

Any other arguments go to `xwins`, and any after `test` go to pytest. Needs only Python 3.15.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_dependencies(extras: str) -> None:
    """Install the locked dependencies into `.venv`, unless they are there already."""
    specification = b"".join(
        (ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")
    )
    stamp_file = (
        ENVIRONMENT
        / f"installed-{hashlib.sha256(specification + extras.encode()).hexdigest()[:12]}"
    )
    if stamp_file.exists():
        return
    print("Setting up .venv. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-r", "requirements.txt", "-e", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The dependencies could not be installed; pip's reason is above.")
    stamp_file.touch()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install_dependencies("[test]")
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:]], cwd=ROOT
        )
    install_dependencies("")
    command = [str(PYTHON), "-m", "xwins", *arguments]
    if os.name == "posix":  # Hand the process over, so that stopping it stops the server.
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("xwins needs Python 3.15 or newer.")
    sys.exit(main(sys.argv[1:]))
