"""Optional dependencies."""

from importlib.util import find_spec


def require(extra: str, purpose: str, *modules: str) -> None:
    """Names the extra to install if one of `modules` is missing, without importing any."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ModuleNotFoundError(
            f"{purpose} needs {', '.join(missing)}; install the extra '{extra}': in a clone of "
            f'centroidal, run pip install ".[{extra}]"',
            name=missing[0],
        )
