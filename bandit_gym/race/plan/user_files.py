"""Loading a user's Python file, afresh each time, in a form that can be sent to workers."""

import hashlib
import os
import sys
from pathlib import Path
from types import ModuleType

from bandit_gym.engine.faults import fault
from bandit_gym.errors import InputError, did_you_mean
from bandit_gym.source import is_our_file


def load_class(name: str) -> tuple[type, dict[str, str]]:
    """The class of a `file.py:Class`, and the hashes of the files behind it."""
    file, _, class_name = name.rpartition(":")
    module, files = load_file(file)
    return class_in(module, file, class_name), files


def class_in(module: ModuleType, home: str, name: str) -> type:
    found = getattr(module, name, None)
    if not isinstance(found, type):
        raise InputError(f"{home} has no class {name!r}{did_you_mean(name, classes_in(module))}")
    return found


def classes_in(module: ModuleType) -> dict[str, type]:
    return {name: each for name, each in vars(module).items() if isinstance(each, type)}


def load_file(name: str) -> tuple[ModuleType, dict[str, str]]:
    """The file as a module, and hashes of it and of the neighbours that it imports.

    None of them stays in `sys.modules`. So an edit is always seen, and they are pickled with
    their code, for workers that cannot read the folder.
    """
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"there is no file {name!r} (looked for {path})")
    source, module = path.read_bytes(), ModuleType(f"bandit_gym_user_{path.stem}")
    module.__file__ = str(path)
    # A neighbour that was imported before may have been edited since.
    hidden = {each: sys.modules.pop(each) for each in list(sys.modules) if is_in(each, path.parent)}
    wrote_bytecode = sys.dont_write_bytecode
    # Python dates cached bytecode to the second, which a quick edit can slip past.
    sys.dont_write_bytecode = True
    try:
        files = run_beside_neighbours(module, source, path)
    except (Exception, SystemExit) as error:
        raise fault(name, "loading", error) from None
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.modules.update(hidden)
    # The file may have been saved again during a slow import: hash the text that ran.
    sources = {file: file.read_bytes() for file in files} | {path: source}
    return module, {
        file.relative_to(path.parent).as_posix(): hashlib.sha256(sources[file]).hexdigest()
        for file in sorted(sources)
    }


def run_beside_neighbours(module: ModuleType, source: bytes, path: Path) -> list[Path]:
    """Run a file's source in the module, and return the neighbours that it imported."""
    known = set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))  # as for a script
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.path.remove(str(path.parent))
        neighbours = [each for each in set(sys.modules) - known if is_in(each, path.parent)]
        sys.modules.pop(module.__name__, None)
        files = [Path(str(sys.modules.pop(each).__file__)) for each in neighbours]
    return files


def is_in(module: str, folder: Path) -> bool:
    """Whether a loaded module is Python source from the folder itself, and no installed library."""
    top = module.partition(".")[0]
    file = str(getattr(sys.modules[module], "__dict__", {}).get("__file__"))
    home = f"{folder}{os.sep}{top}"
    if not (file == f"{home}.py" or (file.startswith(home + os.sep) and file.endswith(".py"))):
        return False
    return not is_our_file(file) and not any(folder.glob("*.dist-info"))
