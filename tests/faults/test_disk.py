"""A disk that is full or read-only, damaged files, and two processes on one folder."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from faults.harness import INTO_OUT, RACE, ending, outcome, stamps, wait_for

from bandit_gym.race.execute.array_files import read_arrays, write_arrays


def usable(*wrapper):
    """The words of a command that runs another, if this system lets it."""
    if subprocess.run(["env", *wrapper, "true"], capture_output=True).returncode:
        pytest.skip(f"{wrapper[0]} is missing or not allowed")
    return wrapper


def test_a_full_disk_is_named_and_keeps_the_finished_runs(launch, recovers):
    shell = usable("unshare", "--map-root-user", "--mount")
    # The small disk ends with the process, so its files are copied out.
    script = """
        mkdir out && mount -t tmpfs -o size=64k none out && "$@"
        status=$?; cp -a out kept; exit $status
    """
    status, errors = ending(launch(*RACE, *INTO_OUT, under=[*shell, "sh", "-c", script, "sh"]))
    Path("kept").replace("out")
    assert (status, "Traceback" in errors) == (1, False)
    assert "npz: the disk is full; free some space" in errors
    assert 0 < len(stamps("out")) < 6
    recovers()


def test_a_write_that_fails_halfway_leaves_no_half_file(launch, recovers):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (35_000, 35_000))"
    status, errors = ending(launch(*RACE, *INTO_OUT, after=limit))
    assert (status, "Traceback" in errors) == (1, False)
    assert "runs.csv: the file is larger than allowed" in errors
    assert set(map(str, stamps("out", "*"))) == {"out/experiment.json"}
    recovers()


def test_a_read_only_folder_is_named_and_left_alone(launch, finished):
    # Root may write anywhere, until it gives that right up.
    under = usable("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    before = stamps("out", "**/*")
    finished.chmod(0o555)
    status, errors = ending(launch(*RACE, "--runs", 1000, *INTO_OUT, under=under))
    finished.chmod(0o755)
    assert (status, "Traceback" in errors) == (1, False)
    assert ": permission denied; change the permissions" in errors
    assert stamps("out", "**/*") == before


def test_cut_batches_and_compiled_code_are_made_again(launch, finished, unbroken):
    (cache := Path("cache")).mkdir()
    for code in Path(os.environ["BANDIT_GYM_CACHE"]).glob("[!.]*"):
        (cache / code.name).write_bytes(code.read_bytes()[:2000])
    cut, empty, _ = finished.glob("batches/ucb*/*.npz")
    os.truncate(cut, 2000)
    os.truncate(empty, 0)
    batches, codes = stamps("out"), stamps(cache, "*")
    assert ending(launch(*RACE, *INTO_OUT, BANDIT_GYM_CACHE="cache")) == (0, "")
    assert outcome("out") == outcome(unbroken)
    assert {path for path, _ in stamps("out").items() - batches.items()} == {cut, empty}
    assert codes.items() - stamps(cache, "*").items()


def test_no_flipped_bit_in_a_batch_goes_unnoticed():
    # The array is longer than one read of the zip, so its header is met before its checksum.
    path, arrays = Path("batch.npz"), {"finals": np.arange(3000.0).reshape(1000, 3)}
    write_arrays(arrays, path)
    whole = path.read_bytes()
    for place in [*range(200), *range(len(whole) - 100, len(whole))]:
        for bit in (1, 2, 8):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            if read := read_arrays(path):
                np.testing.assert_equal(read, arrays)


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("runs.csv", "agent,run,cumulative_regret,total_reward\nucb,0,1.5,2", "command again"),
        ("summary.csv", "", "command again"),
        ("experiment.json", '{"format": 1, "env', "restore it"),
        ("experiment.json", '{"format": 1}', "restore it"),
    ],
)
def test_a_cut_result_is_named(command, finished, name, content, remedy):
    (finished / name).write_text(content)
    status, _, errors = command("report", "out")
    assert status == 2
    assert f"{name} is damaged" in errors
    assert remedy in errors


def test_a_second_process_is_turned_away_and_the_first_ends_well(launch, command, unbroken):
    first = launch(*RACE, *INTO_OUT, MISHAP="stall")
    wait_for(first, "stalled-*")
    status, _, errors = command(*RACE, "--runs", 1000, *INTO_OUT)
    assert (status, "another process is writing to out" in errors) == (2, True)
    Path("go").touch()
    assert ending(first) == (0, "")
    assert outcome("out") == outcome(unbroken)
