import pytest
from support import needs_rl, race

from bandit_gym import agents
from bandit_gym.errors import InputError
from bandit_gym.race.plan.race import plan_race

TWO_ARM = "Bandit-TwoArm-v0"


class Derives(agents.UCB):
    def __init__(self, c=1.0, width=None):
        super().__init__()
        self.c, self.width = c, width or 2 * c


class Hides(agents.UCB):
    def __init__(self, c=1.0, d=1.0):
        super().__init__()
        self.product = c * d


@pytest.mark.parametrize(
    ("given", "name", "text"),
    [
        (agents.UCB, "UCB.sigma", "ucb"),
        (agents.UCB(delta=0.4), "UCB.sigma", "ucb(delta=0.4)"),
        (agents.UCB(delta=0.4, sigma=9), "it.sigma", "ucb(delta=0.4)"),
    ],
)
def test_a_class_or_object_is_swept_as_its_text_is(given, name, text):
    settings = {"horizon": 40, "runs": 3, "compile": False}
    found = race(TWO_ARM, {"it": given}, sweep={name: [0.1, 2]}, **settings)
    wanted = race(TWO_ARM, {"it": text}, sweep={"ucb.sigma": [0.1, 2]}, **settings)
    assert found.runs.values.tolist() == wanted.runs.values.tolist()


@needs_rl
def test_a_learner_keeps_its_other_settings():
    learner = agents.A2C(preset="library", n_steps=4)
    (entry,) = plan_race(TWO_ARM, [learner], sweep={"A2C.learning_rate": [0.5]}).entries
    assert repr(entry.agent) == "A2C(preset='library', n_steps=4, learning_rate=0.5)"


def test_the_constructor_derives_its_fields_again():
    (entry,) = plan_race(TWO_ARM, [Derives], sweep={"Derives.c": [5]}).entries
    (hidden,) = plan_race(TWO_ARM, [Hides()], sweep={"Hides.c": [5]}).entries
    assert (entry.agent.width, hidden.agent.product) == (10, 5)


@pytest.mark.parametrize("given", [Hides(d=3), Derives()])
def test_an_object_whose_arguments_are_unknown_is_refused(given):
    with pytest.raises(InputError, match="Pass the class"):
        plan_race(TWO_ARM, {"it": given}, sweep={"it.c": [5]})
