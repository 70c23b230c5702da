"""The policy that meta-training trains: one small network, shared over the arms."""

from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from agents.parts.meta_inputs import N_INPUTS, arm_inputs
from bandit_gym.protocol import Floats

ACTOR_WIDTH, CRITIC_WIDTH = 32, 64
# Scores and values must grow far past a new network's outputs; this saves the steps to get there.
OUTPUT_SCALE = 5.0


class ArmHeads(nn.Module):
    """From posterior summaries to each arm's logit, and to the state's value."""

    def __init__(self, n_arms: int, prior_mean: float, prior_std: float) -> None:
        super().__init__()
        self.prior_mean, self.prior_std = prior_mean, prior_std
        self.latent_dim_pi, self.latent_dim_vf = n_arms, 1
        self.actor = three_layers(N_INPUTS, ACTOR_WIDTH)
        self.critic = three_layers(n_arms * N_INPUTS, CRITIC_WIDTH)

    def forward(self, summaries: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.inputs(summaries)
        return self.logits(inputs), self.value(inputs)

    def forward_actor(self, summaries: Tensor) -> Tensor:
        return self.logits(self.inputs(summaries))

    def forward_critic(self, summaries: Tensor) -> Tensor:
        return self.value(self.inputs(summaries))

    def inputs(self, summaries: Tensor) -> Tensor:
        mean, std, left = summaries.reshape(len(summaries), -1, 3).unbind(-1)
        best = mean.amax(-1, keepdim=True)
        return torch.stack(arm_inputs(mean, std, best, left, self.prior_mean, self.prior_std), -1)

    def logits(self, inputs: Tensor) -> Tensor:
        scores: Tensor = self.actor(inputs).squeeze(-1)
        return OUTPUT_SCALE * scores

    def value(self, inputs: Tensor) -> Tensor:
        # Sorted by posterior mean, the arms look the same to the critic in any order.
        order = inputs[..., :1].argsort(1).expand_as(inputs)
        value: Tensor = self.critic(inputs.gather(1, order).flatten(1))
        return OUTPUT_SCALE * value


def three_layers(n_inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(n_inputs, width),
        nn.ReLU(inplace=True),
        nn.Linear(width, width),
        nn.ReLU(inplace=True),
        nn.Linear(width, 1),
    )


class SharedArmPolicy(ActorCriticPolicy):
    """PPO's policy over the observations of `VectorPosteriorSummary`."""

    def __init__(self, *args: Any, prior_mean: float, prior_std: float, **kwargs: Any) -> None:
        self.prior = prior_mean, prior_std
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        assert self.observation_space.shape is not None
        heads: Any = ArmHeads(self.observation_space.shape[0], *self.prior)
        # The library's own last layers would give each arm weights of its own.
        identity: Any = nn.Identity()
        self.mlp_extractor, self.action_net, self.value_net = heads, identity, identity
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def actor_weights(self) -> dict[str, Floats]:
        """A copy for `ArmNetwork`. The last bias and the scale change no arm's rank."""
        heads: Any = self.mlp_extractor
        first, _, second, _, last = heads.actor
        tensors = {
            "weights_1": first.weight.T,
            "biases_1": first.bias,
            "weights_2": second.weight.T,
            "biases_2": second.bias,
            "weights_3": last.weight[0],
        }
        return {name: each.detach().double().contiguous().numpy() for name, each in tensors.items()}
