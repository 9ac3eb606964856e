//! The test predictions and the worst rows, as CSV files.

use ridgebook_data::{CsvWriter, OutputColumn};

use crate::error::StageError;
use crate::evaluation::Diagnostics;
use crate::findings::{CsvFile, Findings};
use crate::folds::CrossValidation;
use crate::predictions::Predictions;
use crate::trained::Trained;

/// Adds the rows of the test set or the folds as their file spells them, with their `predictions`, if there are any.
pub fn add_test_predictions(
    findings: &mut Findings,
    trained: &Trained,
    predictions: &Predictions,
) -> Result<(), StageError> {
    if let Some(folds) = CrossValidation::of(trained) {
        return folds.add_predictions(findings, predictions);
    }
    if let (Some(rows), Some(cells)) = (&trained.data.test, &trained.data.test_cells) {
        let mut writer = CsvWriter::new(Vec::new());
        let mut columns = trained.model.columns(predictions, rows.x.view());
        columns.push(OutputColumn::numbers("line", rows.lines.iter().map(|&line| line as f64)));
        writer.write_rows(cells, &columns)?;
        let file = "test_predictions.csv".to_owned();
        findings.tables.push(CsvFile { file, bytes: writer.finish()? });
    }
    Ok(())
}

pub fn add_tables(
    findings: &mut Findings,
    trained: &Trained,
    diagnostics: &[&Diagnostics],
) -> Result<(), StageError> {
    let named =
        || (0..).map(|target| trained.target_name(target)).take(diagnostics.len()).zip(diagnostics);
    let rows: Vec<_> = named()
        .flat_map(|(name, found)| found.hardest.iter().map(move |row| (name, row)))
        .collect();
    let columns = vec![
        OutputColumn::text("target", rows.iter().map(|row| row.0)),
        OutputColumn::numbers("line", rows.iter().map(|row| row.1.line as f64)),
        OutputColumn::text("observed", rows.iter().map(|row| row.1.observed.to_string())),
        OutputColumn::text("predicted", rows.iter().map(|row| row.1.predicted.to_string())),
        OutputColumn::text("on", rows.iter().map(|row| row.1.on.label())),
    ];
    findings.table("worst_rows.csv", rows.len(), columns)
}
