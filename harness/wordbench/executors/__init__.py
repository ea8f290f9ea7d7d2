"""The built-in executors. They register as any plugin's would."""

from wordbench.hooks import Register, hookimpl


@hookimpl
def register_executors(register: Register) -> None:
    from wordbench.executors.cluster import Dask
    from wordbench.executors.contract import Local

    register(Local)
    register(Dask)
