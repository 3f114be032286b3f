"""Concept-level sentiment analysis, on fast FWHT, SRHT and k-medoids kernels.

Names load on first use, so that a caller pays only for the layer that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from affspace.attention.classifier import (
        OntologyAttentionClassifier as OntologyAttentionClassifier,
    )
    from affspace.hadamard import fwht as fwht
    from affspace.hadamard import ifwht as ifwht
    from affspace.kmedoids import KMedoids as KMedoids
    from affspace.knowledge.affectnet import AffectNet as AffectNet
    from affspace.knowledge.cfiof import cf_iof as cf_iof
    from affspace.medoids import assign_medoids as assign_medoids
    from affspace.medoids import update_medoids as update_medoids
    from affspace.space import hourglass as hourglass
    from affspace.space.model import AffectiveSpace as AffectiveSpace
    from affspace.space.plot import plot_space as plot_space
    from affspace.srht import SRHT as SRHT
    from affspace.text.analyzer import Analyzer as Analyzer
    from affspace.text.analyzer import analyze as analyze
    from affspace.text.analyzer import polarity as polarity
    from affspace.text.results import Analysis as Analysis
    from affspace.text.results import Batch as Batch
    from affspace.text.seeds import category_seeds as category_seeds

_HOMES = {
    "fwht": "hadamard",
    "ifwht": "hadamard",
    "SRHT": "srht",
    "KMedoids": "kmedoids",
    "assign_medoids": "medoids",
    "update_medoids": "medoids",
    "AffectNet": "knowledge.affectnet",
    "cf_iof": "knowledge.cfiof",
    "AffectiveSpace": "space.model",
    "hourglass": "space",
    "plot_space": "space.plot",
    "Analyzer": "text.analyzer",
    "Analysis": "text.results",
    "Batch": "text.results",
    "analyze": "text.analyzer",
    "polarity": "text.analyzer",
    "category_seeds": "text.seeds",
    "OntologyAttentionClassifier": "attention.classifier",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = __import__(f"{__name__}.{_HOMES[name]}", fromlist=[name])
    value = globals()[name] = getattr(home, name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
