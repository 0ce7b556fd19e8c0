import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from kmeans_lib.errors import InputError
from kmeans_lib.pca import project


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 5), st.sampled_from([0, 1e6]))
def test_agrees_with_scikit_learn_also_far_from_the_origin(seed, dimensions, offset):
    X = np.random.default_rng(seed).normal(size=(30, 5)) * [1, 9, 3, 5, 7] + offset
    expected = PCA(dimensions, svd_solver="full").fit_transform(X)
    np.testing.assert_allclose(project(X, dimensions), expected, atol=1e-6)


def test_bytes_do_not_wrap():
    X = np.array([[0, 0], [150, 200]], dtype=np.uint8)
    np.testing.assert_allclose(project(X, 1), [[-125], [125]])


@pytest.mark.parametrize(("X", "dimensions"), [([[1, 2]], 3), ([[1, 2]], 0), ([1, 2], 1)])
def test_impossible_projections_are_refused(X, dimensions):
    with pytest.raises(InputError, match="Cannot project"):
        project(X, dimensions)
