//! Numbers in Markdown, the gallery and the LaTeX macros.

use std::fs;
use std::process::Command;

use crate::project::{Project, Run};

const TEXT: &str =
    "# Notes\r\n\r\nθ is 1.00<!--= line.selected.coefficients.x --> and 14 is just text.\r\n";

fn with_prose(more: &str) -> Project {
    let project = Project::new();
    project.write("notes.md", TEXT);
    project.append(
        "pipeline.toml",
        &format!("\n[prose]\nfiles = [\"notes.md\"]\ndata = [\"line.csv\"]\n{more}"),
    );
    project
}

#[test]
fn a_number_out_of_date_fails_and_accept_rewrites_only_it() {
    let project = with_prose("").accepted();
    project.edit("notes.md", "1.00", "1.50");
    project
        .run("reproduce")
        .exits(1)
        .says(&["notes.md:3", "1.50 → 1.00"])
        .says(&["`ridgebook accept`"]);
    assert!(project.read("notes.md").contains("1.50"));

    project.configure("lambda = 14", "lambda = 7");
    project.run("reproduce").exits(1);
    project.run("accept").exits(0);
    assert_eq!(project.read("notes.md"), TEXT.replace("1.00", "1.33"));
    project.run("reproduce").exits(0);
}

#[test]
fn a_placeholder_is_filled_in() {
    let project = with_prose("");
    project
        .write("notes.md", "?<!--= line.selected.objective --> on ?<!--= line.rows.train --> rows");
    let project = project.accepted();
    assert_eq!(
        project.read("notes.md"),
        "28.0<!--= line.selected.objective --> on 3<!--= line.rows.train --> rows"
    );
}

#[test]
fn prose_about_another_file_is_left_alone() {
    let project = with_prose("");
    project.write("mine.csv", "x,y\n1,5\n2,3\n4,1\n");
    project.configure("\"line.csv\"", "\"mine.csv\"");
    project.run("reproduce --accept").exits(0).says(&["line reads mine.csv"]);
    assert_eq!(project.read("notes.md"), TEXT);
}

#[test]
fn a_mark_that_names_nothing_fails() {
    let project = with_prose("");
    project.edit("notes.md", "coefficients", "coeficients");
    project.run("reproduce --accept").exits(1).says(&["notes.md:3", "did you mean"]);
    project.remove("notes.md");
    project.run("reproduce").exits(2).complains(&["could not read notes.md"]);
}

#[test]
fn the_gallery_follows_numbers_and_settings_and_not_bytes() {
    let project = with_prose("gallery = \"gallery\"\nfigures = [\"line/objective.png\"]\n");
    project.configure("figures = false", "");
    let figure =
        |folder: &str| fs::read(project.path(&format!("{folder}/line/objective.png"))).unwrap();
    project.run("reproduce line --accept").exits(0);
    assert_eq!(figure("gallery"), figure("out"));

    project.write("gallery/line/objective.png", "as another machine draws it");
    project.run("reproduce line --force --accept").exits(0);
    assert_ne!(figure("gallery"), figure("out"));

    project.configure("path = \"line.csv\"", "path = \"line.csv\"\nlabels = { x = \"Dose (mg)\" }");
    project.run("reproduce line").exits(1).says(&["gallery/line/objective.png"]);
    project.run("accept line").exits(0);
    assert_eq!(figure("gallery"), figure("out"));

    project.configure("lambda = 14", "lambda = 7");
    project.write("pipeline.toml", "figures = false\n".to_owned() + &project.read("pipeline.toml"));
    project.run("reproduce line --accept").exits(1).says(&["objective.png is out of date"]);

    project.write("gallery/line/photo.png", "mine");
    project.configure("[\"line/objective.png\"]", "[]");
    project.run("accept line").exits(0);
    assert_eq!(project.files("gallery/line").into_keys().collect::<Vec<_>>(), ["photo.png"]);
}

#[test]
fn the_gallery_leaves_a_file_that_it_did_not_write() {
    let project = with_prose("gallery = \"gallery\"\nfigures = [\"line/objective.png\"]\n");
    project.configure("figures = false", "");
    project.write("gallery/line/objective.png", "mine");
    project.run("reproduce line --accept").exits(1).says(&["objective.png is not a copy"]);
    assert_eq!(project.read("gallery/line/objective.png"), "mine");
}

#[test]
fn latex_has_the_current_numbers_and_no_stale_one() {
    let project = Project::new().accepted();
    let objective = r"\newresult{line.selected.objective}{\ensuremath{28.0000}}";
    assert!(project.read("out/results.tex").contains(objective));
    assert!(!project.read("out/results.tex").contains(r"\providecommand{\result}"));
    project.configure("lambda = 14", "lambda = 7");
    project.run("reproduce fit").exits(0);
    assert!(!project.read("out/results.tex").contains("line.selected"));
}

#[test]
fn an_exact_zero_is_0_everywhere_and_matches_a_bound() {
    let project = with_prose("");
    project.configure("lambda = 14", "lambda = 0");
    project.write("notes.md", "?<!--= line.selected.lambda -->");
    project.run("reproduce --accept").exits(0).says(&["line", "λ 0,"]);
    assert!(project.read("notes.md").starts_with("0<"));
    assert!(project.read("out/results.tex").contains(r"{line.selected.lambda}{\ensuremath{0}}"));
    for old in ["0", "0.0", "<1e-11"] {
        let (now, then) = ("selected.lambda = 0\n", format!("selected.lambda = {old}\n"));
        project.edit("snapshots/line.snap", now, &then);
        project.run("reproduce").exits(0);
        project.run("accept").exits(0);
        project.edit("snapshots/line.snap", &then, now);
    }
}

#[test]
#[ignore = "needs pdflatex; .ci/run runs it"]
fn latex_never_yields_to_the_paper_s_own_macro() {
    let project = Project::new().accepted();
    let typeset = |preamble: &str, name: &str| {
        let text = format!(r"\setbox0\hbox{{\{name}{{line.selected.objective}}}}\showbox0");
        let input = r"\input{out/results.tex}".repeat(2);
        let paper = format!(
            r"\documentclass{{article}}{preamble}{input}\begin{{document}}\showboxbreadth9\showboxdepth9{text}"
        );
        let mut latex = Command::new("pdflatex");
        Run::of(
            latex.args(["-halt-on-error", "-jobname=paper", &paper]).current_dir(&project.root),
        );
        project.read("paper.log")
    };
    let own = r"\newcommand{\result}[1]{mine}\newcommand{\newresult}{mine}";
    let has_number = |log: String| log.contains("/10 2\n") && log.contains("/10 8\n");
    assert!(has_number(typeset("", "result")));
    assert!(typeset(own, "result").contains(r"The paper has its own \result"));
    assert!(has_number(typeset(
        &format!(r"{own}\newcommand{{\ridgebookmacro}}{{study}}"),
        "study"
    )));
}
