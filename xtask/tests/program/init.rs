//! From a file to a report in two commands.

use crate::project::{Project, Run, wave};

#[test]
fn two_commands_end_at_the_report() {
    let project = Project::empty();
    project.write("My \"data\" (2).csv", wave(50));
    project.write(".gitignore", "*.log");
    let init = || Run::of(project.command("init --target Y").arg("My \"data\" (2).csv"));
    init().exits(0).says(&["ridgebook reproduce --accept"]);
    assert_eq!(project.read(".gitignore"), "*.log\n/out\n*.snap.new\n");
    project.run("reproduce --accept").exits(0).says(&["out/report.html"]);
    assert_eq!(project.numbers("my_data_2")["evaluation"]["on"], "cv");

    project.append("pipeline.toml", "# mine\n");
    let before = project.files("");
    init().exits(2).complains(&["pipeline.toml exists already"]);
    assert_eq!(project.files(""), before);
}

#[test]
fn a_time_series_is_tested_on_its_future_and_a_repeated_identifier_is_a_group() {
    let config_for = |header: &str, first_cell: fn(usize) -> String| {
        let project = Project::empty();
        let rows = wave(90)
            .lines()
            .skip(1)
            .enumerate()
            .map(|(row, line)| format!("{},{line}\n", first_cell(row)))
            .collect::<String>();
        project.write("d.csv", format!("{header},x,z,y\n{rows}"));
        project.run("init d.csv --target y").exits(0);
        project.run("status").exits(1);
        project.read("pipeline.toml")
    };
    assert!(
        config_for("day", |row| format!("{}-03-01", 1930 + row)).contains("\"day\" says little")
    );
    assert!(
        config_for("patient_id", |row| format!("P{}", row / 3))
            .contains("\ngroup = \"patient_id\"")
    );
}

#[test]
fn a_file_that_cannot_be_read_leaves_no_config_and_a_flag_settles_it() {
    let project = Project::empty();
    project.write("d.csv", wave(50) + "***,1,1\n");
    project.run("init d.csv --target yy").exits(2).complains(&["yy"]);
    project.run("init d.csv --target y").exits(2).complains(&["pass `--na '***'`"]);
    assert_eq!(project.files("").len(), 1);
    project.run("init d.csv --target y --na *** --config study/trial.toml").exits(0);
    assert!(project.read("study/trial.toml").contains("path = \"../d.csv\""));
    project.run("reproduce --accept --config study/trial.toml").exits(0);
}

#[test]
fn the_advice_on_a_type_is_a_flag_that_works() {
    let project = Project::empty();
    let rows = (0..30).map(|at| format!("1.{}.1{},{at} kg,{at},{}\n", 1 + at % 2, at % 2, at % 7));
    project.write("d.csv", format!("version,mass,x,y\n{}", rows.collect::<String>()));
    let advice = ["pass `--date-order dmy`", "pass `--type version=category`"];
    project.run("init d.csv --target y").exits(2).complains(&advice);
    project.run("init d.csv --target y --type version=text").exits(2).complains(&["=category"]);
    let flags = "init d.csv --target y --type version=category --ignore mass";
    project.run(&format!("{flags} --sheet x")).exits(2).complains(&["Remove `sheet`"]);
    project.run(flags).exits(0);
    project.run("reproduce --accept").exits(0);
}

/// The flags that an error advises, each as the words that a shell would make of it.
fn advised(run: &Run) -> Vec<Vec<String>> {
    let words = |flags: &str| {
        let pieces = flags.split('\'').enumerate().flat_map(|(at, piece)| match at % 2 {
            0 => piece.split_whitespace().collect(),
            _ => vec![piece],
        });
        pieces.map(String::from).collect()
    };
    run.err.split('`').filter(|piece| piece.starts_with("--")).map(words).collect()
}

#[test]
fn every_advised_flag_works_and_becomes_a_key() {
    type Column = fn(usize) -> String;
    let cases: [(Column, &str, usize); 7] = [
        (|at| format!("{at}.5"), "-9999", 2),
        (|at| (at % 5).to_string(), "99", 2),
        (|at| at.to_string(), "<0.5", 1),
        (|at| format!("{}.00", at + 1), " -   ", 2),
        (|at| ["ZA", "BW"][at % 2].into(), "NA", 2),
        (|at| (at % 4).to_string(), "\"1,3\"", 2),
        (|at| (at % 4).to_string(), "--a = b", 2),
    ];
    for (cell, odd, ways) in cases {
        let project = Project::empty();
        let row =
            |at| format!("{},{},{}\n", if at == 9 { odd.into() } else { cell(at) }, at % 3, at % 7);
        project.write("d.csv", format!("-my x,z,y\n{}", (0..30).map(row).collect::<String>()));
        let init = "init d.csv --target y --na unused";
        let refusal = project.run(init).exits(2);
        assert_eq!(advised(&refusal).len(), ways, "{}", refusal.err);
        for (at, flags) in advised(&refusal).iter().enumerate() {
            let config = format!("{at}.toml");
            Run::of(project.command(&format!("{init} --config {config}")).args(flags)).exits(0);
            let text = project.read(&config).replace("\"fit\"", "\"ridge\"");
            project.write(&config, format!("figures = false\n{text}"));
            project.run(&format!("reproduce --accept --config {config}")).exits(0);
        }
    }
}

#[test]
fn a_pattern_that_would_miss_a_linked_output_folder_is_not_enough() {
    let project = Project::empty();
    project.write("d.csv", wave(20));
    project.write(".gitignore", "/out/\n*.snap.new\n");
    project.run("init d.csv --target y").exits(0);
    assert_eq!(project.read(".gitignore"), "/out/\n*.snap.new\n/out\n");
}

#[test]
fn few_independent_rows_are_cross_validated_and_many_get_a_test_set() {
    for (sites, line) in [
        (2, "# 2 independent groups are too few"),
        (3, "cv = { folds = 3, repeats = 1 }"),
        (999, "cv = { folds = 5, repeats = 1 }"),
        (1000, "test_fraction = 0.2"),
    ] {
        let project = Project::empty();
        let rows = wave(100.max(sites + 1));
        let rows =
            rows.lines().skip(1).zip(0..).map(|(line, at)| format!("s{},{line}\n", at % sites));
        project.write("d.csv", format!("site,x,z,y\n{}", rows.collect::<String>()));
        project.run("init d.csv --target y --group site").exits(0);
        let config = project.read("pipeline.toml");
        assert!(config.lines().any(|own| own.starts_with(line)), "{config}");
        if sites < 10 {
            project.write("pipeline.toml", format!("figures = false\n{config}"));
            project.run("reproduce --accept").exits(0);
        }
    }
}

#[test]
fn flags_choose_the_folds() {
    let project = Project::empty();
    let rows = wave(30);
    let rows = rows.lines().skip(1).zip(0..).map(|(line, at)| format!("{},{line}\n", at % 3));
    project.write("d.csv", format!("part,x,z,y\n{}", rows.collect::<String>()));
    project.run("init d.csv --target y --cv 31").exits(2).complains(&["too many for 30 rows"]);
    for (name, flags, line) in [
        ("a", "--cv 3 --repeats 2", "\ncv = { folds = 3, repeats = 2 }\n"),
        ("b", "--split part", "\nsplit = \"part\"\n"),
    ] {
        project.run(&format!("init d.csv --target y {flags} --config {name}.toml")).exits(0);
        assert!(project.read(&format!("{name}.toml")).contains(line));
        project.run(&format!("status --config {name}.toml")).exits(1);
    }
}

#[test]
fn a_file_that_is_too_large_gets_advice_on_memory_that_works() {
    let project = Project::empty();
    project.write("d.csv", wave(50));
    project.run("init d.csv --target y --memory 9").exits(2).complains(&["with its unit"]);
    let refusal = project.run("init d.csv --target y --memory 1KiB").exits(2);
    let [flags] = &advised(&refusal)[..] else { panic!("{}", refusal.err) };
    Run::of(project.command("init d.csv --target y").args(flags)).exits(0);
    assert!(project.read("pipeline.toml").contains(&format!("\nmemory = \"{}\"\n", flags[1])));
    project.run("status").exits(1);
}
