"""Common-sense knowledge: AffectNet, its file readers, spectral association and CF-IOF."""
