//! What a reviewer sees.

use std::fs;

use crate::project::{Project, Run};

#[test]
fn headlines_come_first_and_a_series_is_folded() {
    let project = Project::new().accepted();
    project.run("diff").exits(0).says(&["No number changed."]);
    project.configure("sigma = 0.5", "sigma = 0.8");
    project.run("diff").exits(0).says(&["fit is stale"]);
    project.run("reproduce").exits(1);

    let run = project.run("diff").exits(0).says(&["fit", "sigma", "0.5", "0.8", "setting"]);
    let run = run
        .says(&["bill", "fit.sigma", "0.5", "0.8"])
        .says(&["].train_mse", "the largest of 9 changes"]);
    assert_eq!(run.out.matches("].train_mse").count(), 1);
    assert!(run.out.find("bill_by_points").unwrap() < run.out.find("path[").unwrap());
    assert!(!run.out.lines().any(|line| line.starts_with("line")));
}

#[test]
fn a_revision_shows_stages_added_and_removed_and_claims_that_broke() {
    let project = Project::new();
    project.append(
        "pipeline.toml",
        "\n[[claims]]\nsource = \"A text\"\npublished = { \"line.selected.objective\" = \"28\" }\n",
    );
    let project = project.accepted();
    project.commit();
    project.configure("[stages.bill]", "[stages.price]");
    project.edit("line.csv", "3,6", "3,9");
    project.run("reproduce --accept").exits(1);
    project.remove("out");

    // Σxy goes from 28 to 37, and θ = Σxy/28.
    (project.run("diff HEAD --markdown").exits(0))
        .says(&["| line | selected.coefficients.x | 1.00000 | 1.32143 | +32% |"])
        .says(&["| line | training data |", "| other rows |"])
        .says(&["- price was added"])
        .says(&["- bill was removed"])
        .says(&["| line.selected.objective | 28 |", "FAILS"]);
    project.run("diff nowhere").exits(2).complains(&["git revision `nowhere`"]);
}

#[test]
fn a_study_in_a_subfolder_is_found_in_the_revision() {
    let project = Project::new().accepted();
    let outer = Project::empty();
    project.copy_into(&outer, "paper");
    outer.commit();
    outer.edit("paper/snapshots/line.snap", "objective = 28.0000", "objective = 14.0000");
    let git_dir = outer.path(".git");
    // All but the first are what git gives a hook.
    for variables in [
        &[][..],
        &[("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index")],
        &[("GIT_DIR", git_dir.to_str().unwrap())],
        &[("GIT_DIR", ".git"), ("GIT_WORK_TREE", "."), ("GIT_OBJECT_DIRECTORY", ".git/objects")],
    ] {
        let run =
            Run::of(outer.command("diff HEAD --config paper").envs(variables.iter().copied()));
        run.exits(0).says(&["selected.objective", "-50%"]);
    }

    fs::rename(git_dir, outer.path("../apart.git")).unwrap();
    let variables = [("GIT_DIR", "../apart.git"), ("GIT_WORK_TREE", ".")];
    let run = Run::of(outer.command("diff HEAD --config paper").envs(variables));
    run.exits(0).says(&["selected.objective", "-50%"]);
}

#[test]
fn a_moved_study_is_compared_with_itself_and_a_copy_is_new() {
    let (project, outer) = (Project::new().accepted(), Project::empty());
    project.copy_into(&outer, "first");
    project.configure("lambda = 14", "lambda = 7");
    let project = project.accepted();
    project.copy_into(&outer, "second");
    outer.commit();
    project.copy_into(&outer, "copy");
    outer.run("diff HEAD --config copy").exits(0).says(&["line was added"]);

    fs::rename(outer.path("first"), outer.path("paper")).unwrap();
    outer.remove("second");
    outer.edit("paper/snapshots/line.snap", "objective = 28.0000", "objective = 14.0000");
    let check = |revision: &str| {
        (outer.run(&format!("diff {revision} --config paper")).exits(0))
            .says(&["where they were in first/snapshots"])
            .says(&["selected.objective", "28.0000", "14.0000"]);
    };
    check("HEAD");
    outer.commit();
    check("HEAD^1");
}

#[test]
fn two_diffs_in_markdown_fit_in_a_comment() {
    let project = Project::new();
    project
        .append("pipeline.toml", "[[claims]]\nsource = 'A text'\npublished.line.rows.train = '4'");
    project.run("reproduce --accept").exits(1);
    let gone: String = (0..5000).map(|at| format!("gone.number_{at} = 1.5\n")).collect();
    project.append("snapshots/line.snap", &gone);
    project.edit("snapshots/line.snap", "objective = 28.0000", "objective = 14.0000");
    let run = project.run("diff --markdown").exits(0);
    assert!((20_000..65_536 / 2).contains(&run.out.len()), "{}", run.out.len());
    (run.says(&["| selected.objective |"]).says(&["…and 4", "more"]))
        .says(&["</details>"])
        .says(&["line.rows.train", "FAILS"]);
    project.run("diff").exits(0).says(&["gone.number_4999"]);
}

#[test]
fn a_column_s_name_appears_as_typed() {
    let project = Project::new();
    project.edit("line.csv", "x,y", "<b>a|b</b>,y");
    let project = project.accepted();
    project.configure("lambda = 14", "lambda = 7");
    project.run("reproduce").exits(1).says(&["<b>a|b</b>", "1.33333"]);
    project.run("diff --markdown").exits(0).says(&[r"&lt;b&gt;a\|b&lt;/b&gt;", "| 1.33333 |"]);
    let report = project.read("out/report.html");
    assert!(report.contains("&lt;b&gt;a|b&lt;/b&gt;") && !report.contains("<b>a|b</b>"));
}
