"""Finding the answer in what a model says."""

import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.predictions.replies.code import code_in
from harness.predictions.replies.summary import summary_in
from harness_tasks.benchmarks.sample import problems
from harness_tasks.sources import Sample

SUMMARY = "Counts the open tickets of a user."
AROUND_A_SUMMARY = [
    "# Description\n\n{}",
    "### Short summary:\n{}\n\n### Details\nIt loops.",
    "__Summary:__ {}",
    "Answer: {}",
    "Certainly! Here's a brief description: {}",
    "Of course.\n\nHere is the summary you asked for:\n\n{}\n\nLet me know if you need more.",
    "<thinking>\nSummary: A first try.\n</thinking>\n{}",
    "It has a loop, so...</think>\n\n{}",
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "<|im_start|>user\nSummarize.<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>",
    "assistant\n\n{}",
    "system\nYou are an assistant\nuser\nSummarize.\nassistant\n{}",
    "user\n\nSummarize.assistant\n\n{}",
    "user\nSummarize.\nmodel\n{}",
    "<reasoning>Hm.</reasoning><final>{}</final>",
    "<summary>{}</summary>",
    '{{"summary": "{}", "confidence": "high"}}',
    '```json\n{{"summary": "{}"}}\n```',
    "```java\n/**\n * {}\n * @param user the owner\n */\n```",
    "```ruby\n# {}\ndef open_tickets(user)\nend\n```",
    '"{}"',
    "**{}**",
    "[CLS] {} [SEP] [PAD]",
    "{}<|endoftext|>def other",
    "Summary: Counts things.\n\nThat is too vague.\n\nFinal summary: {}",
]
CODE = {
    "python": "def total(n):\n    return sum(range(n))",
    "java": "static int total(int n) {\n    return n * (n - 1) / 2;\n}",
    "cpp": "int total(int n) {\n    return n * (n - 1) / 2;\n}",
}
AROUND_CODE = [
    "<solution>\n{code}\n</solution>",
    "<answer>\n```{language}\n{code}\n```\n</answer>",
    "<result><![CDATA[{code}]]></result>",
    "[ANS]\n{code}\n[/ANS]",
    "````{language}\n{code}\n````",
    "~~~~ {language} title=total\n{code}\n~~~~",
    "Here you are: ```{language}\n{code}```. Done!",
    "```{language}\n{code}",
    "{code}\n```\nThat is the function.",
    "{code}\n```\n\n## Running it\n\n```bash\nmake",
    "Here it is\n```\n{code}\n```\nDone",
    "1. The translation:\n\n   ```{language}\n{indented}\n   ```",
    "```{language}\n{draft}\n```\nWait, that is wrong. Corrected:\n```{language}\n{code}\n```",
    "<think>\n```{language}\n{draft}\n```\n</think>\n{code}",
    "```{language}\n{code}\n```\nIt prints:\n```\n45\n```",
    "```{language}\n{code}\n```\nRun it with\n```bash\nmake run\n```",
    "<s>[INST] Translate it. [/INST] {code}</s>",
    "<start_of_turn>model\n{code}<end_of_turn><eos>",
    "{code}<|eot_id|>It's done.",
    "assistant\n{code}",
    "{language}\n{code}",
    "```\n{language}\n{code}\n```",
    "\\begin{{code}}\n{code}\n\\end{{code}}",
    "Translated:\n'''{language}\n{code}\n'''",
    "`{code}`",
    '{{"result": {json}}}',
    "[{json}]",
    "Here is the JSON:\n{json}",
    "{json}",
    "```json\n{json}\n```",
    "Sure, here it is.\n\n{code}\n\nThis adds up the numbers below n.",
]


@pytest.mark.parametrize("form", AROUND_A_SUMMARY)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_summary_is_found(form, newline):
    assert summary_in(form.format(SUMMARY).replace("\n", newline)) == SUMMARY


@pytest.mark.parametrize(
    "text",
    [
        "Returns the summary : a short text .",
        "Wraps it in a <code> tag",
        "# of rows in the table",
        "Here is where the request is sent .",
        "[ deprecated ] Use save instead",
        "",
    ],
)
def test_a_plain_summary_is_left_as_it_is(text):
    assert summary_in(text) == text


@pytest.mark.parametrize("form", AROUND_CODE)
@pytest.mark.parametrize("language", CODE)
def test_code_is_found(form, language):
    code = CODE[language]
    parts = {"draft": code.replace("return", "return 1 +"), "indented": textwrap.indent(code, "   ")}
    reply = form.format(code=code, language=language, json=json.dumps({"note": "ok", "code": code}), **parts)
    assert code_in(reply, language).strip() == code


def test_blocks_that_need_each_other_are_joined():
    parts = ["import math", "def root(n):\n    return math.isqrt(n)", "def f(n):\n    return root(n) + 1"]
    reply = "".join(f"Next:\n```python\n{part}\n```\n" for part in [*parts, "print(f(9))"])
    assert code_in(reply, "python") == "\n\n".join(parts)


@pytest.mark.parametrize("text", ["</s>", "<|im_end|>", "```", "<answer>1</answer>", "</think>"])
def test_markup_inside_a_string_is_code(text):
    code = f'def f(n):\n    return "{text}" * n'
    assert code_in(code, "python") == code


@pytest.mark.parametrize("reply", ["<think>So def f(n): return n", "<|channel|>analysis<|message|>def f(n): return n"])
def test_reasoning_that_never_ended_is_no_answer(reply):
    assert (code_in(reply, "python"), summary_in(reply)) == ("", "")


FRAGMENTS = ["```", "~~~", "python", "\n", " ", "<think>", "</think>", "<answer>", "</answer>", "</s>", '"', "{", "}"]
FRAGMENTS += ["def f(n):", "return n", "Summary:", "#", "**", "@@ ", "▁", "[PYTHON]", "int f() {", "\r"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.sampled_from([*CODE, "rust"]))
def test_any_reply_gives_text(reply, language):
    assert isinstance(code_in(reply, language), str)
    assert "\n" not in summary_in(reply).strip()


def test_a_files_replies_are_executed_and_kept():
    outputs = problems.outputs("careful")
    wrapped = {id: f"<think>def f(): pass</think><answer>\n{code}\n</answer></s>" for id, code in outputs.items()}
    plain, run = (harness.score(each, "java-to-python", metrics="ca", data_dir=Sample()) for each in (outputs, wrapped))
    assert run.scores == plain.scores
    assert run.scores["ca"] > 50
    assert [row["prediction"] for row in run.rows()] == list(wrapped.values())
