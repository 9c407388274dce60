"""The build hook that packs the files of course-files.txt, and no other file of the clone."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIST_FILENAME = "course-files.txt"


class CourseFilesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # An editable install reads the checkout.
            return
        lines = Path(self.root, LIST_FILENAME).read_text("utf-8-sig").splitlines()
        for name in [LIST_FILENAME, *filter(None, map(str.strip, lines))]:
            # A wheel installs one package, so the notebooks, data and docs go inside it.
            is_bundled = self.target_name == "wheel" and not name.startswith("dimred_lib/")
            build_data["force_include"][name] = f"dimred_lib/bundle/{name}" if is_bundled else name
