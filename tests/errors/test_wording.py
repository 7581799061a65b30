"""Other versions of torch word a call with wrong arguments differently. These are their words."""

import pytest

from tensortutor.errors.wording import usual_wording

DIM = ["int dim, *, torch.dtype dtype = None", "name dim, *, torch.dtype dtype = None"]
SIZE = [
    "tuple of ints size, *, tuple of names names, torch.dtype dtype = None",
    "tuple of ints size, *, Tensor out = None, torch.dtype dtype = None",
]
SUM = [
    "*, torch.dtype dtype = None",
    "tuple of ints dim, bool keepdim = False, *, torch.dtype dtype = None",
    "tuple of names dim, bool keepdim = False, *, torch.dtype dtype = None",
]


def listing(given, forms):
    head = f"f() received an invalid combination of arguments - got ({given}), but expected one of:"
    return head + "".join(f"\n * ({form})" for form in forms)


@pytest.mark.parametrize(
    ("given", "forms", "said"),
    [
        ("", DIM, 'f() missing 1 required positional arguments: "dim"'),
        ("Tensor", DIM, "f(): argument 'dim' (position 1) must be int, not Tensor"),
        ("Tensor, dtype=str", SIZE, "f(): argument 'dtype' must be torch.dtype, not str"),
        ("int, keepdim=bool", DIM, "f() got an unexpected keyword argument 'keepdim'"),
        ("int, dim=int", DIM, "f() got multiple values for argument 'dim'"),
        ("float, int", SIZE, "f() takes 1 positional argument but 2 were given"),
        ("int, int, dtype=type", SIZE, "f(): argument 'dtype' must be torch.dtype, not type"),
        ("int, int", SUM, "f(): argument 'keepdim' (position 2) must be bool, not int"),
        ("keepdims=int, axis=int, ", SUM, "f(): argument 'keepdim' must be bool, not int"),
    ],
)
def test_without_the_forms_for_named_dimensions_the_fault_is_named(given, forms, said):
    assert usual_wording(listing(given, forms), str) == said


def test_a_tuple_is_blamed_only_when_its_faulty_element_is_known():
    text = listing("tuple, dtype=NoneType", SIZE)
    assert "found element of type float" in usual_wording(text, lambda: "float")
    assert usual_wording(text, str) == text


def test_a_list_of_several_possible_forms_stays_but_loses_its_reasons():
    text = listing("str", SUM)
    reason = "\n      didn't match because: f(): argument 'dtype' must be torch.dtype, not str"
    assert usual_wording(text + reason, str) == text
