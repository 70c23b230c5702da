"""Train PPO on many tasks from a prior, and save a policy that races as meta(path=…)."""

import argparse
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from bandit_gym.cli import options as shared
from bandit_gym.errors import InputError

if TYPE_CHECKING:
    from bandit_gym.meta_training.curve import LearningCurve
    from bandit_gym.meta_training.plan import MetaPlan

DEFAULT_ENV = "Bandit-BernoulliPrior-v0"
TESTS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_flags(
        parser,
        env=f"the task (default: {DEFAULT_ENV}; or Bandit-GaussianPrior-v0)",
        env_kwargs="the env's arguments, as in n_arms=10",
    )
    parser.add_argument(
        "--steps",
        type=shared.count,
        metavar="N",
        help="pulls to train on (default: those of 50,000 tasks, and at most 5,000,000)",
    )
    parser.add_argument(
        "--learn-from",
        default="posteriors",
        metavar="WHAT",
        help="posteriors, with the true regret as the training signal (the default); or counts,"
        " with only the rewards that were paid",
    )
    shared.add_flags(parser, "horizon", "seed", out=shared.OUT_HELP)


def run(options: argparse.Namespace) -> int:
    from bandit_gym.meta_training.plan import plan_training

    env_kwargs = shared.assignments("--env-kwargs", options.env_kwargs or ())
    env = options.env or DEFAULT_ENV
    plan = plan_training(
        env, env_kwargs, options.horizon, options.steps, options.seed, options.learn_from
    )
    out = shared.out_folder(options.out, "meta")
    require_room(out)
    out.mkdir(parents=True, exist_ok=True)
    print(f"Training PPO for {plan.steps:,} pulls, on {plan.steps // plan.horizon:,} tasks.")
    try:
        curve = train_into(out, plan)
    except KeyboardInterrupt:
        print("\nStopped. The same command starts again from the beginning.", file=sys.stderr)
        raise
    show(curve, out)
    return 0


def require_room(out: Path) -> None:
    from bandit_gym.agents.meta.policy import SETTINGS

    if (out / SETTINGS).exists():
        raise InputError(f"{out} already holds a policy; choose another --out")
    if (out / "experiment.json").exists():
        raise InputError(f"{out} holds a race; choose another --out")
    for path in (out, *out.parents):
        if path.is_file():
            raise InputError(f"{path} is a file, not a folder; choose another --out")


def train_into(out: Path, plan: "MetaPlan") -> "LearningCurve":
    from bandit_gym.agents.meta.policy import save_policy
    from bandit_gym.agents.rl.isolation import isolated
    from bandit_gym.meta_training.curve import PICTURE, LearningCurve
    from bandit_gym.report.progress import new_bars

    # Tests are closer together at the start, where the policy changes fastest.
    tested = {round(plan.updates * (test / TESTS) ** 2) for test in range(TESTS + 1)}
    with new_bars() as bars, isolated():
        bar = bars.add_task("racing the classics", total=plan.updates)
        from bandit_gym.meta_training.training import frozen, new_model, ppo_settings, train

        curve, model = LearningCurve(plan), new_model(plan)

        def after_update(updates: int) -> None:
            bars.update(bar, completed=updates)
            if updates in tested:
                curve.add(model.num_timesteps, frozen(model, plan))
                curve.write_logs(out / "tensorboard")
                bars.update(bar, description=f"regret {curve.points[model.num_timesteps]:.4g}")

        train(model, plan, after_update)
    recorded = "env", "env_kwargs", "learn_from", "seed", "steps", "n_envs"
    record = {name: getattr(plan, name) for name in recorded}
    versions = {name: version(name) for name in ("bandit-gym", "stable-baselines3", "torch")}
    record |= {"ppo": ppo_settings(plan), "versions": versions}
    save_policy(frozen(model, plan), record, out)
    curve.write_picture(out / PICTURE)
    return curve


def show(curve: "LearningCurve", out: Path) -> None:
    from bandit_gym.report.text import figure

    regrets = curve.levels | {"meta": curve.points[curve.plan.steps]}
    print(f"\nMean regret on the same {curve.runs:,} test tasks:")
    for name in sorted(regrets, key=regrets.__getitem__):
        print(f"  {name:<14}{figure(regrets[name])}")
    print(f"\nPolicy and plot: {out}")
    print(f"TensorBoard:     tensorboard --logdir {shlex.quote(str(out / 'tensorboard'))}")
    print(f"Race it:         {race_command(curve, out)}")


def race_command(curve: "LearningCurve", out: Path) -> str:
    plan, agent = curve.plan, f"meta(path={str(out)!r})"
    words = ["bandit-gym", "train", "--env", plan.env]
    if plan.env_kwargs:
        words += ["--env-kwargs", *(f"{name}={value}" for name, value in plan.env_kwargs.items())]
    # Double quotes read better around the path's own, where the shell leaves their text alone.
    quoted = shlex.quote(agent) if set(agent) & set('"$`\\!') else f'"{agent}"'
    return f"{shlex.join(words)} --agents {quoted} {' '.join(curve.levels)}"
