import weakref

import pytest

from knn_desktop.engine.runtime.cache import WeakCache


class Owner:
    pass


def test_the_latest_results_are_kept_by_equal_keys():
    cache, owner = WeakCache(most=2), Owner()
    assert [cache.get(owner, lambda n=n: n, [key]) for n, key in enumerate("abacba")] == [0, 1, 0, 3, 1, 5]
    assert cache.get(Owner(), lambda: "its own", ["a"]) == "its own"


def test_a_result_goes_with_its_owner():
    cache, owner = WeakCache(), Owner()
    result = weakref.ref(cache.get(owner, Owner))
    assert owner in cache and result() is not None
    del owner
    assert result() is None


def test_work_that_fails_leaves_nothing():
    cache, owner = WeakCache(), Owner()
    with pytest.raises(ZeroDivisionError):
        cache.get(owner, lambda: 1 / 0)
    assert owner not in cache
