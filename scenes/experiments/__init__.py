"""Many runs at once: comparing brains and tuning their settings, on this machine's cores or a cluster."""

from scenes.experiments.comparison import Comparison, compare
from scenes.experiments.study import Progress
from scenes.experiments.tuning import Tuning, tune

__all__ = ["Comparison", "Progress", "Tuning", "compare", "tune"]
