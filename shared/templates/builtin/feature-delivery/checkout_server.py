# /// script
# requires-python = ">=3.10"
# dependencies = ["mcp==2.4.1"]
# ///
"""An MCP server for what the git and filesystem servers lack: fetching, pushing, searching, removing and testing.

Usage: checkout_server.py FOLDER TEST_COMMAND...
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

TEST_SECONDS = 800  # within the timeout_seconds of the nodes that run tests
MOST_CHARACTERS = 8000  # of an answer, since a model reads it

if len(sys.argv) < 3:
    sys.exit(__doc__)
folder, *test_command = sys.argv[1:]
# Without this, git would look further up, and work on whatever repository lies around the folder.
if not os.path.exists(os.path.join(folder, ".git")):
    sys.exit(f"{folder} is no clone; make one with: git clone URL {folder}")
server = MCPServer("checkout", log_level="WARNING")


def git(*arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(
        ["git", *arguments],
        cwd=folder,
        env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in ok:
        raise ToolError(f"git {arguments[0]}: {done.stderr.strip()}")
    return done.stdout.strip()


@server.tool(structured_output=False)
def start_branch(repository: str, branch: str, base: str) -> dict[str, str]:
    """Starts a new branch at the tip of origin's base. What an earlier run left uncommitted is stashed."""
    origin = git("config", "remote.origin.url")
    if not re.search(rf"[:/]{re.escape(repository)}(\.git)?/?$", origin, re.IGNORECASE):
        raise ToolError(f"{folder} is not a clone of {repository}")
    git("check-ref-format", "--branch", branch)
    git("fetch", "--prune", "origin")
    if git("rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{branch}", ok=(0, 1)):
        raise ToolError(f"origin already has a branch {branch}; choose a new name")
    git("stash", "push", "--include-untracked", "--message", f"left over before {branch}")
    git("switch", "--no-track", "--force-create", branch, f"refs/remotes/origin/{base}")
    return {"sha": git("rev-parse", "HEAD")}


@server.tool(structured_output=False)
def grep(pattern: str, path: str = ".") -> str:
    """Finds the lines that match an extended regular expression, in the files under path that git does not ignore."""
    found = git("grep", "--untracked", "-I", "-n", "-E", "-e", pattern, "--", path, ok=(0, 1))
    if len(found) > MOST_CHARACTERS:
        return found[:MOST_CHARACTERS] + "\n[There is more. Narrow the pattern or the path.]"
    return found or "No line matches."


@server.tool(structured_output=False)
def remove_file(path: str) -> str:
    """Removes one file from the checkout."""
    literal = f":(literal){path}"
    git("add", "--intent-to-add", "--", literal)  # git removes only what it knows of
    git("rm", "--force", "--", literal)
    return f"Removed {path}."


@server.tool(structured_output=False)
def run_tests() -> dict[str, object]:
    """Runs the project's tests, and returns whether they passed, with the end of their output."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            tests = subprocess.Popen(
                test_command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise ToolError(f"cannot run {shlex.join(test_command)}: {error}") from error
        note = ""
        try:
            tests.wait(TEST_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(tests.pid, signal.SIGKILL)
            tests.wait()
            note = f"\n[Killed after {TEST_SECONDS} seconds.]"
        log.seek(0)
        output = log.read()[-MOST_CHARACTERS:] + note
    return {"command": shlex.join(test_command), "passed": tests.returncode == 0, "output": output}


@server.tool(structured_output=False)
def push(branch: str, parent: str) -> dict[str, str]:
    """Pushes the one commit that the checked-out branch has after parent, never by force, and returns its id."""
    if git("branch", "--show-current") != branch:
        raise ToolError(f"{folder} is no longer on the branch {branch}")
    sha, *parents = git("rev-list", "--parents", "--max-count=1", "HEAD", "--").split()
    if parents != [parent]:
        raise ToolError(f"{branch} is not exactly one commit after {parent}; see its git log")
    git("push", "origin", f"{sha}:refs/heads/{branch}")
    return {"sha": sha}


server.run()
