//! Generated configs and tables end in a result or a message: never a panic, a hang or a NaN.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::project::{CONFIG, Project};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more cases, or other ones.
fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig {
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0);
    }
    config
}

/// Each key's values: sound ones, extreme ones and wrong ones.
const STAGE_KEYS: &[(&str, &[&str])] = &[
    (
        "kernel",
        &[
            "'gaussian'",
            "'laplacian'",
            "'matern12'",
            "'matern32'",
            "'polynomial'",
            "'linear'",
            "['linear', 'matern52']",
        ],
    ),
    ("sigma", &["1", "1e-300", "1e300", "1e-6", "1e6", "[0.1, 1]", "'shared'", "{ a = 1, b = 2 }"]),
    (
        "lambda",
        &[
            "0",
            "1",
            "1e-300",
            "1e300",
            "[0, 1e-15, 1]",
            "[1, 1]",
            "{ from = 1e9, to = 1e-9, steps = 4 }",
        ],
    ),
    ("loss", &["'mean'"]),
    ("intercept", &["false"]),
    ("standardize", &["false"]),
    ("select", &["'gcv'", "'test'", "'kfold'", "'kfold'\nfolds = 1000"]),
    ("solver", &["'exact'", "'nystrom'", "'nystrom'\ncenters = 1", "'nystrom'\ncenters = 5"]),
];
const DATA_KEYS: &[(&str, &[&str])] = &[
    ("test_fraction", &["0.25", "0.25", "0.001", "0.999"]),
    ("weight", &["'b'"]),
    ("group", &["'b'", "false"]),
    ("missing", &["'drop'", "'error'"]),
    ("types", &["{ y = 'category' }", "{ a = 'category' }"]),
];
const KINDS: &[&str] = &[
    "'sweep'",
    "'sweep'",
    "'ridge'",
    "'ridge'\nnorm_bound = 0.5",
    "'bridge'",
    "'shrink'",
    "'line_vs_kernel'",
    "'assemble'",
    "'vote'\nquery = { a = 1 }",
    "'vote'\nquery = { a = 1e300 }\nquery_from = { a = -1 }",
];

fn keys(all: &'static [(&str, &[&str])], most: usize) -> impl Strategy<Value = String> {
    let line = |(key, values): (&'static str, &'static [&str])| {
        select(values).prop_map(move |value| format!("{key} = {value}\n"))
    };
    subsequence(all, 0..=most)
        .prop_flat_map(move |keys| keys.into_iter().map(line).collect::<Vec<_>>())
        .prop_map(|lines| lines.concat())
}

fn column(rows: usize) -> impl Strategy<Value = Vec<String>> {
    let cells = move |cell: BoxedStrategy<String>| prop::collection::vec(cell, rows);
    let among = |texts: &'static [&str]| cells(select(texts).prop_map(str::to_owned).boxed());
    let scaled = move |scale: f64| {
        cells((0.0..1.0).prop_map(move |x: f64| format!("{:e}", scale * x)).boxed())
    };
    prop_oneof![
        8 => scaled(1.0),
        2 => select(&[1e-300, 1e-30, 1e30, 1e150, 1e300, -1.0][..]).prop_flat_map(scaled),
        1 => among(&["14.62"]),
        1 => among(&["0", "1", "2", "3"]),
        1 => among(&["1", "2.5", "-3", "", "NA"]),
        1 => among(&["yes", "no"]),
        1 => among(&["red", "green", "=blue", "<b>|</b>", ""]),
        1 => among(&["2020-01-01", "1999-12-31", "2020-02-29", "0001-01-01"]),
    ]
}

fn table() -> impl Strategy<Value = String> {
    prop_oneof![0..4usize, 4..40usize, 10..40usize]
        .prop_flat_map(|rows| [column(rows), column(rows), column(rows)])
        .prop_map(|[a, b, y]| {
            let rows: String =
                (0..a.len()).map(|row| format!("{},{},{}\n", a[row], b[row], y[row])).collect();
            format!("a,b,y\n{rows}")
        })
}

fn has_nan(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "NaN" || word == "inf")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_study_ends_in_numbers_or_a_message(
        table in table(),
        data in keys(DATA_KEYS, 2),
        kind in select(KINDS),
        stage in keys(STAGE_KEYS, 3),
        figures in prop::bool::weighted(0.1),
    ) {
        let project = Project::empty();
        project.write("d.csv", table);
        project.write("pipeline.toml", format!(
            "figures = {figures}\n[datasets.d]\npath = 'd.csv'\ntarget = 'y'\n{data}[stages.s]\ndataset = 'd'\nkind = {kind}\n{stage}"
        ));
        let run = project.run("reproduce --accept");
        if run.code == Some(2) {
            prop_assert!(run.err.contains("error: ") && !run.err.contains("could not draw"), "{}", run.err);
            return Ok(());
        }
        let printed = run.exits(0).out;
        project.run("reproduce").exits(0).ran(&[]);
        let model = if stage.contains("'matern52'") { "s.matern52" } else { "s" };
        project.run(&format!("predict {model} d.csv --output out/s/p.csv")).exits(0);
        let written = project.files("out/s").into_iter().filter(|(name, _)| name.ends_with(".csv") || name.ends_with(".svg"));
        for text in written.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).chain([printed]) {
            prop_assert!(!has_nan(&text), "{text}");
        }
    }

    #[test]
    fn any_slip_in_a_config_is_read_or_refused(
        at in 0..CONFIG.len(),
        cut in 0..12usize,
        typed in "[\\[\\]{}=\"'.,#\n\r\té0-9a-z -]{0,4}",
    ) {
        let project = Project::new();
        project.write("pipeline.toml", [&CONFIG[..at], &typed, &CONFIG[CONFIG.len().min(at + cut)..]].concat());
        let run = project.run("status");
        prop_assert!(run.code == Some(1) || run.err.contains("--> pipeline.toml:"), "{run:?}");
    }

    #[test]
    fn any_slip_in_a_snapshot_is_read_or_refused(at in 0..400usize, cut in 0..12usize, typed in "\\PC{0,3}|[-:\n\"\\[e0-9]{1,6}") {
        let project = Project::new();
        project.run("reproduce line --accept").exits(0);
        let whole = project.read("snapshots/line.snap");
        project.write("snapshots/line.snap", [&whole[..at], &typed, &whole[at + cut..]].concat());
        prop_assert!(matches!(project.run("reproduce line").code, Some(0..=2)));
    }
}
