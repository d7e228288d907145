"""The step of the package's build that compiles the native engine."""

import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Importing it would import the package, whose dependencies the build does not have.
_compiler = runpy.run_path(str(Path(__file__).parent / "arena" / "native" / "compiler.py"))


class NativeEngineHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if _compiler["system_compiler"]() else [_compiler["ZIG_REQUIREMENT"]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = Path(tempfile.mkdtemp())
        if version == "editable":
            _compiler["compile_in_place"]()
            return
        library = self._folder / _compiler["library_path"]().name
        _compiler["compile_library"](library)
        build_data["force_include"][str(library)] = f"arena/native/{library.name}"
        # The library uses nothing of Python's, so one wheel serves every version.
        # A manylinux or musllinux tag would promise what only an audit of the library can.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._folder)
