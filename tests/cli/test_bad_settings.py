from testkit.cli import ogive


def test_a_refused_setting_leaves_no_traceback_at_exit(tmp_path):
    (tmp_path / "s.toml").write_text('players = ["compatible/m"]\nsystem = ""\n')
    said = ogive("run", "s.toml", "--dry-run", status=2, cwd=tmp_path).stderr
    assert "The setting system is empty" in said and "Traceback" not in said
