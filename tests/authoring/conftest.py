import pytest

CHAPTER = '''\
# %% [markdown]
# # Small
#
# A chapter for the tests.

# %% setup
import torch

from tensortutor import check, tabulate

# %%
# cat is only a word here
print(torch.arange(3))

# %% raises
torch.ones(2)[5]

# %% varies it is the time
import time

time.time()

# %% exercise double [markdown] points=2
# ### Double it
#
# Return twice `x`.
#
# Hint: What is twice?
#
# Hint: Multiply.

# %% answer
def double(x):
    """[n] -> [n]"""
    ### BEGIN SOLUTION
    return x * 2
    ### END SOLUTION

# %% check
def expected(x):
    return tabulate(x.shape, lambda i: x[i] + x[i])

check(double, expected, lambda draw: draw.floats("n"), loops=False)
### BEGIN HIDDEN TESTS
check(double, expected, lambda draw: draw.ints("n"), hidden="integers")
### END HIDDEN TESTS

# %% twin
def double(x):
    return x + x

# %% bug wrong-scale
def double(x):
    return x * 3

# %% wrong input-changed
def double(x):
    return x.mul_(2)

# %% question why [markdown]
# ### Why?
#
# Say why.

# %% answer [markdown]
# The model answer.
'''


@pytest.fixture
def chapter(tmp_path, monkeypatch):
    """Writes the small chapter, with one piece of text replaced, into a new checkout."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "solutions" / "01_small.py"
    path.parent.mkdir()

    def write(old="", new=""):
        assert old in CHAPTER
        path.write_text(CHAPTER.replace(old, new, 1))
        return path

    return write
