"""The policy that meta-training trains: one small network, shared over the arms."""

from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from bandit_gym.agents.meta.counts import RewardScale, average_and_width
from bandit_gym.agents.meta.inputs import N_INPUTS, arm_inputs
from bandit_gym.protocol import Floats

ACTOR_WIDTH, CRITIC_WIDTH = 32, 64
# Scores and values must grow far past a new network's outputs; this saves the steps to get there.
OUTPUT_SCALE = 5.0
NEVER = -1e9


class ArmHeads(nn.Module):
    """From posterior summaries to each arm's logit, and to the state's value."""

    def __init__(self, n_arms: int, scale: RewardScale) -> None:
        super().__init__()
        self.scale = scale
        self.latent_dim_pi, self.latent_dim_vf = n_arms, 1
        self.actor = three_layers(N_INPUTS, ACTOR_WIDTH)
        self.critic = three_layers(n_arms * N_INPUTS, CRITIC_WIDTH)

    def forward(self, summaries: Tensor) -> tuple[Tensor, Tensor]:
        inputs, order = self.sorted_inputs(summaries)
        return self.logits(inputs, order), self.value(inputs)

    def forward_actor(self, summaries: Tensor) -> Tensor:
        return self.logits(*self.sorted_inputs(summaries))

    def forward_critic(self, summaries: Tensor) -> Tensor:
        return self.value(self.sorted_inputs(summaries)[0])

    def sorted_inputs(self, summaries: Tensor) -> tuple[Tensor, Tensor]:
        """The arms' inputs from worst to best, so that their order tells the critic nothing."""
        first, second, left = summaries.reshape(len(summaries), -1, 3).unbind(-1)
        mean, std, merit = self.described(first, second)
        # The deviation only breaks ties, which puts equal arms side by side.
        order = (merit.double() + 1e-9 * std.double()).argsort(stable=True)
        mean, std = mean.gather(1, order), std.gather(1, order)
        inputs = arm_inputs(mean, std, mean.amax(1, keepdim=True), left, *self.scale)
        return torch.stack(inputs, -1), order

    def described(self, mean: Tensor, std: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each arm's mean and deviation, and the number to sort it by."""
        return mean, std, mean

    def logits(self, inputs: Tensor, order: Tensor) -> Tensor:
        """Of arms with equal posteriors, only the first is scored and can be pulled.

        Else 40 untried arms would outweigh one better arm when actions are sampled, but not in
        play, by argmax. It also saves most of the work when arms are many.
        """
        is_first = torch.ones_like(order, dtype=torch.bool)
        mean, std = inputs[..., 0], inputs[..., 1]
        is_first[:, 1:] = (mean[:, 1:] != mean[:, :-1]) | (std[:, 1:] != std[:, :-1])
        rows, places = is_first.nonzero(as_tuple=True)
        scores = OUTPUT_SCALE * self.actor(inputs[rows, places]).squeeze(-1)
        return torch.full(order.shape, NEVER).index_put((rows, order[rows, places]), scores)

    def value(self, inputs: Tensor) -> Tensor:
        value: Tensor = self.critic(inputs.flatten(1))
        return OUTPUT_SCALE * value


class CountHeads(ArmHeads):
    """The same from counts, for a critic that predicts paid rewards."""

    def described(self, pulls: Tensor, totals: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        average, width = average_and_width(pulls, totals, *self.scale)
        # By its average alone, one lucky pull would put an arm above the leader.
        return average, width, (average - self.scale.centre) / width

    def value(self, inputs: Tensor) -> Tensor:
        """The rewards to come are in proportion to the time left, which is the last input."""
        return super().value(inputs) * (inputs[:, :1, -1] + 2) / 4


def three_layers(n_inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(n_inputs, width),
        nn.ReLU(inplace=True),
        nn.Linear(width, width),
        nn.ReLU(inplace=True),
        nn.Linear(width, 1),
    )


class SharedArmPolicy(ActorCriticPolicy):
    """PPO's policy over the observations of `VectorPosteriorSummary`, or of `VectorCounts`."""

    def __init__(
        self, *args: Any, heads: type[ArmHeads], scale: RewardScale, **kwargs: Any
    ) -> None:
        self.heads_class, self.scale = heads, scale
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        assert self.observation_space.shape is not None
        heads: Any = self.heads_class(self.observation_space.shape[0], self.scale)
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
