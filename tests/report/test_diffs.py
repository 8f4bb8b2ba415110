from beeteam.report.diffs import FileDiff, by_file

PATCH = f"""\
diff --git a/logo.png b/logo.png
GIT binary patch
diff --git a/a b.py b/a b.py
--- a/a b.py
+++ b/a b.py
@@ -7,2 +7,3 @@ def f():
 one
-two
+2
+3

From {"0" * 40} Mon Sep 17 00:00:00 2001
---
diff --git a/c.py b/c.py
@@ -0,0 +1 @@
+c
"""


def test_each_file_has_whole_hunks_and_nothing_of_git_or_of_a_mail():
    files, more = by_file(PATCH, 80)
    assert (files[0], files[2], more) == (FileDiff("logo.png", ""), FileDiff("c.py", "@@ -0,0 +1,1 @@\n+c"), 0)
    assert files[1] == FileDiff("a b.py", "@@ -7,2 +7,3 @@\n one\n-two\n+2\n+3")


def test_a_hunk_that_is_cut_gets_a_header_that_counts_what_is_left():
    files, more = by_file(PATCH, 3)
    assert (files[1:], more) == ([FileDiff("a b.py", "@@ -7,2 +7,2 @@\n one\n-two\n+2")], 2)
