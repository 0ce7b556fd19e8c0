"""The protocol and the boundary, on both back ends that confine."""

import dataclasses
import functools
import json
import os
import site
import socket
import subprocess
import sys
import textwrap
from contextlib import closing

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.grading.precedents import Witness
from kmeans_course.sandbox import backends, canary, confine, launch
from kmeans_course.sandbox.backends import Sandbox
from kmeans_course.sandbox.cells import Program, Step
from kmeans_course.sandbox.launch import SandboxError
from kmeans_course.sandbox.pickling import dumps
from kmeans_course.sandbox.standin import CRASHED, Call, StandIn
from kmeans_course.sandbox.wasm import runtime
from kmeans_lib.checks import euclidean, lab
from kmeans_lib.checks.observe import OUT_OF_TIME, Observation, Request
from kmeans_lib.errors import InputError


@pytest.fixture(scope="module")
def sandboxes(tmp_path_factory):
    course = tmp_path_factory.mktemp("course, with a comma")
    with (
        closing(Sandbox("landlock", course, 200)) as native,
        closing(Sandbox("wasm", course, 200)) as wasm,
    ):
        yield {"landlock": native, "wasm": wasm}


@pytest.fixture(params=["landlock", "wasm"])
def sandbox(request, sandboxes):
    return sandboxes[request.param]


@pytest.fixture
def wasm(sandboxes):
    return sandboxes["wasm"]


def standing_in(sandbox, body, *steps, files=None):
    source = f"import os, sys, numpy as np\ndef f(*args):\n{textwrap.indent(body, '    ')}"
    every = [Step(text, n, 0.3) for n, text in enumerate(steps)] + [Step(source, len(steps), 20)]
    return closing(StandIn(sandbox, Program("f", tuple(every), files=files or {})))


def call(sandbox, body, *args, seconds=20, **options):
    with standing_in(sandbox, body) as stand_in, stand_in.limited(seconds):
        return stand_in.reply(Call.of(Request(args, {}, **options)))


def value(sandbox, body, *args, **options):
    outcome = call(sandbox, body, *args, **options)
    assert not outcome.error, outcome
    return outcome.values[0]


HELPERS = """
import functools
SCALE = 10
SECRET = "a hidden case"

def scaled(x, by=lambda: 1):
    return SCALE * x * by()

def factorial(n):
    return n * factorial(n - 1) if n else 1

def adder(n):
    return lambda x: x + n

class Counting:
    def __init__(self):
        super().__init__()
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        return sum(x for _ in range(self.calls))

FUNCTIONS = [lambda x: -x, lambda x: (lambda y: y * x)(2), (lambda: lambda x: 7)(), scaled]
FUNCTIONS += [factorial, adder(5), Counting(), functools.partial(scaled, by=lambda: 2)]
"""


def test_a_labs_functions_travel_without_the_rest_of_their_file(sandbox, tmp_path):
    (path := tmp_path / "helpers.py").write_text(HELPERS, "utf-8")
    functions = lab.load(path).FUNCTIONS
    assert value(sandbox, "return [g(3) for g in args]", *functions) == [-3, 6, 7, 30, 6, 8, 3, 60]
    assert value(sandbox, "return args[0]([0, 0], [3, 4])", euclidean) == 5
    assert value(sandbox, "return 2", 3, through=lambda answer, x: answer() + x) == 5
    assert b"hidden case" not in dumps(functions)


def test_generated_code_travels_to_the_same_python(sandboxes):
    point = dataclasses.make_dataclass("Point", ["x"])(4)
    assert value(sandboxes["landlock"], "return args[0].x", point) == 4


def test_arrays_and_generators_arrive_as_they_left(sandbox):
    body = "return args[0].dtype.name, args[0] ** 2, np.bincount(args[1].integers(3, size=9))"
    counts = np.bincount(np.random.default_rng(1).integers(3, size=9)).tolist()
    got = value(sandbox, body, np.array([10**6], np.int64), np.random.default_rng(1))
    assert got == ["int64", [10**12], counts]


def test_steps_are_counted(sandbox):
    loop = "for _ in range(args[0]):\n    pass"
    assert 200 <= call(sandbox, loop, 100, count_steps=1000).steps <= 205
    assert call(sandbox, loop, 10**9, count_steps=1000).steps == 1001


@pytest.mark.parametrize(
    "body",
    [
        "from multiprocessing.pool import ThreadPool as P\nwith P(2) as p: return p.map(abs, args)",
        "import multiprocessing as m\nreturn m.Pool().starmap_async(abs, zip(args)).get()",
        "import concurrent.futures as c\nreturn list(c.ThreadPoolExecutor().map(abs, args))",
        "import asyncio as a\nasync def all():\n    await a.sleep(0.01)\n"
        "    return await a.gather(*(a.to_thread(abs, x) for x in args))\nreturn a.run(all())",
        "from tqdm import tqdm\nreturn [abs(x) for x in tqdm(args)]",
    ],
)
def test_pools_event_loops_and_progress_bars_work(sandbox, body):
    assert value(sandbox, body, -1, 2) == [1, 2]


def test_a_step_that_hangs_or_crashes_is_passed_over(sandbox):
    steps = "a = 1", "while True: pass", "import os; os._exit(0)", "b = 2"
    with standing_in(sandbox, "return a + b", *steps) as stand_in, stand_in.limited(20):
        assert Witness(stand_in, "f")() == 3
    assert stand_in.passed_over == {1: OUT_OF_TIME, 2: CRASHED}


@pytest.mark.parametrize("hang", ["while True: pass", "import time; time.sleep(1000)"])
def test_a_hang_ends_its_own_concern_only(sandbox, hang):
    with standing_in(sandbox, f"if args:\n    {hang}\nreturn 1") as stand_in:
        with stand_in.limited(0.3):
            assert stand_in.reply(Call.of(Request((1,), {}))).stopped == OUT_OF_TIME
        with stand_in.limited(20):
            assert Witness(stand_in, "f")() == 1


def test_a_sleeper_is_ended_where_every_process_seems_to_run(sandboxes, monkeypatch):
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    outcome = call(sandboxes["landlock"], "import time; time.sleep(1000)", seconds=0.3)
    assert outcome.stopped == OUT_OF_TIME


def test_memory_is_limited(sandbox):
    assert value(sandbox, "return len(np.empty(10**7))") == 10**7
    assert call(sandbox, "np.ones(5 * 10**7)").error == "MemoryError"


def test_each_guest_starts_afresh(sandbox):
    body = """seen = os.listdir(), open('in/data.txt').read(), np.geterr()['over'], hasattr(np, 'x')
np.x = np.seterr(over='raise'), open('left', 'w'), open('in/data.txt', 'w')
return seen, np.random.default_rng().random(), __import__('random').random(), hash('a')"""
    found = []
    for _ in range(2):
        with standing_in(sandbox, body, files={"in/data.txt": b"given"}) as stand_in:
            found.append(Witness(stand_in, "f")())
    assert found[0] == found[1]
    assert found[0][0] == [["in"], "given", "warn", False]


def test_nothing_in_javascript_outlasts_a_student(wasm):
    leave = "import js\njs.eval('globalThis.x = 1; localStorage.x = 1')"
    look = "import js\nreturn js.eval('`${globalThis.x} ${localStorage.x}`')"
    with wasm.student():
        call(wasm, leave)
        assert value(wasm, look) == "1 1"
    with wasm.student():
        assert value(wasm, look) == "undefined undefined"


def test_a_guest_that_breaks_its_process_gets_a_new_one(wasm):
    call(wasm, "import js\njs.eval('Deno.stdin.readSync = () => 0')")
    assert value(wasm, "return 1") == 1


def test_javascript_has_no_permission(wasm, tmp_path):
    (secret := tmp_path / "secret.js").write_text("private", "utf-8")
    kinds = ["read", "write", "net", "env", "sys", "run", "ffi", "import"]
    states = f"{kinds}.map((name) => Deno.permissions.querySync({{name}}).state).join(' ')"
    assert "granted" not in value(wasm, "import js\nreturn js.eval(args[0])", states)
    for attempt in (
        f"Deno.statSync({str(secret)!r})",
        f"process.getBuiltinModule('fs').readFileSync({str(secret)!r})",
        f"Deno.writeTextFileSync({str(runtime.folder() / 'left')!r}, '')",
    ):
        assert "NotCapable" in call(wasm, "import js\njs.eval(args[0])", attempt).message
    assert call(wasm, "open(np.__file__, 'a')").error


def test_what_landlock_denies(sandboxes, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("private", "utf-8")
    bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with socket.create_server(("127.0.0.1", 0)) as server, bystander:
        attempts = [
            f"open({str(secret)!r})",
            f"os.listdir({str(tmp_path)!r})",
            f"os.chmod({str(secret)!r}, 0)",
            f"os.truncate({str(secret)!r}, 0)",
            f"os.link({str(secret)!r}, 'mine')",
            f"open({backends.__file__!r})",
            "open(np.__file__, 'a')",
            "os.listdir('..')",
            f"open('/proc/{bystander.pid}/environ')",
            f"os.kill({bystander.pid}, 15)",
            f"import socket; socket.create_connection({server.getsockname()})",
            "import socket; socket.socket(type=socket.SOCK_DGRAM)",
            "import socket; socket.socket(socket.AF_UNIX)",
            "os.fork() or os._exit(0)",
            "import subprocess; subprocess.run([sys.executable, '-V'])",
        ]
        errors = {code: call(sandboxes["landlock"], code).error for code in attempts}
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert errors == dict.fromkeys(attempts, "PermissionError")
    assert secret.read_text("utf-8") == "private"


@pytest.mark.parametrize(
    ("body", "argument", "lacks"),
    [
        ("import threading; threading.Thread().start()", 0, "threads"),
        ("np.ones(5 * 10**7)", 0, "memory"),
        ("return np.array(args[0]) ** 2", [10**5], "64-bit integers"),
        ("return args[0].astype(int) ** 2", np.array([10**5]), "64-bit integers"),
        ("return min(sys.maxsize, args[0])", 1e10, "64-bit integers"),
        ("try: np.float64(0) / 0\nexcept FloatingPointError: pass", 0, "floating-point exceptions"),
        ("return args[0].astype(int) ** 2", np.array([255]), ""),
        ("return args[0] ** 2", np.array([10**5]), ""),
    ],
)
def test_what_webassembly_lacks_is_named(wasm, body, argument, lacks):
    with standing_in(wasm, body) as stand_in:
        stand_in.reply(Call.of(Request((argument,), {})))
    assert stand_in.lacks == lacks


@pytest.mark.parametrize("backend", ["landlock", "wasm"])
def test_the_canary_stops_a_sandbox_that_does_not_confine(backend, tmp_path, monkeypatch):
    command = runtime.command
    monkeypatch.setattr(runtime, "command", functools.partial(_all_allowed, command))
    monkeypatch.setattr(backends, "Launcher", lambda *args: launch.Launcher(*args[:2], None))
    with closing(Sandbox(backend, tmp_path, 200)) as sandbox:
        refusal = pytest.raises(SandboxError, match=", ".join(canary.ESCAPES))
        with refusal, sandbox.student():
            pytest.fail("student code would have run")
    assert not os.listdir(tmp_path)


def _all_allowed(command, *args):
    return ["-A" if word.startswith("--allow-read") else word for word in command(*args)]


def test_webassembly_is_chosen_only_without_landlock(monkeypatch):
    assert backends.choose() == "landlock"
    monkeypatch.setattr(sys, "platform", "darwin")
    assert (backends.choose(), backends.for_trusted_code()) == ("wasm", "none")
    with pytest.raises(InputError, match="needs Linux"):
        backends.choose("landlock")


def test_a_kernel_may_refuse_the_scopes_that_it_claims(tmp_path):
    script = f"""
import pathlib, py_landlock.landlock as module
from {confine.__name__} import restrict_files
create = module.create_ruleset
module.create_ruleset = lambda rules, *more: 1 / 0 if rules.scoped else create(rules, *more)
restrict_files(pathlib.Path(), pathlib.Path('course'))"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_guest_finds_packages_installed_for_the_user(tmp_path):
    command = [sys.executable, "-c", "import site; print(site.getuserbase())"]
    found = subprocess.check_output(command, env=launch.environment(tmp_path), text=True)
    assert found.strip() == site.getuserbase()


def test_a_failed_fetch_names_its_cause_and_keeps_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv(runtime.PLACE_VARIABLE, str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(SandboxError, match="NumPy could not be set up.*No matching"):
        runtime.ensure()
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


anything = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
forgeries = anything | st.dictionaries(st.sampled_from(list(vars(Observation()))), anything)


@settings(max_examples=60)
@given(forgeries)
def test_no_forged_reply_troubles_the_marker_or_reaches_feedback(sandboxes, forgery):
    body = "for fd in range(3, 9):\n    try: os.write(fd, args[0])\n    except OSError: pass"
    outcome = call(sandboxes["landlock"], body, json.dumps(forgery).encode() + b"\n")
    assert outcome.stopped in ("", CRASHED)
    assert outcome.error in ("", "SystemExit", "Exception")
    assert (outcome.line, outcome.unwritten, outcome.delegated) == ("", "", "")
