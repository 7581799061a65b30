import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from tensortutor.text import BucketSampler

LENGTHS = random.Random(0).choices(range(1, 40), k=1003)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 9), max_size=40),
    st.integers(1, 7),
    st.integers(1, 4),
    st.booleans(),
    st.booleans(),
)
def test_no_example_is_lost_or_repeated(lengths, size, pool, shuffle, drop_last):
    sampler = BucketSampler(lengths, size, pool=pool, shuffle=shuffle, drop_last=drop_last)
    batches = list(sampler)
    full, left_over = divmod(len(lengths), size)
    short = [left_over] if left_over and not drop_last else []
    assert sorted(map(len, batches)) == short + [size] * full
    assert len(sampler) == len(batches)
    drawn = [index for batch in batches for index in batch]
    assert len(set(drawn)) == len(drawn)
    assert set(drawn) <= set(range(len(lengths)))


def test_larger_pools_leave_less_padding():
    def padding(pool):
        batches = BucketSampler(LENGTHS, 16, pool=pool)
        return 1 - sum(LENGTHS) / sum(len(b) * max(LENGTHS[i] for i in b) for b in batches)

    assert padding(1) > 0.4 > padding(5) > 0.05 > padding(100)


def test_each_epoch_has_new_batches_in_an_order_that_the_seed_fixes():
    sampler = BucketSampler(LENGTHS, 16, seed=3)
    first, second = list(sampler), list(sampler)
    assert {frozenset(batch) for batch in first} != {frozenset(batch) for batch in second}
    longest = [max(LENGTHS[i] for i in batch) for batch in first]
    assert longest != sorted(longest)
    assert list(BucketSampler(torch.tensor(LENGTHS), 16, seed=3)) == first
    assert list(BucketSampler(LENGTHS, 16, seed=4)) not in (first, second)
    sampler.set_epoch(1)
    assert list(sampler) == second


def test_unshuffled_batches_are_sorted_and_never_change():
    sampler = BucketSampler(LENGTHS, 4, shuffle=False)
    assert [LENGTHS[i] for batch in sampler for i in batch] == sorted(LENGTHS)
    assert list(sampler) == list(sampler)


def test_pairs_are_grouped_by_both_lengths():
    pairs = [(3, 9), (9, 3), (3, 3)] * 4
    assert all(len({pairs[i] for i in batch}) == 1 for batch in BucketSampler(pairs, 4))


def test_drop_last_does_not_always_lose_the_longest():
    sampler = BucketSampler(range(10), 4, drop_last=True)
    assert {i for _ in range(10) for batch in sampler for i in batch} == set(range(10))


@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_data_loader_sees_the_same_epochs_with_or_without_workers(workers):
    sampler, twin = (BucketSampler(LENGTHS[:50], 8) for _ in range(2))
    loader = DataLoader(range(50), batch_sampler=sampler, num_workers=workers)
    assert len(loader) == 7
    for _ in range(2):
        assert [batch.tolist() for batch in loader] == list(twin)


@pytest.mark.parametrize(
    "examples", [["ein Satz"], [["ein", "Satz"]], [[2, 5, 3], [2, 3]], [(torch.ones(2),) * 2]]
)
def test_examples_in_place_of_lengths_are_refused(examples):
    with pytest.raises(TypeError, match="lengths, not the examples"):
        BucketSampler(examples, 2)


@pytest.mark.parametrize("size", [0, -1, 2.5, None])
def test_sizes_must_be_positive_whole_numbers(size):
    with pytest.raises(ValueError, match="batch_size must be"):
        BucketSampler([1], size)
    with pytest.raises(ValueError, match="pool must be"):
        BucketSampler([1], 2, pool=size)
