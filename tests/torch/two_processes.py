"""Trains under DistributedDataParallel, and tries fully_shard. test_cap_stacks.py runs it."""

import os
import sys

import pytest
import torch
from test_cap_truth import TAU, adam, network
from torch import distributed, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

from aclsm.torch import AngularConstraint


def check_data_parallel(rank):
    plain = network(inputs=100, units=200)
    model = nn.parallel.DistributedDataParallel(plain)
    optimizer, cap = adam(model), AngularConstraint(model, {"0.weight": TAU})
    cap.attach(optimizer)
    torch.manual_seed(rank)
    for x in torch.randn(12, 16, 100):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(x), x[:, :1]).backward()
        optimizer.step()
    cap.finish()

    weight = plain[0].weight.detach()
    replicas = [torch.empty_like(weight) for _ in range(2)]
    distributed.all_gather(replicas, weight)
    assert replicas[0].equal(replicas[1])
    units = nn.functional.normalize(weight.double())
    assert TAU - 0.001 < (units @ units.T).fill_diagonal_(0).abs().max() <= TAU + 1e-6
    AngularConstraint(plain, TAU).load_state_dict(cap.state_dict())


def check_sharding():
    model = network()
    cap = AngularConstraint(model, TAU)
    fully_shard(model, mesh=init_device_mesh("cpu", (2,)))
    for _ in range(2):
        for call in cap.step, cap.finish, cap.report, lambda: AngularConstraint(model, TAU):
            with pytest.raises(ValueError, match="0.weight .*sharded"):
                call()
        model(torch.ones(2, 16))  # this leaves a gathered copy in the parameter's place


def run(rank, store):
    torch.set_num_threads(1)
    distributed.init_process_group("gloo", f"file://{store}", rank=rank, world_size=2)
    check_data_parallel(rank)
    check_sharding()
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.multiprocessing.start_processes(run, (sys.argv[1],), nprocs=2, start_method="fork")
