//! Settling the decimal mark and the order of dates, once for a column, from all of a file.

use super::convention_counts::ConventionCounts;
use super::profile::ColumnProfile;
use super::year_first::YEAR_FIRST;
use crate::cell::{CellReader, ParsedCell, date};
use crate::error::{Advice, DataError, Result, quoted};
use crate::file::Separator;
use crate::notation::Notation;
use crate::spec::{ColumnType, DecimalMark, ReadOptions};

const POINT: usize = DecimalMark::Point as usize;
const COMMA: usize = DecimalMark::Comma as usize;
const DATE_ORDERS: [&str; 3] = ["dmy", "mdy", "ymd"];

/// The evidence beyond a column's own cells. A convention is an index into a cell's readings.
pub(super) struct Conventions<'a> {
    options: &'a ReadOptions,
    /// `None` for a text file of one column.
    separator: Option<Separator>,
    numbers: ConventionCounts,
    dates: ConventionCounts,
    /// Whether some column plainly has decimal points, and whether one has decimal commas.
    marks: [bool; 2],
}

/// A convention, and whether it took the training file to settle it.
pub(super) type Settled = (usize, bool);

impl<'a> Conventions<'a> {
    pub fn new<'t>(
        profiles: impl Iterator<Item = &'t ColumnProfile>,
        separator: Option<Separator>,
        options: &'a ReadOptions,
    ) -> Self {
        let (mut numbers, mut dates) = (ConventionCounts::default(), ConventionCounts::default());
        let mut marks = [false; 2];
        for profile in profiles {
            match profile.guess() {
                ColumnType::Number => {
                    numbers.append(&profile.numbers);
                    let [point, comma, _] = profile.numbers.against;
                    marks[POINT] |= point < comma;
                    marks[COMMA] |= comma < point && !profile.lists.are_sorted();
                }
                ColumnType::Date => dates.append(&profile.dates),
                ColumnType::Category | ColumnType::Boolean => {}
            }
        }
        Self { options, separator, numbers, dates, marks }
    }

    /// Refuses a column of cells like `1,3` where the rest of the file speaks against a decimal
    /// comma: it has decimal points, or commas part its cells and no other number has one.
    pub fn check_lists(&self, column: &ColumnProfile, guessed: Option<&str>) -> Result<()> {
        let is_lone = self.separator == Some(Separator::COMMA) && !self.marks[COMMA];
        let is_stated = self.options.decimal == Some(DecimalMark::Comma);
        let has_other_marks =
            column.numbers.against[COMMA] > 0 || column.numbers.ambiguous.is_some();
        if is_stated || has_other_marks || !(self.marks[POINT] || is_lone) {
            return Ok(());
        }
        column.lists.check(guessed)
    }

    /// The column decides, then the rest of the file, then the config, then the training file.
    pub fn decimal_mark(&self, column: &ConventionCounts, trained: Notation) -> Result<Settled> {
        let lead =
            |counts: &ConventionCounts| counts.against[POINT].abs_diff(counts.against[COMMA]);
        let leader =
            |counts: &ConventionCounts| usize::from(counts.against[POINT] > counts.against[COMMA]);
        // One cell may be a typing slip, and must not multiply the others by 1,000.
        let Some((line, text)) = column.ambiguous.as_ref().filter(|_| lead(column) < 2) else {
            let is_silent = lead(column) == 0 && lead(&self.numbers) > 0;
            return Ok((leader(if is_silent { &self.numbers } else { column }), false));
        };
        let has_point = text.contains('.');
        let in_file = (lead(&self.numbers) > 0).then(|| leader(&self.numbers));
        let in_config = self.options.decimal.map(|mark| mark as usize);
        // Training's `5.25` says nothing of what `1,234` means in a file from another locale.
        let in_training = trained.mark.filter(|&(mark, _)| text.contains(mark));
        let (stated, usual) = match (self.separator, has_point) {
            // Whoever separates cells with commas is unlikely to group thousands with points.
            (Some(Separator::COMMA), true) if in_file == Some(COMMA) => (in_config, None),
            (Some(Separator::COMMA), true) => (Some(POINT), None),
            (None, true) => (in_file.or(in_config), in_file.is_none().then_some(POINT)),
            // A program that prints three decimals does so in every row, but 1.234 beside 987 may
            // well be thousands.
            (Some(Separator::Spaces(_)), true) => {
                (in_file.or(in_config), column.is_all_ambiguous().then_some(POINT))
            }
            _ => (in_file.or(in_config), None),
        };
        let settled = (stated.map(|mark| (mark, false)))
            .or(in_training.map(|(_, mark)| (mark, true)))
            .or(usual.map(|mark| (mark, false)));
        settled.ok_or_else(|| {
            let [point, comma, _] = readings(text);
            DataError::new(format!("{} can be read as {point} or as {comma}", quoted(text)), "")
                .advise(format!("For {point}"), Advice::new("decimal", "."))
                .advise(format!("For {comma}"), Advice::new("decimal", ","))
                .on_line(*line)
        })
    }

    /// The column decides, then the file's other dates, then the config, then the training file.
    pub fn date_order(&self, column: &ConventionCounts, trained: Notation) -> Result<Settled> {
        let Some((line, text)) = &column.ambiguous else { return Ok((column.leaders()[0], false)) };
        let in_config = self.options.date_order.map(|order| order as usize);
        // With dashes, the year first is as common as the year last.
        let expected = in_config.or(trained.order) == Some(YEAR_FIRST) || text.contains('-');
        let mut open = open_orders(column, expected);
        for allowed in [open_orders(&self.dates, expected), in_config.into_iter().collect()] {
            if open.iter().any(|order| allowed.contains(order)) {
                open.retain(|order| allowed.contains(order));
            }
        }
        if let [order] = open[..] {
            return Ok((order, false));
        }
        let is_likely = |order: &usize| open_orders(column, false).contains(order);
        if let Some(order) = trained.order.filter(|order| open.contains(order) && is_likely(order))
        {
            return Ok((order, true));
        }
        let problem = format!("{} can be read as more than one date", quoted(text));
        let error = DataError::new(
            problem + ", and no row settles it",
            "Write the dates like 2024-01-31, or give their order",
        );
        Err(open.into_iter().fold(error.on_line(*line), |error, order| {
            let date = Some(readings(text)[order]).filter(|days| !days.is_nan());
            let date = date.map_or("the other rows".to_owned(), date::format_date);
            error.advise(format!("For {date}"), Advice::new("date_order", DATE_ORDERS[order]))
        }))
    }
}

/// The orders that some dates leave open. A two-digit year fits at either end of most dates, so
/// there a few cells that fit only one end may be slips, and must not turn the others round.
fn open_orders(dates: &ConventionCounts, expect_year_first: bool) -> Vec<usize> {
    let fits = |order: usize, one_in: usize| {
        dates.spans.days(order).is_some() && dates.against[order] <= (dates.cells / one_in).max(1)
    };
    let fewest = dates.against[0].min(dates.against[1]);
    let mut open: Vec<usize> = (0..YEAR_FIRST).filter(|&at| dates.against[at] == fewest).collect();
    if !fits(YEAR_FIRST, 100) || !fits(open[0], 10) {
        return dates.leaders();
    }
    if expect_year_first || !open.iter().any(|&rival| dates.spans.rule_out_year_first(rival)) {
        open.push(YEAR_FIRST);
    }
    open
}

fn readings(text: &str) -> [f64; 3] {
    match CellReader::default().read(text) {
        ParsedCell::Number(readings, _)
        | ParsedCell::Below(readings, _)
        | ParsedCell::Date(readings) => readings,
        _ => unreachable!("only numbers and dates are ambiguous"),
    }
}
