"""Fixtures for the compiled kernels."""

import sys

import pytest


@pytest.fixture(params=["plain", "baseline", "avx2", "avx512"])
def level(request):
    """Run the test once at each instruction-set level that this machine has."""
    names = ("affspace._fwht", "affspace._medoids")
    modules = [sys.modules[name] for name in names if name in sys.modules]
    if request.param not in modules[0].LEVELS:
        pytest.skip(f"this machine has no {request.param}")
    before = [module.use_level(request.param) for module in modules]
    yield request.param
    for module, previous in zip(modules, before, strict=True):
        module.use_level(previous)
