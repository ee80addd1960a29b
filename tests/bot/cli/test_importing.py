import json

import pytest

FAQ = "id,question,answer\nvpn,How do I get VPN access?,Request it in the portal.\nwifi,Wifi password?,On the fridge.\n"


@pytest.fixture
def faq(tmp_path):
    path = tmp_path / "faq.csv"
    path.write_text(FAQ)
    return path


def test_import_then_export(run, faq):
    result = run("import", faq, "--collection", "it")
    assert result.exit_code == 0
    assert "2 added, 0 changed, 0 removed, 0 unchanged, 0 skipped.\nNew: 2 FAQ entries." in result.stdout
    assert "'it' is new" in result.stdout
    first = json.loads(run("export").stdout.splitlines()[0])
    assert (first["id"], first["questions"], first["collection"]) == ("vpn", ["How do I get VPN access?"], "it")
    assert "no collection 'hr'" in run("export", "--collection", "hr").stderr


def test_a_skipped_row_is_named_and_fails_the_command(run, faq):
    faq.write_text(FAQ + "desk,Where is my desk?,\n")
    result = run("import", faq)
    assert result.exit_code == 1
    assert "Skipped faq.csv, row 4: It has no answer." in result.stderr
    assert "2 added" in result.stdout


def test_a_missing_file(run, tmp_path):
    result = run("import", tmp_path / "typo.csv")
    assert result.exit_code == 1
    assert "typo.csv: No such file or directory. Check the path." in result.stderr


def test_sources_are_listed_updated_removed_and_restored(run, faq):
    assert "Nothing has been imported" in run("sources").stdout
    run("import", faq)
    assert run("sources").stdout.splitlines()[1].split()[2:5] == ["general", "2", "0"]
    faq.write_text(FAQ.replace("fridge", "door"))
    assert "changed entry    wifi  Wifi password?" in run("sources", "update", "--dry-run").stdout
    assert "1 changed" in run("sources", "update").stdout
    assert "no source '9'" in run("sources", "remove", "9").stderr
    assert "2 removed" in run("sources", "remove", faq).stdout
    assert run("export").stdout == ""
    assert "2 added" in run("sources", "undo").stdout
    assert "nothing to undo" in run("sources", "undo").stderr


def test_export_replaces_a_file_only_when_told_to(run, faq, tmp_path):
    run("import", faq)
    assert "exists already" in run("export", faq).stderr
    assert faq.read_text() == FAQ
    assert run("export", faq, "--force").exit_code == 0
    assert "0 added, 0 changed, 0 removed, 2 unchanged" in run("import", faq).stdout


def test_importing_an_export_beside_its_origin_is_pointed_out(run, faq, tmp_path):
    run("import", faq)
    run("export", tmp_path / "copy.xlsx")
    assert "Another source answers 2 of these questions" in run("import", tmp_path / "copy.xlsx").stdout
