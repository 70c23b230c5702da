"""Many runs' networks and optimisers inside one policy of stable-baselines3.

Every tensor's rows come run by run, and each run has equally many.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn


class StackedLinear(nn.Module):
    """A linear layer for each run."""

    def __init__(self, layers: Sequence[nn.Linear]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.stack([each.weight.detach().T for each in layers]))
        self.bias = nn.Parameter(torch.stack([each.bias.detach()[None] for each in layers]))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        by_run = rows.reshape(len(self.weight), -1, self.weight.shape[1])
        return torch.baddbmm(self.bias, by_run, self.weight).reshape(len(rows), -1)


def stack_members(model: Any, seeds: Sequence[int]) -> None:
    """Give the model's policy each run's own weights, drawn as the library would draw them."""
    policy, spaces, members = model.policy, (model.observation_space, model.action_space), []
    for seed in seeds:
        torch.default_generator.manual_seed(seed)
        members.append(model.policy_class(*spaces, model.lr_schedule, **model.policy_kwargs))
    for name, layer in list(policy.named_modules()):
        if isinstance(layer, nn.Linear):
            parent, _, own = name.rpartition(".")
            stacked = StackedLinear([each.get_submodule(name) for each in members])
            setattr(policy.get_submodule(parent), own, stacked)
    if hasattr(policy, "log_std"):
        _stack_deviations(policy, torch.stack([each.log_std.detach() for each in members]))
    trained = list(getattr(policy, "q_net", policy).parameters())
    policy.optimizer = policy.optimizer_class(
        trained, lr=model.lr_schedule(1), **policy.optimizer_kwargs
    )
    _clip_each_run(policy.optimizer, trained, model.max_grad_norm)
    model.max_grad_norm = float("inf")


def once_for_each_run(network: Any, runs: int) -> None:
    """A speed trick for a task with one observation, on which all rows of a run are alike."""
    forward = network.forward

    def shared(rows: torch.Tensor) -> torch.Tensor:
        each = len(rows) // runs
        values: torch.Tensor = forward(rows[::each])[:, None]
        return values.expand(-1, each, -1).flatten(0, 1)

    network.forward = shared


def _stack_deviations(policy: Any, log_stds: torch.Tensor) -> None:
    """The library reads `log_std` just after `action_net`, so that is when it gets its rows."""
    del policy.log_std
    policy.log_stds = nn.Parameter(log_stds)

    def spread(layer: nn.Module, inputs: Any, means: torch.Tensor) -> None:
        policy.log_std = policy.log_stds.repeat_interleave(len(means) // len(log_stds), dim=0)

    policy.action_net.register_forward_hook(spread)


def _clip_each_run(optimiser: Any, weights: list[nn.Parameter], most: float) -> None:
    """The library's loss is a mean over all runs, and its clip would look at them together."""
    runs = len(weights[0])

    def rescale(*_: object) -> None:
        gradients = [each.grad.view(runs, -1) for each in weights if each.grad is not None]
        norms = runs * torch.stack([each.square().sum(1) for each in gradients]).sum(0).sqrt()
        factors = runs * (most / (norms + 1e-6)).clamp(max=1)[:, None]
        for each in gradients:
            each.mul_(factors)

    optimiser.register_step_pre_hook(rescale)
