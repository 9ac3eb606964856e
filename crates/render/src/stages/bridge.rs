//! One fit priced by its points and by its modes.

use ridgebook_experiments::stages::bridge::{Bridge, PricedMode};

use crate::canvas::{Colour, Drawing, Marker, Rect, colour};
use crate::chart::{KeyEntry, Panel, Pen, Plot, Scale, Sheet, page, record};
use crate::draft::Draft;
use crate::format::{counted, percent, short, significant};
use crate::section::Caption;

const DRAWN_MODES: usize = 120;
const DRAWN_LINES: usize = 40;

pub(super) fn write(draft: &mut Draft, bridge: &Bridge) {
    let summary = format!(
        "At λ = {} the fit's bill ‖f‖² is {} when summed over its points, and {} when summed over \
         the modes of the Gram matrix. The dearest mode makes up {} of it, and the five dearest {}.",
        short(bridge.selected.lambda.value),
        significant(bridge.bill_by_points.value, 5),
        significant(bridge.bill_by_modes.value, 5),
        percent(bridge.top_mode_share.value),
        percent(bridge.top_five_share.value),
    );
    draft.open("One fit, priced by points and by modes", summary);

    let text = format!(
        "Above, the bump on training row {}, which is on line {} of the data file, is itself a list \
         of modes. Below, the whole fit is a coefficient αᵢ for each row, or equally an amount cₖ of \
         each mode. Both give the same bill.",
        bridge.heaviest_row + 1,
        bridge.heaviest_line,
    );
    draft.figure("bridge", Caption::new("From points to modes", text), || two_lists(bridge));
    let text = "Mode k charges cₖ²/λₖ, so a mode with a small eigenvalue is dear. The lines add up \
                to the bill.";
    draft.figure("bill", Caption::new("The bill, line by line", text), || bill(bridge));
}

fn two_lists(bridge: &Bridge) -> Drawing {
    const BY_MODE: &str = "mode k, by falling eigenvalue";
    let area = page(480.0);
    let (upper, lower) = area.above(0.46);
    let (left, right) = lower.beside(0.5);
    let modes = &bridge.modes[..bridge.modes.len().min(DRAWN_MODES)];
    let of_modes = |amount: fn(&PricedMode) -> f64| modes.iter().map(amount).collect::<Vec<_>>();
    let one_row = Bars::new(upper, BY_MODE, "amount λₖuₖ[i]", of_modes(|mode| mode.row_amount));
    let every_row = bridge.alpha.len() == bridge.training_rows;
    let by_row = if every_row { "training row i" } else { "a sample of the training rows" };
    let points = Bars::new(left, by_row, "coefficient αᵢ", bridge.alpha.clone());
    let whole = Bars::new(right, BY_MODE, "amount cₖ", of_modes(|mode| mode.amount));
    let that_row = Marker::dot(4.5, colour::GREEN).rimmed(colour::WHITE, 1.0);
    let marks = record(|sheet| {
        let row = format!("on training row i = {}", bridge.heaviest_row + 1);
        one_row.draw(sheet, colour::GREEN).heading("One bump as modes", &row);
        let bill = format!("αᵀKα = {}", significant(bridge.bill_by_points.value, 5));
        let plot = points.draw(sheet, colour::BLUE);
        plot.heading("By points", &bill);
        if every_row {
            let top = ((bridge.heaviest_row + 1) as f64, bridge.alpha[bridge.heaviest_row]);
            plot.marker(top, that_row);
        }
        let bill = format!("Σ cₖ²/λₖ = {}", significant(bridge.bill_by_modes.value, 5));
        whole.draw(sheet, colour::VERMILION).heading("By modes", &bill);
    });
    let all = bridge.modes.len();
    let note = format!("The first {DRAWN_MODES} of {all} modes are drawn. The bill is over all.");
    let label = format!("row {}, whose bump is above", bridge.heaviest_row + 1);
    let key = every_row.then(|| KeyEntry::marker(that_row, label));
    Drawing::still(area, marks).with_key(key).with_note((modes.len() < all).then_some(&note))
}

/// A panel with a bar for each value, numbered from 1.
struct Bars {
    panel: Panel,
    values: Vec<f64>,
}

impl Bars {
    fn new(cell: Rect, across: &str, up: &str, values: Vec<f64>) -> Self {
        let up = Scale::linear(up, values.iter().copied().chain([0.0]));
        Self { panel: Panel::new(cell, Scale::ranks(across, values.len()), up), values }
    }

    fn draw<'a>(&'a self, sheet: &'a Sheet, colour: Colour) -> Plot<'a> {
        let plot = self.panel.axes(sheet);
        for (index, &value) in self.values.iter().enumerate() {
            let rank = (index + 1) as f64;
            plot.bar((rank - 0.36, 0.0), (rank + 0.36, value), colour);
        }
        plot.level(0.0, Pen::solid(colour::MUTED).wide(1.0));
        plot
    }
}

fn bill(bridge: &Bridge) -> Drawing {
    let mut lines: Vec<_> = bridge.modes.iter().map(|mode| mode.bill_line).collect();
    lines.sort_by(|a, b| b.total_cmp(a));
    let totals = lines.iter().scan(0.0, |total, line| {
        *total += line;
        Some(*total)
    });
    let totals: Vec<_> = totals.enumerate().map(|(index, sum)| ((index + 1) as f64, sum)).collect();

    let area = page(340.0);
    let (left, right) = area.beside(0.5);
    let (label, whole) = ("lines added", bridge.bill_by_modes.value);
    let few = lines.len() <= DRAWN_LINES;
    let across = if few {
        Scale::ranks(label, lines.len())
    } else {
        Scale::log(label, [1.0, lines.len() as f64])
    };
    let running = Panel::new(right, across, Scale::from_zero("sum of cₖ²/λₖ", [whole]));
    let dearest = lines.iter().copied().take(DRAWN_LINES).collect();
    let dearest = Bars::new(left, "line, largest first", "cₖ²/λₖ", dearest);
    let (pen, limit) = (Pen::solid(colour::BLUE), Pen::guide(colour::INK));
    let marks = record(|sheet| {
        let detail = if few { String::new() } else { format!("{DRAWN_LINES} of {}", lines.len()) };
        dearest.draw(sheet, colour::VERMILION).heading("The bill's lines", &detail);
        let plot = running.axes(sheet);
        plot.title("Their running total");
        plot.level(whole, limit);
        plot.line(totals.iter().copied(), pen);
        totals.iter().take(5).for_each(|&total| plot.marker(total, Marker::dot(3.5, pen.colour)));
    });
    let shares = format!(
        "first line {}, first five {}",
        percent(bridge.top_mode_share.value),
        percent(bridge.top_five_share.value)
    );
    let whole = format!("bill over {}: {}", counted(lines.len(), "mode"), significant(whole, 5));
    Drawing::still(area, marks).with_key([
        KeyEntry::marker(Marker::dot(3.5, pen.colour), shares),
        KeyEntry::line(limit, whole),
    ])
}
