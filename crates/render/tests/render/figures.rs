use ridgebook_data::TestSet;
use ridgebook_experiments::Kernel;
use ridgebook_experiments::comparison::Variant;
use ridgebook_experiments::numbers::Real;
use ridgebook_experiments::outcome::Headline;
use ridgebook_experiments::settings::{Lambda, SolverChoice, Stage};
use ridgebook_experiments::stages::Kind;
use ridgebook_render::{Drawn, draw, draw_variants, report};

use crate::study::{self, Column, column, dates, levels, numbers, svgs};

/// The files that every stage of a kind must draw.
fn promised(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Fit => &["importance.png", "effects.png"],
        Kind::Ridge => &["objective.png"],
        Kind::Sweep => &["fit.png", "knob.gif", "eviction.gif"],
        Kind::Bridge => &["bridge.png", "bill.png"],
        Kind::Shrink => &["shrink.gif"],
        Kind::LineVsKernel => &["line_vs_kernel.png"],
        Kind::Assemble => &["assemble.gif"],
        Kind::Vote => &["vote.gif"],
    }
}

fn files(drawn: &Drawn) -> Vec<&str> {
    drawn.figures.iter().map(|figure| figure.file.as_str()).collect()
}

/// The height of an animation, and the delay after each frame.
fn play(bytes: &[u8]) -> (u16, Vec<u16>) {
    let mut player = gif::DecodeOptions::new().read_info(bytes).unwrap();
    assert!(player.width() >= 720);
    let height = player.height();
    (height, std::iter::from_fn(|| Some(player.read_next_frame().unwrap()?.delay)).collect())
}

#[track_caller]
fn check(stage: &Stage, features: &[Column], target: &Column) {
    let case = format!("{:?} of {} on {}", stage.kind, target.0, features[0].0);
    let data = study::load(features, std::slice::from_ref(target));
    let drawn = draw(&study::outcome(stage, &data), true).unwrap();
    let files = files(&drawn);
    assert!(promised(stage.kind).iter().all(|file| files.contains(file)), "{case}: {files:?}");
    for figure in &drawn.figures {
        let (file, bytes) = (&figure.file, &figure.bytes[..]);
        if let Some(name) = file.strip_suffix(".png") {
            assert!(files.contains(&format!("{name}.svg").as_str()), "{case}: {file} has no SVG");
            let image = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
            assert!(image.info().width >= 1440, "{case}: {file}");
        } else if file.ends_with(".gif") {
            let (_, delays) = play(bytes);
            let (last, others) = delays.split_last().unwrap();
            assert!((30..=60).contains(&delays.len()), "{case}: {file} has {}", delays.len());
            assert!(others.iter().all(|delay| delay < last), "{case}: {file} does not pause");
            assert!(bytes.len() < 1_000_000, "{case}: {file}");
        }
    }
    let page = report(&study::report_of(drawn.clone()));
    for (file, text) in svgs(&drawn).chain([("the report", page.as_str())]) {
        let mut words = text.split(|c: char| " \",<>".contains(c));
        assert!(!words.any(|word| matches!(word, "NaN" | "inf" | "-inf")), "{case}: {file}");
    }
}

fn check_every_kind(features: &[Column], target: &Column) {
    for kind in Kind::ALL {
        check(&study::stage(kind, features), features, target);
    }
}

#[test]
fn every_kind_draws_a_curve() {
    check_every_kind(&[numbers("x", 0)], &levels("two", 2));
    check_every_kind(&[dates("day")], &levels("sixteen", 16));
    check_every_kind(&[levels("site", 5)], &numbers("y", 9));
}

#[test]
fn every_kind_draws_a_plane() {
    check_every_kind(&[dates("day"), levels("site", 5)], &levels("nine", 9));
    check_every_kind(&[numbers("a", 0), numbers("b", 1), numbers("c", 2)], &numbers("y", 9));
}

#[test]
fn a_series_is_drawn_with_its_forecast_and_its_parts() {
    let own = |kind: Kind, features: &[Column], target: Column| {
        let data = study::split(features, &[target], TestSet::Last(0.2));
        let drawn = draw(&study::outcome(&Stage::new(kind), &data), true).unwrap();
        assert!(svgs(&drawn).all(|(_, text)| !text.contains("NaN")));
        assert_eq!(files(&drawn).contains(&"effects.png"), features.len() > 1);
        let all = ["test_forecast.png", "forecast.png", "parts.png", "u_curve.png"];
        all.map(|file| files(&drawn).contains(&file))
    };
    let rising = || column("y", |row| (row * row + 9 * (row % 12)).to_string());
    assert_eq!(own(Kind::Fit, &[dates("day")], rising()), [true, true, true, false]);
    assert_eq!(own(Kind::Sweep, &[dates("day")], column("y", |_| "14.62".into())), [true; 4]);
    // Nothing says what another feature will be.
    assert_eq!(
        own(Kind::Fit, &[dates("day"), numbers("x", 0)], rising()),
        [true, false, true, false]
    );
}

#[test]
fn a_constant_target_is_drawn() {
    let constant = column("y", |_| "14.62".to_owned());
    check_every_kind(&[numbers("x", 0)], &constant);
    check_every_kind(&[numbers("a", 0), numbers("b", 1)], &constant);
}

#[test]
fn an_exact_fit_is_drawn_on_paths_with_zero_or_one_value() {
    let features = [numbers("x", 0)];
    for kind in [Kind::Ridge, Kind::Sweep] {
        for values in [vec![0.0], vec![1.0], vec![100.0, 0.0, 1e-6]] {
            // Only a rough kernel has a fit at λ = 0 that rounding does not decide.
            let (kernel, lambda) = (Kernel::Matern12, Lambda::Values(values));
            let stage = Stage { kernel, lambda, ..study::stage(kind, &features) };
            check(&stage, &features, &numbers("y", 0));
        }
    }
}

#[test]
fn a_quantity_gets_residuals_and_classes_get_a_confusion_matrix() {
    for kind in [Kind::Ridge, Kind::Sweep] {
        let quantity = study::draw(kind, &[numbers("x", 0)], &[numbers("y", 9)]);
        let classes = study::draw(kind, &[numbers("x", 0)], &[levels("y", 3)]);
        for file in ["u_curve.png", "predictions.png", "effects.png"] {
            assert!(files(&quantity).contains(&file), "{kind:?}: {file}");
        }
        for file in ["confusion.png", "roc.png", "precision_recall.png", "calibration.png"] {
            assert!(files(&classes).contains(&file), "{kind:?}: {file}");
        }
    }
}

#[test]
fn fit_draws_its_model_only_where_one_picture_holds_it_all() {
    let features = [numbers("a", 0), numbers("b", 1), numbers("c", 2)];
    for (count, target) in [(1, numbers("y", 9)), (2, levels("y", 2)), (3, numbers("y", 9))] {
        let drawn = study::draw(Kind::Fit, &features[..count], &[target]);
        let svg = svgs(&drawn).find(|(file, _)| *file == "fit.svg").map(|(_, svg)| svg);
        assert_eq!(
            svg.map(|svg| svg.contains("95% prediction")),
            (count < 3).then_some(count == 1)
        );
    }
}

#[test]
fn a_slice_follows_the_predictions_and_is_folded_away_if_the_rows_miss_it() {
    let features = [numbers("a", 0), numbers("b", 1), numbers("c", 2)];
    for (weight, is_folded) in [(0.0, false), (1.0, true)] {
        let cell = |at: usize, row: usize| features[at].1[row].parse::<f64>().unwrap();
        let noise = |row: usize| 0.1 * (7.7 * row as f64).sin();
        let target =
            column("y", |row| (cell(0, row) + weight * cell(1, row) + noise(row)).to_string());
        let stage = Stage { kernel: Kernel::Linear, ..study::stage(Kind::Sweep, &features) };
        let outcome = study::outcome(&stage, &study::load(&features, &[target]));
        let page = report(&study::report_of(draw(&outcome, true).unwrap()));
        assert!(page.find("predictions.svg").unwrap() < page.find("fit.svg").unwrap());
        assert_eq!(page.contains("<summary>A slice"), is_folded);
    }
}

#[test]
fn a_fit_that_is_tested_on_its_future_is_drawn_over_the_test_rows() {
    let (curve, plane) = ([dates("day")], [dates("day"), numbers("x", 0)]);
    for (features, target) in [(&curve[..], numbers("y", 9)), (&plane[..], levels("y", 3))] {
        let data = study::split(features, &[target], TestSet::Last(0.25));
        for kind in [Kind::Sweep, Kind::LineVsKernel] {
            let drawn = draw(&study::outcome(&study::stage(kind, features), &data), true).unwrap();
            let (file, svg) = svgs(&drawn).next().unwrap();
            assert!(svg.contains(">test rows<"), "{file}");
            // The training rows end in 2003, and the test rows in December 2004.
            assert!(svg.contains("2005<"), "{file}");
            assert_eq!(svg.contains(", test "), kind == Kind::LineVsKernel, "{file}");
        }
    }
}

#[test]
fn a_narrow_panel_labels_the_years_at_both_ends() {
    let year = column("year", |row| (2007 + row % 3).to_string());
    let features = [numbers("a", 0), numbers("b", 1), year];
    let drawn = study::draw(Kind::Ridge, &features, &[numbers("y", 9)]);
    let (_, svg) = svgs(&drawn).find(|(file, _)| *file == "effects.svg").unwrap();
    assert!(svg.contains(">2007<") && svg.contains(">2009<"));
}

#[test]
fn every_level_that_is_drawn_is_named_in_order_of_its_effect() {
    let site = column("site", |row| format!("site {}", row % 24));
    let y = column("y", |row| (row % 24 * 7 % 24).to_string());
    let drawn = study::draw(Kind::Ridge, &[site], &[y]);
    let (_, svg) = svgs(&drawn).find(|(file, _)| *file == "effects.svg").unwrap();
    // 7 is its own inverse, modulo 24.
    let places = (0..24).rev().map(|y| svg.find(&format!(">site {}<", y * 7 % 24)).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn a_spectrum_is_drawn_along_its_channels() {
    let (a, b) = (numbers("a", 0).1, numbers("b", 1).1);
    let channel = |at: u8| {
        let (sine, cosine) = (0.05 * f64::from(at)).sin_cos();
        let cell = |row: usize| {
            a[row].parse::<f64>().unwrap() * sine + b[row].parse::<f64>().unwrap() * cosine
        };
        column(&format!("nm{at}"), |row| format!("{:.5}", cell(row)))
    };
    let drawn = study::draw(Kind::Ridge, &Vec::from_iter((0..30).map(channel)), &[numbers("y", 0)]);
    for (name, words) in
        [("effects.svg", ">The spectrum<"), ("importance.svg", ">nm0 to nm29 together<")]
    {
        let (_, svg) = svgs(&drawn).find(|(file, _)| *file == name).unwrap();
        assert!(svg.contains(words) && svg.matches("bold").count() <= 3, "{name}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let features = [numbers("a", 0), numbers("b", 1)];
    let data = study::load(&features, &[levels("y", 2)]);
    let outcome = study::outcome(&study::stage(Kind::Sweep, &features), &data);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(&outcome, true).unwrap())
    });
    assert!(one.figures == three.figures && one.section == three.section);
}

#[test]
fn without_figures_a_stage_still_has_its_section() {
    let features = [numbers("x", 0)];
    let data = study::load(&features, &[numbers("y", 9)]);
    let drawn =
        draw(&study::outcome(&study::stage(Kind::Bridge, &features), &data), false).unwrap();
    assert_eq!(files(&drawn), [""; 0]);
    assert!(report(&study::report_of(drawn)).contains("summed over its points"));
}

#[test]
fn a_nystrom_fit_is_labelled_on_every_figure_and_in_the_report() {
    let features = [numbers("x", 0)];
    let data = study::load(&features, &[numbers("y", 9)]);
    for kind in Kind::ALL.into_iter().filter(|kind| ![Kind::Ridge, Kind::Fit].contains(kind)) {
        let stage =
            Stage { solver: SolverChoice::Nystrom, centers: 12, ..study::stage(kind, &features) };
        let mut outcome = study::outcome(&stage, &data);
        let labelled = draw(&outcome, true).unwrap();
        outcome.method.approximate = false;
        let bare = draw(&outcome, true).unwrap();

        assert!(svgs(&labelled).all(|(_, svg)| svg.contains("Approximate")), "{kind:?}");
        assert!(svgs(&bare).all(|(_, svg)| !svg.contains("Approximate")), "{kind:?}");
        for (labelled, bare) in labelled.figures.iter().zip(&bare.figures) {
            if labelled.file.ends_with(".gif") {
                assert!(play(&labelled.bytes).0 > play(&bare.bytes).0, "{}", labelled.file);
            }
        }
        assert!(report(&study::report_of(labelled)).contains(">approximate</span>"), "{kind:?}");
    }
}

#[test]
fn a_comparison_has_every_variant_in_its_table_and_figure() {
    let variant = |dataset: &str, kernel: &str, value, approximate| {
        let (label, path, value) = ("test RMSE".to_owned(), Default::default(), Real::exact(value));
        let headlines = vec![Headline { label, path, value, standard_error: Some(0.25) }];
        Variant {
            name: format!("{dataset}-{kernel}"),
            dataset: dataset.into(),
            kernel: Some(kernel.into()),
            headlines,
            approximate,
        }
    };
    let variants = vec![
        variant("red", "gaussian", 4.5, false),
        variant("red", "linear", 9.0, false),
        variant("white", "gaussian", 3.25, true),
    ];
    let drawn = draw_variants(&variants, &[], None, true).unwrap();
    assert_eq!(files(&drawn), ["comparison.png", "comparison.svg"]);
    let (_, svg) = svgs(&drawn).next().unwrap();
    for label in [">red<", ">white<", ">linear<", ">gaussian<", ">gaussian*<", "* Approximate"] {
        assert!(svg.contains(label), "{label}");
    }
    let page = report(&study::report_of(drawn));
    for cell in ["4.50 ± 0.25", "9.00 ± 0.25", "3.25 ± 0.25", ">gaussian*<", "* Approximate"] {
        assert!(page.contains(cell), "{cell}");
    }
}
