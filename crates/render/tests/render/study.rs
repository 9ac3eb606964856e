//! Makes tables, runs stages on them and puts the results in a report.

use ridgebook_data::{Dataset, DatasetSpec, TestSet};
use ridgebook_experiments::outcome::Outcome;
use ridgebook_experiments::settings::{Bandwidths, Context, Query, Sigma, Stage};
use ridgebook_experiments::stages::Kind;
use ridgebook_experiments::{Engine, Silent, run};
use ridgebook_render::{Drawn, Provenance, Report, ReportStage};

/// A column's name, and its cell in each row.
pub type Column = (String, Vec<String>);

const ROWS: usize = 48;
const MEMORY: u64 = 1 << 30;

pub fn column(name: &str, cell: impl Fn(usize) -> String) -> Column {
    (name.to_owned(), (0..ROWS).map(cell).collect())
}

/// Distinct numbers in no order, different for each `seed`.
pub fn numbers(name: &str, seed: usize) -> Column {
    column(name, |row| format!("{:.4}", (((row + 1) * (seed + 2)).pow(2) as f64).sin()))
}

pub fn dates(name: &str) -> Column {
    column(name, |row| format!("{}-{:02}-15", 2001 + row / 12, row % 12 + 1))
}

pub fn levels(name: &str, count: usize) -> Column {
    column(name, |row| format!("kind {}", row * 7 / 3 % count))
}

pub fn load(features: &[Column], targets: &[Column]) -> Dataset {
    split(features, targets, TestSet::None)
}

pub fn split(features: &[Column], targets: &[Column], test: TestSet) -> Dataset {
    let columns: Vec<_> = features.iter().chain(targets).collect();
    let line = |cell: &dyn Fn(&Column) -> &String| {
        let quoted =
            columns.iter().map(|column| format!("\"{}\"", cell(column).replace('"', "\"\"")));
        quoted.collect::<Vec<_>>().join(",") + "\n"
    };
    let rows: String = (0..ROWS).map(|row| line(&|column| &column.1[row])).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    std::fs::write(&path, line(&|column| &column.0) + &rows).unwrap();
    let spec = DatasetSpec { test, ..DatasetSpec::new(path, targets.iter().map(|(name, _)| name)) };
    Dataset::load(&spec, folder.path(), 0, MEMORY).unwrap()
}

/// A stage that needs no search. A vote moves from the first row to the last.
pub fn stage(kind: Kind, features: &[Column]) -> Stage {
    let at = |row: usize| {
        let cells = features.iter().map(|(name, cells)| (name.clone(), cells[row].clone()));
        (kind == Kind::Vote).then(|| Query::ByColumn(cells.collect()))
    };
    let sigma = Sigma::Fixed(Bandwidths::Shared(1.0));
    Stage { sigma, query_from: at(0), query: at(ROWS - 1), ..Stage::new(kind) }
}

pub fn outcome(stage: &Stage, data: &Dataset) -> Outcome {
    let context = Context {
        seed: 0,
        reserve: &drop,
        memory: MEMORY,
        figures: true,
        diagnostics: true,
        engine: Engine::default(),
        pinned: None,
        folds: &[],
        progress: &Silent,
    };
    run(stage, data, &context).unwrap()
}

pub fn draw(kind: Kind, features: &[Column], targets: &[Column]) -> Drawn {
    let outcome = outcome(&stage(kind, features), &load(features, targets));
    ridgebook_render::draw(&outcome, true).unwrap()
}

pub fn report_of(Drawn { figures, section }: Drawn) -> Report {
    let stage = ReportStage {
        name: "only".into(),
        section,
        figures,
        data: String::new(),
        stale: None,
        unaccepted: false,
    };
    let provenance = Provenance { version: "1.2.3".into(), seed: 7, data: Vec::new() };
    Report { title: "A study".into(), stages: vec![stage], claims: Vec::new(), provenance }
}

/// The name and text of each SVG file.
pub fn svgs(drawn: &Drawn) -> impl Iterator<Item = (&str, &str)> {
    let svgs = drawn.figures.iter().filter(|figure| figure.file.ends_with(".svg"));
    svgs.map(|figure| (figure.file.as_str(), str::from_utf8(&figure.bytes).unwrap()))
}
