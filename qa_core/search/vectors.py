import faiss
import numpy as np

EXACT_LIMIT = 20_000


class VectorIndex:
    """Nearest unit vectors: exact when few; when many, over 8-bit codes, which need no graph built or repaired."""

    def __init__(self, vectors: np.ndarray) -> None:
        count, width = vectors.shape
        if count <= EXACT_LIMIT:
            self._index = faiss.IndexFlatIP(width)
        else:
            self._index = faiss.IndexScalarQuantizer(width, faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT)
            self._index.train(vectors)
        self._index.add(vectors)

    def search(self, vector: np.ndarray, count: int, allowed: np.ndarray | None = None) -> np.ndarray:
        """Row numbers, nearest first. Rows that are not allowed take up none of the places."""
        options = None
        if allowed is not None and not allowed.all():
            bits = np.packbits(allowed, bitorder="little")
            options = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        rows = self._index.search(vector[None], count, params=options)[1][0]
        return rows[rows >= 0]
