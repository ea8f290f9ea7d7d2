"""Train the LSTM by truncated backpropagation and plain SGD, with a checkpoint every epoch."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from wordbench import Context, Corpus
from wordbench.archive import read_archive, write_archive
from wordbench.devices import fast_float
from wordbench.language import Symbols, symbol_blocks
from wordbench.soundness import divergence
from wordbench_neural.lstm import PRESETS, Lstm, Weights
from wordbench_neural.lstm_network import Network
from wordbench_neural.objective import Sampling, softmax_errors
from wordbench_neural.running import start_torch

COLUMNS = 20  # stretches of the text that are read side by side
_LONGEST_GRADIENT = 5
_WORST_LOSS = 50  # for each symbol, and each of its negatives


def train(options: Lstm, data: Corpus, words: int, context: Context) -> Weights:
    start_torch(context)
    learner = Learner(options, _symbols(data, words), words + 2, context.device)
    network, rates, done = learner.network, options.rates(), 0
    checkpoint = context.scratch / "checkpoint.wb"
    if checkpoint.exists():
        saved = read_archive(checkpoint)[1]
        done = saved.pop("epoch")
        context.resume(saved.pop("seconds"), saved.pop("curves"))
        network.load(saved)
    for epoch, rate in enumerate(rates[done:], done + 1):
        start_torch(context, epoch)  # so that a resumed run draws what a whole one does
        learner.begin_epoch(rate)
        for number in range(learner.windows):
            learner.train_window(number)
            context.progress((epoch - 1) * learner.windows + number, len(rates) * learner.windows)
        loss = learner.mean_loss()
        if not loss < _WORST_LOSS * (1 + options.negative * options.amplify):
            raise divergence(epoch, rate=options.rate)
        context.log("loss", epoch, loss)
        if "validation" in data.splits:
            _validate(network, _symbols(data.split("validation"), words), epoch, context)
        position = {"epoch": epoch, "seconds": context.seconds, "curves": context.curves}
        write_archive(checkpoint, "checkpoint", position | network.weights())
    return network.weights()


def _validate(network: Network, text: Symbols, epoch: int, context: Context) -> None:
    """Log the perplexity, with the clock stopped: scoring is not training."""
    paused, unknown = context.seconds, len(network.inputs) - 2
    if (known := text != unknown).any():
        logs = network.predict(text).log_chances[known]
        context.started += context.seconds - paused
        context.log("validation_perplexity", epoch, math.exp(-logs.mean()))


def _symbols(data: Corpus, words: int) -> Symbols:
    return np.concatenate([np.empty(0, np.int64), *symbol_blocks(data, words)])


class Learner:
    def __init__(self, options: Lstm, text: Symbols, symbols: int, device: str) -> None:
        self._preset = preset = PRESETS[options.preset]
        self.network = network = Network(symbols, preset.units, options.negative > 0)
        for weights in network.parameters():
            torch.nn.init.uniform_(weights, -preset.spread, preset.spread)
        self._sampling = None
        if options.negative:
            counts = np.bincount(text, minlength=symbols)
            self._sampling = Sampling(
                counts, options.noise_power, options.negative, options.amplify, device
            )
            # Start at the optimum for a model that sees no context.
            log_pressures = np.log(self._sampling.pressures)
            log_odds = np.log((counts + 1) / (len(text) + symbols - counts - 1))
            network.log_pressures[:] = torch.as_tensor(log_pressures)
            network.head.bias.data[:] = torch.as_tensor(log_odds - log_pressures)
        network.to(device)

        columns = min(COLUMNS, len(text) // 2)
        length = len(text) // columns
        self._text = torch.as_tensor(text[: columns * length], device=device).view(columns, -1).T
        self._steps = min(preset.steps, length - 1)
        self.windows = (length - 1) // self._steps
        self._state = network.blank_state(columns)
        self._rate, self._loss = 0.0, torch.zeros((), device=device)
        self._float = fast_float(device)  # for the full softmax's product, most of the work

    def begin_epoch(self, rate: float) -> None:
        self._rate = float(rate)
        self._loss.zero_()
        self._state.zero_()

    def mean_loss(self) -> float:
        return float(self._loss / (self.windows * self._steps * self._text.shape[1]))

    def train_window(self, number: int) -> None:
        window = self._text[number * self._steps :][: self._steps + 1]
        network, targets, rows = self.network, window[1:].flatten(), Rows()
        embedded = rows.take(network.inputs, window[:-1])
        hidden, state = network.read(embedded, self._state, self._preset.dropout)
        dense = list(network.layers.parameters())
        if self._sampling:
            candidates = self._sampling.candidates(targets)
            products = rows.take(network.head.weight, candidates) * hidden[:, None]
            scores = products.sum(2) + rows.take(network.head.bias, candidates)
            loss = self._sampling.loss("cross-entropy", scores, candidates)
            (errors,) = torch.autograd.grad(loss, scores)
        else:
            dense += network.head.parameters()
            scores = linear(*(each.to(self._float) for each in (hidden, *dense[-2:])))
            loss, errors = softmax_errors(scores.detach(), targets)
        slopes = torch.autograd.grad(scores, [*dense, *rows.copies], errors)
        with torch.no_grad():
            # The loss is summed over the steps, and averaged over the columns.
            share = _LONGEST_GRADIENT / torch.nn.utils.get_total_norm(slopes)
            size = -self._rate * share.clamp(max=1 / window.shape[1])
            for weights, slope in zip(dense, slopes, strict=False):
                weights.addcmul_(slope, size)
            rows.move([slope * size for slope in slopes[len(dense) :]])
            self._state = state
            self._loss += loss


class Rows:
    """Copies of the rows that a step uses, so that no gradient is as large as a whole table."""

    def __init__(self) -> None:
        self.copies: list[Tensor] = []
        self._sources: list[tuple[Tensor, Tensor]] = []

    def take(self, table: Tensor, numbers: Tensor) -> Tensor:
        self._sources.append((table, numbers.flatten()))
        self.copies.append(table.detach().index_select(0, numbers.flatten()).requires_grad_())
        return self.copies[-1].unflatten(0, numbers.shape)

    def move(self, changes: list[Tensor]) -> None:
        for (table, numbers), change in zip(self._sources, changes, strict=True):
            table.index_add_(0, numbers, change)


def warm_up(context: Context) -> None:
    """Load torch's libraries, by one step on a text of two symbols."""
    Learner(Lstm(), np.arange(2), 2, context.device).train_window(0)
