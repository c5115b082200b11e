"""The manual names every command, flag, route, parameter, tool and setting, and its links lead somewhere."""

import re

import pytest

from api.config import load
from api.http.app import create_app
from tests.compatibility import interface
from tests.rig.places import ROOT
from tests.rig.processes import write_config

PAGES = {path.name: path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md"))}
REFERENCE = PAGES["reference.md"]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    made = create_app(load(write_config(tmp_path_factory.mktemp("manual"))))
    with made.state.service.store:
        yield made


def mentions(text, name):
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) is not None


def row(start):
    """The reference's row for a command or route, and the text of the pages that it links to."""
    found = re.search(rf"^\| `{re.escape(start)}[` ?].*", REFERENCE, re.MULTILINE)
    assert found, f"docs/reference.md has no row for `{start}`"
    return found[0], "\n".join(PAGES[name] for name in re.findall(r"\]\((\w+\.md)", found[0]))


@pytest.mark.parametrize(("command", "flags"), interface.commands().items())
def test_each_command_and_flag_is_listed_and_explained(command, flags):
    listed, explained = row(command) if command else (REFERENCE, PAGES["configuration.md"])
    assert [name for name in (command, *flags) if not mentions(explained, name)] == []
    assert [flag for flag in flags if not mentions(listed, flag)] == []


def test_each_route_and_parameter_is_listed_and_explained(app):
    for method, path in interface.routes(app):
        assert path == "/openapi.json" or path in row(f"{method} {path}")[1], path
    for method, path, name in interface.parameters(app):
        assert all(mentions(text, name) for text in row(f"{method} {path}")), (path, name)


def test_the_reference_lists_nothing_that_is_gone(app):
    commands, routes = (
        re.search(rf"## {part}\n(.*?)\n## ", REFERENCE, re.S)[1] for part in ("Commands", "Routes")
    )
    for command, rest in re.findall(r"^\| `(\w+)(.*?)` \|", commands, re.MULTILINE):
        assert set(re.findall(r"--[\w-]+", rest)) == set(interface.commands()[command])
    assert set(re.findall(r"^\| `(\w+) ([^`?]+)", routes, re.MULTILINE)) == set(interface.routes(app))


def test_each_mcp_tool_is_explained(app):
    assert [tool.name for tool in interface.tools(app) if f"`{tool.name}`" not in PAGES["mcp.md"]] == []


def test_each_setting_is_in_a_table_on_its_sections_page():
    missing = []
    for key in interface.settings():
        section, *_, name = key.split(".") * 2
        home = re.search(rf"^\|.*`\[+{section}\]+`.*", PAGES["configuration.md"], re.MULTILINE)
        assert home, f"docs/configuration.md does not list [{section}]"
        page = PAGES[next(iter(re.findall(r"\]\((\w+\.md)", home[0])), "configuration.md")]
        keys = " ".join(re.findall(r"^\|([^|]*)\|", page, re.MULTILINE))
        # The keys of an inline table may be explained in the row of the key that holds it.
        inline = key.count(".") > 1 and re.search(
            rf"^\| `{key.split('.')[-2]}`.*\b{name}\b", page, re.MULTILINE
        )
        if key != section and not mentions(keys, name) and not inline:
            missing.append(key)
    assert missing == []


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *(ROOT / "docs" / name for name in PAGES)], ids=lambda p: p.name
)
def test_links_lead_to_a_file_and_a_heading(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                file,
                anchor,
            )


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\((\w+\.md)", PAGES["README.md"]))
    assert sorted(PAGES.keys() - listed - {"README.md"}) == [], "Add it to docs/README.md, under its reader."


def test_the_architecture_names_every_part_and_none_that_is_gone():
    named = set(re.findall(r"`((?:api|crawler|schedules|store|tests)/[\w/.]*)`", PAGES["architecture.md"]))
    parts = {
        f"{file.parent.relative_to(ROOT)}/"
        for package in ("api", "crawler")
        for file in (ROOT / package).glob("*/__init__.py")
    }
    assert sorted(parts - named) == []
    assert [path for path in named if not (ROOT / path).exists()] == []
