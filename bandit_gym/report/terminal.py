"""The ranking, as a table in the terminal."""

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from bandit_gym.experiment.tables import Tables, margin
from bandit_gym.report.text import figure, headline, one_line, with_margin

ARMS_SHOWN = 3


def ranking(tables: Tables) -> Group:
    """Users' words go in as `Text`, in which Rich reads no markup."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("", justify="right")
    table.add_column("agent", overflow="fold")
    for heading in ("runs", "regret ± 95%", "bound", "reward", "best arm", "seconds"):
        table.add_column(heading, justify="right", no_wrap=True)
    for rank, row in enumerate(tables.summary.to_dict("records"), start=1):
        table.add_row(
            str(rank),
            Text(one_line(row["agent"], 200)),
            f"{row['runs']:,}",
            with_margin(row["cumulative_regret"], margin(row["cumulative_regret_se"], row["runs"])),
            figure(row["bound"]),
            figure(row["total_reward"]),
            f"{row['best_arm_share']:.0%}",
            f"{row['seconds']:.2f}",
        )
    title = Text(headline(tables.experiment), style="bold")
    return Group(title, table, *map(Text, footnotes(tables)))


def footnotes(tables: Tables) -> list[str]:
    summary, notes = tables.summary, []
    if summary["runs"].nunique() > 1 and summary["runs"].min() < tables.experiment["runs"]:
        notes.append("RL learners had fewer runs (--rl-runs), so their intervals are wider.")
    leader = summary["agent"].iloc[0]
    arms = tables.arms[tables.arms["agent"] == leader].nlargest(ARMS_SHOWN, "pulls")
    notes.append(f"Most pulled by {one_line(leader)}:")
    shares = arms["pulls"] / tables.experiment["horizon"]
    return notes + [
        f"{share:7.1%}  {one_line(name, 70)}"
        for name, share in zip(arms["name"], shares, strict=True)
    ]
