import subprocess
import sys
from pathlib import Path

from conftest import need

ROOT = Path(__file__).parents[1]


def test_a_wheel_and_a_git_url_install_and_run_the_sample(tmp_path):
    """In an environment with only the declared dependencies, outside the checkout."""
    need((ROOT / ".git").exists(), "this is not a git checkout")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    run(sys.executable, "-m", "venv", "env")
    pip = ["env/bin/python", "-m", "pip"]
    run(*pip, "wheel", "--no-deps", ROOT)
    for name, source in (("wheel", next(tmp_path.glob("*.whl"))), ("git", f"git+{ROOT.as_uri()}")):
        run(*pip, "uninstall", "--yes", "sentpos")
        run(*pip, "install", "--constraint", ROOT / "requirements.lock", source)
        run("env/bin/sentpos", "study", "--sample", "--db", f"{name}.duckdb", "--output", name)
        run("env/bin/sentpos", "evaluate", "--db", f"{name}.duckdb")
        run("env/bin/sentpos", "summarize", "--db", f"{name}.duckdb")
        assert (tmp_path / name / "figure-1-words.png").exists()
