"""`dimred site` rejects invalid arguments before it writes anything."""

import pytest

from dimred_lib.course.cli import main
from dimred_lib.course.site import command


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["."], "not an earlier build"),
        (["thesis.txt"], "is a file"),
        (["thesis.txt/site"], "is a file"),
        (["site", "--only", "99"], "04-pca"),
    ],
)
def test_invalid_argument_is_reported(tmp_path, monkeypatch, capsys, arguments, expected_message):
    user_path = tmp_path / "thesis.txt"
    user_path.write_text("user")
    monkeypatch.chdir(tmp_path)
    assert main(["site", *arguments]) == 1
    assert expected_message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [user_path]
    assert user_path.read_text() == "user"


def test_missing_extra_is_reported_with_the_install_command(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    with pytest.raises(SystemExit):
        main(["site", str(tmp_path)])
    assert "--extra site" in capsys.readouterr().err
