//! Figures and tables, as HTML.

use maud::{Markup, PreEscaped, html};

use super::controls::{play_button, screen, slider};
use crate::Figure;
use crate::canvas::svg::data_url;
use crate::format::counted;
use crate::section::{Block, Caption, TextTable};

pub(super) fn block(block: &Block, anchor: &str, figures: &[Figure]) -> Markup {
    match block {
        Block::Heading(text) => html! { h3 { (text) } },
        Block::Text(text) => paragraphs(text),
        Block::Figure { file, size, caption: words } => {
            let find = |file: &str| figures.iter().find(|figure| figure.file == file);
            let gif = file.ends_with(".gif").then(|| find(file)).flatten();
            html! {
                @if let Some(still) = find(&file.replace(".gif", ".svg")) {
                    // Base64 holds nothing to escape, and there are megabytes of it.
                    @let image = html! {
                        img src=(PreEscaped(data_url("image/svg+xml", &still.bytes)))
                            alt=(words.title) width=(size.0) height=(size.1);
                    };
                    figure.picture.animation[gif.is_some()] data-file=(file) {
                        div.scroll tabindex="0" role="group" aria-label=(words.title) {
                            @if let Some(gif) = gif { (screen(&image, &gif.bytes, *size)) } @else { (image) }
                        }
                        @if gif.is_some() { (play_button()) }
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

pub(super) fn paragraphs(text: &str) -> Markup {
    html! { @for line in text.lines() { p { (line) } } }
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

pub(super) fn caption(Caption { title, text }: &Caption) -> Markup {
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
