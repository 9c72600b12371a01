"""Columns whose cells hold several terms: the words of a sentence, or the answers to a question.

Sentences go through scikit-learn's TF-IDF, then a truncated SVD (latent semantic analysis), and are
given one length. Several answers become a 0/1 column for each answer.

Cells are cut into terms once, which learns nothing. The vocabulary, the terms' weights and the SVD
are learnt from training rows alone.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from knn_core.scoring.splits import some_rows
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import checkpoint

COMPONENTS = 100
# The length of a sentence's vector. Distances between sentences vary little, so at length 1 any
# standardised column outweighs them. At 2, a useless text does about as much harm as one noise
# feature.
LENGTH = 2.0
MOST_CHARACTERS = 5000  # that are read of a sentence
MOST_WORDS, MOST_ANSWERS = 10_000, 300  # the most common are kept
MOST_LEARNT, MOST_COUNTS = 5000, 250_000  # rows, and their words, from which the SVD is learnt
REMEMBERED = 8  # vocabularies: each model and each scaling asks for those of the same folds
BLOCK = 2000  # cells between checkpoints
HASHES = 2**31 - 1  # so many that two terms almost never share one

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, and Korean joins
# endings to them. There, each pair of neighbouring characters stands for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN, _PAIR = re.compile(f"[{_UNSPACED}]+"), re.compile(f"(?=([{_UNSPACED}]{{1,2}}))")
# scikit-learn's pattern, with the accents and the Indic vowel signs that \w leaves out.
_WORD = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0970-\u0dff]{2,}")


@dataclass(frozen=True, eq=False)
class WordColumn:
    """The different cells of one column. A row holds the place of its own among them."""

    name: Any
    is_text: bool  # sentences, and not answers joined by ";"
    cells: pd.Index
    counts: sparse.csr_array  # cells × `HASHES`: how often each term occurs
    _learnt: dict[bytes, "Vocabulary"] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, column: pd.Series, is_text: bool) -> tuple["WordColumn", Ints]:
        """The column, and each row's place in its cells."""
        counts = sparse.csr_array((0, HASHES), dtype=np.float32)
        return cls(column.name, is_text, pd.Index([], dtype="str"), counts).including(column)

    def including(self, column: pd.Series) -> tuple["WordColumn", Ints]:
        """The same for more rows. The cells that are already known keep their places."""
        codes, cells = pd.factorize(column.astype("str").fillna(""), sort=True)
        places = self.cells.get_indexer(cells)
        new, blocks = cells[places < 0], [self.counts]
        places[places < 0] = len(self.cells) + np.arange(len(new))
        for start in range(0, len(new), BLOCK):
            block = new[start : start + BLOCK]
            checkpoint()
            blocks.append(_count(map(self.terms, block)))
        whole = replace(self, cells=self.cells.append(new), counts=sparse.vstack(blocks, "csr"))
        return whole, places[codes]

    def terms(self, cell: str) -> list[str]:
        if not self.is_text:
            return [answer for answer in map(str.strip, cell.split(";")) if answer]
        cell = cell[:MOST_CHARACTERS].lower()
        if cell.isascii():
            return _WORD.findall(cell)
        return _WORD.findall(_RUN.sub(" ", cell)) + _PAIR.findall(cell)

    @cached_property
    def width(self) -> int:
        """The most columns that it is encoded into."""
        if self.is_text:
            return COMPONENTS + 1
        return int(np.clip(len(pd.unique(self.counts.indices)), 1, MOST_ANSWERS))

    def learn(self, codes: Ints) -> "Vocabulary":
        """From the training rows that hold these cells."""
        key = hashlib.sha256(codes.tobytes()).digest()
        if (vocabulary := self._learnt.get(key)) is None:
            vocabulary = self._learnt[key] = Vocabulary.of(self, codes)
            for oldest in list(self._learnt)[:-REMEMBERED]:
                self._learnt.pop(oldest, None)
        return vocabulary


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms of some training rows, and how a cell becomes a point."""

    hashes: Ints  # of the terms, rising
    rows_with: Ints  # how many of those rows have each term
    tfidf: Any = None  # a fitted `TfidfTransformer`, for sentences
    axes: Floats | None = None  # words × components, unless the words are few enough as they are

    @classmethod
    def of(cls, column: WordColumn, codes: Ints) -> "Vocabulary":
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        if column.is_text:
            words = np.diff(column.counts.indptr)[codes].mean()
            most = int(min(MOST_LEARNT, MOST_COUNTS / max(words, 1)))
            codes = codes[some_rows(np.arange(len(codes)), most)]
        counts = column.counts[codes]
        hashes, rows_with = np.unique(counts.indices, return_counts=True)
        most_common = np.argsort(-rows_with, kind="stable")
        kept = np.sort(most_common[: MOST_WORDS if column.is_text else MOST_ANSWERS])
        plain = cls(hashes[kept], rows_with[kept])
        if not (column.is_text and len(kept)):
            return plain
        tfidf = TfidfTransformer().fit(counts := plain._known(counts))
        if len(kept) <= COMPONENTS:
            return replace(plain, tfidf=tfidf)
        weighted = tfidf.transform(counts).astype(np.float32)
        _, sizes, axes = randomized_svd(weighted, COMPONENTS, n_iter=4, random_state=0)
        # With few different sentences, the last axes are only rounding.
        return replace(plain, tfidf=tfidf, axes=axes[sizes > 1e-4 * sizes[0]].T.copy())

    @property
    def width(self) -> int:
        if self.tfidf is None:
            return max(len(self.hashes), 1)
        return 1 + (len(self.hashes) if self.axes is None else self.axes.shape[1])

    def encode(self, column: WordColumn, codes: Ints) -> Floats:
        """A point for each of these cells. Terms that the training rows lack play no part."""
        points = np.zeros((len(codes), self.width))
        if not (len(self.hashes) and len(codes)):
            return np.ones_like(points) if column.is_text else points
        counts = self._known(column.counts[codes])
        if self.tfidf is None:
            points[counts.nonzero()] = 1
            return points
        weighted = self.tfidf.transform(counts)
        points[:, :-1] = weighted.toarray() if self.axes is None else weighted @ self.axes
        # A cell with no known word gets an axis of its own. At the origin, it would be nearer to
        # every sentence than most sentences are to each other.
        points[np.linalg.norm(points, axis=1) < 1e-4] = np.eye(self.width)[-1]
        points *= LENGTH / np.linalg.norm(points, axis=1, keepdims=True)
        return points

    def known_terms(self, column: WordColumn, code: int) -> list[str]:
        """The terms of one cell that are in the vocabulary, the rarest first."""
        terms = list(dict.fromkeys(column.terms(column.cells[code])))
        if not (terms and len(self.hashes)):
            return []
        rows_with = self._known(_count([term] for term in terms)) @ self.rows_with
        return [terms[at] for at in np.argsort(rows_with, kind="stable") if rows_with[at]]

    def _known(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The counts, with a column for each of these terms and no others."""
        places = pd.Index(self.hashes).get_indexer(counts.indices)
        known = places >= 0
        starts = np.r_[0, known.cumsum()][counts.indptr]
        shape = counts.shape[0], len(self.hashes)
        return sparse.csr_array((counts.data[known].astype(float), places[known], starts), shape)


def _count(cells: Iterable[list[str]]) -> sparse.csr_array:
    """Terms are known by their hashes, since a table of every term could fill the memory."""
    from sklearn.feature_extraction import FeatureHasher

    hasher = FeatureHasher(HASHES, input_type="string", alternate_sign=False, dtype=np.float32)
    return sparse.csr_array(hasher.transform(cells))
