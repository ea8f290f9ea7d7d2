"""The protocol of rankers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from wordbench.devices import resolve_device
from wordbench.errors import InputError, require
from wordbench.models import Model
from wordbench.ranking.data import Substitution

MAX_CANDIDATES = 500


@dataclass(eq=False, repr=False)
class Ranker(Model):
    kind = "rankers"

    seen: list[str] = field(default_factory=list, kw_only=True)
    """The `sentence_digest` of each sentence that it learnt from."""

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        """Score every candidate of each substitution in turn. Higher is simpler."""
        raise NotImplementedError

    def rank(
        self,
        sentence: str,
        word: str,
        candidates: Iterable[str] = (),
        *,
        occurrence: int = 1,
        proposals: int = 10,
        device: str = "auto",
    ) -> list[tuple[str, float]]:
        """Return substitutes for `word` with their scores, simplest first.

        Without `candidates`, a masked language model proposes some.
        """
        if isinstance(candidates, str):
            raise InputError("candidates should be a list of words or phrases.")
        given = list(dict.fromkeys(each.strip() for each in candidates if each.strip()))
        if max(len(given), proposals) > MAX_CANDIDATES:
            raise InputError(f"At most {MAX_CANDIDATES} candidates can be ranked at once.")
        if not given and proposals < 1:
            raise InputError(f"proposals should be at least 1, and is {proposals}.")
        substitution = Substitution.find(sentence, word, given, occurrence)
        device = resolve_device(device)
        if not given:
            require("transformers", extra="neural")
            from wordbench.ranking.transformer import propose

            given = propose(substitution, proposals, device)
            if not given:
                raise InputError(f"BERT proposes no word in place of {word!r}. Give candidates.")
        scores = self.score([substitution._replace(candidates=given)], device)
        return sorted(
            zip(given, scores.tolist(), strict=True), key=lambda pair: (-pair[1], pair[0])
        )
