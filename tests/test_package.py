import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
DEMO = "import bot.cli.main as cli, qa_core.store.schema as schema; print(cli.__file__, schema.MIGRATIONS); cli.main()"


def test_the_demo_runs_from_the_wheel_alone(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", DEMO, "demo"], cwd=tmp_path, env=environment, input="", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(f"{tmp_path}/site/bot/cli/main.py {tmp_path}/site/migrations\n")
    assert "Understood as" in done.stdout


def test_the_core_knows_nothing_of_the_bot():
    sources = {file: file.read_text(encoding="utf-8") for file in (ROOT / "qa_core").rglob("*.py")}
    banned = ("from bot", "import bot", "slack_sdk", "slack_bolt")
    assert [file for file, text in sources.items() if any(words in text for words in banned)] == []
