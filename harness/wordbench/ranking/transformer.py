"""What pretrained language models say of a candidate in its sentence."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from wordbench.devices import fast_float
from wordbench.errors import InputError
from wordbench.ranking.data import Substitution

BERT = "google-bert/bert-base-uncased"

_CONTEXT = 40  # word pieces on each side of the target
_LONGEST_CANDIDATE = 24
_CONTINUATION = 8  # pieces after the candidate that a left-to-right model scores
_PROPOSAL_MARGIN = 1.5  # in log-probability, below the best proposal
_PIECES_PER_BATCH = 1536
_LOOSE_MARKS = re.compile(r" (?=[,.;:!?)%]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[($]) ")

Pieces = tuple[int, ...]


class Passage(NamedTuple):
    """An input, and the stretch of it that is of interest."""

    pieces: Pieces
    start: int
    end: int
    second_sentence: int = 1 << 30


class Transformer:
    def __init__(self, name: str, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        auto: Any = transformers
        try:
            self.tokenizer = auto.AutoTokenizer.from_pretrained(name)
            self.is_masked = self.tokenizer.mask_token is not None
            loader = auto.AutoModelForMaskedLM if self.is_masked else auto.AutoModelForCausalLM
            self.model = loader.from_pretrained(name, dtype=fast_float(device)).to(device).eval()
        except OSError as error:
            raise InputError(f"The language model {name} cannot be loaded: {error}") from error
        self.device = device

    @functools.lru_cache(maxsize=1 << 16)  # noqa: B019, as `load` keeps the object anyway
    def pieces(self, text: str) -> Pieces:
        # A user's "[MASK]" is text like any other.
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return tuple(self.tokenizer(_LOOSE_MARKS.sub("", text), **options)["input_ids"])

    def parts(self, item: Substitution, candidate: str) -> tuple[Pieces, Pieces, Pieces]:
        """Return the pieces before a candidate, its own, and those after it."""
        before = item.before[-20 * _CONTEXT :]
        if candidate[:1].lower() != item.target[:1].lower():
            article = "n" if re.match("[aeio]|u(?!ni|s[eu])|ho(ur|n)", candidate.lower()) else ""
            before = re.sub(r"(?<!\S)([Aa])n?$", rf"\1{article}", before)
        if item.target[:1].isupper():
            candidate = candidate[:1].upper() + candidate[1:]
        own = self.pieces(" " * bool(before) + candidate) or (self.tokenizer.unk_token_id,)
        after = self.pieces(" " + item.after[: 20 * _CONTEXT]) if item.after else ()
        return self.pieces(before)[-_CONTEXT:], own[:_LONGEST_CANDIDATE], after[:_CONTEXT]

    def passage(self, left: Pieces, middle: Pieces, right: Pieces, first: Pieces = ()) -> Passage:
        """Add the model's own marks. `first` is a sentence to put in front."""
        tokenizer = self.tokenizer
        opening = (tokenizer.cls_token_id if self.is_masked else tokenizer.bos_token_id,)
        closing = (tokenizer.sep_token_id,) if self.is_masked else ()
        head = opening + (first + closing if first else ())
        start = len(head) + len(left)
        passage = Passage(head + left + middle + right + closing, start, start + len(middle))
        return passage._replace(second_sentence=len(head)) if first else passage

    def masked(
        self, item: Substitution, candidate: str, with_original: bool
    ) -> tuple[Passage, Pieces]:
        """Return the sentence with a mask for each of the candidate's pieces, and those pieces."""
        left, own, right = self.parts(item, candidate)
        first = sum(self.parts(item, item.target), ()) if with_original else ()
        return self.passage(left, (self.tokenizer.mask_token_id,) * len(own), right, first), own

    def run(
        self, passages: Sequence[Passage], hidden: bool
    ) -> Iterator[tuple[Passage, torch.Tensor]]:
        """Yield each distinct passage with a row for each piece of its stretch.

        A row is the last four layers if `hidden`, else log-probabilities over the vocabulary.
        """
        waiting = sorted(set(passages), key=lambda passage: (len(passage.pieces), passage))
        while waiting:
            size = max(_PIECES_PER_BATCH // len(waiting[-1].pieces), 1)
            waiting, batch = waiting[:-size], waiting[-size:]
            with torch.inference_mode():
                rows = self._forward(batch, hidden).float().cpu()
            yield from zip(
                batch, rows.split([each.end - each.start for each in batch]), strict=True
            )

    def _forward(self, batch: list[Passage], hidden: bool) -> torch.Tensor:
        places = torch.arange(len(batch[-1].pieces), device=self.device)
        padded = [each.pieces + (0,) * (len(places) - len(each.pieces)) for each in batch]
        bounds = torch.tensor([[len(each.pieces), *each[1:]] for each in batch], device=self.device)
        length, start, end, second = bounds.T[:, :, None]
        inputs = {
            "input_ids": torch.tensor(padded, device=self.device),
            "attention_mask": places < length,
        }
        if getattr(self.model.config, "type_vocab_size", 1) > 1:
            inputs["token_type_ids"] = (places >= second).long()
        wanted = (start <= places) & (places < end)
        if hidden:
            layers = self.model.base_model(**inputs, output_hidden_states=True).hidden_states[-4:]
            return torch.cat([layer[wanted] for layer in layers], dim=1)

        def keep_wanted(module: Any, arguments: Any, output: Any) -> None:
            # The output layer is a quarter of the work, and few positions need it.
            output.last_hidden_state = output.last_hidden_state[wanted][None]

        with self.model.base_model.register_forward_hook(keep_wanted):
            chances: torch.Tensor = self.model(**inputs).logits[0].float().log_softmax(dim=1)
        return chances


load = functools.lru_cache(maxsize=3)(Transformer)


def embeddings(name: str, items: Sequence[Substitution], device: str) -> NDArray[np.float16]:
    """Return a vector in context for every candidate, and then for every target."""
    model = load(name, device)
    words = [(item, each) for item in items for each in item.candidates]
    words += [(item, item.target) for item in items]
    passages = [model.passage(*model.parts(item, word)) for item, word in words]
    vectors = {
        passage: rows.mean(dim=0).half().numpy() for passage, rows in model.run(passages, True)
    }
    return np.stack([vectors[passage] for passage in passages])


def log_probabilities(
    name: str, items: Sequence[Substitution], device: str, with_original: bool = False
) -> NDArray[np.float32]:
    """Return two scores for every candidate.

    From a masked model they are the sum and the mean over the candidate's pieces. From a
    left-to-right model they are the sum over those pieces, and the sum over the next few.
    """
    model = load(name, device)
    asked: dict[Passage, list[tuple[int, Pieces, int]]] = {}
    words = [(item, each) for item in items for each in item.candidates]
    for row, (item, candidate) in enumerate(words):
        if model.is_masked:
            passage, own = model.masked(item, candidate, with_original)
            expected = own
        else:
            left, own, right = model.parts(item, candidate)
            expected = own + right[:_CONTINUATION]
            whole = model.passage(left, expected, ())
            passage = Passage(whole.pieces[:-1], whole.start - 1, whole.end - 1)
        asked.setdefault(passage, []).append((row, expected, len(own)))
    scores = np.empty((len(words), 2), np.float32)
    for passage, chances in model.run(list(asked), hidden=False):
        for row, expected, size in asked[passage]:
            each = chances.numpy()[range(len(expected)), expected]
            scores[row] = each[:size].sum(), each.mean() if model.is_masked else each[size:].sum()
    return scores


def propose(item: Substitution, count: int, device: str) -> list[str]:
    """Return the words that BERT would put in the target's place, having seen the target."""
    import Stemmer

    model, stem = load(BERT, device), Stemmer.Stemmer("english").stemWord
    left, own, right = model.parts(item, item.target)
    passage = model.passage(left, (model.tokenizer.mask_token_id,), right, left + own + right)
    ((_, chances),) = model.run([passage], hidden=False)
    likeliest = chances[0].topk(10 * count + 50)
    words = model.tokenizer.convert_ids_to_tokens(likeliest.indices.tolist())
    found = {
        word: chance
        for word, chance in zip(words, likeliest.values.tolist(), strict=True)
        if word.isalpha() and stem(word) != stem(item.target.lower())
    }
    # Rankers favour common words, so a poor fit that is let in would often come first.
    bar = max(found.values(), default=0) - _PROPOSAL_MARGIN
    return [word for word, chance in found.items() if chance >= bar][:count]
