from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar
from weakref import proxy

Result = TypeVar("Result")


def remembering(owner: object, method: Callable[..., Result], size: int) -> Callable[..., Result]:
    """A method with a cache of its own. It does not hold its owner, so a replaced index is freed at once."""
    bound: Any = partial(method, proxy(owner))
    return lru_cache(size)(bound)
