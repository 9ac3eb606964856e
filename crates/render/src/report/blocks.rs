//! Figures, tables and the slider, as HTML.

use maud::{Markup, PreEscaped, html};

use crate::Figure;
use crate::canvas::svg::data_url;
use crate::format::counted;
use crate::section::{Block, Caption, Slider, TextTable};

pub(super) fn block(block: &Block, anchor: &str, figures: &[Figure]) -> Markup {
    match block {
        Block::Heading(text) => html! { h3 { (text) } },
        Block::Figure { file, size, caption: words } => {
            let media_type = if file.ends_with(".gif") { "image/gif" } else { "image/svg+xml" };
            html! {
                @if let Some(figure) = figures.iter().find(|figure| figure.file == *file) {
                    figure.picture data-file=(file) {
                        div.scroll tabindex="0" role="group" aria-label=(words.title) {
                            // Base64 holds nothing to escape, and there are megabytes of it.
                            img src=(PreEscaped(data_url(media_type, &figure.bytes)))
                                alt=(words.title) width=(size.0) height=(size.1);
                        }
                        (caption(words))
                    }
                }
            }
        }
        Block::Table(table) => html! {
            figure.table { (caption(&table.caption)) (grid(table, &table.caption.title)) }
        },
        Block::Slider(content) => slider(content, &format!("{anchor}-lambda")),
        Block::Folded { summary, blocks } => html! {
            details { summary { (summary) } @for each in blocks { (self::block(each, anchor, figures)) } }
        },
    }
}

/// A long name, which a narrow screen may break after each dot or underscore.
pub(super) fn breakable(name: &str) -> Markup {
    html! {
        @for (index, part) in name.split_inclusive(['.', '_']).enumerate() {
            @if index > 0 { wbr; }
            (part)
        }
    }
}

fn caption(Caption { title, text }: &Caption) -> Markup {
    html! { figcaption { strong { (title) "." } " " (text) } }
}

/// A table in a box that scrolls sideways, from the keyboard too, if the screen is narrow.
pub(super) fn grid(table: &TextTable, name: &str) -> Markup {
    let is_number = |column: usize| column >= table.word_columns;
    html! {
        div.scroll tabindex="0" role="group" aria-label=(name) {
            table {
                thead { tr {
                    @for (column, cell) in table.header.iter().enumerate() {
                        th.number[is_number(column)] scope="col" { (cell) }
                    }
                } }
                tbody { @for row in &table.rows { tr {
                    @for (column, cell) in row.iter().enumerate() { td.number[is_number(column)] { (cell) } }
                } } }
            }
        }
        @if table.rows_left_out > 0 { p.more { (counted(table.rows_left_out, "more row")) " not shown." } }
    }
}

fn slider(Slider { caption: words, fit, spectrum, readouts, start }: &Slider, id: &str) -> Markup {
    let lambdas = &readouts[0].1;
    html! {
        figure.picture.slider {
            div.panels { div.fit { (PreEscaped(fit)) } div.spectrum { (PreEscaped(spectrum)) } }
            div.control {
                label for=(id) { "Penalty λ" }
                input id=(id) type="range" min="0" max=(lambdas.len() - 1) value=(start)
                    autocomplete="off" aria-valuetext=(lambdas[*start]);
            }
            dl.figures-of-merit {
                @for (name, values) in readouts {
                    div { dt { (name) } dd data-steps=(values.join(" ")) { (values[*start]) } }
                }
            }
            (caption(words))
        }
    }
}
