use ridgebook_experiments::settings::{Lambda, Stage};
use ridgebook_experiments::stages::Kind;
use ridgebook_render::{ClaimRow, ReportStage, Verdict, report};

use crate::study::{self, column, numbers, svgs};

#[test]
fn names_from_the_data_stay_text() {
    let features = [numbers("<b>a|b</b>", 0), numbers("</script><b>&\u{1}", 1)];
    let classes = column("\"><b>", |row| ["<b>", "</svg><b>", "温度"][row % 3].to_owned());
    for kind in Kind::ALL {
        let drawn = study::draw(kind, &features, std::slice::from_ref(&classes));
        for (file, svg) in svgs(&drawn) {
            assert!(!svg.contains("<b>") && !svg.contains('\u{1}'), "{kind:?}: {file}");
        }
        let page = report(&study::report_of(drawn));
        let (_, stages) = page.split_once("<main>").unwrap();
        assert!(!stages.contains("<b>"), "{kind:?}");
        assert_eq!(page.matches("</script>").count(), 1, "{kind:?}");
        if matches!(kind, Kind::Ridge | Kind::Sweep) {
            assert!(stages.contains("<td class=\"\">&lt;b&gt;a|b&lt;/b&gt;</td>"), "{kind:?}");
        }
    }
}

#[test]
fn the_page_does_not_grow_with_features_or_targets() {
    let columns = |name: &str, count: usize, seed: usize| -> Vec<_> {
        (0..count).map(|index| numbers(&format!("{name}{index}"), seed + index)).collect()
    };
    for kind in [Kind::Ridge, Kind::Sweep] {
        let size = |features: usize, targets: usize| {
            let drawn = study::draw(kind, &columns("x", features, 0), &columns("y", targets, 400));
            (drawn.figures.len(), report(&study::report_of(drawn)).len())
        };
        let (modest, wide, many) = (size(15, 4), size(300, 4), size(15, 100));
        assert_eq!([wide.0, many.0], [modest.0; 2], "{kind:?}");
        assert!(wide.1.max(many.1) < modest.1 * 3 / 2, "{kind:?}: {modest:?} {wide:?} {many:?}");
    }
}

#[test]
fn a_vote_names_its_class_and_leads_with_features_and_rows() {
    let drawn = study::draw(Kind::Vote, &[numbers("x", 0)], &[study::levels("y", 3)]);
    let page = report(&study::report_of(drawn));
    let parts = [
        "class is kind ",
        "probability of class kind ",
        "Why this prediction",
        "The rows that move it most",
        "Who votes",
    ];
    assert!(parts.map(|words| page.find(words).expect(words)).is_sorted());
}

#[test]
fn a_variant_is_not_counted_as_a_stage() {
    let mut contents =
        study::report_of(study::draw(Kind::Ridge, &[numbers("x", 0)], &[numbers("y", 9)]));
    let stage = ReportStage { stale: Some("its data changed".into()), ..contents.stages.remove(0) };
    for name in ["both", "both.red", "both.white", "other"] {
        contents.stages.push(ReportStage { name: name.into(), ..stage.clone() });
    }
    let page = report(&contents);
    assert!(page.contains("A study of 2 stages") && page.contains("Out of date: 2 stages"));
}

#[test]
fn a_ridge_on_one_feature_leads_with_its_coefficient_and_quotes_no_rounding() {
    let features = [numbers("x", 0)];
    let tripled =
        column("y", |row| format!("{:.4}", 3.0 * features[0].1[row].parse::<f64>().unwrap()));
    let lambda = Lambda::Values(vec![0.0, 0.01]);
    let stage = Stage { lambda, ..study::stage(Kind::Ridge, &features) };
    let outcome = study::outcome(&stage, &study::load(&features, &[tripled]));
    let page = report(&study::report_of(ridgebook_render::draw(&outcome, true).unwrap()));
    for words in [
        "<p>The coefficient θ of x is 3 at λ = 0 and 2.9994 at λ = 0.01.",
        "Residual</td><td class=\"number\">≈ 0<",
        "their sum is least at 2.9994.",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("for a linear baseline"));
}

#[test]
fn the_page_states_its_method_claims_provenance_and_what_is_stale() {
    let features = [numbers("x", 0)];
    let data = study::load(&features, &[numbers("y", 9)]);
    let outcome = study::outcome(&study::stage(Kind::Sweep, &features), &data);
    let mut contents = study::report_of(ridgebook_render::draw(&outcome, false).unwrap());
    assert!(!report(&contents).contains("Out of date"));

    let claim = |published: &str, verdict| ClaimRow {
        source: "A paper".into(),
        name: "only.selected.lambda".into(),
        published: published.into(),
        reproduced: "0.027".into(),
        verdict,
    };
    contents.stages[0].stale = Some("its data changed".into());
    contents.provenance.data.push(("data/table.csv".into(), "c0ffee".into()));
    contents.claims =
        vec![claim("0.027", Verdict::Holds), claim("0.028", Verdict::Differs("rounded up".into()))];
    let page = report(&contents);
    for words in [
        "Out of date: </strong>its data changed",
        "1 reproduced, 1 known to differ",
        "rounded up",
        "only.<wbr>selected.<wbr>lambda",
        "ridgebook 1.2.3 with seed 7",
        "c0ffee",
        &outcome.method.objective,
        &outcome.method.preprocessing,
    ] {
        assert!(
            page.contains(&maud::html! { (words) }.into_string()) || page.contains(words),
            "{words}"
        );
    }
}
