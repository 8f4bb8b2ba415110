"""A file's tests are laid over another version of its code."""

import pytest

from beeteam.proof.inline_tests import have_same_code, laid_over
from beeteam.proof.inline_tests import tests_of as only_tests

RUST = """fn half(n: u32) -> u32 {
    CODE
}
const TRAP: &str = r#"
#[cfg(test)] mod no {"#;

#[allow(unused)]
#[cfg(test)]
mod tests {
    // A brace in a comment: }
    fn first<'a>(s: &'a str) -> bool { s.contains('}') || s == "}\\"" }
    #[test]
    fn odd() { TEST }
}
"""
NESTED = """struct A {
    #[cfg(test)]
    seen: TEST,
    n: u32,
}
impl A {
    #[cfg(all(unix, test))]
    fn peek<T, U>(&self) where T: Copy,
    { TEST }
    fn get(&self) { CODE }
}
"""
RUST_DOCS = "/// Halves.\n/// ```\n/// TEST\n/// ```\npub fn half(CODE) {}\n"
DOCTEST = 'def half(n):\n    """Halves.\n\n    >>> TEST\n    """\n    return CODE\n'
VITEST = "export const half = CODE\n\nif (import.meta.vitest) {\n  it('}', () => match(/\\}/, `{`, TEST))\n}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "text"), [("a.rs", RUST), ("a.rs", NESTED), ("a.rs", RUST_DOCS), ("a.py", DOCTEST), ("a.ts", VITEST)]
)
def test_the_code_of_one_version_gets_the_tests_of_the_other(path, text, newline):
    def version(code, test):
        return text.replace("CODE", code).replace("TEST", test).replace("\n", newline)

    assert laid_over(path, version("wrong", "old"), version("right", "new")) == version("wrong", "new")
    assert have_same_code(path, version("wrong", "old"), version("wrong", "new"))
    assert not have_same_code(path, version("wrong", "old"), version("right", "old"))
    tests = only_tests(path, version("wrong", "new"))
    assert ("new" in tests, "wrong" in tests, tests.count("\n")) == (True, False, text.count("\n"))


def test_a_file_gets_its_first_tests_but_none_of_the_code_around_them():
    tests = "#[cfg(test)]\nmod tests {}\n"
    assert laid_over("a.rs", "fn a() {}", f"fn a() {{ b() }}\n{tests}fn b() {{}}\n") == f"fn a() {{}}\n{tests}"


def test_the_doctest_of_a_new_function_is_left_out():
    old = "def half(n):\n    return n // 2\n"
    new = DOCTEST.replace("half", "third") + "\n\n" + DOCTEST
    assert laid_over("a.py", old, new) == DOCTEST.replace("CODE", "n // 2")


@pytest.mark.parametrize(
    ("path", "text"), [("a.rs", "#[cfg(not(test))]\nfn a() {}\n"), ("a.py", "def (:\n'>>>'"), ("a.go", "#[test]")]
)
def test_what_only_looks_like_a_test_is_code(path, text):
    assert only_tests(path, text) == ""


def test_the_doctests_of_a_page_are_tests_and_its_prose_is_not():
    page = "%s\n\n```pycon\n>>> half(3)\n%s\n```\n"
    assert laid_over("README.md", page % ("New.", 1.5), page % ("Old.", 1)) == page % ("New.", 1)
