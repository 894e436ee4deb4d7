"""Everything installs without a compiler, on each kind of machine that users have."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
PURE = ("iconclass", "pyvips")  # published as sources, which need no compiler
# By uv's name: the system, the processor, the kernel's release, and for a Mac the system's.
MACHINES = {
    "x86_64-manylinux_2_28": ("linux", "x86_64", "6.1.0", ""),
    "aarch64-manylinux_2_28": ("linux", "aarch64", "6.1.0", ""),
    "x86_64-pc-windows-msvc": ("win32", "AMD64", "11", ""),
    "x86_64-apple-darwin": ("darwin", "x86_64", "22.6.0", "13.0"),
    "aarch64-apple-darwin 13": ("darwin", "arm64", "22.6.0", "13.0"),
    "aarch64-apple-darwin 14": ("darwin", "arm64", "23.6.0", "14.0"),
}


@pytest.mark.parametrize("machine", MACHINES)
def test_every_dependency_has_a_wheel(machine):
    *described, macos = MACHINES[machine]
    facts = dict(zip(("sys_platform", "platform_machine", "platform_release"), described, strict=True))
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    wanted = [str(one).partition(";")[0] for one in listed if not one.marker or one.marker.evaluate(facts)]
    command = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--python-platform", machine.split()[0]]
    command += ["--python-version", (ROOT / ".python-version").read_text().strip(), "--only-binary", ":all:"]
    command += [f"--no-binary={name}" for name in PURE] + ["--constraint=constraints.txt"] * (not macos)
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(command, input="\n".join(wanted), cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert ("onnxruntime==" in done.stdout) == (macos != "13.0")
