"""constraints.txt must not stop pip on any Python that the pinned torch is made for."""

from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

PYTHONS = [f"3.{minor}.{patch}" for minor in range(11, 15) for patch in range(16)]


def test_a_pin_applies_only_to_the_pythons_that_its_package_accepts():
    lines = (Path(__file__).parents[2] / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    installed = {canonicalize_name(each.name): each for each in distributions()}
    accepted = {
        pin: SpecifierSet(package.metadata.get("Requires-Python", ""))
        for pin in pins
        if (package := installed.get(canonicalize_name(pin.name)))
        and package.version in pin.specifier
    }
    refused = [
        (pin.name, python)
        for pin, pythons in accepted.items()
        for python in PYTHONS
        if python not in pythons
        and (not pin.marker or pin.marker.evaluate({"python_full_version": python}))
    ]
    assert accepted and refused == []
