from hypothesis import example, given, settings
from hypothesis import strategies as st

from beeteam.report.plain_text import plain_text
from beeteam.text import fenced, markdown_text, one_line

MARKDOWN = """\
# Title

**Result: proved.** Run `a | b`.

## Steps

- one
  - within

| Step | Tokens |
|---|---:|
| a \\| b | 7 |

### 1. A finding

```diff
-# old
+**new**
```

---

Last words.
"""
TEXT = """\
Title
Result: proved. Run `a | b`.

Steps
  - one
    - within
  Step   Tokens
  a | b  7
  1. A finding
      -# old
      +**new**

Last words.
"""


def test_each_block_of_a_report_is_laid_out_without_its_markup():
    assert plain_text(MARKDOWN) == TEXT


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text("*_~&;#<>[]()!\\|=+-.1a ", min_size=1, max_size=16).filter(str.strip))
@example("__init__.py has a*b*c, &amp; and &#27;[2J")
def test_what_a_user_or_a_model_wrote_comes_out_as_written(text):
    assert plain_text(markdown_text(text)) == one_line(text) + "\n"
    assert plain_text(f"**Cause:** {markdown_text(text)}") == f"Cause: {one_line(text)}\n"
    assert plain_text(fenced(text)) == f"  {text}\n"
