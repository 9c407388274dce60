"""The source archive, the wheel and the conda environment."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest

from dimred_lib.course.contents import LIST_FILENAME, list_course_files
from dimred_lib.files import ROOT
from tests.support.files import list_files
from tests.support.jupyterlab import DIMRED_COMMAND

COURSE_FILES = {path.relative_to(ROOT).as_posix() for path in list_course_files(ROOT, "**")}
COURSE_DIRECTORIES = ["data", "dimred_lib", "docs", "notebooks"]
PRIVATE_FILES = [
    "notebooks/private.csv",
    "notebooks/results/private.png",
    "docs/results/private.md",
    "data/private.xlsx",
    "private/sheet_private.py",
    "submissions/private.ipynb",
    "private-marks.csv",
]


def run_git(directory, *arguments):
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, cwd=directory, encoding="utf-8").splitlines()


def create_empty_files(directory, names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).touch()


def build_distribution(target, source, output_directory):
    command = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        target,
        "-d",
        str(output_directory),
    ]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    return next(output_directory.iterdir())


def test_file_list_names_every_tracked_file_of_the_course():
    assert [name for name in COURSE_FILES if not (ROOT / name).is_file()] == []
    if (ROOT / ".git").exists():  # A source archive has no other record of its files.
        advice = f"Run: git ls-files {' '.join(COURSE_DIRECTORIES)} > {LIST_FILENAME}"
        assert set(run_git(ROOT, "ls-files", *COURSE_DIRECTORIES)) == COURSE_FILES, advice


def test_git_stages_the_course_but_no_private_file(tmp_path):
    create_empty_files(tmp_path, [*COURSE_FILES, *PRIVATE_FILES])
    shutil.copy(ROOT / ".gitignore", tmp_path)
    run_git(tmp_path, "init", "--quiet")
    run_git(tmp_path, "add", "-A")
    assert set(run_git(tmp_path, "ls-files")) == COURSE_FILES | {".gitignore"}


@pytest.mark.slow
def test_distributions_hold_only_the_course_and_run_outside_the_checkout(tmp_path):
    with tarfile.open(build_distribution("sdist", ROOT, tmp_path / "sdist")) as sdist:
        sdist.extractall(tmp_path / "source")
    source = next((tmp_path / "source").iterdir())
    (source / ".gitignore").unlink()
    create_empty_files(source, [*PRIVATE_FILES, "dimred_lib/private.py", "notebooks/private.ipynb"])
    with tarfile.open(build_distribution("sdist", source, tmp_path / "second-sdist")) as sdist:
        assert [name for name in sdist.getnames() if "private" in name] == []
    site_packages = tmp_path / "site"
    with zipfile.ZipFile(build_distribution("wheel", source, tmp_path / "wheel")) as wheel:
        wheel.extractall(site_packages)
    assert list(site_packages.glob("*.data/data/etc/jupyter/jupyter_server_config.d/dimred.json"))
    assert list_files(site_packages / "dimred_lib") == {
        name.removeprefix("dimred_lib/") if name.startswith("dimred_lib/") else f"bundle/{name}"
        for name in COURSE_FILES | {LIST_FILENAME}
    }

    run_options = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(site_packages)},
        "check": True,
    }
    subprocess.run([*DIMRED_COMMAND, "start", "--copy-only"], **run_options)
    assert list_files(tmp_path / "my-course") == {".dimred-course.json"} | {
        name.removeprefix("notebooks/") for name in COURSE_FILES if name.endswith(".ipynb")
    }
    script = (
        "from dimred_lib import datasets, files; from dimred_lib.widgets import explorer;"
        f"assert files.DATA.is_relative_to({str(site_packages)!r}); datasets.load_countries();"
        "from dimred_lib.exercises import hint; hint('pca_scores')"
    )
    subprocess.run([sys.executable, "-c", script], **run_options)


def test_conda_environment_has_the_version_bounds_of_pyproject():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    requirements = set(settings["project"]["dependencies"] + settings["dependency-groups"]["dev"])
    environment = (
        (ROOT / "environment.yml").read_text("utf-8").replace("matplotlib-base", "matplotlib")
    )
    assert set(re.findall(r"- (\S+>=\S+)", environment)) <= requirements
