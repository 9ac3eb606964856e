//! What the encoder learns, and which columns it takes.

use ndarray::array;
use ridgebook_data::{ColumnType, DatasetSpec, FeatureChoice, Missing, Target, inspect};

use crate::study::{assert_mentions, strings, study, table};

const MIXED: &str = "x,site,ok,y\n1,b,yes,1\n3,a,no,2\n,b,Yes,3\n8,,yes,4\n9,a,no,\n";

#[test]
fn blanks_are_imputed_or_dropped_and_counted() {
    let data = study(MIXED).load();
    assert_eq!(data.encoder.column_names(), ["x", "site=a", "site=b", "site=(missing)", "ok"]);
    let x = array![
        [1., 0., 1., 0., 1.],
        [3., 1., 0., 0., 0.],
        [4., 0., 1., 0., 1.],
        [8., 0., 0., 1., 1.]
    ];
    assert_eq!((&data.train.x, data.imputed, data.dropped), (&x, 2, 1));
    assert_mentions(
        data.preprocessing(true, true),
        &["Numeric features are standardised", "0/1", "2 cells"],
    );

    let data = study(MIXED).with(|spec| spec.missing = Missing::Drop).load();
    assert_eq!((data.train.lines, data.imputed, data.dropped), (vec![2, 3], 0, 3));
}

#[test]
fn a_numbers_mean_and_scale_count_its_blank_as_the_mean() {
    let number = &study(MIXED).load().encoder.features[0];
    assert_eq!(number.mean, 4.0);
    assert!((number.std_dev - (26.0_f64 / 4.0).sqrt()).abs() < 1e-15);
}

#[test]
fn a_weight_of_two_is_a_repeated_row_and_of_zero_an_absent_one() {
    let text = "x,site,w,y\n1,a,2,1\n5,b,1,2\n99,c,0,3\n,b,3,4\n";
    let weighted = study(text).with(|spec| spec.weight = Some("w".into())).load();
    let repeated = study("x,site,y\n1,a,1\n1,a,1\n5,b,2\n,b,4\n,b,4\n,b,4\n").load();
    assert_eq!(weighted.train.weights, Some(vec![2.0, 1.0, 3.0]));
    assert_eq!(weighted.encoder.typical_row(), repeated.encoder.typical_row());
    let scales = [weighted, repeated].map(|data| data.encoder.features[0].std_dev);
    assert!(scales.iter().all(|scale| (scale - 4.0 / 3.0).abs() < 1e-15), "{scales:?}");
}

#[test]
fn features_near_1e8_keep_their_digits() {
    let data = study(table("x,y", 1001, |at| format!("{},{at}", 100_000_000 + at))).load();
    let feature = &data.encoder.features[0];
    assert_eq!(feature.mean, 100_000_500.0);
    assert!((feature.std_dev / 83_500_f64.sqrt() - 1.0).abs() < 1e-14);
}

#[test]
fn constants_and_identifiers_are_left_out_unless_listed() {
    let row = |at: usize| format!("{},14.62,row {at}x,{},{at}", at + 1, at + 1);
    let all = study(table("PatientID,c,name,x,y", 1000, row));
    let data = all.load();
    assert_eq!(data.encoder.column_names(), ["x"]);
    assert_mentions(
        data.summary,
        &["\"c\": constant", "\"PatientID\": a row number", "\"name\": text"],
    );

    let listed =
        all.with(|spec| spec.features = FeatureChoice::Only(strings(["c", "patientid"]))).load();
    assert_eq!(listed.encoder.column_names(), ["c", "PatientID"]);
    let constant = &listed.encoder.features[0];
    assert_eq!((constant.mean, constant.std_dev), (14.62, 0.0));
    assert_eq!(study("id,y\n1,2\n2,4\n").load().encoder.column_names(), ["id"]);
}

#[test]
fn a_measurement_named_like_an_index_stays() {
    let data = study("index,row,number,y\n1.33,1,5,1\n1.52,1,2,2\n1.61,2,9,3\n").load();
    assert_eq!(data.encoder.column_names(), ["index", "row", "number"]);
}

#[test]
fn classes() {
    let load = |[a, b, c]: [&str; 3]| study(format!("x,y\n1,{a}\n2,{b}\n3,{c}\n"));
    for (cells, names) in [
        (["+1", "-1.0", "1"], ["-1", "1"]),
        (["Yes", "No", "YES"], ["No", "Yes"]),
        (["b", "a", "b"], ["a", "b"]),
    ] {
        let data = load(cells).load();
        assert_eq!(data.encoder.target.classes().unwrap(), names);
        assert_eq!(
            (data.train.y, data.train.classes),
            (array![[1.0], [-1.0], [1.0]], Some(vec![1, 0, 1]))
        );
    }
    let three = load(["c", "a", "b"]).load();
    assert_eq!(three.train.y, array![[-1.0, -1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0]]);

    let is_classes = |cells, kind: Option<ColumnType>| {
        let typed = load(cells).with(|spec| spec.types.extend(kind.map(|kind| ("y".into(), kind))));
        typed.load().train.classes.is_some()
    };
    assert!(is_classes(["0", "1", "0"], None));
    assert!(!is_classes(["1", "1", "1"], None));
    assert!(is_classes(["0", "1", "0"], Some(ColumnType::Category)));
    assert!(!is_classes(["-1", "1", "1"], Some(ColumnType::Number)));
}

#[test]
fn several_targets_and_labels() {
    let two = study("a,x,b\n1,2,3\n4,5,\n7,8,9\n").with(|spec| {
        spec.targets = strings(["B", "a"]);
        spec.labels = [("b".into(), "Mass (kg)".into()), ("X".into(), "Dose".into())].into();
    });
    let data = two.load();
    assert_eq!((data.train.y, data.dropped), (array![[3.0, 1.0], [9.0, 7.0]], 1));
    let Target::Quantities(targets) = &data.encoder.target else { panic!("a regression") };
    assert_eq!(
        [&targets[0].name, &targets[0].label, &data.encoder.features[0].label],
        ["b", "Mass (kg)", "Dose"]
    );
}

#[test]
fn a_query_is_typical_where_it_is_silent() {
    let encoder = study(MIXED).load().encoder;
    assert_eq!(encoder.typical_row(), [4.0, 0.0, 1.0, 0.0, 1.0]);
    let mut row = encoder.encode_query([("SITE", "a"), ("ok", "false")]).unwrap();
    assert_eq!(row, [4.0, 1.0, 0.0, 0.0, 0.0]);
    assert!(!encoder.extrapolated(&row));

    let site = encoder.feature_named("site").unwrap();
    site.set(&mut row, 1.0);
    assert_eq!((site.get(&row), site.format(1.0)), (1.0, "b".to_owned()));
    assert!(encoder.extrapolated(&encoder.encode_query([("x", "8.5")]).unwrap()));
    for (name, cell, part) in
        [("sit", "a", "Did you mean \"site\""), ("site", "z", "no level"), ("x", "1,234", "1234.5")]
    {
        assert_mentions(encoder.encode_query([(name, cell)]).unwrap_err(), &[part]);
    }
}

#[test]
fn inspection() {
    let look = |text: String| {
        let folder = study("");
        inspect(&DatasetSpec::new(folder.write("new.csv", text), ["Y"]), folder.memory).unwrap()
    };
    let row =
        |at: usize| format!("{at},{},2024-01-{:02},7,{}", at / 4, at % 28 + 1, ["a", "b"][at % 2]);
    let found = look(table(",patient_id,visit,c,y", 40, row));
    assert_eq!((found.targets, found.classes, found.file.rows), (strings(["y"]), Some(2), 40));
    assert_eq!(
        (found.time.as_deref(), found.group.as_deref()),
        (Some("visit"), Some("patient_id"))
    );
    assert_eq!(found.left_out.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["column 1", "c"]);

    assert_eq!(look(table("ID (mm),x,y", 40, |at| format!("{},{at},1", at / 4))).group, None);

    // A step of 7 shuffles the years, and one of 4 repeats five of them out of order.
    let time = |name: &str, step: usize| {
        look(table(&format!("{name},y"), 20, |at| format!("{},1", 1990 + at * step % 20))).time
    };
    assert_eq!(
        [time("Year", 1), time("Year", 7), time("Year", 4), time("cooking time", 1)],
        [Some("Year".into()), Some("Year".into()), None, None]
    );
    assert_eq!(look(table("date_of_birth,y", 9, |at| format!("199{at}-01-01,1"))).time, None);
}
