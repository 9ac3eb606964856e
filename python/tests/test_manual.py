"""The manual's examples and the README's commands, as a reader would run them."""

import re
import shlex
import shutil

import pandas as pd
from conftest import CHECKOUT, run, trial


def examples(text):
    return re.findall(r"^```(python|sh)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(code):
    return [shlex.split(line, comments=True) for line in code.splitlines()]


def test_the_page_s_examples_run_in_turn():
    shutil.copy(CHECKOUT / "data/penguins.csv", ".")
    names = {}
    for language, code in examples((CHECKOUT / "docs/python.md").read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, "docs/python.md", "exec"), names)
        else:
            for program, *arguments in commands(code):
                assert program == "ridgebook"
                run(*arguments)
    assert {"model", "classifier", "ridge", "from_study"} <= names.keys()


def test_the_readme_s_commands_go_from_a_file_to_predictions():
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    own_data = next(code for _, code in examples(readme) if "ridgebook init" in code)
    lines = [words[1:] for words in commands(own_data) if words[:1] == ["ridgebook"]]
    init, predict = (next(own for own in lines if own[0] == name) for name in ("init", "predict"))
    x, y = trial(100)
    x = x.drop(columns="day")
    x.assign(**{init[init.index("--target") + 1]: y}).to_csv(init[1], index=False)
    x.to_csv(predict[2], index=False)
    for arguments in lines:
        run(*arguments)
    assert pd.read_csv(predict[predict.index("--output") + 1])["prediction"].corr(y) > 0.8
