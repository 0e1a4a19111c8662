"""The docs' examples run, their links lead somewhere, and the reference has every public name."""

import doctest
import inspect
import re
import shlex
from functools import partialmethod
from pathlib import Path

import distributed
import pytest
import typer

import kmeans_c
import kmeans_c.dask
from kmeans_c import cli

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
REFERENCE = PAGES["docs/reference.md"]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC = {name: getattr(kmeans_c, name) for name in kmeans_c._HOMES} | {
    "KMeans.from_centers": kmeans_c.KMeans.from_centers,
    "kmeans_c.dask.KMeans": kmeans_c.dask.KMeans,
}
COMMANDS = typer.main.get_command(cli.app).commands


def check_session(text, names, title):
    session = doctest.DocTestParser().get_doctest(text, names, title, title, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(session, clear_globs=False)
    assert attempted > 0
    assert failed == 0
    names |= session.globs


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```py" in text])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Workers as threads start sooner, and nothing listens beyond this machine.
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    start = partialmethod(distributed.Client.__init__, processes=False, **local)
    monkeypatch.setattr(distributed.Client, "__init__", start)
    names = {"__name__": "__main__"}
    for language, text in FENCE.findall(PAGES[page]):
        if language == "pycon":
            check_session(text, names, page)
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        elif page == "docs/tutorial.md":
            for program, *arguments in map(shlex.split, text.splitlines()):
                assert program == "kmeans-c"
                assert cli.run(arguments) == 0


def test_the_docstrings_example():
    check_session(kmeans_c.KMeans.__doc__, {}, "KMeans")


def parameters(function):
    """A default that is a function is written as an ellipsis."""
    return [
        (it.name, it.kind, ... if inspect.isfunction(it.default) else it.default)
        for it in inspect.signature(function).parameters.values()
    ]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_reference_has_each_signature(name):
    written = re.search(rf"`{re.escape(name)}\(([^`]*)\)`", REFERENCE)
    assert written
    assert parameters(eval(f"(lambda {written[1]}: None)")) == parameters(PUBLIC[name])


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_commands_options(name):
    shared = re.search(r"## Commands\n\n(.*?)\n\n", REFERENCE, re.DOTALL)[1]
    own = re.search(rf"`kmeans-c {name} (.*?)`", REFERENCE)[1]
    options = [it for it in COMMANDS[name].params if it.param_type_name == "option"]
    expected = {"--help", *((it.secondary_opts or it.opts)[0] for it in options)}
    assert set(re.findall(r"-[-\w]+", shared + own)) == expected


@pytest.mark.parametrize("page", PAGES)
def test_links_to_pages_and_pictures(page):
    broken = []
    for file, anchor in re.findall(r"\]\(([\w./-]+\.(?:md|png))?(?:#([\w-]+))?\)", PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((file, anchor))
    assert not broken


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
