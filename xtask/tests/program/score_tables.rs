//! Tables of scores in Markdown and LaTeX, and rounding in LaTeX.

use std::process::Command;

use crate::folds::study;
use crate::project::{Project, Run};

/// The mean of 1, 2 and 6 misses the test rows by 3, 4 and 0. So does a line of no slope.
fn scored(text: &str) -> Project {
    let data = "side,x,y\ntrain,1,1\ntrain,2,2\ntrain,3,6\ntest,0,0\ntest,4,7\ntest,2,3\n";
    let stages = "[stages.flat_1]\nkind = 'ridge'\ndataset = 'd'\nlambda = 1e12
        [stages.steep]\nkind = 'ridge'\ndataset = 'd'\nlambda = 0
        [stages.both]\nkind = 'compare'\nstages = ['steep', 'flat_1']
        [prose]\nfiles = ['paper.md']";
    let project = study(data.to_owned(), "split = 'side'", stages);
    project.write("paper.md", text);
    project
}

#[test]
fn a_table_is_filled_in_and_kept_current() {
    let own = "| mine |\n|---|\n| 1 |\n";
    let project = scored(&format!("<!--= table both -->\nText\n\n<!--= table flat_1 -->\n\n{own}"));
    project.run("reproduce").exits(1).says(&["paper.md:1", "table both"]);
    project.run("accept").exits(0);
    let text = project.read("paper.md");
    // The errors of the line are 2, 1 and 0.
    let table = "<!--= table both -->\n|  | steep | flat_1 |\n| --- | ---: | ---: |\n\
                 | RMSE | 1.29 ± 0.47 | 2.89 ± 0.80 |\n| MAE | 1.00 ± 0.58 | 2.3 ± 1.2 |\n";
    assert!(text.starts_with(table) && text.ends_with(&format!("|\n\n{own}")), "{text}");
    assert!(text.contains("| Excess RMSE |  | 1.60 ± ") && text.contains("|\n\nText\n"), "{text}");
    project.run("reproduce").exits(0);

    // Other spaces and fewer digits are the author's to choose. A wrong digit is not.
    project.edit("paper.md", "| 1.29 ± 0.47 |", "|1.3 ± 0.5   |");
    project.run("reproduce").exits(0);
    project.edit("paper.md", "1.3 ±", "1.4 ±");
    project.run("reproduce").exits(1).says(&["paper.md:1"]);
    project.run("accept").exits(0);
    assert_eq!(project.read("paper.md"), text);
}

#[test]
fn a_mark_that_gives_no_table_fails() {
    for (text, fault) in [
        ("<!--= table bot -->", "did you mean `both`?"),
        ("<!--= table both.x -->", "no such table"),
        ("See <!--= table both -->", "a line of its own"),
    ] {
        let project = scored(text);
        project.run("reproduce --accept").exits(1).says(&["paper.md:1", fault]);
        assert_eq!(project.read("paper.md"), text);
    }
}

#[test]
#[ignore = "needs pdflatex; .ci/run runs it"]
fn latex_rounds_and_sets_tables() {
    let project = scored("").accepted();
    // The characters that the text is set in, with a minus sign as `-` and a point as `.`.
    let typeset = |text: &str| {
        let paper = format!(
            r"\documentclass{{article}}\input{{out/results.tex}}\begin{{document}}\section{{{text}}}
            \showboxbreadth9999\showboxdepth99\setbox0\hbox{{{text}}}\showbox0\end{{document}}"
        );
        project.write("paper.tex", paper.replace(r"\section{\resulttable", r"\mbox{\resulttable"));
        Run::of(
            Command::new("pdflatex").args(["-halt-on-error", "paper"]).current_dir(&project.root),
        );
        let log = project.read("paper.log");
        let glyph = |line: &str| match line.trim_start_matches('.').split_once(' ')? {
            (font, "^^@") if font.starts_with(r"\OMS/") => Some("-".to_owned()),
            (font, ":") if font.starts_with(r"\OML/") => Some(".".to_owned()),
            (font, glyph) => font.starts_with(r"\OT1/").then(|| glyph[..1].to_owned()),
        };
        match log.lines().find(|line| line.starts_with("! ")) {
            Some("! OK.") => {
                log.lines().filter(|line| line.starts_with('.')).filter_map(glyph).collect()
            }
            error => error.unwrap_or(&log).to_owned(),
        }
    };
    for (text, expected) in [
        (r"\result{steep.evaluation.model.rmse}", "1.29099"),
        (r"\result[2]{steep.evaluation.model.rmse}", "1.29"),
        (r"\result[8]{steep.evaluation.model.rmse}", "1.29099445"),
        (r"\result[3]{steep.evaluation.model.mae}", "1.000"),
        (r"\result[0]{flat_1.evaluation.model.rmse}", "3"),
        (r"\result[2]{both.ranking.flat_1.gain_over.steep}", "-1.60"),
        (r"\result[2]{flat_1.selected.coefficients.x}", "0.00"),
        (r"\result[1\%]{steep.evaluation.model.r2}", "79.7%"),
        (
            r"\result[1]{steep.evaluation.on}",
            "! Package ridgebook Error: No number `steep.evaluation.on'.",
        ),
        (r"\resulttable{none}", "! Package ridgebook Error: No table `none'."),
    ] {
        assert_eq!(typeset(text), expected, "{text}");
    }
    let table = typeset(r"\resulttable{both}");
    assert!(table.contains("RMSE1.290.472.890.80MAE"), "{table}");
}
