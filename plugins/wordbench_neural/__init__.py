"""The PyTorch trainers: an LSTM language model, and the study of losses."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_neural.lstm import Lstm
    from wordbench_neural.study import TorchCbow, TorchSkipgram

    for trainer in (Lstm, TorchSkipgram, TorchCbow):
        register(trainer)
