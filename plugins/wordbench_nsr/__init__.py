"""Neural rankers of substitutes by simplicity."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_nsr.nsr import NeuralRanking, Nrr, Nsr
    from wordbench_nsr.plus import NsrPlus

    for trainer in (Nsr, Nrr, NeuralRanking, NsrPlus):
        register(trainer)
