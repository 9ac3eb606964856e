//! Faults in the config, and what its keys do.

use crate::project::Project;

/// Checks that writing `to` in place of `from` is refused, at the last line of `to`.
#[track_caller]
fn check(from: &str, to: &str, message: &str) {
    let project = Project::new();
    project.configure(from, to);
    let run = project.run("reproduce").exits(2).complains(&["error: ", message]);
    run.complains(&[" | ", to.lines().last().unwrap()]).ran(&[]);
    assert!(!project.has("out"));
}

#[test]
fn all_faults_are_shown_together_each_at_its_line() {
    let project = Project::new();
    project.configure("sigma = 0.5", "sigam = 0.5");
    project.configure("\"bridge\"", "\"brigde\"");
    project.configure("test_fraction = 0.25", "test_fraction = 25");
    insta::assert_snapshot!(project.run("status").exits(2).err, @r#"
    error: `test_fraction` must be a share between 0 and 1, such as 0.2
     --> pipeline.toml:6:17
    6 | test_fraction = 25
      |                 ^^

    error: unknown key `sigam`; did you mean `sigma`?
      --> pipeline.toml:16:1
    16 | sigam = 0.5
       | ^^^^^

    error: unknown kind `brigde`; did you mean `bridge`?
      --> pipeline.toml:20:8
    20 | kind = "brigde"
       |        ^^^^^^^^
    "#);
}

#[test]
fn a_wrong_name_gets_the_nearest_right_one() {
    check("\"gaussian\"", "\"gausian\"", "did you mean `gaussian`?");
    check("dataset = \"wave\"", "dataset = \"wav\"", "did you mean `wave`?");
    check("model = \"fit\"", "model = \"fti\"", "did you mean `fit`?");
    check("standardize", "standardise", "did you mean `standardize`?");
    check("sigma = 0.5", "seed = 1", "belongs at the top of the file");
    check("sigma = 0.5", "test_fraction = 0.1", "belongs in a `[datasets.NAME]` table");
}

#[test]
fn a_key_without_effect_is_refused() {
    for key in ["folds = 3", "degree = 2", "query = [1, 2]", "solver = \"exact\"\ncenters = 10"] {
        check("sigma = 0.5", key, "has no effect");
    }
    check(
        "kernel = \"gaussian\"\nsigma = 0.5",
        "kernel = \"linear\"\nsigma = 0.5",
        "has no effect",
    );
    check("kernel = \"gaussian\"\nsigma = 0.5", "gamma = 2", "has no effect");
    check("lambda = 14", "kernel = \"linear\"", "no effect in a `ridge` stage");
    check("sigma = 0.5", "sigma = 0.5\ngamma = 2", "exclude each other");
    check("lambda = 14", "lambda = 14\nnorm_bound = 1", "exclude each other");
    check("test_fraction = 0.25", "test_fraction = 0.25\ntest_last = 0.1", "exclude each other");
}

#[test]
fn a_value_out_of_range_is_refused() {
    for value in ["0", "-1", "nan", "inf", "[]", "true"] {
        check("sigma = 0.5", &format!("sigma = {value}"), "`sigma` must be");
    }
    check("lambda = 14", "lambda = \"14\"", "without quotes");
    check("from = 1e-3", "from = 0", "`from` must be a number above 0");
    check("figures = false", "memory = 4", "such as \"4 GiB\"");
    check("lambda = 14", "select = \"test\"", "needs a test set");
    check("lambda = 14", "lambda = 14 14", "");
}

#[test]
fn a_size_past_a_limit_is_refused() {
    check("steps = 9", "steps = 1_000_000_000_000", "from 2 to 2000");
    check("sigma = 0.5", "sigma = { from = 1, to = 2, steps = 201 }", "from 2 to 200");
    check("sigma = 0.5", "select = \"kfold\"\nfolds = 1001", "from 2 to 1000");
    check("sigma = 0.5", "centers = 50_001", "from 1 to 50000");
}

#[test]
fn a_stage_builds_only_on_one_kernel_fit() {
    check("model = \"fit\"", "model = \"bill\"", "leads in a circle");
    check("model = \"fit\"", "model = \"line\"", "fits no kernel");
    check("model = \"fit\"", "model = \"fit\"\ndataset = \"wave\"", "exclude each other");
}

#[test]
fn a_stage_s_name_cannot_reach_outside() {
    for name in ["../escape", "/tmp/escape", "a/b", "..", ".cache", "", "a\\\\b", "--force"] {
        check("[stages.line]", &format!("[stages.\"{name}\"]"), "cannot be a name");
    }
    check("[stages.line]", "[stages.FIT]", "one name to some file systems");
}

#[test]
fn a_name_is_one_that_windows_can_store() {
    for name in ["aux", "Con", "NUL", "prn", "com1", "LPT9", "com²"] {
        check("[stages.line]", &format!("[stages.\"{name}\"]"), "Windows");
    }
    // A variant's folder is named for its data set.
    check("[datasets.line]", "[datasets.aux]", "Windows");
    check("[datasets.line]", "[datasets.WAVE]", "one name to some file systems");
    for name in ["auxiliary", "com", "com10", "con-trol"] {
        let project = Project::new();
        project.configure("[stages.line]", &format!("[stages.{name}]"));
        project.run("status").exits(1);
    }
}

#[test]
fn a_fault_that_only_the_data_shows_points_at_its_key() {
    let project = Project::new();
    project.configure("target = \"y\"", "target = \"yy\"");
    let run = project.run("reproduce").exits(2).complains(&["pipeline.toml:5:"]);
    run.complains(&["bill builds on fit, which failed"]).says(&["line", "ran"]);
    project.configure("\"yy\"", "\"y\"");
    project.configure("sigma = 0.5", "sigma = { x = 1, nothing = 2 }");
    project.run("reproduce").exits(2).complains(&["pipeline.toml:16:"]);
}

#[test]
fn gamma_means_what_it_means_in_scikit_learn() {
    // exp(−γr²) with γ = 2 is exp(−r²/2σ²) with σ = 0.5.
    let project = Project::new().accepted();
    project.configure("sigma = 0.5", "gamma = 2");
    project.run("reproduce").exits(0).ran(&["bill", "fit"]);
}

#[test]
fn a_stage_takes_over_its_model_s_choices_unless_it_overrides_them() {
    let project = Project::tuned().accepted();
    let bill = |project: &Project| project.numbers("bill")["bill_by_points"].as_f64().unwrap();
    let fit = project.numbers("fit");
    let close = |a: f64, b: &serde_json::Value| (a / b.as_f64().unwrap() - 1.0).abs() < 1e-7;
    assert!(close(bill(&project), &fit["selected"]["rkhs_norm_sq"]));
    project.configure("model = \"fit\"", "model = \"fit\"\nlambda = 10");
    project.run("reproduce --accept").exits(0);
    assert!(close(bill(&project), &fit["path"][8]["rkhs_norm_sq"]));
}
