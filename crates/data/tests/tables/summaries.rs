//! Rows of totals, statistics and units, which must not be trained on.

use crate::study::{assert_mentions, study, table};

/// For ten rows, x adds up to 45 and y to 24.
fn samples(rows: usize) -> String {
    table("sample,x,y", rows, |at| format!("S{at:06},{},{}", at % 10, at % 7))
}

/// Four regions of `rows` rows each. `summary` is given a region's name and its two sums.
fn regions(rows: usize, summary: impl Fn(&str, usize, usize) -> String) -> String {
    let (mut text, mut rng) = (String::from("region,x,y\n"), fastrand::Rng::with_seed(1));
    for name in ["North", "South", "East", "West"] {
        let (mut xs, mut ys) = (0, 0);
        for _ in 0..rows {
            let (x, y) = (rng.usize(20..50), rng.usize(100..200));
            (xs, ys) = (xs + x, ys + y);
            text += &format!("{name},{x},{y}\n");
        }
        text += &summary(name, xs, ys);
    }
    text
}

fn grand_total(rows: usize, label: &str) -> String {
    let clean = study(regions(rows, |_, _, _| String::new())).load().train;
    format!("{label},{},{}\n", clean.x.column(4).sum(), clean.y.sum())
}

#[track_caller]
fn gives_the_clean_rows(rows: usize, text: String) {
    let (data, clean) = (study(text).load(), study(regions(rows, |_, _, _| String::new())).load());
    assert_eq!((&data.train.x, &data.train.y), (&clean.train.x, &clean.train.y));
    assert_mentions(data.summary, &["summary row"]);
}

#[test]
fn subtotals_are_skipped_under_any_label() {
    for label in ["{} Total", "Subtotal", "Summe {}", "小計", "{} heildarfjöldi", "***", ""] {
        let text = regions(8, |name, x, y| format!("{},{x},{y}\n", label.replace("{}", name)));
        gives_the_clean_rows(8, text.clone());
        gives_the_clean_rows(8, text + &grand_total(8, "Everything"));
    }
    gives_the_clean_rows(3, regions(3, |name, _, y| format!("{name} alls,,{y}\n")));
    for rows in [1, 2] {
        let text = regions(rows, |name, x, y| format!("{name} Total,{x},{y}\n"));
        assert_eq!(study(text).load().train.len(), 4 * rows);
    }
}

#[test]
fn a_total_may_hold_a_year_and_a_mean_price() {
    let text = "shop,year,price,y\na,2020,1.5,312\nb,2020,2.25,405\nc,2020,4,220\nd,2020,3,390\n";
    for label in ["Total", "Kaikki"] {
        assert_eq!(study(format!("{text}{label},2020,2.69,1327\n")).load().train.len(), 4);
    }
}

#[test]
fn the_statistics_of_each_group_are_skipped() {
    let means = |x, y| format!("Mean,{:.1},{:.1}\n", x as f64 / 6.0, y as f64 / 6.0);
    gives_the_clean_rows(6, regions(6, |_, x, y| means(x, y)));
    gives_the_clean_rows(6, regions(6, |_, x, y| format!("n,6,6\n{}SD,9,28\n\n", means(x, y))));
}

#[test]
fn summaries_are_found_in_a_file_of_many_chunks() {
    let rows = 30_000;
    gives_the_clean_rows(rows, regions(rows, |name, x, y| format!("{name} total,{x},{y}\n")));
    gives_the_clean_rows(rows, regions(rows, |_, _, _| String::new()) + &grand_total(rows, ""));
}

#[test]
fn a_whole_block_of_summaries_is_skipped() {
    for footer in [
        "Total,45,24\nMean,4.5,2.4\n",
        "\nn,10,10\nMean:,4.5,2.4\nStd. dev.,3,2\n\nSEM (n=10),1,1\n\nSource: the lab\n",
        ",Min,0\n,Max,6\n",
        "Mean ± SD,4.5 ± 3.0,2.4 ± 2.0\nMedian,4.5,2\n",
    ] {
        let data = study(samples(10) + footer).load();
        assert_eq!(data.train.len(), 10, "{footer}");
        assert_mentions(data.summary, &["summary rows"]);
    }
    assert_eq!(study(samples(10) + "SD,1,1\nSE,2,2\n").load().train.len(), 12);
    study(samples(10) + "Mean,4.5,2.4\nSD,3,2\nSkew,0,0\n").refuses(&["line 13", "summaries"]);
}

#[test]
fn a_row_that_is_only_named_like_a_summary_is_never_lost() {
    let firms = "firm,x,y\nBP,31,170\nTotal,28,140\nMean Well,12,95\nShell,44,260\n";
    assert_eq!(study(firms).load().train.len(), 4);
    let grade = |at: usize| ["Good", "Average", "Poor"][at * at % 7 % 3];
    let grades = table("grade,x,y", 300, |at| format!("{},{},{}", grade(at), at % 3, at % 4));
    assert_eq!(study(grades).load().train.len(), 300);
    assert_eq!(study(samples(10) + "All Saints,4,2\nOther,1,1\n").load().train.len(), 12);
    study(samples(10) + "Total,7,3\n").refuses(&["line 12", "\"Total\"", "another name"]);
    assert_eq!(study(samples(10) + "Total SA,7,3\n").load().train.len(), 11);
}

#[test]
fn zeros_years_and_like_neighbours_are_no_agreement() {
    let house = |at: usize| {
        let style = ["All Styles", "All Styles", "Villa"][at % 3];
        format!("{style},{},42.0{},0,0,{},{}", 2000 + at / 9, at % 7, at % 2, 100 + at * 37 % 91)
    };
    let data = study(table("style,year,latitude,pool,porch,baths,y", 200, house)).load();
    assert_eq!(data.train.len(), 200);
}

#[test]
fn totals_that_do_not_add_up_the_rows_above_are_refused() {
    let stale = |name: &str, x, y| format!("{name} Total,{x},{y}\n");
    study(regions(
        8,
        |name, x, y| if name == "East" { stale(name, 7, 9) } else { stale(name, x, y) },
    ))
    .refuses(&["line 28", "\"East Total\""]);
    study(regions(8, |name, _, _| stale(name, 400, 2000))).refuses(&["line 10"]);
    let on_top = format!("y\n{}", grand_total(8, "Total"));
    study(regions(8, |_, _, _| String::new()).replacen("y\n", &on_top, 1)).refuses(&["line 2"]);
}

#[test]
fn a_row_of_sums_that_looks_like_any_other_is_refused() {
    let rows = table("a,b,y", 10, |at| format!("{at},{at},{}.01", at + 1));
    study(rows.clone() + "45,45,55.1\n").refuses(&["line 12", "sums"]);
    assert_eq!(study(rows.clone() + ",45,55.1\n").load().train.len(), 10);
    assert_eq!(study(rows + "3,4,55.1\n").load().train.len(), 11);
    assert_eq!(study(table("x,y", 12, |at| format!("{0},{0}", 1 << at))).load().train.len(), 12);
}

#[test]
fn random_tables_lose_no_row() {
    let mut rng = fastrand::Rng::with_seed(0);
    for case in 0..600 {
        let (columns, scale) = (1 + case % 3, [3.0, 20.0, 1000.0][case / 3 % 3]);
        let shape = [|u: f64| u, |u| u - 0.5, |u| 0.1 / (u + 0.01)][case / 9 % 3];
        let mut text = format!("site,{}y\n", ["", "a,", "a,b,"][columns - 1]);
        for row in 0..40 {
            let cells = (0..columns).map(|_| format!(",{}", (shape(rng.f64()) * scale).round()));
            text += &format!("s{}{}\n", row % 3, cells.collect::<String>());
        }
        let error = match study(&text).try_load() {
            Ok(data) => (data.train.len() < 40).then(|| data.summary.to_string()),
            Err(error) => Some(error.to_string()).filter(|message| message.contains("sum")),
        };
        assert_eq!(error, None, "{text}");
    }
}

#[test]
fn rows_of_units_or_questions_are_skipped() {
    for (labels, skipped) in [
        (",-,-\n", "1 label row (line 2)"),
        (",-,\n", "1 label row (line 2)"),
        (",m,kg\n", "1 label row (line 2)"),
        (
            "Which one?,-,\"How much, in %?\"\n{id: 1},{id: 2},{id: 3}\n",
            "2 label rows (from line 2)",
        ),
    ] {
        let data = study(samples(10).replacen("y\n", &format!("y\n{labels}"), 1)).load();
        assert_eq!(data.train.len(), 10);
        assert_mentions(data.summary, &[skipped]);
    }
}

#[test]
fn a_first_row_of_data_is_no_label() {
    study("site,x,y\na,lost,lost\nb,1,2\na,3,5\nb,4,4\n").refuses(&["line 2", "\"lost\""]);
    study("x,y\n<LOD,<LOD\n1,2\n3,5\n4,4\n").refuses(&["line 2", "\"<LOD\""]);
    assert_eq!(study("site,x,y\nc,NA,low\nb,1,high\na,3,mid\n").load().train.len(), 3);
}

#[test]
fn a_row_that_may_be_units_or_a_summary_is_not_called_missing() {
    for text in ["a,b,c,d,y\nm,s,1,K,kg\n1,2,3,4,5\n3,4,1,2,2\n", "x,y\n1,2\nMean,7\n3,4\n5,6\n"] {
        assert!(!study(text).refuses(&["delete it"]).to_string().contains("na = "));
    }
}

#[test]
fn groups_that_each_come_with_their_sum_are_refused() {
    let file = |names: [&str; 3], y: fn(usize, usize) -> [usize; 3]| {
        study(table("who,age,y", 30, |at| {
            let y = y(500 + at / 3 * 37 % 90, 480 + at / 3 * 53 % 70);
            format!("{},{}.5,{}", names[at % 3], 40 + at * 7 % 13, y[at % 3])
        }))
    };
    file(["Men", "Women", "Both"], |a, b| [a, b, a + b]).refuses(&["line 4", "rows above"]);
    file(["Both", "Men", "Women"], |a, b| [a + b, a, b]).refuses(&["line 2", "rows below"]);
    assert_eq!(file(["A", "B", "C"], |_, _| [5, 5, 10]).load().train.len(), 30);
}

#[test]
fn a_standard_deviation_is_skipped_in_other_languages() {
    for name in ["Écart-type", "Stabw", "Desviación estándar"] {
        let rows =
            |x, y| format!("Mean,{:.1},{:.1}\n{name},9,28\n", x as f64 / 6.0, y as f64 / 6.0);
        gives_the_clean_rows(6, regions(6, |_, x, y| rows(x, y)));
    }
}

#[test]
fn questions_above_answers_are_labels_and_missing_results_are_not() {
    let answers = table("How old are you?,Would you buy?", 40, |at| {
        format!("{},{}", ["young", "old"][at % 2], ["buy", "skip", "wait"][at % 3])
    });
    assert_eq!(study(format!("age,y\n{answers}")).load().train.len(), 40);
    study("Pb,Cd,y\nND,<LOD,none\n1,2,low\n3,5,high\n4,4,low\n").refuses(&["line 2", "\"ND\""]);
    let trained = study("x,y\n1,2\n3,5\n4,4\n");
    let error = crate::later_files::predict(&trained, "site,x\nPilot,refused\nb,2\n").unwrap_err();
    assert_mentions(error, &["line 2", "\"refused\""]);
}

#[test]
fn a_series_that_doubles_has_no_summary() {
    let row = |at: usize| format!("s{at},{0},{0}", 1 << at.saturating_sub(1));
    assert_eq!(study(table("name,n,y", 20, row)).load().train.len(), 20);
}
