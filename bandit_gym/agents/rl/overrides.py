"""A user's settings: checked, then laid over a preset."""

import copy
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from bandit_gym.arguments import flag, number, refuse_unknown, whole
from bandit_gym.errors import InputError

Settings: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[str, Any], Any]

# The race seeds the run, keeps it on one CPU thread, and does all the logging.
_SET_BY_THE_RACE = ("policy", "env", "seed", "device", "verbose", "tensorboard_log")

_positive = partial(number, above=0)
_share = partial(number, least=0, most=1)


def _schedule(name: str, value: Any) -> Any:
    return value if callable(value) else _positive(name, value)


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _layers(name: str, value: Any) -> Any:
    if isinstance(value, dict) and set(value) <= {"pi", "vf"}:
        return {part: _layers(f"{name}[{part!r}]", widths) for part, widths in value.items()}
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list of layer widths, like [64, 64]; got {value!r}")
    return [whole(f"a width in {name}", width) for width in value]


def _policy_kwargs(name: str, value: Any) -> Settings:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict; got {value!r}")
    return {key: _layers(key, each) if key == "net_arch" else each for key, each in value.items()}


# The library checks few values itself: most bad ones fail in mid-run, or never learn.
_CHECKS: dict[str, Check] = {
    **dict.fromkeys(("learning_rate", "clip_range"), _schedule),
    **dict.fromkeys(("n_steps", "batch_size", "n_epochs", "buffer_size", "train_freq"), whole),
    **dict.fromkeys(("target_update_interval", "stats_window_size"), whole),
    **dict.fromkeys(("gradient_steps", "sde_sample_freq"), partial(whole, least=-1)),
    **dict.fromkeys(("gamma", "gae_lambda", "tau"), _share),
    **dict.fromkeys(("exploration_initial_eps", "exploration_final_eps"), _share),
    **dict.fromkeys(("ent_coef", "vf_coef"), partial(number, least=0)),
    **dict.fromkeys(("max_grad_norm", "rms_prop_eps"), _positive),
    **dict.fromkeys(("normalize_advantage", "use_rms_prop", "use_sde"), flag),
    "optimize_memory_usage": flag,
    "exploration_fraction": partial(number, above=0, most=1),
    "learning_starts": partial(whole, least=0),
    "clip_range_vf": _optional(_schedule),
    "target_kl": _optional(_positive),
    "net_arch": _layers,
    "policy_kwargs": _policy_kwargs,
}


def checked(algorithm: str | type, given: Mapping[str, Any]) -> Settings:
    """The overrides as the library takes them, with `net_arch` moved into `policy_kwargs`."""
    if not given:
        return {}
    import stable_baselines3

    for name in _SET_BY_THE_RACE:
        if name in given:
            raise InputError(f"{name} is set by the race, and cannot be overridden")
    cls = getattr(stable_baselines3, algorithm) if isinstance(algorithm, str) else algorithm
    parameters = inspect.signature(cls).parameters
    known = [name for name in parameters if name not in _SET_BY_THE_RACE and name[0] != "_"]
    refuse_unknown(
        cls.__name__, given, [*["preset"] * isinstance(algorithm, str), "net_arch", *known]
    )
    settings = {
        name: _CHECKS[name](name, value) if name in _CHECKS else value
        for name, value in given.items()
    }
    if "net_arch" in settings:
        policy_kwargs = settings.setdefault("policy_kwargs", {})
        if "net_arch" in policy_kwargs:
            raise InputError("net_arch is given twice: by itself and in policy_kwargs")
        policy_kwargs["net_arch"] = settings.pop("net_arch")
    return settings


def merged(preset: Settings, overrides: Settings) -> Settings:
    """The preset under the overrides, as a copy: the library writes into `policy_kwargs`."""
    policy_kwargs = preset.get("policy_kwargs", {}) | overrides.get("policy_kwargs", {})
    settings = preset | overrides | ({"policy_kwargs": policy_kwargs} if policy_kwargs else {})
    return copy.deepcopy(settings)


def has_hidden_layers(overrides: Settings) -> bool:
    """Whether the user asked for a network, which needs other rates than a linear policy."""
    return bool(overrides.get("policy_kwargs", {}).get("net_arch"))
