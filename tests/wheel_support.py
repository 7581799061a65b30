"""A package index of tiny wheels, on disk."""

import os

from command_support import write

from grader.course.formats.archive import zipped


def make_wheel(folder, name, version, requires=(), code=""):
    """Without `code`, its one module prints its version when it is run."""
    info = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        f"{name}.py": code or f"if __name__ == '__main__': print({version!r})",
        f"{info}/METADATA": "\n".join([*lines, *(f"Requires-Dist: {r}" for r in requires)]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": f"{name}.py,,\n",
    }
    content = zipped({path: text.encode() for path, text in files.items()})
    return write(folder / f"{name}-{version}-py3-none-any.whl", content)


def publish(index, name, version, requires=(), code=""):
    make_wheel(index / name, name, version, requires, code)
    links = (f'<a href="{path.name}">x</a>' for path in (index / name).glob("*.whl"))
    write(index / name / "index.html", "".join(links))


def use_only(index, monkeypatch):
    """Make pip and uv, in any process, see nothing but `index`."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_CACHE", "1")
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
