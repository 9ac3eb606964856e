//! Published numbers against reproduced ones.

use ridgebook_experiments::numbers::{Numbers, Real, Value};
use ridgebook_render::{ClaimRow, Verdict};

use super::{Printed, Records};
use crate::config::Claim;
use crate::names;
use crate::snapshot::{Cell, Listing};
use crate::study::Study;
use crate::terminal::table::Style;

/// The reproduced value shows this many more digits than the published one.
const EXTRA_DIGITS: usize = 2;

/// A row for each claim, with the position of its stage.
pub fn check(study: &Study, records: &Records) -> Vec<(usize, ClaimRow)> {
    let check = |claim: &Claim| {
        let unchecked = |why| row(study, claim, String::new(), Verdict::NotApplicable(why));
        match (not_applicable(study, claim), records[claim.stage]) {
            (Some(why), _) => unchecked(why),
            (None, None) => unchecked("the stage is stale".to_owned()),
            (None, Some(record)) => {
                compare(study, claim, find(&record.results.numbers, &claim.name))
            }
        }
    };
    study.config.claims.iter().map(|claim| (claim.stage, check(claim))).collect()
}

pub fn not_applicable(study: &Study, claim: &Claim) -> Option<String> {
    let other = study.other_data(&study.config.stages[claim.stage], &claim.data)?;
    Some(format!("the stage reads {}", other.display()))
}

/// The single value called `name`, or what is wrong with the name.
pub fn find<'a>(numbers: &'a Numbers, name: &str) -> Result<&'a Value, String> {
    match numbers.find(name) {
        Some(Value::List(_) | Value::Record(_)) | None => {
            let entries = Listing::new(numbers, &[]).entries();
            let near = names::nearest(name, entries.iter().map(|(name, _)| name.as_str()));
            Err(format!(
                "no such number{}",
                near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
            ))
        }
        Some(single) => Ok(single),
    }
}

pub fn as_real(value: &Value) -> Option<Real> {
    match *value {
        Value::Real(real) => Some(real),
        Value::Count(count) => Some(Real::exact(count as f64)),
        _ => None,
    }
}

pub fn compare(study: &Study, claim: &Claim, found: Result<&Value, String>) -> ClaimRow {
    let value = match found {
        Ok(value) => value,
        Err(fault) => return row(study, claim, fault, Verdict::Fails),
    };
    let (agrees, mut reproduced) = match (value, as_real(value), claim.published.parse::<Printed>())
    {
        (Value::Label(label), ..) => (*label == claim.published, label.clone()),
        (Value::Real(_), Some(real), Ok(printed)) if real.value.abs() > real.noise => {
            (printed.agrees_with(real), printed.restyle(real.value, EXTRA_DIGITS))
        }
        (_, real, printed) => {
            let agrees =
                real.zip(printed.ok()).is_some_and(|(real, printed)| printed.agrees_with(real));
            (agrees, Cell::from(value).to_string())
        }
    };
    let verdict = match (&claim.differs, agrees) {
        (None, true) => Verdict::Holds,
        (None, false) => Verdict::Fails,
        (Some(reason), false) => Verdict::Differs(reason.clone()),
        (Some(_), true) => {
            reproduced += ", which now agrees: remove `differs`";
            Verdict::Fails
        }
    };
    row(study, claim, reproduced, verdict)
}

fn row(study: &Study, claim: &Claim, reproduced: String, verdict: Verdict) -> ClaimRow {
    let name = names::join(&study.config.stages[claim.stage].name, &claim.name);
    ClaimRow {
        source: claim.source.clone(),
        name,
        published: claim.published.clone(),
        reproduced,
        verdict,
    }
}

/// One table for each source.
pub fn tables(rows: &[&ClaimRow], style: Style) -> String {
    let mut sources: Vec<&str> = Vec::new();
    for row in rows {
        if !sources.contains(&row.source.as_str()) {
            sources.push(&row.source);
        }
    }
    let cells = |row: &&ClaimRow| {
        let verdict = match &row.verdict {
            Verdict::Holds => "holds".to_owned(),
            Verdict::Fails => "FAILS".to_owned(),
            Verdict::Differs(reason) => format!("differs: {reason}"),
            Verdict::NotApplicable(reason) => format!("not applicable: {reason}"),
        };
        [row.name.clone(), row.published.clone(), row.reproduced.clone(), verdict]
    };
    let table = |source: &&str| {
        let rows: Vec<_> = rows.iter().filter(|row| row.source == *source).map(cells).collect();
        let table = style.table(["number", "published", "reproduced", "claim"], &rows);
        let gap = if style == Style::Markdown { "\n\n" } else { "\n" };
        format!("Claims of {}{gap}{table}", style.text(source))
    };
    sources.iter().map(table).collect::<Vec<_>>().join("\n\n")
}
