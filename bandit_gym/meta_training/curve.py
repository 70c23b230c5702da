"""The learning curve of meta-training, beside the levels of the classic agents."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from bandit_gym.agents.meta.agent import Meta
from bandit_gym.agents.meta.policy import MetaPolicy
from bandit_gym.api import compare
from bandit_gym.meta_training.plan import MetaPlan
from bandit_gym.race.plan.entrants import fitting
from bandit_gym.race.plan.environment import make_task
from bandit_gym.report.agent_styles import styles_for
from bandit_gym.report.figures import save_figure, tidy
from bandit_gym.report.headline import headline
from bandit_gym.report.palette import RED
from bandit_gym.report.tensorboard_logs import scalars, write_log
from bandit_gym.report.text import figure

CLASSICS = ("bayes-optimal", "gittins", "thompson", "ucb")
TAG = "meta-train/cumulative_regret"
PICTURE = "learning.png"
# A test's work is runs × horizon × arms.
TEST_WORK, FEWEST_RUNS, MOST_RUNS = 2 * 10**6, 20, 2000


class LearningCurve:
    """Races the frozen policy as it learns, always on the tasks that the classics played."""

    def __init__(self, plan: MetaPlan) -> None:
        self.plan = plan
        self.runs = min(max(TEST_WORK // (plan.horizon * plan.n_arms), FEWEST_RUNS), MOST_RUNS)
        classics = fitting(CLASSICS, [make_task(plan.env, plan.env_kwargs, None)])
        self.levels = {name: self.regret_of(name) for name in classics}
        self.points: dict[int, float] = {}

    def regret_of(self, agent: Any) -> float:
        plan = self.plan
        results = compare(
            plan.env,
            [agent],
            env_kwargs=plan.env_kwargs,
            runs=self.runs,
            seed=plan.seed,
            jobs=1,
            progress=False,
        )
        self.title = headline(results.experiment)
        return float(results.summary["cumulative_regret"].iloc[0])

    def add(self, steps: int, policy: MetaPolicy) -> None:
        self.points[steps] = self.regret_of(Meta(policy))

    def write_logs(self, folder: Path) -> None:
        """A log for each agent, under one tag, so that all share a chart."""
        ends = (0, self.plan.steps)
        levels = {name: dict.fromkeys(ends, level) for name, level in self.levels.items()}
        for name, points in (levels | {"meta": self.points}).items():
            write_log(folder / name, ((at, scalars({TAG: each})) for at, each in points.items()))

    def write_picture(self, path: Path) -> None:
        picture = Figure(figsize=(9, 4.5), layout="constrained")
        axes, styles = picture.subplots(), styles_for(self.levels)
        steps, regrets = zip(*self.points.items(), strict=True)
        axes.plot(steps, regrets, "o-", color=RED, ms=4, label=f"meta: {figure(regrets[-1])}")
        for name, level in sorted(self.levels.items(), key=lambda item: item[1]):
            axes.axhline(
                level, **styles[name]._asdict(), label=f"{name}: {figure(level)}", zorder=1
            )
        # The untrained policy can be so bad that it would flatten the rest.
        top = 1.25 * max(*self.levels.values(), regrets[-1])
        axes.set(xlim=(0, self.plan.steps), ylim=(0, top or 1))
        axes.set(xlabel="training steps", ylabel=f"mean regret on {self.runs:,} test tasks")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_title(self.title, loc="left", parse_math=False)
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        tidy(axes)
        save_figure(picture, path)
