"""Writes numbers briefly, and alike on machines whose last bits differ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

Key = TypeVar("Key")

DECIMALS = 3
NOISE = 5e-6
LARGE = 1e6


def written(values: Mapping[Key, Any], digits: int | None = None) -> dict[Key, str]:
    """Each value as text. Floats share as many decimals as they need, up to `digits`."""
    write = _float_writer(_floats(values.values()), digits)

    def text(value: Any) -> str:
        if isinstance(value, complex):
            imaginary = write(value.imag)
            return f"{write(value.real)}{'' if imaginary[0] == '-' else '+'}{imaginary}j"
        if isinstance(value, float):
            return write(value)
        return "?" if value is None else str(value)

    return {key: text(value) for key, value in values.items()}


def _floats(values: Iterable[Any]) -> list[float]:
    parts: list[float] = []
    for value in values:
        if isinstance(value, complex):
            parts += [value.real, value.imag]
        elif isinstance(value, float):
            parts.append(value)
    return [part for part in parts if abs(part) < LARGE]


def _float_writer(floats: list[float], digits: int | None) -> Callable[[float], str]:
    most = DECIMALS if digits is None else digits
    # A caller that names its digits wants the truth. Otherwise rounding error reads as zero.
    noise = NOISE if digits is None else 0.0
    if any(floats) and all(_is_noise(value, noise) or not value for value in floats):
        return lambda value: "≈0" if abs(value) < noise else _scientific(value, most)
    decimals = next(
        (
            decimals
            for decimals in range(most)
            if all(abs(value - round(value, decimals)) <= _slack(value, most) for value in floats)
        ),
        most,
    )
    all_small = max(map(abs, floats), default=0.0) < 10.0 ** (1 - most)

    def write(value: float) -> str:
        if not abs(value) < LARGE:
            return _scientific(value, most)
        if value and not _is_noise(value, noise):
            if all_small:
                return _scientific(value, most)
            if round(value, most) == 0:
                return _scientific(value, digits or 1)
        return f"{value:z#.{decimals}f}"

    return write


def _slack(value: float, decimals: int) -> float:
    return min(NOISE * max(1.0, abs(value)), 0.5 * 10.0**-decimals)


def _is_noise(value: float, noise: float) -> bool:
    """Tiny, and not a round number such as 1e-8 that someone chose."""
    return 0 < abs(value) < noise and not math.isclose(value, float(f"{value:.0e}"), rel_tol=1e-6)


def _scientific(value: float, significant: int) -> str:
    if not math.isfinite(value):
        return str(value)
    mantissa, exponent = f"{value:.{max(significant - 1, 0)}e}".split("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{int(exponent)}"
