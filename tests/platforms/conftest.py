import pytest
from platform_support import run


@pytest.fixture(autouse=True)
def no_real_jupyter(tmp_path, monkeypatch):
    for name in ("CONFIG", "DATA", "RUNTIME"):
        monkeypatch.setenv(f"JUPYTER_{name}_DIR", str(tmp_path / name))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Its path has a space, and a letter that code page 1252 lacks."""
    folder = tmp_path / "Łucja Müller"
    (folder / "Temp").mkdir(parents=True)
    for name in ("TEMP", "TMP"):  # Windows keeps temporary files below the user's home.
        monkeypatch.setenv(name, str(folder / "Temp"))
    return folder


@pytest.fixture
def work(home):
    """A learner's folder."""
    folder = home / "work"
    assert "Łucja" in run("start", folder)
    return folder
