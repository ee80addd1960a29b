"""Kernel ridge regression among a question's neighbours.

Unlike plain similarity, it discounts what the neighbours share, and near copies split one vote between them.
"""

import numpy as np

SHARPNESS = 2.0
RIDGE = 0.1


def neighbour_weights(neighbours: np.ndarray, similarities: np.ndarray) -> np.ndarray:
    """How much of the question each neighbour explains. `similarities` are theirs to the question."""
    kernel = np.exp(SHARPNESS * (neighbours @ neighbours.T - 1))
    kernel.flat[:: len(kernel) + 1] += RIDGE
    return np.linalg.solve(kernel, np.exp(SHARPNESS * (similarities - 1)))
