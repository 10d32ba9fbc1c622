"""PPO on decisions, with parameters shared between seats: MAPPO or IPPO, for any network.

A seat's choice is an action and, given that action, a normally distributed log wait.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from themind import STATE, WAIT
from themind_agents.networks import Network, mlp
from themind_agents.networks.policy import NetworkPolicy, pick
from themind_agents.plugins import NETWORKS
from themind_agents.policy import Policy
from themind_agents.trainers import objective
from themind_agents.trainers.belief import Belief, belief_targets
from themind_agents.trainers.order import order_loss
from themind_agents.trainers.rollout import Choices, Rollout, collect, log_softmax
from themind_agents.trainers.settings import PPOSettings
from themind_agents.trainers.trainer import Rules, Trainer

FIRST_LAST_LEVEL = 2  # where a curriculum starts
MAX_GRADIENT = 1.0
NARROW = 16  # Muon takes no matrix with a side this short


class Minibatch(NamedTuple):
    """Whole tables, for memory and for the order loss. Games are alike, so the split is fixed."""

    games: Tensor
    rows: Tensor  # the learner's seats at them
    tables: Tensor  # for each of those rows, its place in `games`
    judged: Tensor  # the places in `rows` that the critic values


class PPO(Trainer):
    Settings = PPOSettings
    settings: PPOSettings
    actor: Network

    def build(self) -> None:
        s, games = self.settings, self.games
        self.actor = make_network(s)
        self.agent = NetworkPolicy(self.actor)
        self.central = s.critic == "central"
        self.critic = mlp(self.actor.inputs + STATE.size * self.central, s.hidden, 1)
        self.networks = nn.ModuleDict({"actor": self.actor, "critic": self.critic})
        if s.belief_loss:
            self.belief = self.networks["belief"] = Belief(self.actor.hidden_size)
        self.networks.to(self.device)
        self.optimizers = _optimizers(self.networks, s.optimizer)
        self.arrays["memory"] = self.agent.memory(len(games.game_of))
        if s.curriculum:
            games.deal(staggered=False)

        self.game_of, self.seat_of, self.players, self.patience = (
            torch.tensor(array, device=self.device)
            for array in (games.game_of, games.seat_of, games.players, games.patience)
        )
        self.clocks = torch.tensor(games.clocks, device=self.device).sqrt().float()
        # A central critic values each game once. An independent one values each seat.
        self.judged = (self.seat_of == 0) | (not self.central)
        self.minibatches = [self._minibatch(first) for first in range(s.minibatches)]
        bfloat16 = self.device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
        self.mixed = s.precision == "mixed" and bool(bfloat16)

    def _minibatch(self, first: int) -> Minibatch:
        parts = self.settings.minibatches
        rows = (self.game_of % parts == first).nonzero()[:, 0]
        games = torch.arange(first, self.settings.games, parts, device=self.device)
        return Minibatch(
            games, rows, self.game_of[rows] // parts, self.judged[rows].nonzero()[:, 0]
        )

    def learn(self, progress: float) -> dict[str, float]:
        s = self.settings
        self.spread = s.first_spread and s.first_spread ** (1 - progress) * s.last_spread**progress
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = s.learning_rate * (1 - progress)
        if s.curriculum:
            self.games.grow(progress / s.curriculum, FIRST_LAST_LEVEL)
        weights = {
            "policy_loss": 1,
            "value_loss": 1,
            "network_loss": 1,
            "belief_loss": s.belief_loss,
            "order_loss": s.order_loss,
            "entropy": -s.entropy * (1 - progress),
        }

        with self._precision():
            memory = self.arrays["memory"]
            rollout = collect(self.games, self.agent, memory, s.horizon, self.spread, self.rng)
            values, advantages = self.estimate(rollout)
        returns = values + advantages
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        logged = []
        for _ in range(s.epochs):
            for at in self.rng.permutation(s.minibatches):
                with self._precision():
                    parts = self.losses(rollout, self.minibatches[at], advantages, returns)
                self._descend(sum(weights[key] * parts[key] for key in parts if key in weights))
                logged.append(torch.stack([*parts.values()]).detach())
        return dict(zip(parts, torch.stack(logged).mean(dim=0).tolist(), strict=True)) | {
            "explained_variance": objective.explained_variance(values, returns).item(),
            "reward_per_step": rollout.tables.rewards.mean().item(),
        }

    @torch.no_grad()
    def estimate(self, rollout: Rollout) -> tuple[Tensor, Tensor]:
        """Values and advantages, as (time, the learner's seats)."""
        tables, games = rollout.tables, self.game_of[self.judged]
        # Step by step, since a whole rollout would not fit in the processor's cache.
        steps = zip(rollout.choices.features, tables.states, strict=True)
        values = torch.stack([self._values(seen[self.judged], state) for seen, state in steps])
        next_values = values.roll(-1, dims=0)
        for step, mask, features, states in rollout.endings:
            ended = torch.from_numpy(mask).to(self.device)
            features = features[self.judged[ended[self.game_of]]]
            next_values[step, ended[games]] = self._values(features, states)
        rewards = tables.rewards[:, games]
        terminated, truncated = tables.terminated[:, games], tables.truncated[:, games]
        s = self.settings
        advantages = objective.advantages(
            rewards, values, next_values, terminated, truncated, s.gamma, s.gae_lambda
        )
        per_seat = self.judged.cumsum(dim=0) - 1
        return values[:, per_seat], advantages[:, per_seat]

    def _values(self, features: Tensor, states: Tensor) -> Tensor:
        seen = torch.cat([states, features], dim=-1) if self.central else features
        return self.critic(seen)[..., 0].float()

    def losses(
        self, rollout: Rollout, batch: Minibatch, advantages: Tensor, returns: Tensor
    ) -> dict[str, Tensor]:
        s, rows = self.settings, batch.rows
        chosen = Choices(*(field.index_select(1, rows) for field in rollout.choices))
        states = rollout.tables.states.index_select(1, batch.games)
        output = self.actor(chosen.features, chosen.new_game, rollout.first_state[rows])
        log_odds = log_softmax(output.logits.float() + chosen.forbidden)
        means = pick(output.waits.float(), chosen.actions)

        log_probs = objective.log_prob(log_odds, means, chosen.actions, chosen.waits, self.spread)
        policy_loss, movement = objective.clipped_loss(
            log_probs - chosen.log_probs, advantages[:, rows], s.clip
        )
        values = self._values(chosen.features.index_select(1, batch.judged), states)
        parts = {
            "policy_loss": policy_loss,
            "value_loss": (values - returns[:, rows[batch.judged]]).square().mean(),
            "entropy": -(log_odds.exp() * log_odds).sum() / means.numel(),
        }
        if output.loss is not None:
            parts["network_loss"] = output.loss
        if s.belief_loss:
            players = self.players[self.game_of[rows]]
            targets = belief_targets(states, batch.tables, self.seat_of[rows], players)
            parts["belief_loss"] = self.belief(output.hidden, *targets)
        if s.order_loss:
            counts = self.actor.counts(chosen.features, means)
            parts["order_loss"] = self._order_loss(rollout, batch, counts, states)
        return parts | movement

    def _order_loss(
        self, rollout: Rollout, batch: Minibatch, own_counts: Tensor, states: Tensor
    ) -> Tensor:
        seats = int(self.games.players.max())
        actions, counts = rollout.tables.decisions[:, batch.games, :seats].unbind(dim=-1)
        places = batch.tables * seats + self.seat_of[batch.rows]
        counts = counts.float().flatten(1).index_copy(1, places, own_counts).view_as(actions)
        patience = self.patience[batch.games, None]
        counts = torch.where((actions == WAIT) | (counts > patience), patience, counts)
        clocks = self.clocks[batch.games]
        return order_loss(actions, counts, states, clocks, self.settings.false_stop)

    def _descend(self, loss: Tensor | int) -> None:
        self.networks.zero_grad()
        torch.as_tensor(loss).backward()
        for network in self.networks.children():
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT, foreach=True)
        for optimizer in self.optimizers:
            optimizer.step()

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed)

    def policy(self) -> Policy:
        return self.agent

    @classmethod
    def blank(cls, game: Rules, settings: PPOSettings) -> tuple[Policy, nn.Module]:
        with torch.random.fork_rng(devices=[]):
            network = make_network(settings)
        return NetworkPolicy(network), network


def make_network(settings: PPOSettings) -> Network:
    try:
        return NETWORKS[settings.network](settings, **settings.options)
    except TypeError as error:
        raise ValueError(f"network {settings.network} cannot take its options: {error}") from error


def _optimizers(networks: nn.Module, kind: str) -> list[torch.optim.Optimizer]:
    def for_muon(weights: Tensor) -> bool:
        return kind == "muon" and weights.ndim == 2 and min(weights.shape) > NARROW

    matrices = [weights for weights in networks.parameters() if for_muon(weights)]
    rest = [weights for weights in networks.parameters() if not for_muon(weights)]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(rest, eps=1e-6, fused=True)]
    if matrices:
        muon = torch.optim.Muon(matrices, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")
        optimizers.append(muon)
    return optimizers
