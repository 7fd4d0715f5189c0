"""Smoke-test each way to install Opinor, in a fresh virtual environment outside the checkout.

`wheel` and `git` have only the base dependencies, and network access is blocked. Every other name is an extra, which
is installed alone. `git` installs the last commit. spaCy's parser is copied from the current environment.
"""

import argparse
import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).parents[1]
_MAX_WHEEL_BYTES = 50_000_000
_EXTRAS_WITH_PARSER = ("classic", "papers", "benchmarks")
_NETWORK_BLOCKER = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
"""
_TEXT = "'Local fishermen oppose the charge.'"
_EXPECT_OPINION = '| grep -q \'"text": "oppose"\''
_TRAIN = "opinor train examples/town-hall/train --labels Speaker=source,Topic=target,Praise=positive,Criticism=negative"
_BASE_SMOKE_TEST = f"""
opinor extract --text {_TEXT} {_EXPECT_OPINION}
for suffix in jsonl csv xlsx; do opinor extract examples/harbour-news.csv -o out.$suffix --workers 2; done
opinor report out.jsonl -o report.html
opinor convert out.jsonl -o to-correct
opinor evaluate to-correct --model default
"""
SMOKE_TESTS = {
    "wheel": _BASE_SMOKE_TEST,
    "git": _BASE_SMOKE_TEST,
    "accurate": f"HF_HOME=${{HF_HOME:-~/.cache/huggingface}} XDG_CACHE_HOME=$PWD opinor extract --model mpqa "
    f"--text {_TEXT} {_EXPECT_OPINION}",
    "train": f"{_TRAIN} -o model --epochs 1\nopinor extract --model model --text {_TEXT} {_EXPECT_OPINION}",
    "classic": f"opinor extract --model classic --text {_TEXT} {_EXPECT_OPINION}\n{_TRAIN} -o model --scorer classic",
    # The command needs a licensed corpus, but has imported all that it uses when it rejects another directory.
    "papers": "(opinor reproduce examples 2>&1 || true) | grep -q 'is not the MPQA 2.0 corpus'",
    "documents": f"""
        python -c "import docx; file = docx.Document(); file.add_paragraph({_TEXT}); file.save('a.docx')"
        echo {_TEXT} > a.html
        printf '%s\\n' '%PDF-1.4' '1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj' \\
            '2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj' \\
            '3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>> endobj' \\
            '4 0 obj <<>> stream' 'BT /F 12 Tf 50 700 Td (Fishermen oppose it.) Tj ET' 'endstream endobj' \\
            'trailer <</Root 1 0 R>>' > a.pdf
        for suffix in docx html pdf; do opinor extract a.$suffix {_EXPECT_OPINION}; done""",
    "parquet": f"""
        opinor extract --text {_TEXT} -o a.parquet
        opinor extract a.parquet --text-column sentence {_EXPECT_OPINION}""",
    "pandas": f"""python -c "if True:
        import opinor, pandas
        assert list(opinor.extract_frame(pandas.DataFrame(dict(text=[{_TEXT}]))).expression) == ['oppose']" """,
    "spark": f"""SPARK_LOCAL_IP=127.0.0.1 python -c "if True:
        import opinor, pyspark.sql
        frame = pyspark.sql.SparkSession.builder.getOrCreate().createDataFrame([({_TEXT},)], 'text string')
        assert opinor.extract_frame(frame).first().expression == 'oppose'" """,
    "server": f"""
        opinor serve --port 0 2> log & trap "kill $!" EXIT
        for _ in $(seq 60); do grep -q 127.0.0.1 log || sleep 0.5; done
        curl -sS "$(grep -om1 'http://127.0.0.1:[0-9]*' log)/extract" -H 'Content-Type: application/json' \\
            -d '{{"text": "Fishermen oppose it."}}' {_EXPECT_OPINION}""",
    "spacy": f"""python -c "if True:
        import spacy
        nlp = spacy.blank('en')
        nlp.add_pipe('opinor')
        assert nlp({_TEXT})._.opinions[0].expression.text == 'oppose'" """,
    "benchmarks": "python -m benchmarks.speed examples --only interfaces --models default --scale 0.001 --rounds 1",
}


def build_wheel(directory: Path) -> Path:
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", directory, CHECKOUT], check=True
    )
    (wheel,) = directory.glob("*.whl")
    print(f"The wheel has {wheel.stat().st_size / 1e6:.1f} MB.", flush=True)
    if wheel.stat().st_size >= _MAX_WHEEL_BYTES:
        raise SystemExit(f"The wheel exceeds the limit of {_MAX_WHEEL_BYTES:,} bytes.")
    return wheel


def check_installation(name: str, wheel: Path, directory: Path) -> bool:
    python = directory / "env" / "bin" / "python"
    requirement = {"wheel": wheel, "git": f"git+{CHECKOUT.as_uri()}"}.get(name, f"{wheel}[{name}]")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", directory / "env"], check=True)
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile", requirement]
    subprocess.run(install, check=True)
    (site_packages,) = directory.glob("env/lib/*/site-packages")
    if name in _EXTRAS_WITH_PARSER:
        for path in Path(distribution("en_core_web_sm").locate_file("")).glob("en_core_web_sm*"):
            shutil.copytree(path, site_packages / path.name)
    if name in ("wheel", "git"):
        (site_packages / "offline.py").write_text(_NETWORK_BLOCKER)
        (site_packages / "offline.pth").write_text("import offline\n")
    for path in ("examples", "benchmarks"):
        shutil.copytree(CHECKOUT / path, directory / path)
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    process = subprocess.run(
        ["bash", "-ec", SMOKE_TESTS[name]], cwd=directory, env=environment, capture_output=True, text=True
    )
    print(f"{name}: " + (f"failed\n{process.stdout}{process.stderr}" if process.returncode else "works"), flush=True)
    return not process.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=SMOKE_TESTS, help="default: all")
    names, failure_count = parser.parse_args().names or list(SMOKE_TESTS), 0
    with TemporaryDirectory() as build_directory:
        wheel = build_wheel(Path(build_directory))
        for name in names:
            with TemporaryDirectory() as directory:
                failure_count += not check_installation(name, wheel, Path(directory))
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
