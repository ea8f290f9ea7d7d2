"""Latent Dirichlet allocation: one Gibbs sampler over storage in memory or on disk."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_topics.trainers import DiskLda, GibbsLda, SdLda, SparseLda

    for trainer in (SdLda, DiskLda, SparseLda, GibbsLda):
        register(trainer)
