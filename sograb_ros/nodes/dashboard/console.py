"""The operator's controls in a terminal."""

import os
import select
import sys
import threading

from sograb_ros.errors import InputError
from sograb_ros.msg import RunStatus
from sograb_ros.nodes.dashboard.follower import OVER, Follower, headline, progress
from sograb_ros.srv import Command
from sograb_ros.suites.registry import DEFAULT

_PERIOD = 0.1  # s between looks at the run and the keyboard
_HELP = """\
start              begin the run
ok                 confirm that you have done what the prompt asks
success, unsuccessful, partial SECONDS
                   answer a prompt that asks how a grasp by hand went
pause, resume      hold the run after the step in hand, and go on
skip               leave this trial out; a later resume of the run takes it up
redo [TRIAL]       start this trial again, or queue a recorded one
correct OUTCOME [SECONDS] [TRIAL]
                   change the last outcome to success, unsuccessful, or partial with
                   the seconds from the lift to the drop
abort              stop the arm and end the run, which can be resumed
status             show where the run stands"""

_PLAIN = ("start", "confirm", "pause", "resume", "skip", "abort")
_OUTCOMES = ("success", "partial", "unsuccessful")
_ALIASES = {"ok": "confirm", "y": "confirm", "yes": "confirm", "stop": "abort"}


class Console(Follower):
    """Prints each trial, prompt and fault, and sends each typed line to the runner."""

    default_name = "console"

    def setup(self) -> None:
        """Start with nothing said."""
        super().setup()
        self.left = threading.Event()  # set when the input ends
        self._said: dict[str, object] = {}
        self._prompt_id = 0  # of the prompt that was printed last

    def start(self) -> None:
        """Talk to the operator on the worker."""
        self.on_worker(self._converse)

    def _converse(self) -> None:
        keyboard, pending = sys.stdin.fileno(), b""
        _say("Type help for the commands.")
        try:
            while not self.closing.is_set():
                # What was typed before a prompt was printed is no answer to it, so read first.
                if select.select([keyboard], [], [], _PERIOD)[0]:
                    if not (typed := os.read(keyboard, 4096)):
                        return
                    *lines, pending = (pending + typed).split(b"\n")
                    for line in lines:
                        self._obey(line.decode(errors="replace").strip())
                self._narrate()
            self._narrate()
        finally:
            self.left.set()

    def _obey(self, line: str) -> None:
        if line.lower() in ("help", "?"):
            _say(_HELP)
        elif line.lower() in ("", "status"):
            _say(describe(self))
        else:
            try:
                request = parse_command(line)
                if request.command in ("confirm", "outcome") and not self._prompt_id:
                    raise InputError("there is nothing to confirm")
            except InputError as error:
                _say(f"Refused: {error}")
                return
            request.prompt_id = self._prompt_id
            taken = f"Taken: {request.command}"
            self.send(request, lambda error: _say(f"Refused: {error}" if error else taken))

    def _narrate(self) -> None:
        if not (status := self.status):
            return
        said = self.account()
        news = {  # each is printed when its key changes
            "result": ((status.last_trial, said["result"]), said["result"]),
            "trial": (status.trial, said["trial"] and f"{said['trial']} ({said['progress']})"),
            **{subject: (said[subject],) * 2 for subject in ("cautions", "fault")},
            "request": ((_request(status), status.prompt_id), _request(status)),
        }
        for subject, (key, words) in news.items():
            if words and key != self._said.get(subject):
                _say(words)
            self._said[subject] = key
        self._prompt_id = status.prompt_id


def parse_command(line: str) -> Command.Request:
    """Return the request for a line such as `pause` or `correct partial 2.5`."""
    word, *rest = line.split() or [""]
    request = Command.Request(command=_ALIASES.get(word.lower(), word.lower()))
    if request.command in _OUTCOMES:
        request.command, rest = "outcome", [word, *rest]
    if request.command in ("correct", "outcome"):
        request.outcome, request.t_dropped = DEFAULT.read_correction(rest)
    elif request.command not in (*_PLAIN, "redo"):
        raise InputError(f"{word!r:.40} is not one of {', '.join(_PLAIN)}, redo, correct or status")
    if rest and request.command in ("redo", "correct"):
        request.trial = rest.pop(0)
    if rest:
        raise InputError(f"{request.command} does not take {rest[0]!r:.40}")
    return request


def describe(follower: Follower) -> str:
    """Return all that is known of the run."""
    if not (status := follower.status):
        return "No runner has been heard yet."
    said = follower.account() | {"standing": follower.standing()}
    commands = ", ".join(status.commands) or "none"
    order = "headline", "trial", "progress", "result", "standing", "cautions", "fault", "prompt"
    return "\n".join([*filter(None, map(said.get, order)), f"Commands now: {commands}"])


def _request(status: RunStatus) -> str:
    """Say what the run waits for, if anything."""
    if status.state in OVER:
        return f"{headline(status)}, {progress(status)}"
    answers = ", unsuccessful, or partial SECONDS" * ("outcome" in status.commands)
    return {
        "starting": headline(status),
        "waiting": f">> {progress(status)}. Stand clear of the arm, and type start.",
        "prompt": f">> {status.prompt.rstrip('.')}. Then type ok{answers}.",
        "paused": ">> Paused. Type resume, skip, redo or abort.",
        "fault": ">> Mend the fault and type resume to run the trial again, or skip or abort.",
    }.get(status.state, "")


def _say(words: str) -> None:
    """Print to standard error. A control code in a name must not reach the terminal."""
    text = "".join(c if c.isprintable() or c == "\n" else "?" for c in words)
    print(f"{text}\n", end="", file=sys.stderr, flush=True)
