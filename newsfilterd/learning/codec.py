"""Plain data with numpy arrays, as MessagePack. Unlike a pickle it can run no code."""

from typing import Any

import numpy as np
from msgspec import msgpack

_ARRAY = 1


def encode(value: Any) -> bytes:
    return msgpack.encode(value, enc_hook=_pack)


def decode(blob: bytes) -> Any:
    """Arrays come back read-only, and tuples as lists."""
    return msgpack.decode(blob, ext_hook=_unpack)


def _pack(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return msgpack.Ext(_ARRAY, msgpack.encode((value.dtype.str, value.shape, value.tobytes())))
    raise TypeError(f"a {type(value).__name__} is not plain data")


def _unpack(code: int, data: memoryview) -> Any:
    dtype, shape, content = msgpack.decode(data)
    return np.frombuffer(content, dtype).reshape(shape)
