"""Compile the extensions. Everything else is in pyproject.toml.

AFFSPACE_OPENMP is "auto" (use OpenMP if the compiler has it), "require" or "off". The default is
"auto", except under cibuildwheel, because a release must never be serial by accident.
"""

import os
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError, SetupError

PACKAGE = Path("src/affspace")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}
OPENMP_PROBE = """
#include <omp.h>
#ifndef _OPENMP
#error the flag was ignored
#endif
int main(void) { return omp_get_max_threads() < 1; }
"""


class BuildExtensions(build_ext):
    """Choose flags for the compiler at hand, and compile the extensions side by side."""

    def build_extensions(self):
        compile_flags, link_flags = self.openmp_flags()
        if self.compiler.compiler_type == "msvc":
            compile_flags += ["/std:c11"]
        else:
            compile_flags += ["-O1"] if self.debug else ["-O3", "-g0"]
            compile_flags += ["-fno-math-errno", "-fopenmp-simd"]
        generated = cythonize(
            self.extensions, build_dir="build/cython", compiler_directives=DIRECTIVES
        )
        for extension, translated in zip(self.extensions, generated, strict=True):
            extension.sources = translated.sources
            extension.extra_compile_args = compile_flags
            extension.extra_link_args = link_flags
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()

    def openmp_flags(self):
        """The compiler's and the linker's flags for OpenMP; none for a serial build."""
        default = "require" if os.environ.get("CIBUILDWHEEL") == "1" else "auto"
        wish = os.environ.get("AFFSPACE_OPENMP", default)
        if wish not in ("auto", "require", "off"):
            raise SetupError(f"AFFSPACE_OPENMP must be auto, require or off, not {wish!r}")
        if self.compiler.compiler_type == "msvc":
            choices = [(["/openmp"], [])]
        else:  # Apple's Clang needs the second
            choices = [(["-fopenmp"], ["-fopenmp"]), (["-Xpreprocessor", "-fopenmp"], ["-lomp"])]
        for flags in choices if wish != "off" else []:
            if self.can_build(OPENMP_PROBE, *flags):
                return flags
        if wish == "require":
            raise SetupError("this build requires OpenMP, and the C compiler does not have it")
        self.warn("building without OpenMP: affspace will work, but on one thread")
        return [], []

    def can_build(self, program, compile_flags, link_flags):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(program)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=compile_flags)
                # As a library, because only that link is given the user's LDFLAGS everywhere.
                self.compiler.link_shared_object(
                    objects, "probe.so", folder, extra_postargs=link_flags
                )
            except (CompileError, LinkError):
                return False
        return True


setup(
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=[
        Extension(
            f"affspace.{source.stem}",
            [source.as_posix()],
            include_dirs=[PACKAGE.as_posix()],
            depends=[header.as_posix() for header in sorted(PACKAGE.glob("*.h"))],
            # Without it, Cython's code for an error in a parallel loop reads an unset variable.
            define_macros=[("CYTHON_CLINE_IN_TRACEBACK_RUNTIME", "1")],
        )
        for source in sorted(PACKAGE.glob("*.pyx"))
    ],
)
