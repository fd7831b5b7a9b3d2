"""The choice of GPU and of back end. Only the count of GPUs is made up."""

import pytest
import torch
from torch.distributed import HashStore

from avlen_core.train.engine.distributed import _backend, own_device

GPU = torch.device("cuda", 0)


@pytest.fixture(autouse=True)
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)


@pytest.mark.parametrize(("rank", "index"), [(0, 0), (1, 1), (2, 0), (5, 1)])
def test_workers_take_the_gpus_in_turn(monkeypatch, rank, index):
    monkeypatch.setenv("LOCAL_RANK", str(rank))
    assert own_device("cuda").index == index


@pytest.mark.parametrize(
    ("on_host", "device", "wanted"), [(2, GPU, "nccl"), (3, GPU, "gloo"), (1, "cpu", "gloo")]
)
def test_nccl_needs_a_gpu_for_each_worker(monkeypatch, on_host, device, wanted):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(on_host))
    assert _backend(HashStore(), 0, 1, torch.device(device)) == wanted


def test_one_host_that_shares_a_gpu_makes_all_use_gloo(monkeypatch):
    store = HashStore()
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "3")
    _backend(store, 0, 1, GPU)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "1")
    assert _backend(store, 1, 2, GPU) == "gloo"
