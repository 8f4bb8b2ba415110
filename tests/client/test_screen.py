"""What a user sees in a terminal of 80 by 24."""

from lab import bills, fixing


def test_progress_has_words_and_the_result_and_the_cause_stand_above_the_last_question(make_team):
    rules = {"allow": [*fixing.ALLOWED, f"Bash({fixing.CHECK})"]}
    team = make_team(driver=None, size=(80, 24), settings={"permissions": rules})
    team.configure(offer_next_steps=True)
    bills.git(team.project, "remote", "add", "origin", "https://github.example.invalid/acme/bills.git")
    team.script.behaviours.update(solve=fixing.solver())
    allowed = f'--allow-command "{fixing.SUITE}" --allow-command "{fixing.CHECK}"'
    team.type(f"/team:fix {allowed} --without challenge {bills.SYMPTOM}")
    team.wait_for_screen("steps done")
    assert "✓" not in team.screen()
    team.wait_for_screen("Open a pull request")

    in_view = " ".join(team.client.tmux("capture-pane", "-p", "-t", "%0").split())
    assert ("Result: proved" in in_view, f"Cause: {bills.CAUSE}" in in_view, "about $0." in in_view) == (True,) * 3
    team.client.press("Escape")
    team.client.tmux("resize-window", "-y", "80")
    team.wait_for_screen("3 + each, rest = divmod")  # The client's own element numbers the lines.
