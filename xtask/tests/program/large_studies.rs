//! Many data sets and kernels: the ranking over them, one variant by itself, and what is printed.

use crate::folds::{assert_near, records};
use crate::project::{Project, wave};

const KERNELS: [&str; 3] = ["linear", "gaussian", "matern12"];

fn grid(data_sets: usize) -> Project {
    let (project, mut config) = (Project::empty(), "figures = false\n".to_owned());
    let names: Vec<_> = (0..data_sets).map(|at| format!("d{at}")).collect();
    for (at, name) in names.iter().enumerate() {
        project.write(&format!("{name}.csv"), wave(20 + at));
        config += &format!(
            "datasets.{name} = {{ path = '{name}.csv', target = 'y', test_fraction = 0.3 }}\n"
        );
    }
    config += &format!(
        "[stages.grid]\nkind = 'sweep'\nsigma = 2\ndataset = {names:?}\nkernel = {KERNELS:?}\n"
    );
    project.write("pipeline.toml", config);
    project
}

#[test]
fn kernels_are_ranked_over_the_data_sets_in_a_few_lines() {
    let project = grid(24);
    let run = project.run("reproduce --accept").exits(0).says(&["grid", "72 variants"]);
    let run =
        run.says(&["Over 24 data sets", "has the best mean rank", "clearly better than", "linear"]);
    assert!(run.out.lines().count() < 12, "{}", run.out);

    let rows = records(&project, "out/results.csv");
    let errors: Vec<f64> = rows.iter().map(|row| row["rmse"].parse().unwrap()).collect();
    let overall = &project.numbers("grid")["overall"];
    for (at, kernel) in KERNELS.into_iter().enumerate() {
        let rank = |own: &[f64]| 1 + own.iter().filter(|&&other| other < own[at]).count();
        let ranks: Vec<_> = errors.chunks(KERNELS.len()).map(rank).collect();
        assert_near(&overall[kernel]["mean_rank"], ranks.iter().sum::<usize>() as f64 / 24.0);
        assert_eq!(overall[kernel]["wins"], ranks.iter().filter(|&&rank| rank == 1).count());
    }
    // 2.344 √(3 × 4 / (6 × 24))
    assert!(project.read("out/report.html").contains("more than 0.68, the critical difference"));
}

#[test]
fn one_variant_is_reproduced_by_itself() {
    let project = grid(2);
    project.append(
        "pipeline.toml",
        "[[claims]]\nsource = 's'\npublished.grid.variants.d1-linear.rows.test = '6'",
    );
    project
        .run("reproduce grid.d0-linear")
        .exits(1)
        .ran(&["grid.d0-linear"])
        .says(&["no snapshot yet"]);
    let project = project.accepted();
    project
        .run("reproduce grid.d1-linear --force")
        .exits(0)
        .ran(&["grid.d1-linear"])
        .says(&["holds"]);
    project.run("status").exits(0);

    project.write("d1.csv", wave(30));
    project.run("reproduce grid.d0-linear").exits(0).ran(&[]).says(&[
        "grid.d0-linear",
        "cached",
        "matches",
    ]);
    let run = project.run("reproduce grid.d1-linear").exits(1).ran(&["grid.d1-linear"]);
    let run = run.says(&["variants.d1-linear.rows.train"]).says(&["rows.test", "FAILS"]);
    assert!(!run.out.contains("gaussian"), "{}", run.out);
    assert_eq!(project.run("jobs").out, "grid.d1-gaussian\ngrid.d1-matern12\ngrid\n");
    project
        .run("reproduce grid.d1-linear --accept")
        .exits(2)
        .complains(&["reproduce --accept grid"]);
    project.run("reproduce grid.d1-linaer").exits(2).complains(&["did you mean `grid.d1-linear`"]);
}

#[test]
fn of_many_stages_only_those_that_need_a_look_are_listed() {
    let project = Project::empty();
    let stage = |at| {
        format!(
            "stages.s{at} = {{ kind = 'command', run = 'test ! -s {at}.txt', inputs = '{at}.txt' }}\n"
        )
    };
    project.write("pipeline.toml", (0..70).map(stage).collect::<String>());
    (0..70).for_each(|at| project.write(&format!("{at}.txt"), ""));
    let project = project.accepted();
    project.write("41.txt", "fails");
    let status = project
        .run("status")
        .says(&["s0 and 68 more", "up to date"])
        .says(&["s41", "41.txt changed"]);
    let run = project
        .run("reproduce")
        .exits(2)
        .says(&["s41", "FAILED"])
        .says(&["Of 70 stages", "69 match"]);
    assert!(status.out.lines().count() + run.out.lines().count() < 12);
}
