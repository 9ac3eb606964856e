//! Seeded properties over generated tables and specs.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use ridgebook_data::{
    ColumnType, CsvWriter, DatasetSpec, FeatureChoice, Grouping, Missing, TestSet, inspect,
};

use crate::study::{Study, study};

const NAMES: [&str; 5] = ["y", "a", "id", "date", "w"];
/// The cells of each kind of column.
const KINDS: [&[&str]; 8] = [
    &["0", "1", "2", "-0", "7", "NA"],
    &["0.5", "1.25", "3e-320", "1e100", "-1e100", "1e-200", ""],
    &["-1", "1"],
    &["a", "bee", "Bee", "é", "(missing)", "=1", "", "\"c\nd\""],
    &["true", "False", "yes", "?"],
    &["2024-01-31", "1999-12-31 23:59", "13/01/2024", "20240229", "-"],
    &["5"],
    &["1", "2", "0.25"],
];
const NOISE: [&str; 22] = [
    ",", ";", "\t", " ", "\"", "\n", "\r", "\r\n", "#", "# ", "y", "a", "1", "1,234", "1.234",
    "inf", "01/02/03", ":", "Total", "\0", "\u{feff}", "€",
];

fn config() -> Config {
    Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

fn tables() -> impl Strategy<Value = String> {
    (vec(select(&KINDS[..]), NAMES.len()), 0..25_usize, any::<u64>()).prop_map(
        |(kinds, rows, seed)| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut row = |_| {
                kinds
                    .iter()
                    .map(|cells| cells[rng.usize(..cells.len())])
                    .collect::<Vec<_>>()
                    .join(",")
            };
            (0..rows).map(&mut row).fold(NAMES.join(","), |text, row| text + "\n" + &row)
        },
    )
}

fn specs() -> impl Strategy<Value = DatasetSpec> {
    let name = || select(&NAMES[1..]).prop_map(String::from);
    let test = prop_oneof![
        Just(TestSet::None),
        Just(TestSet::File("data.csv".into())),
        (0.0..1.0).prop_map(TestSet::Fraction),
        (0.0..1.0).prop_map(TestSet::Last),
    ];
    let features = prop_oneof![
        4 => Just(FeatureChoice::All),
        1 => vec(name(), 0..3).prop_map(FeatureChoice::Only),
        1 => vec(name(), 0..3).prop_map(FeatureChoice::Ignore),
    ];
    let group =
        prop_oneof![Just(Grouping::Auto), Just(Grouping::Off), name().prop_map(Grouping::Column)];
    let kinds = [ColumnType::Number, ColumnType::Category, ColumnType::Date, ColumnType::Boolean];
    let types =
        option::weighted(0.2, (select(&NAMES[..]).prop_map(String::from), select(kinds.to_vec())));
    let missing = select(vec![Missing::Impute, Missing::Impute, Missing::Drop, Missing::Error]);
    (test, features, group, types, missing, option::weighted(0.2, name())).prop_map(
        |(test, features, group, types, missing, weight)| {
            let types = types.into_iter().collect();
            DatasetSpec {
                test,
                features,
                group,
                types,
                missing,
                weight,
                ..DatasetSpec::new("data.csv", ["y"])
            }
        },
    )
}

/// Either a message that names the file, or rows that a solver can take as they are.
fn check(study: &Study, bytes: &[u8]) {
    let path = study.write("new.csv", bytes);
    let plain = DatasetSpec::new(&path, &study.spec.targets);
    if let Err(error) =
        inspect(&DatasetSpec { read: study.spec.read.clone(), ..plain }, study.memory)
    {
        assert!(error.to_string().contains("new.csv"), "{error}");
    }
    let data = match study.try_load() {
        Ok(data) => data,
        Err(error) => return assert!(error.to_string().starts_with("data.csv"), "{error}"),
    };
    assert!(data.train.len() > 1 && data.encoder.width() > 0);
    assert!(data.preprocessing(true, true).len() > 1);
    assert!(data.encoder.features.iter().all(|f| f.mean.is_finite() && f.std_dev.is_finite()));
    for rows in data.test.iter().chain([&data.train]) {
        assert_eq!(rows.x.dim(), (rows.len(), data.encoder.width()));
        assert!(rows.x.iter().chain(&rows.y).all(|value| value.is_finite()));
        assert!(rows.weights.iter().flatten().all(|&v| v > 0.0 && v.is_finite()));
    }
    assert!(data.train.x.rows().into_iter().all(|row| !data.encoder.extrapolated(&row.to_vec())));
    assert_eq!(data.test_cells.map(|cells| cells.len()), data.test.map(|test| test.len()));

    let mut writer = CsvWriter::new(std::io::sink());
    for batch in data.encoder.read_batches(&path, &study.spec.read).into_iter().flatten().flatten()
    {
        assert!(batch.x.iter().all(|value| value.is_finite()));
        writer.write_rows(&batch.cells, &[]).unwrap();
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_table_and_spec(text in tables(), spec in specs()) {
        check(&study(&text).with(|own| *own = spec), text.as_bytes());
    }

    #[test]
    fn any_damage_to_a_table(text in tables(), edits in vec((any::<usize>(), select(&NOISE[..])), 1..4)) {
        let mut bytes = text.into_bytes();
        for (at, noise) in edits {
            let at = at % bytes.len();
            bytes.splice(at..=at, noise.bytes());
        }
        check(&study(&bytes), &bytes);
    }

    #[test]
    fn any_text(pieces in vec(select(&NOISE[..]), 0..40), bytes in vec(any::<u8>(), 0..60)) {
        for bytes in [pieces.concat().into_bytes(), bytes] {
            check(&study(&bytes), &bytes);
        }
    }

    /// A file is refused as ambiguous, or gives back the very numbers that were saved.
    #[test]
    fn numbers_survive_any_locale(
        cents in vec((-99_999_999..99_999_999_i64, 0..8_u32), 2..8),
        decimals in 0..5_usize,
        (decimal, thousands) in select(vec![(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")]),
    ) {
        let plain = |&(units, shrink): &(i64, u32)| {
            format!("{:.decimals$}", (units / 10_i64.pow(shrink)) as f64 / 10_f64.powi(decimals as i32))
        };
        let local = |number: &String| {
            let (whole, fraction) = number.split_at(number.find('.').unwrap_or(number.len()));
            let mut whole = whole.to_owned();
            for at in (1 + usize::from(whole.starts_with('-'))..whole.len()).rev().skip(2).step_by(3) {
                whole.insert_str(at, thousands);
            }
            format!("{whole}{};1\n", fraction.replace('.', decimal))
        };
        let numbers: Vec<String> = cents.iter().map(plain).collect();
        match study(format!("x;y\n{}", numbers.iter().map(local).collect::<String>())).try_load() {
            Ok(data) => {
                let expected: Vec<f64> = numbers.iter().map(|number| number.parse().unwrap()).collect();
                prop_assert_eq!(data.train.x.column(0).to_vec(), expected);
            }
            Err(error) => prop_assert!(error.to_string().contains("decimal = "), "{}", error),
        }
    }
}
