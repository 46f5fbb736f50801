import pickle
import random
import weakref

import pytest

from hmmrec import spool
from hmmrec.spool import Spool, reordered


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(spool, "_ITEMS_IN_MEMORY", 5)
    monkeypatch.setattr(spool, "_ITEMS_WAITING", 3)


@pytest.mark.parametrize("length", [0, 5, 6, 40])
def test_a_spool_acts_like_a_list(length):
    items, generator = [("line", n) * (n % 4) for n in range(length)], random.Random(length)
    spooled, chosen = Spool(iter(items)), generator.sample(range(length), length // 2)
    assert list(spooled) == items == list(pickle.loads(pickle.dumps(spooled)))
    assert [spooled[n] for n in range(-length, length)] == items * 2
    assert list(spooled.take(chosen)) == [items[n] for n in chosen]
    assert list(spooled[3::2] + spooled[::-1][:4] + Spool("ab")) == items[3::2] + items[::-1][:4] + ["a", "b"]


def test_only_the_first_items_stay_in_memory():
    items = [{n} for n in range(50)]
    spooled, watched = Spool(items), list(map(weakref.ref, items))
    del items
    assert sum(own() is not None for own in watched) == 5 and spooled[49] == {49}


@pytest.mark.parametrize("seed", range(5))
def test_items_are_put_back_in_order(seed):
    numbers = random.Random(seed).sample(range(60), 60)
    assert list(reordered((n, str(n)) for n in numbers)) == list(map(str, range(60)))
