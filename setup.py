"""Compile the extensions. Everything else is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("src/affspace")

extensions = [
    Extension(
        f"affspace.{source.stem}",
        [source.as_posix()],
        include_dirs=[PACKAGE.as_posix()],
        depends=[header.as_posix() for header in PACKAGE.glob("*.h")],
        extra_compile_args=["-O3", "-g0", "-fopenmp"],
        extra_link_args=["-fopenmp"],
    )
    for source in sorted(PACKAGE.glob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    )
)
